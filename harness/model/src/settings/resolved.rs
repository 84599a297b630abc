//! Everything that defines one cell, with every default filled in.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::runtime::Runtime;
use super::section::Setting;
use super::table::{Cluster, Jvm, Surroundings};
use super::workload::{Job, Param, Workload};
use crate::dynamic_allocation;
use crate::jvm_flags::{self, join_java_options};
use crate::submit_options::DEPLOY_MODE;
use crate::units::jvm_size;

/// The settings of the sections, in the order in which they are shown.
pub fn all() -> impl Iterator<Item = &'static Setting> + Clone {
    let sections = [
        Runtime::SETTINGS,
        Cluster::SETTINGS,
        Jvm::SETTINGS,
        Job::SETTINGS,
        Surroundings::SETTINGS,
        Workload::SETTINGS,
    ];
    sections.into_iter().flatten()
}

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

impl Settings {
    /// Every setting by its name: those of the sections in a fixed order, then the others by name.
    /// A setting that does not apply, or whose list is empty, is left out.
    pub fn normal_form(&self) -> IndexMap<String, String> {
        let sections = [
            self.runtime.values(),
            self.cluster.values(),
            self.jvm.values(),
            self.workload.job.values(),
            self.workload.surroundings.values(),
            self.workload.values(),
        ];
        let mut form = IndexMap::new();
        for (name, value) in sections.into_iter().flatten() {
            if let Some(value) = value {
                form.insert(name.to_owned(), value.normal());
            }
        }
        for (name, value) in &self.params {
            form.insert(format!("params.{name}"), value.to_string());
        }
        for (name, value) in &self.workload.surroundings.env {
            form.insert(format!("env.{name}"), value.clone());
        }
        form.extend(self.conf.clone());
        form
    }

    /// These settings as Spark properties.
    pub fn spark_properties(&self) -> BTreeMap<String, String> {
        let cluster = &self.cluster;
        let mut properties = self.conf.clone();
        for (name, value) in [
            ("spark.executor.cores", cluster.cores.to_string()),
            ("spark.executor.memory", jvm_size(cluster.heap_bytes)),
            ("spark.driver.memory", jvm_size(cluster.driver_heap_bytes)),
        ] {
            properties.insert(name.to_owned(), value);
        }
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

    pub fn has_dynamic_allocation(&self) -> bool {
        dynamic_allocation::is_on(&self.conf)
    }

    /// Whether a trial's driver runs on Kubernetes, as in Spark's cluster mode.
    pub fn has_driver_pod(&self) -> bool {
        self.conf
            .get(DEPLOY_MODE)
            .is_some_and(|mode| mode == "cluster")
    }

    /// Whether writes outside a trial's own folders are stopped. The built-in workloads make none.
    pub fn is_guarded(&self) -> bool {
        matches!(self.workload.job, Job::App { .. })
            && !self.workload.surroundings.allow_real_writes
    }
}
