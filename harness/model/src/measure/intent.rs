//! What a trial was meant to be.

use std::collections::BTreeMap;

use crate::cell::Cell;
use crate::settings::Settings;

#[derive(Debug, Clone, Copy)]
pub struct Intent<'a> {
    pub settings: &'a Settings,
    /// The Spark properties that it was launched with.
    pub properties: &'a BTreeMap<String, String>,
    /// The cells whose settings the job must not make itself.
    pub cells: &'a [Cell],
    /// The properties that the job's code may replace without spoiling the trial.
    pub overridable: &'a [String],
    /// The CPUs that each executor should have found.
    pub cpus: Option<u32>,
    /// What a cluster manager would reserve for the executors.
    pub reserved_bytes: u64,
    /// Whether each executor leaves a GC log that goes on until its JVM ends. On a user's own
    /// cluster they can be missing, and always end sooner.
    pub has_whole_gc_logs: bool,
    /// Whether a spark-defaults.conf can add to `properties`.
    pub reads_spark_defaults: bool,
}
