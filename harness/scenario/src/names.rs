//! The names of the settings: which exist, and what a misspelt one may have meant.

use gcbench_model::settings::{self, Setting};
use indexmap::IndexSet;

use crate::problem::{Place, Problem};
use crate::spark_keys;
use crate::text::{nearest, quoted};

/// The sections whose keys are the user's to choose.
const OPEN_SECTIONS: [&str; 3] = ["params", "env", "conf"];

pub(crate) fn find(name: &str) -> Option<&'static Setting> {
    settings::all().find(|setting| setting.name == name)
}

fn all() -> impl Iterator<Item = &'static str> {
    settings::all().map(|setting| setting.name)
}

fn section_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(section, _)| section)
}

pub(crate) fn key_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, key)| key)
}

pub(crate) fn sections() -> IndexSet<&'static str> {
    all().map(section_of).chain(OPEN_SECTIONS).collect()
}

/// Whether `name` is a section, or starts with one and a dot.
pub(crate) fn in_a_section(name: &str) -> bool {
    sections().contains(section_of(name))
}

/// Whether `name` starts as the name of a setting does.
pub(crate) fn is_reserved(name: &str) -> bool {
    in_a_section(name) || section_of(name) == "spark"
}

/// Where a key that is right in itself, but misplaced, should go.
pub(crate) fn home_of(key: &str) -> Option<String> {
    if key == "title" {
        return Some("`title` goes at the top of the file, before any section".to_owned());
    }
    if key == "spark" {
        return Some("the version is `runtime.spark`; Spark settings go in [conf]".to_owned());
    }
    for name in all() {
        if name == key || key_of(name) == key {
            return Some(format!(
                "did you mean `{name}`? It belongs in [{}]",
                section_of(name)
            ));
        }
    }
    if key.starts_with("spark.") {
        return Some("Spark settings go in [conf]".to_owned());
    }
    None
}

/// The one name of the setting that `written` refers to, if it refers to any.
pub(crate) fn canonical(written: &str) -> Option<&str> {
    let spark_key = written.strip_prefix("conf.").unwrap_or(written);
    if spark_key.starts_with("spark.") {
        for setting in settings::all() {
            if setting.spark_key == Some(spark_key) {
                return Some(setting.name);
            }
        }
        return Some(spark_key);
    }
    let is_open = written.starts_with("params.") || written.starts_with("env.");
    (is_open || find(written).is_some()).then_some(written)
}

/// As [`canonical`], for a name that must refer to a setting.
pub(crate) fn require<'w>(written: &'w str, place: &Place) -> Result<&'w str, Problem> {
    canonical(written).ok_or_else(|| unknown(written, place, &[]))
}

/// Explains a name that [`canonical`] refuses. `others` are further names that would have been
/// right there.
pub(crate) fn unknown(written: &str, place: &Place, others: &[&str]) -> Problem {
    if sections().contains(written) {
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
    let is_in_conf = section_of(written) == "conf";
    let problem = place.problem(if is_in_conf {
        format!(
            "{} is not a Spark setting: those start with `spark.`",
            quoted(key)
        )
    } else {
        format!("unknown setting {}", quoted(written))
    });
    if let Some(home) = home_of(key) {
        return problem.help(home);
    }
    if let Some(known) = spark_keys::misspelt(key).or(spark_keys::ending_in(key)) {
        return problem.help(format!("did you mean `{known}`?"));
    }
    if is_in_conf {
        return problem;
    }
    suggest_a_setting(problem, written, others)
}

fn suggest_a_setting(problem: Problem, written: &str, others: &[&str]) -> Problem {
    if !in_a_section(written)
        && let Some((prefix, rest)) = written.split_once('.')
        && let Some(prefix) = nearest(prefix, ["spark", "params"])
    {
        return problem.did_you_mean(&format!("{prefix}.{rest}"));
    }
    // A section's name would count towards the likeness of any two of its keys.
    if let Some(near_key) = nearest(key_of(written), all().map(key_of))
        && let Some(name) = all().find(|name| key_of(name) == near_key)
        && nearest(written, others.iter().copied()).is_none()
    {
        return problem.did_you_mean(name);
    }
    if in_a_section(written) {
        let siblings = all().filter(|name| section_of(name) == section_of(written));
        return problem.suggest(key_of(written), siblings.map(key_of));
    }
    let mut choices = others.to_vec();
    for name in all() {
        choices.push(name);
    }
    problem.suggest(written, choices)
}
