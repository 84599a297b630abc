//! A side is a whole build: with another app, it needs that build's jars, modules and files too.

use std::path::{Component, Path, PathBuf};

use gcbench_model::settings::Settings;

use super::copies::paths_in;
use super::error::quoted;
use super::group::{Group, items};
use super::named_paths::{self, Files};

const SUBSTITUTES: &str = "workload.substitutes";
const CODE: [&str; 6] = [".py", ".jar", ".egg", ".whl", ".sql", ".hql"];
/// Such a file belongs to a build if the other has one too. Otherwise it is the user's own, like
/// data.
const CONFIGURATION: [&str; 7] = [
    ".conf",
    ".yaml",
    ".yml",
    ".toml",
    ".ini",
    ".properties",
    ".zip",
];

fn ends_in(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|end| path.ends_with(end))
}

/// The job on the line.
pub(super) struct Build<'a> {
    /// The settings of both sides.
    pub(super) shared: &'a Group,
    /// Those of them that the line itself gives, and `--set` has not named for both builds.
    pub(super) of_line: &'a Group,
    /// Where relative paths start.
    pub(super) folder: &'a str,
    pub(super) files: &'a Files<'a>,
}

impl Build<'_> {
    /// Gives a side that has an app of its own the rest of that build, or refuses. Returns what to
    /// say of it.
    pub(super) fn complete(&self, name: &str, side: &mut Group) -> Result<Option<String>, String> {
        let [own_app, other_app] =
            [self.shared, &*side].map(|group| group.get("workload.app")?.as_str());
        let Some((own_app, other_app)) = own_app.zip(other_app).filter(|(own, other)| own != other)
        else {
            return Ok(None);
        };
        let mut substitutes = side.get(SUBSTITUTES).map(items).unwrap_or_default();
        for (file, is_needed) in self.parts(name, side)? {
            if substitutes
                .iter()
                .any(|pair| pair.split_once('=').is_some_and(|(named, _)| named == file))
            {
                continue;
            }
            match counterpart(&file, own_app, other_app, self.folder, self.files) {
                Some(counterpart) => substitutes.push(format!("{file}={counterpart}")),
                None if is_needed => {
                    let own = quoted(&format!("--{name} {SUBSTITUTES}={file}=FILE"));
                    let cure = format!(
                        "Name that build's own with {own}. If both builds share it, give the same file as FILE"
                    );
                    return Err(unclear(name, &file, &cure));
                }
                None => {}
            }
        }
        if substitutes.is_empty() {
            return Ok(None);
        }
        let given: Vec<String> = substitutes
            .iter()
            .filter_map(|pair| pair.split_once('='))
            .map(|(_, it)| quoted(it))
            .collect();
        let note = format!(
            "The {name}'s build is {}, with {}.",
            quoted(other_app),
            given.join(", ")
        );
        side.insert(SUBSTITUTES.to_owned(), substitutes.into());
        Ok(Some(note))
    }

    /// The local files that may belong to the line's build, and whether each surely does.
    fn parts(&self, name: &str, side: &Group) -> Result<Vec<(String, bool)>, String> {
        let paths = side
            .get("workload.paths")
            .or(self.shared.get("workload.paths"))
            .map(items)
            .unwrap_or_default();
        let (mut parts, mut settled) = (Vec::new(), Vec::new());
        for (setting, value) in self
            .shared
            .iter()
            .chain(side)
            .filter(|(it, _)| named_paths::is_of_the_build(it))
        {
            settled.extend(paths_in(setting, value, self.files)?);
        }
        let is_a_list =
            |setting: &str| named_paths::is_of_the_build(setting) || setting == "env.PYTHONPATH";
        for (setting, value) in self
            .of_line
            .iter()
            .filter(|(it, _)| is_a_list(it) && !side.contains_key(*it))
        {
            let is_remote = |entry: &String| {
                named_paths::is_file_list(setting) && named_paths::local(entry).is_none()
            };
            if let Some(uri) = items(value).into_iter().find(is_remote) {
                let cure = format!(
                    "Name that build's own with `--{name} {setting}=...`, or share the line's with `--set {setting}=...`"
                );
                return Err(unclear(name, &uri, &cure));
            }
            let listed = paths_in(setting, value, self.files)?
                .into_iter()
                .filter(|file| paths.contains(file));
            parts.extend(listed.map(|file| (file, true)));
        }
        for path in paths
            .iter()
            .filter(|path| !settled.contains(path) && (self.files.exists)(Path::new(path)))
        {
            let is_code =
                ends_in(path, &CODE) || !(self.files.matching)(&format!("{path}/*.py")).is_empty();
            parts.extend(
                (is_code || ends_in(path, &CONFIGURATION)).then(|| (path.clone(), is_code)),
            );
        }
        Ok(parts)
    }
}

/// The folders of two builds, from the paths of their apps: what is left without the end that they
/// share.
fn folders(own_app: &Path, other_app: &Path) -> (PathBuf, PathBuf) {
    let folder = |app: &Path| app.parent().unwrap_or(Path::new("")).to_owned();
    let (mut own, mut other) = (folder(own_app), folder(other_app));
    while own.file_name().is_some() && own.file_name() == other.file_name() {
        own.pop();
        other.pop();
    }
    (own, other)
}

/// `path` from `folder`, if it lies below that, with no `.` in it.
fn tidy(path: &str, folder: &str) -> PathBuf {
    let path = Path::new(path)
        .strip_prefix(folder)
        .unwrap_or(Path::new(path));
    path.components()
        .filter(|part| *part != Component::CurDir)
        .collect()
}

/// The file of `other_app`'s build that stands where `file` stands in `own_app`'s. Relative paths
/// start at `folder`.
fn counterpart(
    file: &str,
    own_app: &str,
    other_app: &str,
    folder: &str,
    files: &Files,
) -> Option<String> {
    let (own, other) = folders(&tidy(own_app, folder), &tidy(other_app, folder));
    let file = tidy(file, folder);
    let inside = file
        .strip_prefix(&own)
        .ok()
        .filter(|inside| own != other && inside.is_relative())?;
    let is_inside = inside
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    let found = other.join(inside);
    (is_inside && (files.exists)(&found)).then(|| found.display().to_string())
}

fn unclear(side: &str, file: &str, cure: &str) -> String {
    format!(
        "the {side} runs another build, but it is unclear which {} belongs to that. Both sides would run the same one, and \
         a regression in it would not show.\n{cure}",
        quoted(file)
    )
}

/// Says so if two cells run different apps with the same files, and the matrix does not show that
/// to be meant.
pub(super) fn shared_part(
    claim: &str,
    sides: [&Settings; 2],
    is_shared: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let [one, other] = sides.map(Settings::normal_form);
    if one.get("workload.app") == other.get("workload.app") || !is_shared("workload.substitutes") {
        return None;
    }
    // What a class path names may lie only on the cluster, as part of no build.
    let is_of_the_build = |name: &&String| match name.as_str() {
        "workload.paths" => sides[0]
            .workload
            .surroundings
            .paths
            .iter()
            .any(|path| ends_in(path, &CODE)),
        _ => named_paths::is_of_the_build(name) && !name.ends_with(".extraClassPath"),
    };
    let name = one
        .keys()
        .filter(is_of_the_build)
        .find(|name| is_shared(name))?;
    Some(format!(
        "the claim {} compares two apps, but both get the same `{name}`, so a regression there would not show. Give \
         `{name}` beside `workload.app` in each group of the matrix, even if both builds share it",
        quoted(claim)
    ))
}
