//! A side is a whole build: with another app, it needs that build's jars, modules and files too.

use std::path::{Component, Path, PathBuf};

use super::error::quoted;
use super::named_paths::{self, Files};
use crate::settings::Settings;

/// The folders of two builds, from the paths of their apps: what is left without the end that they share.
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
    let path = Path::new(path).strip_prefix(folder).unwrap_or(Path::new(path));
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The file of `other_app`'s build that stands where `file` stands in `own_app`'s. Relative paths start at `folder`.
pub(super) fn counterpart(file: &str, own_app: &str, other_app: &str, folder: &str, files: &Files) -> Option<String> {
    let (own, other) = folders(&tidy(own_app, folder), &tidy(other_app, folder));
    let file = tidy(file, folder);
    let inside = file.strip_prefix(&own).ok().filter(|inside| own != other && inside.is_relative())?;
    let is_inside = inside.components().all(|part| matches!(part, Component::Normal(_)));
    let found = other.join(inside);
    (is_inside && (files.exists)(&found)).then(|| found.display().to_string())
}

/// `setting` names `file`, which has no [`counterpart`].
pub(super) fn unclear(side: &str, app: &str, setting: &str, file: &str) -> String {
    let (app, shown) = (quoted(app), quoted(file));
    let own = format!("--{side} workload.substitutes={file}=FILE");
    format!(
        "the {side} runs another build, {app}, but it is unclear which {shown} of {setting} belongs to that. Both sides \
         would run the same one, and a regression in it would not show.\nName that build's own with {}. If both builds \
         share it, give the same file as FILE",
        quoted(&own)
    )
}

/// Says so if two cells run different apps with the same files, and the matrix does not show that to be meant.
pub(super) fn shared_part(claim: &str, sides: [&Settings; 2], is_shared: &dyn Fn(&str) -> bool) -> Option<String> {
    let [one, other] = sides.map(Settings::normal_form);
    if one.get("workload.app") == other.get("workload.app") || !is_shared("workload.substitutes") {
        return None;
    }
    // What a class path names may lie only on the cluster, as part of no build.
    let is_of_the_build = |name: &&String| named_paths::is_of_the_build(name) && !name.ends_with(".extraClassPath");
    let is_here = |name: &&String| one[*name].split([',', ' ']).any(|it| !it.contains(":/") || it.starts_with("file:"));
    let name = one.keys().filter(is_of_the_build).filter(is_here).find(|name| is_shared(name))?;
    Some(format!(
        "the claim {} compares two apps, but both get the same `{name}`, so a regression there would not show. Give \
         `{name}` beside `workload.app` in each group of the matrix, even if both builds share it",
        quoted(claim)
    ))
}
