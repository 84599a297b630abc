//! Groups of settings, as `ab` gathers them before it writes its scenario.

use gcbench_model::jvm_flags::{self, DRIVER_OPTIONS};
use indexmap::IndexMap;
use toml::Value;

use super::error::{Place, quoted};
use super::table;

const OPTIONS: &str = "jvm.options";

/// By canonical name. A list's value is a TOML array.
pub(super) type Group = IndexMap<String, Value>;

pub(super) fn extend_list(group: &mut Group, name: &str, more: &[String]) {
    if !more.is_empty() {
        let earlier = group.get(name).map(items).unwrap_or_default();
        group.insert(name.to_owned(), [&earlier, more].concat().into());
    }
}

/// Those of a list, or of one string with commas.
pub(super) fn items(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some(text) if text.trim_start().starts_with('[') => {
            text.parse().as_ref().map(words).unwrap_or_default()
        }
        Some(text) => text
            .split_terminator(',')
            .map(|item| item.trim().to_owned())
            .collect(),
        None => words(value),
    }
}

/// Lists are split here, so that a secret or a path inside one can be found.
pub(super) fn typed(name: &str, text: &str) -> Result<Value, String> {
    let words = match name {
        OPTIONS => jvm_flags::split(text),
        "workload.args" => super::value::shell_words(text),
        _ => return Ok(text.into()),
    };
    words.map(Value::from).ok_or_else(|| {
        format!("`{name}` cannot be split into words: close each quote, and quote any `#`")
    })
}

pub(super) fn words(value: &Value) -> Vec<String> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .filter_map(Value::as_str)
        .map(String::from)
        .collect()
}

/// The settings that `assignments` give. Java options go after those of `under`, so that the user's
/// own are kept.
pub(super) fn changed(under: &mut Group, assignments: &[String]) -> Result<Group, String> {
    let mut group = Group::new();
    for assignment in assignments {
        let Some((written, text)) = assignment.split_once('=') else {
            return Err(format!(
                "{} is not NAME=VALUE. The spark-submit line goes after `--`",
                quoted(assignment)
            ));
        };
        let written = written.trim();
        let name = table::canonical(written)
            .ok_or_else(|| table::unknown(written, &Place::Nowhere, &[]).sentence())?;
        let value = typed(name, text)?;
        let is_collector = |option: &String| jvm_flags::collector_selected_by(option).is_some();
        let mut options = under.get(OPTIONS).map(words).unwrap_or_default();
        if name == OPTIONS || name == "jvm.collector" && options.iter().any(is_collector) {
            let added = if name == OPTIONS {
                words(&value)
            } else {
                Vec::new()
            };
            if name != OPTIONS || added.iter().any(is_collector) {
                options.retain(|option| !is_collector(option));
            }
            let options = Value::from([options, added].concat());
            under.insert(OPTIONS.to_owned(), options.clone());
            group.insert(OPTIONS.to_owned(), options);
        }
        match under.get(name).and_then(Value::as_str) {
            _ if name == OPTIONS => {}
            Some(own) if name == DRIVER_OPTIONS => {
                group.extend([(name.to_owned(), format!("{own} {text}").into())])
            }
            _ => group.extend([(name.to_owned(), value)]),
        }
    }
    Ok(group)
}
