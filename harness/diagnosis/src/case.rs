//! What a rule gets to look at.

use gcbench_logs::event::{Application, Stage, Task};
use gcbench_logs::gc::GcLog;

use crate::analysis::Finding;

/// An application with the GC logs of its executors, or one GC log alone.
pub(super) struct Case<'a> {
    pub(super) application: Option<&'a Application>,
    /// The application's stage attempts, each with its tasks.
    pub(super) stages: Vec<(&'a Stage, Vec<&'a Task>)>,
    pub(super) jvms: Vec<Jvm<'a>>,
    /// The application's `high-gc` findings, gravest first.
    pub(super) pressure: &'a [Finding],
}

pub(super) struct Jvm<'a> {
    pub(super) log: &'a GcLog,
    /// An index into the application's executors.
    pub(super) executor: Option<u32>,
    /// Add this to a time of the log to get the event log's time. `None` if the clocks cannot be
    /// matched.
    pub(super) epoch_offset_ms: Option<f64>,
}
