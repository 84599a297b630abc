//! Everything that defines one cell, with every default filled in.

mod table;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use gcbench_logs::gc::Collector;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::table::{COLLECTORS, Kind, SETTINGS, Setting, collector_name, duration_text};
use crate::jvm_flags::{self, join_java_options};
use crate::units::jvm_size;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub runtime: Runtime,
    pub cluster: Cluster,
    pub jvm: Jvm,
    pub workload: Workload,
    pub params: BTreeMap<String, Param>,
    /// Spark settings. Never holds a key that a section stands for, such as
    /// `spark.executor.memory`.
    pub conf: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Runtime {
    /// `spark` is a version or its start, as in `4.1`.
    Installed {
        spark: String,
        jdk: u32,
    },
    Home {
        spark_home: PathBuf,
        jdk: u32,
    },
    Image {
        image: String,
    },
}

impl Runtime {
    /// Unknown for an image.
    pub fn jdk(&self) -> Option<u32> {
        match self {
            Runtime::Installed { jdk, .. } | Runtime::Home { jdk, .. } => Some(*jdk),
            Runtime::Image { .. } => None,
        }
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Runtime::Installed { spark, jdk } => write!(f, "Spark {spark} on JDK {jdk}"),
            Runtime::Home { spark_home, jdk } => {
                write!(f, "the Spark in {} on JDK {jdk}", spark_home.display())
            }
            Runtime::Image { image } => write!(f, "the image {image}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub executors: u32,
    /// Task slots in each executor.
    pub cores: u32,
    /// Each executor's CPU limit.
    pub cpus: f64,
    /// A whole number of MiB, as are the two below.
    pub heap_bytes: u64,
    /// Each executor's memory limit.
    pub memory_bytes: u64,
    pub driver_heap_bytes: u64,
}

impl Cluster {
    /// For its executors and its driver together.
    pub fn total_memory_bytes(&self) -> u64 {
        u64::from(self.executors)
            .saturating_mul(self.memory_bytes)
            .saturating_add(self.driver_heap_bytes)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Jvm {
    /// `None` leaves the choice to the JVM.
    pub collector: Option<Collector>,
    /// One argument each, without the collector's flag.
    pub options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    #[serde(flatten)]
    pub job: Job,
    pub timeout_ms: u64,
    #[serde(default)]
    pub surroundings: Surroundings,
}

/// What a job needs around it, beyond Spark.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Surroundings {
    /// For the driver and the executors.
    pub env: BTreeMap<String, String>,
    /// The names of further variables. Their values come from gcbench's own environment, and count
    /// as secrets.
    pub inherit_env: Vec<String>,
    /// Files and folders that the job reads or writes, which need not exist.
    pub paths: Vec<String>,
    /// conda-forge's, for the runtime's Python.
    pub packages: Vec<String>,
    /// Shell commands, for before and after each trial.
    pub prepare: Option<String>,
    pub verify: Option<String>,
    /// Paths and tables. What the job writes below them goes to a scratch place.
    pub outputs: Vec<String>,
    /// Where that place is on a cluster.
    pub scratch: Option<String>,
    pub allow_real_writes: bool,
    /// The Docker network that the containers join.
    pub network: Option<String>,
    pub proxy_user: Option<String>,
    /// For the driver's class path, such as hive-site.xml.
    pub conf_files: Vec<String>,
    /// For a file that the job names, the file that this cell gets under that name.
    pub substitutes: BTreeMap<String, String>,
    /// Settings of the job's own, which are not misspelt ones of Spark's.
    pub own_keys: Vec<String>,
    /// The most that may be copied for each trial.
    pub copy_limit_bytes: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Job {
    BuiltIn {
        name: String,
    },
    /// `app` and `files` are as the scenario gives them: absolute, or relative to its folder.
    App {
        app: PathBuf,
        class: Option<String>,
        args: Vec<String>,
        files: Vec<PathBuf>,
    },
}

/// The value of a workload's parameter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Param {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Param::Bool(value) => write!(f, "{value}"),
            Param::Int(value) => write!(f, "{value}"),
            Param::Float(value) => write!(f, "{value:?}"),
            Param::Text(value) => f.write_str(value),
        }
    }
}

impl Settings {
    /// Every setting by its name: those of the sections in a fixed order, then the others by name.
    /// A setting that does not apply, or whose list is empty, is left out.
    pub fn normal_form(&self) -> IndexMap<String, String> {
        let sections = SETTINGS
            .iter()
            .filter_map(|setting| Some((setting.name.to_owned(), (setting.show)(self)?)));
        let params = self
            .params
            .iter()
            .map(|(name, value)| (format!("params.{name}"), value.to_string()));
        let env = self
            .workload
            .surroundings
            .env
            .iter()
            .map(|(name, value)| (format!("env.{name}"), value.clone()));
        sections
            .chain(params)
            .chain(env)
            .chain(self.conf.clone())
            .collect()
    }

    /// These settings as Spark properties.
    pub fn spark_properties(&self) -> BTreeMap<String, String> {
        let mut properties = self.conf.clone();
        properties.insert(
            "spark.executor.cores".to_owned(),
            self.cluster.cores.to_string(),
        );
        properties.insert(
            "spark.executor.memory".to_owned(),
            jvm_size(self.cluster.heap_bytes),
        );
        properties.insert(
            "spark.driver.memory".to_owned(),
            jvm_size(self.cluster.driver_heap_bytes),
        );
        let flags = self.executor_flags();
        if !flags.is_empty() {
            properties.insert(
                jvm_flags::EXECUTOR_OPTIONS.to_owned(),
                join_java_options(&flags),
            );
        }
        properties
    }

    /// What chooses the collector, then the options. Spark puts `spark.executor.defaultJavaOptions`
    /// before them.
    pub fn executor_flags(&self) -> Vec<String> {
        let defaults = jvm_flags::listed(&self.conf, jvm_flags::EXECUTOR_DEFAULT_OPTIONS);
        jvm_flags::with_collector(
            self.jvm.collector,
            &self.jvm.options,
            &defaults,
            self.runtime.jdk(),
        )
    }

    pub fn speculates(&self) -> bool {
        self.conf
            .get("spark.speculation")
            .is_some_and(|enabled| enabled == "true")
    }

    /// Whether writes outside a trial's own folders are stopped. The built-in workloads make none.
    pub fn is_guarded(&self) -> bool {
        matches!(self.workload.job, Job::App { .. })
            && !self.workload.surroundings.allow_real_writes
    }
}
