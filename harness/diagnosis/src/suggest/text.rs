//! Writes the scenario.

use std::path::Path;

use gcbench_logs::secret::REDACTED;
use gcbench_model::jvm_flags;
use gcbench_model::settings::collector_name;
use gcbench_model::units::jvm_size;
use gcbench_scenario::{baseline, production};

use super::carried::Carried;
use super::current::Current;
use super::job::Job;
use super::{Test, flags};
use crate::setup;

const STAND_IN: &str = "# STAND-IN:";

/// A TOML string on one line, so that it is also safe inside a comment. JSON's escapes are all
/// TOML's too.
fn quote(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\u{7f}', "\\u007F")
}

fn list(words: &[String]) -> String {
    format!(
        "[{}]",
        words
            .iter()
            .map(|word| quote(word))
            .collect::<Vec<_>>()
            .join(", ")
    )
}

fn job_lines(job: &Job) -> Vec<String> {
    let class = job
        .class
        .as_deref()
        .map(|class| format!("class = {}", quote(class)));
    let user = job
        .proxy_user
        .as_deref()
        .map(|user| format!("proxy_user = {}", quote(user)));
    let args = (!job.args.is_empty()).then(|| format!("args = {}", list(&job.args)));
    [format!("app = {}", quote(&job.app))]
        .into_iter()
        .chain(class)
        .chain(args)
        .chain(user)
        .collect()
}

/// The line that lets the logged keys pass which look misspelt, if there are any.
pub(super) fn own_keys(current: &Current) -> String {
    let keys = baseline::odd_keys(current.carried.conf.keys());
    if keys.is_empty() {
        String::new()
    } else {
        format!("own_keys = {}", list(&keys))
    }
}

/// The lines that keep the job away from the user's data.
fn safety_lines(carried: &Carried) -> Vec<String> {
    let mut lines = Vec::new();
    if !carried.paths.is_empty() {
        lines.extend([
            "# Each trial gets copies of these.".to_owned(),
            format!("paths = {}", list(&carried.paths)),
        ]);
    }
    lines.push(
        "# What the job writes below these goes to a scratch place. Any other write stops the run."
            .to_owned(),
    );
    lines.push(format!("outputs = {}", list(&carried.outputs)));
    lines
}

/// The `[workload]` section's lines, and what the user must still do to them.
pub(super) fn workload(
    current: &Current,
    exists: &dyn Fn(&Path) -> bool,
) -> (String, &'static str) {
    let job = current.job.as_ref();
    let own = job.map_or_else(|| vec![r#"app = "job.py""#.to_owned()], job_lines);
    let own = [own, safety_lines(&current.carried)].concat();
    let (lines, todo) = match job {
        Some(job) if Path::new(&job.app).is_absolute() && exists(Path::new(&job.app)) => {
            let todo = match job.args.iter().any(|arg| arg.contains(REDACTED)) {
                true => "Check the job's arguments, and put back the secrets that were redacted.",
                false => {
                    "Check the job's arguments: the log does not show where one with a space in it ends."
                }
            };
            (format!("# {todo}\n{}", own.join("\n")), todo)
        }
        _ => (
            format!(
                "{STAND_IN} this built-in workload says nothing about your job. Replace it with the lines below it.\n\
                 name = \"cache\"\n# {}",
                own.join("\n# ")
            ),
            "Your job was not found on this machine, so the built-in cache workload stands in: put your job in [workload] first.",
        ),
    };
    (
        format!("{lines}\n{}", own_keys(current))
            .trim_end()
            .to_owned(),
        todo,
    )
}

/// The lines of `[conf]`. What only the job's own cluster has would stop a stand-in.
fn conf(carried: &Carried, is_stand_in: bool) -> String {
    let mut lines = String::new();
    for (key, value) in &carried.conf {
        let mark = if is_stand_in && !setup::is_portable(key) {
            "# "
        } else {
            ""
        };
        lines += &format!("{mark}{} = {}\n", quote(key), quote(value));
    }
    for (key, value) in &carried.missing {
        lines += &format!("# MISSING: {} = {}\n", quote(key), quote(value));
    }
    if carried.has_secret_flags {
        lines += "# MISSING: a Java option with a secret in it, for [jvm] or for the driver's options here.\n";
    }
    if !carried.env.is_empty() {
        lines += "\n[env]\n";
    }
    for (name, value) in &carried.env {
        let mark = if value.contains(REDACTED) {
            "# MISSING: "
        } else {
            ""
        };
        lines += &format!("{mark}{name} = {}\n", quote(value));
    }
    lines
}

fn production(carried: &Carried) -> String {
    let Some(real) = &carried.production else {
        return String::new();
    };
    let section = production::table(real, &|_, value| value.clone());
    let document = toml::Table::from_iter([("production".to_owned(), section.into())]);
    format!(
        "\n# The job as it was logged. A run lists how its trials differ from this.\n{document}"
    )
}

/// The settings of the `advised` cell, as TOML.
fn advised(current: &Current, test: &Test) -> String {
    let mut settings: Vec<String> = Vec::new();
    let jdk = test
        .experiment
        .get("runtime.jdk")
        .and_then(|jdk| jdk.parse().ok())
        .unwrap_or(current.jdk);
    let is_usable =
        |flag: &String| flags::is_tuning(flag, jdk) || jvm_flags::collector_of(flag).is_some();
    let options = gcbench_model::changes::changed_options(
        &current.options,
        current.heap_bytes,
        &test.experiment,
        is_usable,
    );
    for (name, value) in test
        .experiment
        .iter()
        .filter(|(name, _)| *name != "jvm.options")
    {
        // Fewer slots on the same CPUs, or the test would also take CPUs from the collector.
        if name == "cluster.cores" && !test.experiment.contains_key("cluster.cpus") {
            settings.push(format!("\"cluster.cpus\" = {}", current.cores));
        }
        settings.push(format!("{} = {}", quote(name), quote(value)));
    }
    if options != current.options {
        settings.push(format!("\"jvm.options\" = {}", list(&options)));
    }
    settings.join(", ")
}

pub(super) fn scenario(current: &Current, test: &Test, workload: &str) -> String {
    // A copy of a slow task never runs on the same host.
    let executors = if test.experiment.contains_key("spark.speculation") {
        2
    } else {
        1
    };
    let driver_heap = current
        .driver_heap_bytes
        .map(|bytes| format!("driver_heap = \"{}\"\n", jvm_size(bytes)));
    format!(
        r#"title = {title}

[runtime]
# The nearest that gcbench installs to what the logs show: {logged}
spark = "{spark}"
jdk = {jdk}

[cluster]
# Executors of the job's size. To fit a workstation, divide the cores, each heap and the job's input by one factor.
executors = {executors}
cores = {cores}
heap = "{heap}"
{driver_heap}
[jvm]
collector = "{collector}"
# The job's system properties, and the flags that tune memory or GC and that this JDK has.
options = {options}

[workload]
{workload}

[conf]
{conf}
[matrix.settings]
current = {{}}
advised = {{ {advised} }}

[[claim]]
id = "{id}"
says = "{says}"
metric = "{metric}"
baseline = {{ settings = "current" }}
candidate = {{ settings = "advised" }}
expect = "{expect}"
by = "10%"
{production}"#,
        driver_heap = driver_heap.unwrap_or_default(),
        conf = conf(&current.carried, workload.starts_with(STAND_IN)),
        production = production(&current.carried),
        title = quote(&format!("A test of {}", test.change())),
        logged = quote(&current.logged_runtime),
        spark = current.spark,
        jdk = current.jdk,
        cores = current.cores,
        heap = jvm_size(current.heap_bytes),
        collector = collector_name(Some(current.collector)),
        options = list(&current.options),
        advised = advised(current, test),
        id = test.rule,
        says = test.goal.says,
        metric = test.goal.metric,
        expect = test.goal.expect,
    )
}
