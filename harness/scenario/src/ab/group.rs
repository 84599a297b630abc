//! Groups of settings, as `ab` gathers them before it writes its scenario.

use gcbench_model::jvm_flags::{self, DRIVER_OPTIONS};
use indexmap::IndexMap;
use toml::Value;

use crate::java_options::selects_collector;
use crate::names;
use crate::problem::Place;
use crate::text::quoted;
use crate::value::{comma_list, shell_words};

const OPTIONS: &str = "jvm.options";

/// By canonical name. A list's value is a TOML array.
pub(super) type Group = IndexMap<String, Value>;

pub(super) fn text_of<'g>(group: &'g Group, name: &str) -> Option<&'g str> {
    group.get(name)?.as_str()
}

/// Empty if it is not set.
pub(super) fn list_of(group: &Group, name: &str) -> Vec<String> {
    group.get(name).map(items).unwrap_or_default()
}

pub(super) fn extend_list(group: &mut Group, name: &str, more: &[String]) {
    if !more.is_empty() {
        let all = [&list_of(group, name), more].concat();
        group.insert(name.to_owned(), all.into());
    }
}

/// Those of a list, or of one string with commas.
pub(super) fn items(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some(text) if text.trim_start().starts_with('[') => match text.parse() {
            Ok(list) => words(&list),
            Err(_) => Vec::new(),
        },
        Some(text) => comma_list(text),
        None => words(value),
    }
}

/// The items of a list. One string is one word.
pub(super) fn words(value: &Value) -> Vec<String> {
    let items = match value {
        Value::Array(items) => items,
        _ => std::slice::from_ref(value),
    };
    items
        .iter()
        .filter_map(Value::as_str)
        .map(String::from)
        .collect()
}

/// Lists are split here, so that a secret or a path inside one can be found.
pub(super) fn typed(name: &str, text: &str) -> Result<Value, String> {
    let words = match name {
        OPTIONS => jvm_flags::split(text),
        "workload.args" => shell_words(text),
        _ => return Ok(text.into()),
    };
    match words {
        Some(words) => Ok(words.into()),
        None => Err(format!(
            "`{name}` cannot be split into words: close each quote, and quote any `#`"
        )),
    }
}

/// The settings that `assignments` give. Java options go after those of `under`, so that the user's
/// own are kept.
pub(super) fn changed(under: &mut Group, assignments: &[String]) -> Result<Group, String> {
    let mut group = Group::new();
    for assignment in assignments {
        let (name, text) = name_and_text(assignment)?;
        let mut value = typed(name, text)?;
        if let Some(options) = options_after(name, &value, under) {
            under.insert(OPTIONS.to_owned(), options.clone().into());
            group.insert(OPTIONS.to_owned(), options.into());
        }
        if name == DRIVER_OPTIONS
            && let Some(own) = text_of(under, name)
        {
            value = format!("{own} {text}").into();
        }
        if name != OPTIONS {
            group.insert(name.to_owned(), value);
        }
    }
    Ok(group)
}

pub(super) fn name_and_text(assignment: &str) -> Result<(&str, &str), String> {
    let Some((written, text)) = assignment.split_once('=') else {
        return Err(format!(
            "{} is not NAME=VALUE. The spark-submit line goes after `--`",
            quoted(assignment)
        ));
    };
    match names::require(written.trim(), &Place::Nowhere) {
        Ok(name) => Ok((name, text)),
        Err(problem) => Err(problem.sentence()),
    }
}

/// The executors' options, if giving `value` to the setting `name` bears on them. A new collector
/// takes the place of the old one's flag.
fn options_after(name: &str, value: &Value, under: &Group) -> Option<Vec<String>> {
    let mut options = under.get(OPTIONS).map(words).unwrap_or_default();
    let added = match name {
        OPTIONS => words(value),
        "jvm.collector" if has_collector(&options) => Vec::new(),
        _ => return None,
    };
    if name != OPTIONS || has_collector(&added) {
        options.retain(|option| !selects_collector(option));
    }
    options.extend(added);
    Some(options)
}

fn has_collector(options: &[String]) -> bool {
    options.iter().any(|option| selects_collector(option))
}
