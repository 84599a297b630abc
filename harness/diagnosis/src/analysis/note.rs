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

impl std::fmt::Display for Note {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let unplaced = "Those pauses are not put on stages";
        match self {
            Note::NoWallClock { files } => write!(
                f,
                "The clocks cannot be matched: there is no wall clock in {}. {unplaced}. Log with \
                 -Xlog:gc*:file=gc.log:time,uptime or, on JDK 8, add -XX:+PrintGCDateStamps.",
                named(files)
            ),
            Note::ClocksDiffer {
                files,
                gap_ms: Some(gap_ms),
            } => write!(
                f,
                "The clocks cannot be matched for {}: by its GC log, the JVM started {} {} Spark \
                 listed it. A clock or a time zone is off, or the log is from another run. \
                 {unplaced}.",
                named(files),
                gcbench_model::units::Unit::Millis.show(gap_ms.abs()),
                if *gap_ms > 0.0 { "after" } else { "before" }
            ),
            Note::ClocksDiffer {
                files,
                gap_ms: None,
            } => write!(
                f,
                "The clocks cannot be matched for {}: the event log does not say when that \
                 executor was added. {unplaced}.",
                named(files)
            ),
            Note::ExecutorUnknown { files } => write!(
                f,
                "Neither path nor clock tells which executor wrote {}. {unplaced}. Name each file \
                 after its executor, as in executor-3.log.",
                named(files)
            ),
            Note::Unmatched { files } => write!(
                f,
                "Neither path nor clock ties {} to one executor, so each is diagnosed alone. If \
                 one is from this application, name it after its executor, as in executor-3.log.",
                named(files)
            ),
            other => write!(f, "{other:?}"),
        }
    }
}

fn named(files: &[String]) -> String {
    match files.split_at(files.len().min(3)) {
        (named, []) => named.join(", "),
        (named, rest) => format!("{} and {} more", named.join(", "), rest.len()),
    }
}
