//! The names of the settings: which exist, and what a misspelt one may have meant.

use gcbench_model::settings::{self, Setting};
use indexmap::IndexSet;

use super::error::{Place, Problem, nearest, quoted};

pub(super) fn find(name: &str) -> Option<&'static Setting> {
    settings::all().find(|setting| setting.name == name)
}

fn section_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(section, _)| section)
}

fn key_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, key)| key)
}

pub(super) fn sections<'n>() -> impl Iterator<Item = &'n str> {
    let fixed: IndexSet<&str> = settings::all()
        .map(|setting| section_of(setting.name))
        .collect();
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
    match settings::all().find(|setting| key_of(setting.name) == key || setting.name == key) {
        _ if key == "title" => {
            Some("`title` goes at the top of the file, before any section".to_owned())
        }
        Some(_) if key == "spark" => {
            Some("the version is `runtime.spark`; Spark settings go in [conf]".to_owned())
        }
        Some(Setting { name, .. }) => Some(format!(
            "did you mean `{name}`? It belongs in [{}]",
            section_of(name)
        )),
        None => key
            .starts_with("spark.")
            .then(|| "Spark settings go in [conf]".to_owned()),
    }
}

/// The one name of the setting that `written` refers to, if it refers to any.
pub(super) fn canonical(written: &str) -> Option<&str> {
    let spark_key = written.strip_prefix("conf.").unwrap_or(written);
    if spark_key.starts_with("spark.") {
        let setting = settings::all().find(|setting| setting.spark_key == Some(spark_key));
        return Some(setting.map_or(spark_key, |setting| setting.name));
    }
    (written.starts_with("params.") || written.starts_with("env.") || find(written).is_some())
        .then_some(written)
}

/// Explains a name that [`canonical`] refuses. `others` are further names that would have been
/// right there.
pub(super) fn unknown(written: &str, place: &Place, others: &[&str]) -> Problem {
    if sections().any(|section| section == written) {
        let problem = place.problem(format!("`{written}` is a section, not a setting"));
        return problem.help(format!(
            "write [{written}] on a line of its own, and its keys below it"
        ));
    }
    let key = if in_a_section(written) {
        key_of(written)
    } else {
        written
    };
    let in_conf = section_of(written) == "conf";
    let problem = place.problem(match in_conf {
        true => format!(
            "{} is not a Spark setting: those start with `spark.`",
            quoted(key)
        ),
        false => format!("unknown setting {}", quoted(written)),
    });
    if let Some(home) = home_of(key) {
        return problem.help(home);
    }
    if let Some(known) =
        super::spark_keys::misspelt(key).or_else(|| super::spark_keys::ending_in(key))
    {
        return problem.help(format!("did you mean `{known}`?"));
    }
    if in_conf {
        return problem;
    }
    if let Some((prefix, rest)) = written.split_once('.').filter(|_| !in_a_section(written))
        && let Some(prefix) = nearest(prefix, ["spark", "params"].into_iter())
    {
        return problem.help(format!(
            "did you mean {}?",
            quoted(&format!("{prefix}.{rest}"))
        ));
    }
    // A section's name would count towards the likeness of any two of its keys.
    let near = nearest(
        key_of(written),
        settings::all().map(|setting| key_of(setting.name)),
    );
    let all = settings::all().map(|setting| setting.name);
    let siblings = all
        .clone()
        .filter(|name| section_of(name) == section_of(written));
    match all.clone().find(|name| Some(key_of(name)) == near) {
        Some(name) if nearest(written, others.iter().copied()).is_none() => {
            problem.suggest(name, [name])
        }
        _ if in_a_section(written) => problem.suggest(key, siblings.map(key_of)),
        _ => problem.suggest(written, others.iter().copied().chain(all)),
    }
}
