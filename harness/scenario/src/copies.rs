//! Decides which local files and folders each side of an `ab` gets copies of.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use toml::Value;

use super::error::quoted;
use super::group::{Group, items, words};
use super::named_paths::{self, Files};

const PATHS: &str = "workload.paths";

pub(super) struct Copies<'a> {
    /// Those of `--input`.
    pub(super) inputs: &'a [String],
    /// The properties that the job has only from its site.
    pub(super) inherited: &'a [String],
    pub(super) is_remote: bool,
    /// Where relative paths start.
    pub(super) folder: &'a str,
    pub(super) files: &'a Files<'a>,
}

impl Copies<'_> {
    /// Sets `workload.paths` to all that the line and either side name. Returns what to say of
    /// that.
    pub(super) fn add(
        &self,
        shared: &mut Group,
        sides: &mut [Group; 2],
    ) -> Result<Vec<String>, String> {
        if let Some(missing) = self
            .inputs
            .iter()
            .find(|path| !(self.files.exists)(Path::new(path)))
        {
            return Err(format!(
                "`--input` names {}, which does not exist",
                quoted(missing)
            ));
        }
        let mut paths: IndexSet<String> = self.inputs.iter().cloned().collect();
        let mut builds = [IndexSet::new(), IndexSet::new()];
        let mut schemes = IndexSet::new();
        for (side, build) in sides.iter_mut().zip(&mut builds) {
            let settings: IndexMap<&str, &Value> = shared
                .iter()
                .chain(&*side)
                .map(|(name, it)| (&**name, it))
                .collect();
            let arguments = settings
                .get("workload.args")
                .map(|it| words(it))
                .unwrap_or_default();
            schemes.extend(
                arguments
                    .iter()
                    .flat_map(|it| named_paths::remote_schemes(it))
                    .map(quoted),
            );
            for (name, value) in settings {
                if named_paths::is_file_list(name) {
                    build.extend(paths_in(name, value, self.files)?);
                } else if self.may_name_data(name) {
                    paths.extend(paths_in(name, value, self.files)?);
                }
            }
            side.shift_remove(PATHS);
        }
        // The job reads an output where it lies, which a relative path would not reach.
        let outputs = shared
            .get("workload.outputs")
            .map(items)
            .unwrap_or_default();
        paths.retain(|path| {
            Path::new(path).is_relative() || !named_paths::is_below_any(path, &outputs, self.folder)
        });

        let mut notes = Vec::new();
        if !self.is_remote && !schemes.is_empty() {
            let schemes = Vec::from_iter(schemes).join(", ");
            notes.push(format!("Nothing is copied for {schemes}. The Docker runner reaches that only with --network."));
        }
        let all: IndexSet<&String> = paths.iter().chain(builds.iter().flatten()).collect();
        if !all.is_empty() {
            let listed = all
                .iter()
                .map(|path| quoted(path))
                .collect::<Vec<_>>()
                .join(", ");
            notes.push(format!(
                "Each trial reads and writes copies of its own, in place of {listed}."
            ));
        }
        // One side's module in the job's folder would hide the other's from the driver.
        if builds[0] == builds[1] {
            paths.extend(builds[0].clone());
        } else {
            for (side, build) in sides.iter_mut().zip(builds) {
                side.insert(
                    PATHS.to_owned(),
                    Vec::from_iter(paths.union(&build).cloned()).into(),
                );
            }
        }
        shared
            .extend((!paths.is_empty()).then(|| (PATHS.to_owned(), Vec::from_iter(paths).into())));
        Ok(notes)
    }

    fn may_name_data(&self, setting: &str) -> bool {
        // A site's paths are those of its logs and tools, which are no part of the job.
        let is_the_sites = self.inherited.iter().any(|name| name == setting)
            && !setting.ends_with(".extraClassPath");
        // Only the cluster knows what the job's own paths mean there, and its executors could reach
        // no copy.
        let is_read_here = setting.starts_with("spark.driver.")
            || setting.starts_with("workload.") && setting != "workload.args";
        !is_the_sites && (!self.is_remote || is_read_here)
    }
}

pub(super) fn paths_in(name: &str, value: &Value, files: &Files) -> Result<Vec<String>, String> {
    let text = words(value).join(" ");
    match name {
        "workload.app" if !(files.exists)(Path::new(&text)) => {
            Err(format!("the job {} does not exist", quoted(&text)))
        }
        PATHS => Ok(items(value)),
        _ if name == "workload.args" || name.starts_with("env.") => Ok(words(value)
            .iter()
            .flat_map(|word| named_paths::in_argument(word, files))
            .collect()),
        _ => named_paths::in_setting(name, &text, files),
    }
}
