//! Finds the local files and folders that a job's arguments and settings name.

use std::path::{Component, Path};

use super::error::quoted;

/// Properties that list files, all of which must exist.
const FILE_LISTS: [&str; 4] = ["spark.jars", "spark.files", "spark.archives", "spark.submit.pyFiles"];
const NOT_DATA: [&str; 3] = ["/dev", "/proc", "/sys"];

/// `None` for a URI of any other file system.
pub(super) fn local(text: &str) -> Option<&str> {
    let path = ["file://", "file:", "local://", "local:"].iter().find_map(|scheme| text.strip_prefix(scheme));
    path.or((!text.contains(":/")).then_some(text))
}

/// The part of a pattern before its first wildcard.
fn fixed_part(path: &str) -> &str {
    match path.find(['*', '?', '[', '{']) {
        Some(at) => path[..at].rsplit_once('/').map_or("", |(folder, _)| folder),
        None => path.trim_end_matches('/'),
    }
}

/// The paths that the setting `name` gives Spark itself.
pub(super) fn in_setting(name: &str, value: &str, exists: &dyn Fn(&Path) -> bool) -> Result<Vec<String>, String> {
    if name.ends_with(".extraClassPath") || name.ends_with(".extraLibraryPath") {
        let entries = value.split(':').map(fixed_part).filter(|path| is_named(path) && exists(Path::new(path)));
        return Ok(entries.map(String::from).collect());
    }
    let entries = value.split(',').map(str::trim).filter(|entry| FILE_LISTS.contains(&name) && !entry.is_empty());
    let path = |entry: &str| {
        let path = local(entry.split('#').next().unwrap_or(entry))?;
        let path = if fixed_part(path).is_empty() { path } else { fixed_part(path) };
        Some(match exists(Path::new(path)) {
            true => Ok(path.to_owned()),
            false => Err(format!("`{name}` names {}, which does not exist", quoted(path))),
        })
    };
    entries.filter_map(path).collect()
}

fn is_named(path: &str) -> bool {
    matches!(Path::new(path).components().next_back(), Some(Component::Normal(_)))
}

/// The paths in one of the job's own arguments: all of it, what follows a `=`, or each item of a list.
pub(super) fn in_argument(argument: &str, exists: &dyn Fn(&Path) -> bool) -> Vec<String> {
    let value = argument.split_once('=').map(|(_, value)| value);
    let readings =
        [Some(argument), value].into_iter().flatten().flat_map(|text| [text.split(',').collect(), vec![text]]);
    let paths = |items: Vec<&str>| -> Option<Vec<String>> {
        let path = |item| local(item).map(fixed_part).filter(|path| is_place(path, exists)).map(String::from);
        items.into_iter().map(path).collect()
    };
    readings.into_iter().find_map(paths).unwrap_or_default()
}

/// An output does not exist yet, but its way does. That tells `/tmp/out` from `/item/42`.
fn is_place(text: &str, exists: &dyn Fn(&Path) -> bool) -> bool {
    let path = Path::new(text);
    let is_deep = |path: &Path| path.components().count() > if path.is_absolute() { 1 } else { 0 };
    let way_exists = path.ancestors().filter(|ancestor| is_deep(ancestor)).any(exists);
    is_named(text) && way_exists && !NOT_DATA.iter().any(|system| path.starts_with(system))
}
