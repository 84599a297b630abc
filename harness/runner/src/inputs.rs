//! The code and data of each cell's job. Trials get copies, never the user's own files.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use gcbench_model::plan::{CellIndex, Plan};
use gcbench_model::settings::{Job, Runtime, Settings};

use crate::built_in::BuiltIn;
use crate::cache::{Cache, digest};
use crate::copies;
use crate::data_set::ScaledData;
use crate::error::{Context, Error, Result};
use crate::fingerprint;
use crate::job_files::{CONF_FOLDER, JobFiles, PACKAGES_FOLDER, Role};
use crate::origin::{Origin, Read};
use crate::output::{Output, deletion_marker};
use crate::progress::Observer;
use crate::runtime::python::Python;
use crate::runtime::spark_version;

pub(crate) struct Inputs {
    scenario_folder: PathBuf,
    jobs: Vec<JobFiles>,
    /// For `run.json`.
    pub(crate) digests: BTreeMap<String, String>,
}

impl Inputs {
    /// `packages` has the fetched jars of each cell.
    pub(crate) fn gather(
        plan: &Plan,
        scenario_folder: &Path,
        built_ins: &[BuiltIn],
        packages: &[Vec<PathBuf>],
    ) -> Result<Inputs> {
        let scenario_folder =
            std::path::absolute(scenario_folder).or_could_not("find the scenario's folder")?;
        let mut inputs = Inputs {
            scenario_folder,
            jobs: Vec::new(),
            digests: BTreeMap::new(),
        };
        for (cell, jars) in plan.cells.iter().zip(packages) {
            let job = inputs.job(&cell.settings, built_ins, jars)?;
            inputs.jobs.push(job);
        }
        Ok(inputs)
    }

    /// Finds the Python of each job that needs one.
    pub(crate) async fn add_pythons(
        &mut self,
        plan: &Plan,
        cache: &Cache,
        observer: &Observer,
    ) -> Result<()> {
        // A search has many cells, and asking an interpreter or unpacking one takes time.
        let mut found = BTreeMap::new();
        for (index, cell) in plan.cells.iter().enumerate() {
            let (settings, around) = (&cell.settings, &cell.settings.workload.surroundings);
            let origin = around.requirements.as_ref().or(around.python.as_ref());
            let needs_one =
                self.jobs[index].is_python() || origin.is_some() || !around.packages.is_empty();
            // A driver's pod has the Python of its image.
            if !needs_one || settings.has_driver_pod() {
                continue;
            }
            let spark = match self.locate(&settings.runtime) {
                Runtime::Installed { spark, .. } => Some(spark),
                Runtime::Home { spark_home, .. } => spark_version(&spark_home),
                Runtime::Image { .. } => None,
            };
            let python = match found.entry((origin, &around.packages, spark.clone())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let (spark, folder) = (spark.as_deref(), &self.scenario_folder);
                    let settings = &with_archive_from_snapshot(settings, folder);
                    let python = Python::of(settings, spark, folder, cache, observer).await?;
                    if let (Some(origin), Some(digest)) = (origin, python.digest()) {
                        self.digests
                            .insert(format!("the packages of {origin}"), digest);
                    }
                    place.insert(python)
                }
            };
            self.jobs[index].python = Some(python.clone());
        }
        Ok(())
    }

    fn job(
        &mut self,
        settings: &Settings,
        built_ins: &[BuiltIn],
        jars: &[PathBuf],
    ) -> Result<JobFiles> {
        let around = &settings.workload.surroundings;
        let origin = Origin::of(around, &self.scenario_folder);
        origin.require_snapshot()?;
        let mut read = Read::new();
        let mut job = match &settings.workload.job {
            Job::BuiltIn { name } => self.built_in(name, built_ins, settings)?,
            Job::App {
                app, class, files, ..
            } => origin.app(app, class.clone(), files, &mut read)?,
        };
        origin.add_paths(&mut job, around, &mut read)?;
        for file in &around.conf_files {
            read.push(job.add_into(CONF_FOLDER, self.scenario_folder.join(file), Role::Copy));
        }
        for jar in jars {
            read.push(job.add_into(PACKAGES_FOLDER, jar.clone(), Role::Package));
        }
        origin.substitute(&mut job, &around.substitutes, &mut read)?;

        // The size comes first, so that nothing too large is read for its digest.
        let paths: Vec<&Path> = job.files.iter().map(|file| file.path.as_path()).collect();
        job.bytes = copies::measure(&paths, copies::limit_bytes(settings))?;
        for (name, path) in &read {
            self.record(name, path, &origin)?;
        }
        if !paths.is_empty() {
            // Cells with other files must not share a folder on the nodes.
            let names = paths.iter().map(|path| path.as_os_str().as_encoded_bytes());
            job.folder += &format!("-{}", &digest(names)[..16]);
        }
        for name in &around.outputs {
            job.outputs.push(Output::new(name, &self.scenario_folder));
        }
        if !around.outputs.is_empty() {
            for path in &around.removed {
                job.output_folders
                    .push(deletion_marker(&self.scenario_folder.join(path)));
            }
        }
        Ok(job)
    }

    fn built_in(
        &mut self,
        name: &str,
        built_ins: &[BuiltIn],
        settings: &Settings,
    ) -> Result<JobFiles> {
        let workload = built_ins.iter().find(|workload| workload.name == name);
        let workload = workload
            .ok_or_else(|| Error::Input(format!("there is no built-in workload `{name}`")))?;
        let source = workload.main;
        let sources = vec![workload.shared, source];
        self.digests.insert(
            format!("workload {name}"),
            digest(sources.iter().chain(&workload.data).map(|file| file.text)),
        );
        Ok(JobFiles {
            folder: format!("inputs/{name}"),
            app: if source.is_python() {
                source.file_name.to_owned()
            } else {
                format!("{name}.jar")
            },
            class: (!source.is_python()).then(|| format!("gcbench.workloads.{}", source.stem())),
            sources,
            data: workload.data.clone(),
            data_set: workload
                .data_set
                .map(|set| ScaledData::new(set, settings))
                .transpose()?,
            may_stream: workload.is_stream,
            files: Vec::new(),
            output_folders: Vec::new(),
            outputs: Vec::new(),
            python: None,
            bytes: 0,
        })
    }

    fn record(&mut self, name: &str, path: &Path, origin: &Origin) -> Result<()> {
        if let Entry::Vacant(place) = self.digests.entry(name.to_owned()) {
            let digest = if origin.is_made(path) {
                fingerprint::of_made(path)
            } else {
                fingerprint::of(path)
            };
            place.insert(
                digest.map_err(|error| Error::Input(format!("cannot read {name}: {error}")))?,
            );
        }
        Ok(())
    }

    /// Whether a search has added the cell since the run began.
    pub(crate) fn is_added(&self, cell: CellIndex) -> bool {
        cell >= self.jobs.len()
    }

    /// A cell that a search has added runs the job of the first.
    pub(crate) fn of(&self, cell: CellIndex) -> &JobFiles {
        self.jobs.get(cell).unwrap_or(&self.jobs[0])
    }

    /// One for each folder that these cells use.
    pub(crate) fn distinct(&self, cells: impl Iterator<Item = CellIndex>) -> Vec<&JobFiles> {
        let by_folder: BTreeMap<&str, &JobFiles> = cells
            .map(|cell| (&*self.of(cell).folder, self.of(cell)))
            .collect();
        by_folder.into_values().collect()
    }

    /// Where to read a file that the cell's settings name, and that no trial needs a copy of.
    pub(crate) fn path_of(&self, settings: &Settings, written: &str) -> PathBuf {
        Origin::of(&settings.workload.surroundings, &self.scenario_folder).source(written)
    }

    /// `runtime` with an absolute `spark_home`.
    pub(crate) fn locate(&self, runtime: &Runtime) -> Runtime {
        match runtime {
            Runtime::Home { spark_home, jdk } => Runtime::Home {
                spark_home: self.scenario_folder.join(spark_home),
                jdk: *jdk,
            },
            other => other.clone(),
        }
    }
}

/// A script may pack the job's Python just before its call.
fn with_archive_from_snapshot(settings: &Settings, scenario_folder: &Path) -> Settings {
    let mut settings = settings.clone();
    let around = &mut settings.workload.surroundings;
    if let Some(python) = &around.python
        && let Some((archive, inside)) = python.split_once('#')
        && let Some(kept) = Origin::of(around, scenario_folder).kept(Path::new(archive))
    {
        around.python = Some(format!("{}#{inside}", kept.display()));
    }
    settings
}
