//! Turns a `spark-submit` line and two groups of settings into the scenario that compares them.

use std::path::Path;

use gcbench_logs::secret::{REDACTED, is_secret, redact_arguments};
use indexmap::{IndexMap, IndexSet};
use toml::{Table, Value};

use super::error::{Place, quoted};
use super::submit_line::{self, SubmitLine};
use super::{claims, java_options, named_paths, spark_keys, table};
use crate::comparison::SIDES;
use crate::metric::Metric;
use crate::settings::join_java_options;

const OPTIONS: &str = "jvm.options";
const DRIVER_OPTIONS: &str = "spark.driver.extraJavaOptions";

/// The starts of properties that tie a job to its own cluster, beside those that gcbench sets.
const OF_THE_CLUSTER: [&str; 11] = [
    "--proxy-user",
    "spark.driver.bindAddress",
    "spark.driver.host",
    "spark.dynamicAllocation.",
    "spark.executorEnv.PYSPARK_PYTHON",
    "spark.kerberos.",
    "spark.kubernetes.",
    "spark.pyspark.driver.python",
    "spark.pyspark.python",
    "spark.shuffle.service.",
    "spark.yarn.",
];

pub struct Ab<'a> {
    /// The arguments of `spark-submit`, with or without that word.
    pub line: &'a [String],
    /// Each NAME=VALUE: for both sides, for the baseline, and for the candidate.
    pub shared: &'a [String],
    pub sides: [&'a [String]; 2],
    /// Each NAME=VALUE, or a NAME to inherit.
    pub env: &'a [String],
    /// Beside those that the line names.
    pub paths: &'a [String],
    pub packages: &'a [String],
    pub metric: Metric,
    pub tolerance: &'a str,
    /// Whether to claim that the candidate is no worse, or only to ask which is better.
    pub is_gate: bool,
    /// Whether the trials go to the user's own cluster, whose settings then stay.
    pub is_remote: bool,
    /// Where the line's relative paths start.
    pub folder: &'a str,
}

/// The files around the line, by their paths as written.
pub struct Files<'a> {
    pub exists: &'a dyn Fn(&Path) -> bool,
    /// The paths that a pattern with wildcards stands for.
    pub matching: &'a dyn Fn(&str) -> Vec<String>,
    pub read: &'a dyn Fn(&str) -> Result<String, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Names the scenario after the job.
    pub name: String,
    pub text: String,
    /// The text without its secrets.
    pub stored_text: String,
    /// How the trials will differ from the line.
    pub notes: Vec<String>,
}

/// By canonical name. A list's value is a TOML array.
type Group = IndexMap<String, Value>;

impl Ab<'_> {
    pub fn draft(&self, files: &Files) -> Result<Draft, String> {
        let line = submit_line::parse(self.line, files.read)?;
        let mut notes = Vec::new();
        let mut shared = of_line(&line, self.is_remote, &mut notes)?;
        let (assigned, inherited): (Vec<_>, Vec<_>) = self.env.iter().cloned().partition(|it| it.contains('='));
        let assigned: Vec<String> = assigned.iter().map(|assignment| format!("env.{assignment}")).collect();
        for (name, list) in [("workload.inherit_env", &inherited[..]), ("workload.packages", self.packages)] {
            shared.extend((!list.is_empty()).then(|| (name.to_owned(), list.to_vec().into())));
        }
        let for_both = changed(&mut shared, &[&assigned, self.shared].concat())?;
        shared.extend(for_both);
        let mut sides = [changed(&mut shared.clone(), self.sides[0])?, changed(&mut shared.clone(), self.sides[1])?];
        if is_local(&line) {
            sides.iter().try_for_each(|side| refuse_tuning_the_driver(&shared, side))?;
        }

        if let Some(missing) = self.paths.iter().find(|path| !(files.exists)(Path::new(path))) {
            return Err(format!("`--input` names {}, which does not exist", quoted(missing)));
        }
        let mut paths: IndexSet<String> = self.paths.iter().cloned().collect();
        let mut schemes = IndexSet::new();
        for side in &mut sides {
            let settings: IndexMap<&String, &Value> = shared.iter().chain(&*side).collect();
            let arguments = settings.get(&"workload.args".to_owned()).map(|it| words(it)).unwrap_or_default();
            schemes.extend(arguments.iter().flat_map(|it| named_paths::remote_schemes(it)).map(quoted));
            // Only the cluster knows what the job's own paths mean there, and its executors could reach no copy.
            let is_for_the_job =
                |name: &str| name == "workload.args" || name.starts_with("env.") || name.ends_with(".dir");
            for (name, value) in settings.into_iter().filter(|(name, _)| !(self.is_remote && is_for_the_job(name))) {
                paths.extend(paths_in(name, value, files)?);
            }
            side.shift_remove("workload.paths");
        }
        if self.is_remote {
            notes.push("On the cluster, every trial reads and writes the real paths that the job names.".to_owned());
        } else if !schemes.is_empty() {
            notes.push(format!(
                "Nothing is copied for {}: every trial reads and writes the real thing, which the Docker runner cannot reach.",
                Vec::from_iter(schemes).join(", ")
            ));
        }
        if !paths.is_empty() {
            let listed = paths.iter().map(|path| quoted(path)).collect::<Vec<_>>().join(", ");
            notes.push(format!("Each trial reads and writes copies of its own, in place of {listed}."));
            shared.insert("workload.paths".to_owned(), Vec::from_iter(paths).into());
        }

        let class = shared.get("workload.class").and_then(Value::as_str).and_then(|class| class.rsplit('.').next());
        let file = Path::new(&line.app).file_stem().and_then(|stem| stem.to_str());
        let name = class.filter(|it| !it.is_empty() && !it.contains('/')).or(file).unwrap_or("ab").to_owned();
        let text = |hide: fn(&str, &Value) -> Value| self.text(&name, &shared, &sides, hide);
        Ok(Draft { text: text(|_, value| value.clone()), stored_text: text(without_secrets), name, notes })
    }

    fn text(&self, name: &str, shared: &Group, sides: &[Group; 2], hide: fn(&str, &Value) -> Value) -> String {
        let title = format!("{name}: the candidate against the baseline");
        let mut document = Table::from_iter([("title".into(), title.into()), ("base".into(), self.folder.into())]);
        for (name, value) in shared {
            let (section, key) = name.split_once('.').filter(|(it, _)| *it != "spark").unwrap_or(("conf", name));
            if let Value::Table(section) = document.entry(section).or_insert_with(|| Table::new().into()) {
                section.insert(key.to_owned(), hide(name, value));
            }
        }
        let table = |side: &Group| Table::from_iter(side.iter().map(|(name, value)| (name.clone(), hide(name, value))));
        let groups = Table::from_iter(SIDES.iter().zip(sides).map(|(name, side)| ((*name).into(), table(side).into())));
        let (id, expect) = if self.is_gate { ("no-regression", "no-higher") } else { ("which", claims::ANY) };
        let on_axis = |value: Value| Value::from(Table::from_iter([("side".to_owned(), value)]));
        let test = [("id", id), ("metric", self.metric.name()), ("expect", expect), ("by", self.tolerance)];
        let test = test.map(|(key, text)| (key.to_owned(), Value::from(text)));
        let claim = Table::from_iter(test.into_iter().chain(SIDES.map(|side| (side.to_owned(), on_axis(side.into())))));
        document.extend([("matrix".to_owned(), on_axis(groups.into())), ("claim".to_owned(), vec![claim].into())]);
        document.to_string()
    }
}

/// Spark's default is a local master, unless the line shows that its cluster has another.
fn is_local(line: &SubmitLine) -> bool {
    let is_for_a_cluster = |name: &String| {
        ["spark.executor.", "spark.cores.max", "spark.submit.deployMode"].iter().any(|start| name.starts_with(start))
    };
    match line.properties.get("spark.master") {
        Some(master) => master.starts_with("local"),
        None => !line.properties.keys().any(is_for_a_cluster),
    }
}

/// The driver's flags that shape its heap and its collector.
fn memory_flags(options: Option<&str>) -> Vec<String> {
    let options = java_options::split(options.unwrap_or_default()).unwrap_or_default();
    options.into_iter().filter(|option| ["-XX:", "-Xm", "-Xss"].iter().any(|it| option.starts_with(it))).collect()
}

/// The executor's properties that make it like the driver in which a local master runs its tasks.
fn like_the_driver(properties: &IndexMap<String, String>) -> Vec<(&'static str, String)> {
    let property = |name: &str| properties.get(name).map(String::as_str);
    let slots = property("spark.master").and_then(|master| master.split(['[', ',', ']']).nth(1)?.parse::<u32>().ok());
    let flags = Some(memory_flags(property(DRIVER_OPTIONS))).filter(|flags| !flags.is_empty());
    let taken = [
        ("spark.executor.memory", property("spark.driver.memory").map(String::from)),
        ("spark.executor.cores", slots.map(|slots| slots.to_string())),
        ("spark.executor.extraJavaOptions", flags.map(|flags| join_java_options(&flags))),
    ];
    taken.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// It would not reach the tasks, and so would seem to make no difference.
fn refuse_tuning_the_driver(shared: &Group, side: &Group) -> Result<(), String> {
    let flags = |group: &Group| memory_flags(group.get(DRIVER_OPTIONS).and_then(Value::as_str));
    if side.contains_key("cluster.driver_heap") || side.contains_key(DRIVER_OPTIONS) && flags(side) != flags(shared) {
        return Err("a local master runs its tasks in the driver, but gcbench runs them in an executor. Vary \
                    cluster.heap, jvm.collector or jvm.options in place of the driver's settings"
            .to_owned());
    }
    Ok(())
}

fn of_line(line: &SubmitLine, is_remote: bool, notes: &mut Vec<String>) -> Result<Group, String> {
    let mut properties = line.properties.clone();
    let count = |name: &str| line.properties.get(name).and_then(|count| count.trim().parse::<u32>().ok());
    // That asks for dynamic allocation to start with none.
    if count("spark.executor.instances") == Some(0) {
        properties.shift_remove("spark.executor.instances");
    }
    if let (Some(all), None) = (count("spark.cores.max"), count("spark.executor.instances")) {
        let each = count("spark.executor.cores").unwrap_or(all).max(1);
        properties.insert("spark.executor.cores".to_owned(), each.to_string());
        properties.insert("spark.executor.instances".to_owned(), (all / each).max(1).to_string());
        properties.shift_remove("spark.cores.max");
    }
    let taken = if is_local(line) { like_the_driver(&line.properties) } else { Vec::new() };
    if !taken.is_empty() {
        let names = taken.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        notes.push(format!("A local master runs its tasks in the driver, so the driver's settings give {names}."));
        properties.extend(taken.into_iter().map(|(name, value)| (name.to_owned(), value)));
    }

    let app =
        named_paths::local(&line.app).ok_or("gcbench runs a copy of the job, so its jar or script must be local")?;
    let mut group = Group::from([("workload.app".to_owned(), app.into())]);
    group.extend((!line.args.is_empty()).then(|| ("workload.args".to_owned(), line.args.clone().into())));
    let mut left_out = line.switches.clone();
    for (name, value) in &line.env {
        match super::assign::check_variable(name, &Place::Nowhere) {
            Ok(()) => group.extend([(format!("env.{name}"), value.as_str().into())]),
            Err(_) => left_out.push(name.clone()),
        }
    }
    for (name, value) in properties {
        let is_kept_here = is_remote && !name.starts_with("spark.dynamicAllocation.");
        let is_dropped =
            spark_keys::is_owned(&name) || !is_kept_here && OF_THE_CLUSTER.iter().any(|start| name.starts_with(start));
        match table::canonical(&name).filter(|_| name.starts_with("spark.") || name == "workload.class") {
            Some(canonical) if !is_dropped => group.extend([(canonical.to_owned(), typed(canonical, &value)?)]),
            _ => left_out.push(name),
        }
    }
    let master = if is_remote { "submits to --master in client mode" } else { "starts a standalone master of its own" };
    let master = format!("gcbench {master}, and turns on the event log and GC logging");
    notes.push(match left_out.is_empty() {
        true => format!("{master}."),
        false => format!("{master}. It leaves out {}.", left_out.join(", ")),
    });
    Ok(group)
}

/// Lists are split here, so that a secret or a path inside one can be found.
fn typed(name: &str, text: &str) -> Result<Value, String> {
    let words = match name {
        OPTIONS => java_options::split(text),
        "workload.args" => super::value::shell_words(text),
        _ => return Ok(text.into()),
    };
    words
        .map(Value::from)
        .ok_or_else(|| format!("`{name}` cannot be split into words: close each quote, and quote any `#`"))
}

fn words(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(String::from).collect()
}

/// The settings that `assignments` give. Java options go after those of `under`, so that the user's own are kept.
fn changed(under: &mut Group, assignments: &[String]) -> Result<Group, String> {
    let mut group = Group::new();
    for assignment in assignments {
        let Some((written, text)) = assignment.split_once('=') else {
            return Err(format!("{} is not NAME=VALUE. The spark-submit line goes after `--`", quoted(assignment)));
        };
        let written = written.trim();
        let name = table::canonical(written).ok_or_else(|| table::unknown(written, &Place::Nowhere, &[]).sentence())?;
        let value = typed(name, text)?;
        let is_collector = |option: &String| java_options::collector_of(option).is_some();
        let mut options = under.get(OPTIONS).map(words).unwrap_or_default();
        if name == OPTIONS || name == "jvm.collector" && options.iter().any(is_collector) {
            let added = if name == OPTIONS { words(&value) } else { Vec::new() };
            if name != OPTIONS || added.iter().any(is_collector) {
                options.retain(|option| !is_collector(option));
            }
            let options = Value::from([options, added].concat());
            under.insert(OPTIONS.to_owned(), options.clone());
            group.insert(OPTIONS.to_owned(), options);
        }
        match under.get(name).and_then(Value::as_str) {
            _ if name == OPTIONS => {}
            Some(own) if name == DRIVER_OPTIONS => group.extend([(name.to_owned(), format!("{own} {text}").into())]),
            _ => group.extend([(name.to_owned(), value)]),
        }
    }
    Ok(group)
}

fn paths_in(name: &str, value: &Value, files: &Files) -> Result<Vec<String>, String> {
    let text = words(value).join(" ");
    match name {
        "workload.app" if !(files.exists)(Path::new(&text)) => Err(format!("the job {} does not exist", quoted(&text))),
        "workload.paths" => Ok(text.split_terminator(',').map(String::from).collect()),
        _ if name == "workload.args" || name.starts_with("env.") => {
            Ok(words(value).iter().flat_map(|word| named_paths::in_argument(word, files)).collect())
        }
        _ => named_paths::in_setting(name, &text, files),
    }
}

fn without_secrets(name: &str, value: &Value) -> Value {
    match value {
        Value::Array(_) => redact_arguments(&words(value), |_| REDACTED.to_owned()).into(),
        _ if is_secret(name, value.as_str().unwrap_or_default()) => REDACTED.into(),
        _ => value.clone(),
    }
}
