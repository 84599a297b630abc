//! The settings of the sections. Names, suggestions, axes, `--set` and the normal form all follow from this table.

use indexmap::IndexSet;

use super::error::{Place, Problem, nearest, quoted};
use super::value::{Kind, collector_name, duration_text};
use crate::jvm_flags::join_java_options;
use crate::settings::{Job, Runtime, Settings};
use crate::units::jvm_size;

pub(crate) struct Setting {
    pub(crate) name: &'static str,
    pub(super) kind: Kind,
    /// The Spark property that the setting stands for.
    pub(super) spark_key: Option<&'static str>,
    /// The value in normal form, if the setting applies.
    pub(crate) show: fn(&Settings) -> Option<String>,
}

const fn setting(name: &'static str, kind: Kind, show: fn(&Settings) -> Option<String>) -> Setting {
    Setting { name, kind, spark_key: None, show }
}

impl Setting {
    const fn standing_for(self, spark_key: &'static str) -> Setting {
        Setting { spark_key: Some(spark_key), ..self }
    }
}

/// Shows a field that only some runtimes or jobs have.
macro_rules! when {
    ($($field:ident).+ is $pattern:pat => $shown:expr) => {
        |settings| if let $pattern = &settings.$($field).+ { Option::from($shown) } else { None }
    };
}

pub(crate) const SETTINGS: &[Setting] = &[
    setting("runtime.spark", Kind::Version, when!(runtime is Runtime::Installed { spark, .. } => spark.clone())),
    setting(
        "runtime.spark_home",
        Kind::Text,
        when!(runtime is Runtime::Home { spark_home, .. } => spark_home.display().to_string()),
    ),
    setting(
        "runtime.jdk",
        Kind::Jdk,
        when!(runtime is Runtime::Installed { jdk, .. } | Runtime::Home { jdk, .. } => jdk.to_string()),
    ),
    setting("runtime.image", Kind::Text, when!(runtime is Runtime::Image { image } => image.clone())),
    setting("cluster.executors", Kind::Count, |it| Some(it.cluster.executors.to_string()))
        .standing_for("spark.executor.instances"),
    setting("cluster.cores", Kind::Count, |it| Some(it.cluster.cores.to_string())).standing_for("spark.executor.cores"),
    setting("cluster.cpus", Kind::Positive, |it| Some(it.cluster.cpus.to_string())),
    setting("cluster.heap", Kind::Heap, |it| Some(jvm_size(it.cluster.heap_bytes)))
        .standing_for("spark.executor.memory"),
    setting("cluster.memory", Kind::Memory, |it| Some(jvm_size(it.cluster.memory_bytes))),
    setting("cluster.driver_heap", Kind::Heap, |it| Some(jvm_size(it.cluster.driver_heap_bytes)))
        .standing_for("spark.driver.memory"),
    setting("jvm.collector", Kind::Collector, |it| Some(collector_name(it.jvm.collector).to_owned())),
    setting("jvm.options", Kind::JavaOptions, |it| words(&it.jvm.options))
        .standing_for("spark.executor.extraJavaOptions"),
    setting("workload.name", Kind::Text, when!(workload.job is Job::BuiltIn { name } => name.clone())),
    setting("workload.app", Kind::Text, when!(workload.job is Job::App { app, .. } => app.display().to_string())),
    setting("workload.class", Kind::Text, when!(workload.job is Job::App { class, .. } => class.clone())),
    setting("workload.args", Kind::Arguments, when!(workload.job is Job::App { args, .. } => words(args))),
    setting(
        "workload.files",
        Kind::Paths,
        when!(workload.job is Job::App { files, .. } => {
            words(&files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>())
        }),
    ),
    setting("workload.paths", Kind::Paths, |it| words(&it.workload.surroundings.paths)),
    setting("workload.packages", Kind::Arguments, |it| words(&it.workload.surroundings.packages)),
    setting("workload.inherit_env", Kind::Paths, |it| words(&it.workload.surroundings.inherit_env)),
    setting("workload.prepare", Kind::Text, |it| it.workload.surroundings.prepare.clone()),
    setting("workload.verify", Kind::Text, |it| it.workload.surroundings.verify.clone()),
    setting("workload.outputs", Kind::Paths, |it| words(&it.workload.surroundings.outputs)),
    setting("workload.scratch", Kind::Text, |it| it.workload.surroundings.scratch.clone()),
    setting("workload.allow_real_writes", Kind::Boolean, |it| {
        it.workload.surroundings.allow_real_writes.then(|| true.to_string())
    }),
    setting("workload.network", Kind::Text, |it| it.workload.surroundings.network.clone()),
    setting("workload.proxy_user", Kind::Text, |it| it.workload.surroundings.proxy_user.clone()),
    setting("workload.conf_files", Kind::Paths, |it| words(&it.workload.surroundings.conf_files)),
    setting("workload.substitutes", Kind::Paths, |it| {
        let substitutes = it.workload.surroundings.substitutes.iter();
        words(&substitutes.map(|(named, given)| format!("{named}={given}")).collect::<Vec<_>>())
    }),
    setting("workload.own_keys", Kind::Paths, |it| words(&it.workload.surroundings.own_keys)),
    setting("workload.copy_limit", Kind::Memory, |it| it.workload.surroundings.copy_limit_bytes.map(jvm_size)),
    setting("workload.timeout", Kind::Duration, |it| Some(duration_text(it.workload.timeout_ms))),
];

fn words(words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| join_java_options(words))
}

pub(super) fn find(name: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.name == name)
}

fn section_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(section, _)| section)
}

fn key_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, key)| key)
}

pub(super) fn sections<'n>() -> impl Iterator<Item = &'n str> {
    let fixed: IndexSet<&str> = SETTINGS.iter().map(|setting| section_of(setting.name)).collect();
    fixed.into_iter().chain(["params", "env", "conf"])
}

/// Whether `name` is a section, or starts with one and a dot.
pub(super) fn in_a_section(name: &str) -> bool {
    sections().any(|section| section == section_of(name))
}

/// Whether `name` starts as the name of a setting does.
pub(super) fn is_reserved(name: &str) -> bool {
    in_a_section(name) || section_of(name) == "spark"
}

/// Where a key that is right in itself, but misplaced, should go.
pub(super) fn home_of(key: &str) -> Option<String> {
    match SETTINGS.iter().find(|setting| key_of(setting.name) == key || setting.name == key) {
        _ if key == "title" => Some("`title` goes at the top of the file, before any section".to_owned()),
        Some(_) if key == "spark" => Some("the version is `runtime.spark`; Spark settings go in [conf]".to_owned()),
        Some(Setting { name, .. }) => Some(format!("did you mean `{name}`? It belongs in [{}]", section_of(name))),
        None => key.starts_with("spark.").then(|| "Spark settings go in [conf]".to_owned()),
    }
}

/// The one name of the setting that `written` refers to, if it refers to any.
pub(super) fn canonical(written: &str) -> Option<&str> {
    let spark_key = written.strip_prefix("conf.").unwrap_or(written);
    if spark_key.starts_with("spark.") {
        let setting = SETTINGS.iter().find(|setting| setting.spark_key == Some(spark_key));
        return Some(setting.map_or(spark_key, |setting| setting.name));
    }
    (written.starts_with("params.") || written.starts_with("env.") || find(written).is_some()).then_some(written)
}

/// Explains a name that [`canonical`] refuses. `others` are further names that would have been right there.
pub(super) fn unknown(written: &str, place: &Place, others: &[&str]) -> Problem {
    if sections().any(|section| section == written) {
        let problem = place.problem(format!("`{written}` is a section, not a setting"));
        return problem.help(format!("write [{written}] on a line of its own, and its keys below it"));
    }
    let key = if in_a_section(written) { key_of(written) } else { written };
    let in_conf = section_of(written) == "conf";
    let problem = place.problem(match in_conf {
        true => format!("{} is not a Spark setting: those start with `spark.`", quoted(key)),
        false => format!("unknown setting {}", quoted(written)),
    });
    if let Some(home) = home_of(key) {
        return problem.help(home);
    }
    if let Some(known) = super::spark_keys::misspelt(key).or_else(|| super::spark_keys::ending_in(key)) {
        return problem.help(format!("did you mean `{known}`?"));
    }
    if in_conf {
        return problem;
    }
    if let Some((prefix, rest)) = written.split_once('.').filter(|_| !in_a_section(written))
        && let Some(prefix) = nearest(prefix, ["spark", "params"].into_iter())
    {
        return problem.help(format!("did you mean {}?", quoted(&format!("{prefix}.{rest}"))));
    }
    // A section's name would count towards the likeness of any two of its keys.
    let near = nearest(key_of(written), SETTINGS.iter().map(|setting| key_of(setting.name)));
    let all = SETTINGS.iter().map(|setting| setting.name);
    let siblings = all.clone().filter(|name| section_of(name) == section_of(written));
    match all.clone().find(|name| Some(key_of(name)) == near) {
        Some(name) if nearest(written, others.iter().copied()).is_none() => problem.suggest(name, [name]),
        _ if in_a_section(written) => problem.suggest(key, siblings.map(key_of)),
        _ => problem.suggest(written, others.iter().copied().chain(all)),
    }
}
