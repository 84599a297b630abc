//! The files that a trial of a job gets, and their names in its working folder.

use std::path::{Component, Path, PathBuf};

use gcbench_model::settings::PYTHON_APP;

use crate::built_in::Source;
use crate::data_set::ScaledData;
use crate::error::{Error, Result};
use crate::output::Output;
use crate::runtime::python::Python;

/// How Spark is told of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    App,
    Jar,
    /// A jar from `spark.jars.packages`, which may hold Python code too.
    Package,
    PythonCode,
    Data,
    /// Only put in the job's working folder.
    Copy,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct JobFile {
    pub(crate) path: PathBuf,
    /// Relative to the job's working folder.
    pub(crate) name: String,
    pub(crate) role: Role,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct JobFiles {
    /// Where they are kept on the nodes.
    pub(crate) folder: String,
    /// The name of the jar or script to submit, or its URI on the cluster.
    pub(crate) app: String,
    pub(crate) class: Option<String>,
    /// Those of a built-in workload.
    pub(crate) sources: Vec<Source>,
    /// The data files of a built-in workload.
    pub(crate) data: Vec<Source>,
    /// What it reads in place, without a copy for each trial.
    pub(crate) data_set: Option<ScaledData>,
    /// Whether it may start a streaming query, as any job of the user's may.
    pub(crate) may_stream: bool,
    pub(crate) files: Vec<JobFile>,
    /// Those in which the user's own outputs would lie, to be made in the job's folder.
    pub(crate) output_folders: Vec<String>,
    /// Those of `workload.outputs`.
    pub(crate) outputs: Vec<Output>,
    /// `None` if the job needs none.
    pub(crate) python: Option<Python>,
    /// The size of `files`.
    pub(crate) bytes: u64,
}

impl JobFiles {
    pub(crate) fn is_python(&self) -> bool {
        self.app.ends_with(".py") || self.app == PYTHON_APP
    }

    /// Returns the file's name in the job's folder, and its path.
    pub(crate) fn add_into(
        &mut self,
        folder: &str,
        path: PathBuf,
        role: Role,
    ) -> (String, PathBuf) {
        let name = format!(
            "{folder}/{}",
            path.file_name().unwrap_or_default().display()
        );
        self.files.push(JobFile {
            path: path.clone(),
            name: name.clone(),
            role,
        });
        (name, path)
    }

    pub(crate) fn with_roles<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = &'a str> {
        self.files
            .iter()
            .filter(|file| roles.contains(&file.role))
            .map(|file| file.name.as_str())
    }
}

/// Holds `workload.conf_files`, in the job's folder.
pub(crate) const CONF_FOLDER: &str = "gcbench-conf";
/// Holds the jars of `spark.jars.packages`, in the job's folder.
pub(crate) const PACKAGES_FOLDER: &str = "gcbench-packages";

/// A path below the scenario's folder stays as written, so that the job's arguments can name it.
/// Others lose their folders.
pub(crate) fn name_in_job(written: &Path) -> Result<String> {
    let below = written
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let kept = if below {
        written
    } else {
        Path::new(written.file_name().unwrap_or_default())
    };
    let parts: Vec<_> = kept
        .iter()
        .filter(|part| *part != ".")
        .map(|part| part.to_string_lossy())
        .collect();
    let name = parts.join("/");
    if name.is_empty() {
        return Err(Error::Input(format!(
            "name the files or folders inside `{}` one by one",
            written.display()
        )));
    }
    if name.contains([',', '#', '?', '*', '%', '[', '{']) {
        return Err(Error::Input(format!(
            "Spark would read `{name}` as a list, a pattern or a URI; rename it"
        )));
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_keep_their_place_below_the_scenario() {
        let name = |path: &str| name_in_job(Path::new(path)).ok();
        assert_eq!(
            name("./data/in put.csv").as_deref(),
            Some("data/in put.csv")
        );
        assert_eq!(name("../jobs/etl.py").as_deref(), Some("etl.py"));
        assert_eq!(name("/srv/etl.jar").as_deref(), Some("etl.jar"));
        assert_eq!(name("."), None);
        assert_eq!(name("a,b.csv"), None);
    }
}
