//! What limits the diagnosis of an application.

use std::sync::Arc;

use gcbench_logs::gc::Collector;

/// `files` are the names of GC logs.
#[derive(Debug, Clone, PartialEq)]
pub enum Note {
    /// The logs have uptimes only.
    NoWallClock { files: Arc<[String]> },
    /// The logs' times do not fit their executors'.
    ClocksDiffer {
        files: Arc<[String]>,
        /// From the moment that Spark listed the first file's JVM to that JVM's start by its own
        /// clock. `None` if the event log does not say when it was listed.
        gap_ms: Option<f64>,
    },
    /// The logs are this application's, but nothing tells of which executor.
    ExecutorUnknown { files: Arc<[String]> },
    /// Nothing ties the logs to this application or to another.
    Unmatched { files: Arc<[String]> },
    /// Spark's GC time counts work that this collector does while the tasks run on.
    ConcurrentCollector {
        collector: Collector,
        /// How many of the stages are judged by the GC logs instead.
        logs_cover: Coverage,
    },
    /// The GC logs do not cover every task of `uncovered` stages.
    PausesIncomplete { uncovered: usize, stages: usize },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    NoStage,
    SomeStages,
    AllStages,
}

impl Note {
    pub fn code(&self) -> &'static str {
        match self {
            Note::NoWallClock { .. } => "no-wall-clock",
            Note::ClocksDiffer { .. } => "clocks-differ",
            Note::ExecutorUnknown { .. } => "executor-unknown",
            Note::Unmatched { .. } => "unmatched-gc-logs",
            Note::ConcurrentCollector { .. } => "concurrent-collector",
            Note::PausesIncomplete { .. } => "pauses-incomplete",
        }
    }
}
