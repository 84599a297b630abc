//! An executor's pauses among its tasks. Times are in milliseconds from the application's start.

use gcbench_model::timeline::{ExecutorTimeline, PauseMark};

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
    pub pause: PauseMark,
    pub stage_ids: Vec<u32>,
    pub task_ids: Vec<u64>,
}
