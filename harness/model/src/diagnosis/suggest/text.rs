//! Writes the scenario.

use std::path::Path;

use gcbench_logs::secret::REDACTED;

use super::current::Current;
use super::job::Job;
use super::{Test, flags};
use crate::diagnosis::setup;
use crate::scenario::collector_name;
use crate::units::jvm_size;

/// A TOML string on one line, so that it is also safe inside a comment. JSON's escapes are all TOML's too.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007F")
}

fn list(words: &[String]) -> String {
    format!("[{}]", words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(", "))
}

fn job_lines(job: &Job) -> Vec<String> {
    let class = job.class.as_deref().map(|class| format!("class = {}", quote(class)));
    let args = (!job.args.is_empty()).then(|| format!("args = {}", list(&job.args)));
    [format!("app = {}", quote(&job.app))].into_iter().chain(class).chain(args).collect()
}

/// The `[workload]` section's lines, and what the user must still do to them.
pub(super) fn workload(job: Option<&Job>, exists: &dyn Fn(&Path) -> bool) -> (String, &'static str) {
    match job {
        Some(job) if Path::new(&job.app).is_absolute() && exists(Path::new(&job.app)) => {
            let todo = match job.args.iter().any(|arg| arg.contains(REDACTED)) {
                true => {
                    "It runs your job many times: check its arguments, and put back the secrets that were redacted."
                }
                false => "It runs your job many times, so check its arguments and what it writes.",
            };
            (format!("# {todo}\n{}", job_lines(job).join("\n")), todo)
        }
        _ => {
            let own = job.map_or_else(|| vec![r#"app = "job.py""#.to_owned()], job_lines).join("\n# ");
            let lines = format!(
                "# STAND-IN: this built-in workload says nothing about your job. Replace it with the lines below it.\n\
                 name = \"cache\"\n# {own}"
            );
            (
                lines,
                "Your job was not found on this machine, so the built-in cache workload stands in: put your job in [workload] first.",
            )
        }
    }
}

/// The settings of the `advised` cell, as TOML.
fn advised(current: &Current, test: &Test) -> String {
    let mut settings: Vec<String> = Vec::new();
    let jdk = test.experiment.get("runtime.jdk").and_then(|jdk| jdk.parse().ok()).unwrap_or(current.jdk);
    let is_usable = |flag: &String| flags::is_tuning(flag, jdk) || setup::collector_of(flag).is_some();
    let options = flags::changed_options(&current.options, current.heap_bytes, &test.experiment, is_usable);
    for (name, value) in test.experiment.iter().filter(|(name, _)| *name != "jvm.options") {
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
    let conf: String = current.conf.iter().map(|(key, value)| format!("{} = {}\n", quote(key), quote(value))).collect();
    format!(
        r#"title = {title}

[runtime]
# The nearest that gcbench installs to what the logs show: {logged}
spark = "{spark}"
jdk = {jdk}

[cluster]
# One executor of the job's size. To fit a workstation, divide the cores, each heap and the job's input by one factor.
executors = 1
cores = {cores}
heap = "{heap}"

[jvm]
collector = "{collector}"
# Only the flags that tune memory or GC, and that this JDK has.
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
"#,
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
