//! What a suggested scenario takes over from a logged application, so that its job does what it did
//! there.

use std::path::Path;

use gcbench_logs::secret::REDACTED;
use gcbench_model::jvm_flags::{self, DRIVER_DEFAULT_OPTIONS, DRIVER_OPTIONS, join_java_options};
use gcbench_model::production::Production;
use gcbench_model::versions;
use gcbench_scenario::{Files, baseline, named_paths};

use super::flags;
use super::job::Job;
use crate::analysis::ApplicationAnalysis;
use crate::setup::Properties;

/// The starts of properties that Spark or its platform fills in for one application.
const FILLED_IN: [&str; 16] = [
    "spark.app.attempt",
    "spark.app.id",
    "spark.app.initial.",
    "spark.app.startTime",
    "spark.app.submitTime",
    "spark.databricks.clusterUsageTags.",
    "spark.driver.appUIAddress",
    "spark.driver.host",
    "spark.driver.port",
    "spark.eventLog.",
    "spark.executor.id",
    "spark.org.apache.hadoop.",
    "spark.repl.",
    "spark.ui.",
    "spark.yarn.app.",
    "spark.yarn.secondary.jars",
];

#[derive(Debug, Default)]
pub(super) struct Carried {
    /// Spark properties, without those that a scenario has sections for.
    pub(super) conf: Properties,
    /// Those that the user must put back: redacted secrets, and files that are not on this machine.
    pub(super) missing: Properties,
    /// Whether a Java option was left out that holds a secret.
    pub(super) has_secret_flags: bool,
    /// The variables that its driver had in cluster mode.
    pub(super) env: Properties,
    /// Local files and folders that each trial gets copies of.
    pub(super) paths: Vec<String>,
    pub(super) outputs: Vec<String>,
    pub(super) production: Option<Production>,
}

impl Carried {
    pub(super) fn of(
        application: &ApplicationAnalysis,
        job: Option<&Job>,
        jdk: u32,
        exists: &dyn Fn(&Path) -> bool,
    ) -> Carried {
        let mut real: baseline::Properties = application.properties.clone().into_iter().collect();
        real.retain(|name, _| {
            name.starts_with("spark.") && !FILLED_IN.iter().any(|start| name.starts_with(start))
        });
        let mut carried = Carried::default();
        for (name, value) in baseline::settings(&real, None, None) {
            if name == "spark.sql.warehouse.dir"
                && value.ends_with("/spark-warehouse")
                && !exists(local(&value))
            {
                // Spark's default, which the job has never used.
            } else if name == "spark.executorEnv.PYTHONPATH" && value.contains("{{PWD}}") {
                // Spark's own, on YARN.
            } else if name == "jvm.options" || name.ends_with("JavaOptions") {
                // The flags that can be kept are picked one by one.
                carried.has_secret_flags |= value.contains(REDACTED);
            } else if let Some(variable) = name.strip_prefix("env.") {
                carried.env.insert(variable.to_owned(), value);
            } else if named_paths::is_file_list(&name) {
                carried.add_files(&name, &value, job, exists);
            } else if value.contains(REDACTED) {
                carried.missing.insert(name, value);
            } else if name.starts_with("spark.") {
                carried.conf.insert(name, value);
            }
        }
        let for_driver = [DRIVER_DEFAULT_OPTIONS, DRIVER_OPTIONS]
            .map(|name| jvm_flags::listed(&application.properties, name));
        let for_driver: Vec<String> = for_driver
            .concat()
            .into_iter()
            .filter(|flag| flags::is_the_jobs(flag) || flags::is_tuning(flag, jdk))
            .collect();
        carried.conf.extend(
            (!for_driver.is_empty())
                .then(|| (DRIVER_OPTIONS.to_owned(), join_java_options(&for_driver))),
        );

        carried.outputs = application
            .written
            .iter()
            .map(|uri| named_paths::local(uri).unwrap_or(uri).to_owned())
            .collect();
        carried.add_arguments(job, exists);
        carried.production = Some(Production {
            spark: application.spark_version.clone(),
            jdk: application
                .java_version
                .as_deref()
                .and_then(versions::java_release),
            // The log does not tell which of them the job's own code set.
            inherited: carried.conf.keys().cloned().collect(),
            conf: real.into_iter().collect(),
            ..Production::default()
        });
        carried
    }

    fn add_files(
        &mut self,
        name: &str,
        list: &str,
        job: Option<&Job>,
        exists: &dyn Fn(&Path) -> bool,
    ) {
        // Spark lists the job's own jar too, and those that it fetched for `spark.jars.packages`.
        let is_added = |entry: &str| {
            entry.contains("/.ivy2") || job.is_some_and(|job| local(entry) == Path::new(&job.app))
        };
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for entry in list
            .split(',')
            .map(str::trim)
            .filter(|entry| !entry.is_empty() && !is_added(entry))
        {
            let Some(named) = named_paths::local(entry) else {
                found.push(entry.to_owned());
                continue;
            };
            let named = percent_encoding::percent_decode_str(named)
                .decode_utf8_lossy()
                .into_owned();
            let path = named.split('#').next().unwrap_or_default();
            if !(Path::new(path).is_absolute() && exists(Path::new(path))) {
                missing.push(named);
            } else if !found.contains(&named) {
                self.add_path(path.to_owned());
                found.push(named);
            }
        }
        self.conf
            .extend((!found.is_empty()).then(|| (name.to_owned(), found.join(","))));
        self.missing
            .extend((!missing.is_empty()).then(|| (name.to_owned(), missing.join(","))));
    }

    /// A relative path started at a folder that the log does not give.
    fn add_arguments(&mut self, job: Option<&Job>, exists: &dyn Fn(&Path) -> bool) {
        let files = Files {
            exists,
            matching: &|_| Vec::new(),
            read: &|_| Ok(String::new()),
        };
        for argument in job.iter().flat_map(|job| &job.args) {
            for path in named_paths::in_argument(argument, &files)
                .into_iter()
                .filter(|it| Path::new(it).is_absolute())
            {
                let holds_an_output = self
                    .outputs
                    .iter()
                    .any(|output| Path::new(output).starts_with(&path));
                if !holds_an_output && !named_paths::is_below_any(&path, &self.outputs, "/") {
                    self.add_path(path);
                }
            }
        }
    }

    fn add_path(&mut self, path: String) {
        if !self.paths.contains(&path) {
            self.paths.push(path);
        }
    }
}

fn local(uri: &str) -> &Path {
    Path::new(named_paths::local(uri).unwrap_or(uri))
}
