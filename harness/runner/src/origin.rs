//! Finds the files that a job of the user's names: beside the scenario, or among those that the
//! job's script made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcbench_model::settings::{PYTHON_APP, SQL_APP, Surroundings};
use gcbench_model::uri::is_on_the_cluster;

use crate::error::{Error, Result};
use crate::job_files::{JobFile, JobFiles, Role, name_in_job};
use crate::paths::name_of_copy;
use crate::snapshot;

/// The files and folders whose digests a run records, with their names there.
pub(crate) type Read = Vec<(String, PathBuf)>;

pub(crate) struct Origin {
    scenario_folder: PathBuf,
    /// The folder of `workload.snapshot`.
    snapshot: Option<PathBuf>,
}

impl Origin {
    pub(crate) fn of(around: &Surroundings, scenario_folder: &Path) -> Origin {
        Origin {
            scenario_folder: scenario_folder.to_owned(),
            snapshot: around.snapshot.as_ref().map(|it| scenario_folder.join(it)),
        }
    }

    pub(crate) fn require_snapshot(&self) -> Result<()> {
        match &self.snapshot {
            Some(folder) if !folder.is_dir() => Err(Error::Input(format!(
                "the files that the job's script made are no longer in {}. Put the script after -- again, in place of this scenario",
                folder.display()
            ))),
            _ => Ok(()),
        }
    }

    /// The snapshot's copy of what the job names as `written`.
    pub(crate) fn kept(&self, written: &Path) -> Option<PathBuf> {
        snapshot::find(self.snapshot.as_ref()?, written)
    }

    /// Where to read what the job names as `written`.
    pub(crate) fn source(&self, written: impl AsRef<Path>) -> PathBuf {
        let kept = self.kept(written.as_ref());
        kept.unwrap_or_else(|| self.scenario_folder.join(written))
    }

    /// Whether the job's script made the file at `path`.
    pub(crate) fn is_made(&self, path: &Path) -> bool {
        self.snapshot
            .as_ref()
            .is_some_and(|it| path.starts_with(it))
    }

    /// Gives the job another build's files, under the names that it knows.
    pub(crate) fn substitute(
        &self,
        job: &mut JobFiles,
        substitutes: &BTreeMap<String, String>,
        read: &mut Read,
    ) -> Result<()> {
        for (named, given) in substitutes {
            let (named_path, given_path) = (self.source(named), self.scenario_folder.join(given));
            if job.files.iter().all(|file| file.path != named_path) {
                return Err(Error::Input(format!(
                    "workload.substitutes names {named}, which is none of the job's files"
                )));
            }
            for file in &mut job.files {
                if file.path == named_path {
                    file.path = given_path.clone();
                }
            }
            read.push((given.clone(), given_path));
        }
        Ok(())
    }

    pub(crate) fn add_paths(
        &self,
        job: &mut JobFiles,
        around: &Surroundings,
        read: &mut Read,
    ) -> Result<()> {
        for written in &around.paths {
            let (path, name) = (self.source(written), name_of_copy(written));
            if Path::new(written).file_name().is_none() {
                return Err(Error::Input(format!(
                    "name the files or folders inside `{written}` one by one"
                )));
            }
            if !path.exists() || around.removed.contains(written) {
                // An output, whose folder the job may expect to be there.
                if let Some((folder, _)) = name.rsplit_once('/')
                    && path.parent().is_some_and(Path::is_dir)
                {
                    job.output_folders.push(folder.to_owned());
                }
            } else if job
                .files
                .iter()
                .any(|file| file.name == name && file.path != path)
            {
                return Err(Error::Input(format!(
                    "two of the job's files would both be called {name}"
                )));
            } else {
                read.push((written.clone(), path.clone()));
                job.files.push(JobFile {
                    path,
                    name,
                    role: Role::Copy,
                });
            }
        }
        Ok(())
    }

    pub(crate) fn app(
        &self,
        app: &Path,
        class: Option<String>,
        others: &[PathBuf],
        read: &mut Read,
    ) -> Result<JobFiles> {
        let is_python =
            app.extension().is_some_and(|extension| extension == "py") || app == PYTHON_APP;
        let uri = app.to_str().filter(|text| is_on_the_cluster(text));
        let app_file =
            Some(app).filter(|app| *app != SQL_APP && *app != PYTHON_APP && uri.is_none());
        let mut files: Vec<JobFile> = Vec::new();
        for written in app_file
            .into_iter()
            .chain(others.iter().map(PathBuf::as_path))
        {
            let path = self.source(written);
            let role = match written.extension().and_then(|extension| extension.to_str()) {
                _ if files.is_empty() && app_file.is_some() => Role::App,
                _ if path.is_dir() => Role::Copy,
                Some("jar") => Role::Jar,
                Some("py" | "zip" | "egg" | "whl") if is_python => Role::PythonCode,
                _ => Role::Data,
            };
            let name = name_in_job(written)?;
            match files.iter().find(|file| file.name == name) {
                Some(twin) if twin.path == path => continue,
                Some(_) => {
                    return Err(Error::Input(format!(
                        "two of the job's files would both be called {name}"
                    )));
                }
                None => {}
            }
            read.push((written.to_string_lossy().into_owned(), path.clone()));
            files.push(JobFile { path, name, role });
        }
        let app = match uri {
            Some(uri) => uri.to_owned(),
            None => name_in_job(app)?,
        };
        Ok(JobFiles {
            folder: "inputs/app".to_owned(),
            app,
            class,
            sources: Vec::new(),
            data: Vec::new(),
            data_set: None,
            may_stream: true,
            files,
            output_folders: Vec::new(),
            outputs: Vec::new(),
            python: None,
            bytes: 0,
        })
    }
}
