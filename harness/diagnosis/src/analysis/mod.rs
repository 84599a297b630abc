//! What `gcbench analyze` found: its JSON, and what else its reports show.

mod note;

use std::collections::BTreeMap;

use gcbench_logs::gc::Collector;
use gcbench_model::timeline::ExecutorTimeline;
use serde::Serialize;

pub use self::note::{Coverage, Note};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Analysis {
    #[serde(skip)]
    pub format: u32,
    #[serde(skip)]
    pub warnings: Vec<gcbench_logs::Warning>,
    pub applications: Vec<ApplicationAnalysis>,
    /// One for each JVM.
    pub gc_logs: Vec<JvmAnalysis>,
}

impl Analysis {
    /// `None` if there is no finding.
    pub fn worst_severity(&self) -> Option<Severity> {
        let of_applications = self
            .applications
            .iter()
            .flat_map(|application| &application.findings);
        of_applications
            .chain(self.gc_logs.iter().flat_map(|jvm| &jvm.findings))
            .map(|finding| finding.severity)
            .max()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ApplicationAnalysis {
    /// The path that it was read from.
    pub source: String,
    pub app_id: Option<String>,
    pub name: Option<String>,
    pub spark_version: Option<String>,
    pub completed: bool,
    /// An unfinished application lasts until its last event.
    pub duration_ms: u64,
    /// Whether GC is the problem and why, in a sentence or two.
    pub headline: String,
    /// JVM GC time over executor run time, over all stages.
    pub gc_share: Option<f64>,
    /// From the GC logs, or else from the executors' Java options.
    pub collector: Option<Collector>,
    /// The Spark properties that bear on memory and GC, with secrets redacted.
    pub settings: BTreeMap<String, String>,
    /// What limits the diagnosis, such as clocks that cannot be matched.
    pub notes: Vec<String>,
    pub stages: Vec<StageAnalysis>,
    pub executors: Vec<ExecutorAnalysis>,
    /// The GC pressure findings, gravest first; then their causes, in the order to try them; then
    /// `low-gc`.
    pub findings: Vec<Finding>,
    /// One for each executor that has a GC log on the application's clock.
    #[serde(skip)]
    pub timelines: Vec<PauseTimeline>,
    /// The driver's main class or script, and its arguments, with secrets redacted.
    #[serde(skip)]
    pub command: Option<String>,
    /// The driver's.
    #[serde(skip)]
    pub java_version: Option<String>,
    /// All of its Spark properties, with secrets redacted.
    #[serde(skip)]
    pub properties: BTreeMap<String, String>,
    /// The folders that its SQL queries wrote to.
    #[serde(skip)]
    pub written: Vec<String>,
    /// Whether it failed, or lost executors.
    #[serde(skip)]
    pub had_failures: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct StageAnalysis {
    pub stage_id: u32,
    pub attempt: u32,
    pub name: String,
    /// `ACTIVE`, `COMPLETE` or `FAILED`.
    pub status: &'static str,
    /// From the application's start.
    pub start_ms: Option<i64>,
    pub wall_ms: Option<u64>,
    pub tasks_completed: u64,
    pub tasks_failed: u64,
    pub tasks_killed: u64,
    pub executor_run_time_ms: u64,
    pub jvm_gc_time_ms: u64,
    pub gc_share: Option<f64>,
    pub memory_spilled_bytes: u64,
    pub disk_spilled_bytes: u64,
    pub shuffle_read_bytes: u64,
    pub shuffle_write_bytes: u64,
    /// The pauses during which one of its tasks was running, each counted once. These three need
    /// the GC logs of all its executors.
    pub pause_total_ms: Option<f64>,
    pub stall_ms: Option<f64>,
    /// The tasks that at least one pause froze.
    pub frozen_tasks: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ExecutorAnalysis {
    pub id: String,
    pub host: Option<String>,
    pub cores: Option<u32>,
    pub total_gc_time_ms: u64,
    pub total_run_time_ms: u64,
    pub gc_share: Option<f64>,
    pub total_tasks: u64,
    pub max_memory_bytes: u64,
    pub removed_reason: Option<String>,
    /// An index into [`Analysis::gc_logs`].
    pub gc_log: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct JvmAnalysis {
    pub source: String,
    pub collector: Option<Collector>,
    pub java_version: Option<String>,
    pub max_heap_bytes: Option<u64>,
    /// From the log's first event to its last.
    pub duration_ms: Option<f64>,
    pub headline: String,
    /// These are null if the log's level hides its pauses.
    pub pause_count: Option<u64>,
    pub pause_total_ms: Option<f64>,
    pub pause_max_ms: Option<f64>,
    pub pause_p99_ms: Option<f64>,
    /// Of any cause.
    pub full_gc_count: Option<u64>,
    pub stall_ms: Option<f64>,
    pub live_heap_bytes: Option<u64>,
    /// The application and the executor that it was matched to. A path can tell the first without
    /// the second.
    pub app_id: Option<String>,
    pub executor: Option<String>,
    /// Empty if it was matched: the application has them then.
    pub findings: Vec<Finding>,
    /// On the JVM's own clock.
    #[serde(skip)]
    pub timeline: ExecutorTimeline,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Info,
    Warning,
    Critical,
}

/// How a stage's GC pressure compares with the whole run of the executor that had most of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    Chronic,
    Spike,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Finding {
    /// As in `high-gc` or `skew`.
    pub rule: &'static str,
    pub severity: Severity,
    pub experimental: bool,
    /// Whether it is a cause of GC trouble, rather than a cost of another kind.
    pub explains_gc: bool,
    pub stage_id: Option<u32>,
    pub attempt: Option<u32>,
    pub executor: Option<String>,
    pub recoverable_ms: Option<u64>,
    pub pattern: Option<Pattern>,
    /// A short line without a full stop.
    pub title: String,
    /// The figures behind it, in whole sentences.
    pub evidence: String,
    /// The next step, in whole sentences.
    pub advice: String,
    /// The ids of the built-in scenarios' claims that test the advice.
    pub claims: &'static [&'static str],
    /// The scenario settings that would test the advice, as in `spark.memory.fraction` or
    /// `cluster.cores`. `jvm.options` holds flags to add. Empty if only a change to the job's code
    /// would.
    pub experiment: BTreeMap<String, String>,
}

/// One executor's pauses among its tasks. Times are in milliseconds from the application's start.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PauseTimeline {
    pub gc: ExecutorTimeline,
    /// For each stage attempt, from the executor's first task of it to its last.
    pub stages: Vec<StageSpan>,
    /// The longest pauses, longest first.
    pub freezes: Vec<Freeze>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct StageSpan {
    pub stage_id: u32,
    pub start_ms: f64,
    pub end_ms: f64,
}

/// One pause and what it froze.
#[derive(Debug, Clone, PartialEq)]
pub struct Freeze {
    pub pause: gcbench_model::timeline::PauseMark,
    pub stage_ids: Vec<u32>,
    pub task_ids: Vec<u64>,
}
