//! The heap and the pauses of one trial over time.

use gcbench_logs::gc::PauseKind;
use serde::{Deserialize, Serialize};

/// One trial over time. Times are in milliseconds from the start of the measured span, so set-up is
/// negative.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub round: u32,
    pub span_ms: f64,
    pub executors: Vec<ExecutorTimeline>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ExecutorTimeline {
    pub executor: String,
    pub max_heap_bytes: Option<u64>,
    pub heap: Vec<HeapPoint>,
    pub pauses: Vec<PauseMark>,
    /// The start and the duration of each allocation stall.
    pub stalls: Vec<(f64, f64)>,
}

/// The heap in use around one collection.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct HeapPoint {
    pub at_ms: f64,
    pub before_bytes: u64,
    pub after_bytes: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PauseMark {
    pub at_ms: f64,
    pub duration_ms: f64,
    pub kind: PauseKind,
}
