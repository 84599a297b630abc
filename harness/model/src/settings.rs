//! Everything that defines one cell, with every default filled in.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use gcbench_logs::gc::Collector;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::scenario::SETTINGS;
use crate::units::jvm_size;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub runtime: Runtime,
    pub cluster: Cluster,
    pub jvm: Jvm,
    pub workload: Workload,
    pub params: BTreeMap<String, Param>,
    /// Spark settings. Never holds a key that a section stands for, such as `spark.executor.memory`.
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

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Runtime::Installed { spark, jdk } => write!(f, "Spark {spark} on JDK {jdk}"),
            Runtime::Home { spark_home, jdk } => write!(f, "the Spark in {} on JDK {jdk}", spark_home.display()),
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
        u64::from(self.executors).saturating_mul(self.memory_bytes).saturating_add(self.driver_heap_bytes)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Jvm {
    /// `None` leaves the choice to the JVM.
    pub collector: Option<Collector>,
    /// One argument each, without the collector's flag.
    pub options: Vec<String>,
}

impl Jvm {
    /// The collector's flag, then the options.
    pub fn flags(&self) -> Vec<String> {
        let collector = self.collector.map(|collector| collector_flag(collector).to_owned());
        collector.into_iter().chain(self.options.iter().cloned()).collect()
    }
}

pub(crate) fn collector_flag(collector: Collector) -> &'static str {
    match collector {
        Collector::Serial => "-XX:+UseSerialGC",
        Collector::Parallel => "-XX:+UseParallelGC",
        Collector::Cms => "-XX:+UseConcMarkSweepGC",
        Collector::G1 => "-XX:+UseG1GC",
        Collector::Zgc => "-XX:+UseZGC",
        Collector::Shenandoah => "-XX:+UseShenandoahGC",
    }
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
    /// The names of further variables. Their values come from gcbench's own environment, and count as secrets.
    pub inherit_env: Vec<String>,
    /// Files and folders that the job reads or writes, which need not exist.
    pub paths: Vec<String>,
    /// conda-forge's, for the runtime's Python.
    pub packages: Vec<String>,
    /// Shell commands, for before and after each trial.
    pub prepare: Option<String>,
    pub verify: Option<String>,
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
        let sections = SETTINGS.iter().filter_map(|setting| Some((setting.name.to_owned(), (setting.show)(self)?)));
        let params = self.params.iter().map(|(name, value)| (format!("params.{name}"), value.to_string()));
        let env = self.workload.surroundings.env.iter().map(|(name, value)| (format!("env.{name}"), value.clone()));
        sections.chain(params).chain(env).chain(self.conf.clone()).collect()
    }

    /// These settings as Spark properties: what a trial is launched with, and what a user would paste.
    pub fn spark_properties(&self) -> BTreeMap<String, String> {
        let mut properties = self.conf.clone();
        properties.insert("spark.executor.cores".to_owned(), self.cluster.cores.to_string());
        properties.insert("spark.executor.memory".to_owned(), jvm_size(self.cluster.heap_bytes));
        properties.insert("spark.driver.memory".to_owned(), jvm_size(self.cluster.driver_heap_bytes));
        let flags = self.jvm.flags();
        if !flags.is_empty() {
            properties.insert("spark.executor.extraJavaOptions".to_owned(), join_java_options(&flags));
        }
        properties
    }
}

/// Joins options so that Spark's `splitCommandString` gives them back.
pub fn join_java_options(options: &[String]) -> String {
    let special = |c: char| c.is_whitespace() || "\"'\\".contains(c);
    let quote = |option: &String| match option.is_empty() || option.contains(special) {
        true => format!("\"{}\"", option.replace('\\', "\\\\").replace('"', "\\\"")),
        false => option.clone(),
    };
    options.iter().map(quote).collect::<Vec<_>>().join(" ")
}
