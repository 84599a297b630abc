//! Finds the local files and folders that a job's arguments and settings name.

use std::path::{Component, Path};

use super::error::quoted;

/// Properties that list files, all of which must exist.
pub(crate) const FILE_LISTS: [&str; 8] = [
    "spark.jars",
    "spark.files",
    "spark.archives",
    "spark.submit.pyFiles",
    "spark.yarn.dist.jars",
    "spark.yarn.dist.files",
    "spark.yarn.dist.archives",
    "spark.yarn.dist.pyFiles",
];
/// Nothing below these is a job's data.
const SYSTEM: [&str; 12] = [
    "/dev",
    "/proc",
    "/sys",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/bin",
];
const SCRATCH: [&str; 2] = ["/tmp", "/var/tmp"];

/// The files around a job, by their paths as written.
pub struct Files<'a> {
    pub exists: &'a dyn Fn(&Path) -> bool,
    /// The paths that a pattern with wildcards stands for.
    pub matching: &'a dyn Fn(&str) -> Vec<String>,
    pub read: &'a dyn Fn(&str) -> Result<String, String>,
}

pub fn is_file_list(property: &str) -> bool {
    FILE_LISTS.contains(&property)
}

/// Whether the setting `name` lists parts of the job's build.
pub(super) fn is_of_the_build(name: &str) -> bool {
    is_file_list(name) || name == "workload.files" || name.ends_with(".extraClassPath")
}

/// `None` for a URI of any other file system.
pub fn local(text: &str) -> Option<&str> {
    let path = ["file://", "file:", "local://", "local:"]
        .iter()
        .find_map(|scheme| text.strip_prefix(scheme));
    path.or((!text.contains(":/")).then_some(text))
}

/// What must be copied for a path or a pattern: the folder before its first wildcard, or else its
/// matches.
fn to_copy(path: &str, files: &Files) -> Vec<String> {
    match path
        .find(['*', '?', '[', '{'])
        .map(|at| path[..at].rsplit_once('/'))
    {
        None => vec![path.trim_end_matches('/').to_owned()],
        Some(Some((folder, _))) if folder != "." => vec![folder.to_owned()],
        // A bare `*` is more often SQL or a schedule than all of this folder.
        Some(_) if path.contains(char::is_alphanumeric) => (files.matching)(path),
        Some(_) => Vec::new(),
    }
}

/// The paths that the setting `name` gives Spark itself, or the job.
pub(crate) fn in_setting(name: &str, value: &str, files: &Files) -> Result<Vec<String>, String> {
    let exists = |path: &String| (files.exists)(Path::new(path));
    if name.ends_with(".extraClassPath") || name.ends_with(".extraLibraryPath") {
        let entries = value.split(':').flat_map(|entry| to_copy(entry, files));
        return Ok(entries
            .filter(|path| is_place(path, files) && exists(path))
            .collect());
    }
    if name.ends_with("JavaOptions") || name == "jvm.options" {
        // The JVM's own flags name only logs and dumps, and a trial has a temporary folder of its
        // own.
        let is_the_jobs =
            |option: &&str| option.starts_with("-D") && !option.starts_with("-Djava.io.tmpdir=");
        let properties = value.split_whitespace().filter(is_the_jobs);
        return Ok(properties
            .flat_map(|property| in_argument(property, files))
            .collect());
    }
    if !is_file_list(name) {
        // Spark's own paths are no data, and gcbench reads those for Ivy where they are.
        let is_the_jobs = name.starts_with("spark.")
            && !name.starts_with("spark.jars.")
            && name != "spark.app.name";
        return Ok(if is_the_jobs {
            in_argument(value, files)
        } else {
            Vec::new()
        });
    }
    let mut paths = Vec::new();
    // A `local:` file lies on each of the cluster's hosts, and is never sent there.
    let is_sent = |entry: &&str| {
        !entry.starts_with("local:") || local(entry).is_some_and(|it| exists(&it.to_owned()))
    };
    let entries = value
        .split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .filter(is_sent);
    for entry in entries.filter_map(|entry| local(entry.split('#').next()?)) {
        let found = to_copy(entry, files);
        if found.is_empty() || !found.iter().all(exists) {
            return Err(format!(
                "`{name}` names {}, which does not exist",
                quoted(entry)
            ));
        }
        paths.extend(found);
    }
    Ok(paths)
}

/// The paths in one of the job's own arguments: all of it, what follows a `=`, or any of its parts.
pub fn in_argument(argument: &str, files: &Files) -> Vec<String> {
    let places = |text: &str| -> Vec<String> {
        let path = local(text).filter(|path| !SCRATCH.contains(&path.trim_end_matches('/')));
        path.into_iter()
            .flat_map(|path| to_copy(path, files))
            .filter(|path| is_place(path, files))
            .collect()
    };
    let value = argument.split_once('=').map(|(_, value)| value);
    // A name may hold any of the dividers, so the whole comes first. An output has no file to prove
    // its name.
    let is_whole = |text: &&str| !text.contains([',', ':']) || (files.exists)(Path::new(text));
    let whole = [Some(argument), value]
        .into_iter()
        .flatten()
        .filter(is_whole)
        .map(places)
        .find(|it| !it.is_empty());
    whole.unwrap_or_else(|| {
        let parts = parts(argument)
            .filter(|part| remote_scheme(part).is_none())
            .flat_map(|part| part.split(':'));
        parts
            .flat_map(|part| places(part.strip_prefix("//").unwrap_or(part)))
            .collect()
    })
}

fn parts(argument: &str) -> impl Iterator<Item = &str> {
    argument.split(|c: char| c.is_whitespace() || "=,;'\"".contains(c))
}

fn remote_scheme(part: &str) -> Option<&str> {
    let (scheme, rest) = part.split_once(":/").filter(|_| local(part).is_none())?;
    (rest.starts_with('/') || ["hdfs", "dbfs"].contains(&scheme)).then_some(scheme)
}

/// The schemes of the other systems that an argument names.
pub(super) fn remote_schemes(argument: &str) -> impl Iterator<Item = &str> {
    parts(argument).filter_map(remote_scheme)
}

/// An output does not exist yet, but its way does. That tells `/tmp/out` from `/item/42`.
fn is_place(text: &str, files: &Files) -> bool {
    let path = Path::new(text);
    let is_deep = |path: &Path| path.components().count() > if path.is_absolute() { 1 } else { 0 };
    let way_exists = path
        .ancestors()
        .filter(|ancestor| is_deep(ancestor))
        .any(files.exists);
    let is_named = matches!(path.components().next_back(), Some(Component::Normal(_)));
    is_named && way_exists && !SYSTEM.iter().any(|system| path.starts_with(system))
}

/// Whether `path` is one of `outputs`, or lies below one.
pub fn is_below_any(path: &str, outputs: &[String], folder: &str) -> bool {
    let absolute = |path: &str| {
        Path::new(folder)
            .join(path)
            .components()
            .collect::<std::path::PathBuf>()
    };
    outputs
        .iter()
        .filter_map(|output| local(output))
        .any(|output| absolute(path).starts_with(absolute(output)))
}
