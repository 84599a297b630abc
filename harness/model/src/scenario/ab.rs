//! Turns a `spark-submit` line and two groups of settings into the scenario that compares them.

use std::path::Path;

use gcbench_logs::secret::{REDACTED, REDACTION_PROPERTY, Redaction};
use indexmap::{IndexMap, IndexSet};
use toml::{Table, Value};

use super::baseline::{self, Properties};
use super::error::{Place, quoted};
use super::named_paths::{self, Files};
use super::site::{FindSite, Site};
use super::submit_line::{self, SubmitLine};
use super::{builds, claims, java_options, production, table};
use crate::comparison::SIDES;
use crate::jvm_flags::{self, DRIVER_OPTIONS};
use crate::metric::Metric;
use crate::production::Production;
use crate::redact::hidden;

const OPTIONS: &str = "jvm.options";
const SUBSTITUTES: &str = "workload.substitutes";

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
    /// The user's own cluster, if the trials go there. Its settings then stay.
    pub master: Option<&'a str>,
    /// Those of `--output`.
    pub outputs: &'a [String],
    pub site: FindSite<'a>,
    /// Where the line's relative paths start.
    pub folder: &'a str,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    /// Names the scenario after the job.
    pub name: String,
    pub text: String,
    /// The text without its secrets.
    pub stored_text: String,
    /// What the user should know of the files that the trials get.
    pub notes: Vec<String>,
}

/// By canonical name. A list's value is a TOML array.
type Group = IndexMap<String, Value>;

impl Ab<'_> {
    pub fn draft(&self, files: &Files) -> Result<Draft, String> {
        let line = submit_line::parse(self.line, files.read)?;
        let site = (self.site)(line.launcher.as_deref(), &line.env)?;
        let of_site = site.properties(line.reads_defaults())?;
        let real: Properties = of_site.into_iter().chain(line.properties.clone()).collect();
        let is_local = baseline::is_local(&real, self.master.is_some());
        let mut production = self.production(&line, &site, &real, is_local);
        let mut shared = self.of_line(&line, &site, &real, &mut production.left_out)?;

        let (assigned, inherited): (Vec<_>, Vec<_>) = self.env.iter().cloned().partition(|it| it.contains('='));
        let assigned: Vec<String> = assigned.iter().map(|assignment| format!("env.{assignment}")).collect();
        for (name, list) in [("workload.inherit_env", &inherited[..]), ("workload.packages", self.packages)] {
            extend_list(&mut shared, name, list);
        }
        let own_keys = shared.shift_remove("workload.own_keys").as_ref().map(items).unwrap_or_default();
        let for_both = changed(&mut shared, &[&assigned, self.shared].concat())?;
        if for_both.keys().any(|name| ["runtime.spark", "runtime.spark_home", "runtime.image"].contains(&name.as_str()))
        {
            shared.retain(|name, _| !name.starts_with("runtime."));
        }
        shared.extend(for_both.clone());
        production.inherited.retain(|name| !for_both.contains_key(name));
        extend_list(&mut shared, "workload.own_keys", &own_keys);
        extend_list(&mut shared, "workload.outputs", self.outputs);
        let mut sides = [changed(&mut shared.clone(), self.sides[0])?, changed(&mut shared.clone(), self.sides[1])?];
        if is_local {
            sides.iter().try_for_each(|side| refuse_tuning_the_driver(&shared, side))?;
        }

        let mut notes = self.add_paths(&mut shared, &mut sides, files)?;
        for (name, side) in SIDES.iter().zip(&mut sides) {
            notes.extend(self.complete_build(name, side, &shared, &for_both, files)?);
        }
        // What `--set` has named, it has named for both builds.
        for name in for_both.keys().filter(|name| named_paths::is_of_the_build(name)) {
            sides.iter_mut().for_each(|side| _ = side.entry(name.clone()).or_insert(shared[name].clone()));
        }

        let class = shared.get("workload.class").and_then(Value::as_str).and_then(|class| class.rsplit('.').next());
        let file = Path::new(&line.app).file_stem().and_then(|stem| stem.to_str());
        let name = class.filter(|it| !it.is_empty() && !it.contains('/')).or(file).unwrap_or("ab").to_owned();
        let redaction = Redaction::new(shared.get(REDACTION_PROPERTY).and_then(Value::as_str)).unwrap_or_default();
        let text = |hide: &dyn Fn(&str, &Value) -> Value| self.text(&name, &shared, &sides, &production, hide);
        let stored_text = text(&|name, value| without_secrets(name, value, &redaction));
        Ok(Draft { text: text(&|_, value| value.clone()), stored_text, name, notes })
    }

    fn production(&self, line: &SubmitLine, site: &Site, real: &Properties, is_local: bool) -> Production {
        let mut conf = real.clone();
        conf.retain(|name, _| name.starts_with("spark."));
        if is_local {
            conf.entry("spark.master".to_owned()).or_insert_with(|| "local[*]".to_owned());
        }
        let mut left_out = if self.master.is_some() { Vec::new() } else { site.left_out() };
        left_out.extend(line.switches.iter().filter(|switch| *switch != submit_line::LOAD_DEFAULTS).cloned());
        Production {
            spark: site.spark.clone(),
            jdk: site.jdk.filter(|_| site.spark_home.is_some()),
            options: Some(line.options.clone()),
            left_out,
            inherited: conf
                .keys()
                .filter(|name| !line.properties.contains_key(*name) && *name != "spark.master")
                .cloned()
                .collect(),
            conf: conf.into_iter().collect(),
        }
    }

    fn of_line(
        &self,
        line: &SubmitLine,
        site: &Site,
        real: &Properties,
        left_out: &mut Vec<String>,
    ) -> Result<Group, String> {
        let app = named_paths::local(&line.app)
            .ok_or("gcbench runs a copy of the job, so its jar or script must be local")?;
        let mut group = Group::from([("workload.app".to_owned(), app.into())]);
        extend_list(&mut group, "workload.args", &line.args);
        for (name, value) in &line.env {
            match super::assign::check_variable(name, &Place::Nowhere) {
                Ok(()) => group.extend([(format!("env.{name}"), value.as_str().into())]),
                // These have chosen the site.
                Err(_) if ["SPARK_HOME", "SPARK_CONF_DIR", "JAVA_HOME"].contains(&name.as_str()) => {}
                Err(_) if left_out.contains(&format!("${name}")) => {}
                Err(_) => left_out.push(format!("${name}")),
            }
        }
        for (name, value) in baseline::runtime(site).into_iter().chain(baseline::settings(real, self.master, site.cpus))
        {
            let value = typed(&name, &value)?;
            group.insert(name, value);
        }
        let odd_keys = baseline::odd_keys(group.keys().filter(|name| !line.properties.contains_key(*name)));
        extend_list(&mut group, "workload.own_keys", &odd_keys);
        extend_list(&mut group, "workload.conf_files", &site.conf_files());
        Ok(group)
    }

    /// Gives `shared` the local files and folders that the line and either side name. Returns what to say of them.
    fn add_paths(&self, shared: &mut Group, sides: &mut [Group; 2], files: &Files) -> Result<Vec<String>, String> {
        if let Some(missing) = self.paths.iter().find(|path| !(files.exists)(Path::new(path))) {
            return Err(format!("`--input` names {}, which does not exist", quoted(missing)));
        }
        let outputs = shared.get("workload.outputs").map(items).unwrap_or_default();
        let mut paths: IndexSet<String> = self.paths.iter().cloned().collect();
        let mut builds = [IndexSet::new(), IndexSet::new()];
        let mut schemes = IndexSet::new();
        for (side, build) in sides.iter_mut().zip(&mut builds) {
            let settings: IndexMap<&String, &Value> = shared.iter().chain(&*side).collect();
            let arguments = settings.get(&"workload.args".to_owned()).map(|it| words(it)).unwrap_or_default();
            schemes.extend(arguments.iter().flat_map(|it| named_paths::remote_schemes(it)).map(quoted));
            // Only the cluster knows what the job's own paths mean there, and its executors could reach no copy.
            let is_sent = |name: &str| {
                name.starts_with("workload.") && name != "workload.args" || named_paths::is_file_list(name)
            };
            let is_for_the_driver = |name: &str| name.starts_with("spark.driver.");
            for (name, value) in settings {
                if named_paths::is_file_list(name) {
                    build.extend(paths_in(name, value, files)?);
                } else if self.master.is_none() || is_sent(name) || is_for_the_driver(name) {
                    paths.extend(paths_in(name, value, files)?);
                }
            }
            side.shift_remove("workload.paths");
        }
        // The job reads an output where it lies, which a relative path would not reach.
        paths.retain(|path| Path::new(path).is_relative() || !named_paths::is_below_any(path, &outputs, self.folder));

        let mut notes = Vec::new();
        if self.master.is_none() && !schemes.is_empty() {
            let schemes = Vec::from_iter(schemes).join(", ");
            notes.push(format!("Nothing is copied for {schemes}. The Docker runner reaches that only with --network."));
        }
        let all: IndexSet<&String> = paths.iter().chain(builds.iter().flatten()).collect();
        if !all.is_empty() {
            let listed = all.iter().map(|path| quoted(path)).collect::<Vec<_>>().join(", ");
            notes.push(format!("Each trial reads and writes copies of its own, in place of {listed}."));
        }
        // One side's module in the job's folder would hide the other's from the driver.
        if builds[0] == builds[1] {
            paths.extend(builds[0].clone());
        } else {
            for (side, build) in sides.iter_mut().zip(builds) {
                side.insert("workload.paths".to_owned(), Vec::from_iter(paths.union(&build).cloned()).into());
            }
        }
        shared.extend((!paths.is_empty()).then(|| ("workload.paths".to_owned(), Vec::from_iter(paths).into())));
        Ok(notes)
    }

    /// Gives a side that has an app of its own the rest of that build, or refuses. Returns what to say of it.
    fn complete_build(
        &self,
        name: &str,
        side: &mut Group,
        shared: &Group,
        for_both: &Group,
        files: &Files,
    ) -> Result<Option<String>, String> {
        let [own_app, other_app] = [shared, &*side].map(|group| group.get("workload.app").and_then(Value::as_str));
        let Some((own_app, other_app)) = own_app.zip(other_app).filter(|(own, other)| own != other) else {
            return Ok(None);
        };
        let mut parts: Vec<(&str, String)> = Vec::new();
        for (setting, value) in shared.iter().filter(|(setting, _)| named_paths::is_of_the_build(setting)) {
            if !side.contains_key(setting) && !for_both.contains_key(setting) {
                let listed = if setting == "workload.files" { items(value) } else { paths_in(setting, value, files)? };
                parts.extend(listed.into_iter().map(|file| (setting.as_str(), file)));
            }
        }
        let is_code = |path: &&String| [".py", ".jar", ".zip", ".egg", ".whl"].iter().any(|end| path.ends_with(end));
        parts.extend(self.paths.iter().filter(is_code).map(|path| ("--input", path.clone())));

        let mut substitutes = side.get(SUBSTITUTES).map(items).unwrap_or_default();
        for (setting, file) in parts {
            if !substitutes.iter().any(|pair| pair.split_once('=').is_some_and(|(named, _)| named == file)) {
                let counterpart = builds::counterpart(&file, own_app, other_app, self.folder, files);
                let counterpart = counterpart.ok_or_else(|| builds::unclear(name, other_app, setting, &file))?;
                substitutes.push(format!("{file}={counterpart}"));
            }
        }
        if substitutes.is_empty() {
            return Ok(None);
        }
        let given = substitutes.iter().filter_map(|pair| pair.split_once('=')).map(|(_, given)| quoted(given));
        let note =
            format!("The {name}'s build is {}, with {}.", quoted(other_app), given.collect::<Vec<_>>().join(", "));
        side.insert(SUBSTITUTES.to_owned(), substitutes.into());
        Ok(Some(note))
    }

    fn text(
        &self,
        name: &str,
        shared: &Group,
        sides: &[Group; 2],
        real: &Production,
        hide: &dyn Fn(&str, &Value) -> Value,
    ) -> String {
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
        document.insert(production::SECTION.to_owned(), production::table(real, hide).into());
        document.to_string()
    }
}

/// It would not reach the tasks, and so would seem to make no difference.
fn refuse_tuning_the_driver(shared: &Group, side: &Group) -> Result<(), String> {
    let flags = |group: &Group| baseline::memory_flags(group.get(DRIVER_OPTIONS).and_then(Value::as_str).unwrap_or(""));
    if side.contains_key("cluster.driver_heap") || side.contains_key(DRIVER_OPTIONS) && flags(side) != flags(shared) {
        return Err("a local master runs its tasks in the driver, but gcbench runs them in an executor. Vary \
                    cluster.heap, jvm.collector or jvm.options in place of the driver's settings"
            .to_owned());
    }
    Ok(())
}

fn extend_list(group: &mut Group, name: &str, more: &[String]) {
    if !more.is_empty() {
        let earlier = group.get(name).map(items).unwrap_or_default();
        group.insert(name.to_owned(), [&earlier, more].concat().into());
    }
}

/// Those of a list, or of one string with commas.
fn items(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some(text) if text.trim_start().starts_with('[') => text.parse().as_ref().map(words).unwrap_or_default(),
        Some(text) => text.split_terminator(',').map(|item| item.trim().to_owned()).collect(),
        None => words(value),
    }
}

/// Lists are split here, so that a secret or a path inside one can be found.
fn typed(name: &str, text: &str) -> Result<Value, String> {
    let words = match name {
        OPTIONS => jvm_flags::split(text),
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
        "workload.paths" => Ok(items(value)),
        _ if name == "workload.args" || name.starts_with("env.") => {
            Ok(words(value).iter().flat_map(|word| named_paths::in_argument(word, files)).collect())
        }
        _ => named_paths::in_setting(name, &text, files),
    }
}

fn without_secrets(name: &str, value: &Value, redaction: &Redaction) -> Value {
    let hide = |_: &str| REDACTED.to_owned();
    match value.as_str() {
        Some(text) => hidden(name, text, redaction, hide).into(),
        None => redaction.arguments(&words(value), hide).into(),
    }
}
