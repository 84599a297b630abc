//! The A/B report: which side to choose, by how much, at what price, and where the time moved.

mod observation;
mod of_logs;
mod of_run;
mod stages;

use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::timeline::Timeline;
use serde::{Deserialize, Serialize};

pub use self::observation::{Group, Observation};
pub use self::of_logs::of_logs;
pub use self::of_run::{is_ab, of_run};
use crate::judge::Region;
use crate::stats::Interval;
use crate::summary::{Change, Effect, Verdict};

/// Shown after the deciding metric.
const PRICE: [Metric; 6] = [
    Metric::WallMs,
    Metric::CpuMs,
    Metric::TaskMs,
    Metric::PauseTotalMs,
    Metric::PeakMemoryBytes,
    Metric::SpilledBytes,
];

/// The points of [`Side::heap_bytes`].
const HEAP_POINTS: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Comparison {
    pub format: u32,
    pub choice: Choice,
    /// Why, in whole sentences.
    pub reason: String,
    /// What decides the choice.
    pub metric: Metric,
    pub tolerance: Margin,
    pub baseline: Side,
    pub candidate: Side,
    /// That of `metric` at the level of a verdict, if it is known; then the others at 95%.
    pub effects: Vec<Effect>,
    /// What shows that both sides computed the same.
    pub proof: Option<String>,
    pub changes: Vec<Change>,
    /// The largest shift in wall time comes first.
    pub stages: Vec<StageShift>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    Baseline,
    Candidate,
    /// The candidate is no worse than the tolerance allows, and not clearly better than that
    /// either.
    Either,
    Undecided,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Side {
    pub name: String,
    /// Applications that ended well, and those that did not.
    pub finished: usize,
    pub failed: usize,
    /// The most that a collection left in any executor's heap, in equal steps through a typical
    /// application. Both sides have steps of one length. Empty without GC logs.
    pub heap_bytes: Vec<u64>,
    #[serde(skip)]
    pub timeline: Option<Timeline>,
}

/// The stages that do one thing, on each side. Null where a side has none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct StageShift {
    pub name: String,
    pub operations: Vec<String>,
    pub baseline: Option<StageFigures>,
    pub candidate: Option<StageFigures>,
}

/// Summed within an application; medians over applications.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct StageFigures {
    pub wall_ms: f64,
    pub task_ms: f64,
    pub gc_ms: f64,
    pub spilled_bytes: f64,
}

impl StageShift {
    /// The candidate's figure less the baseline's.
    pub fn shift(&self, figure: fn(StageFigures) -> f64) -> f64 {
        self.candidate.map_or(0.0, figure) - self.baseline.map_or(0.0, figure)
    }
}

/// `effect_of` is asked about each metric but the deciding one.
fn effects(
    metric: Metric,
    deciding: Option<Effect>,
    effect_of: impl Fn(Metric) -> Option<Effect>,
) -> Vec<Effect> {
    let price = PRICE
        .into_iter()
        .filter(|other| *other != metric)
        .filter_map(effect_of);
    deciding
        .into_iter()
        .chain(price.filter(|effect| effect.baseline.max(effect.candidate) > 0.0))
        .collect()
}

/// `expect` is `NoHigher` for a gate, which asks less than a question does.
fn choose(effect: &Effect, expect: Expect, tolerance: Margin) -> Choice {
    let shift = |bound: f64| {
        if effect.scale == Scale::Ratio {
            bound.ln()
        } else {
            bound
        }
    };
    let Some((low, high)) = effect.low.map(shift).zip(effect.high.map(shift)) else {
        return Choice::Undecided;
    };
    let holds = |expect| {
        Region::claimed(expect, tolerance).verdict(Interval { low, high }) == Verdict::Confirmed
    };
    match () {
        _ if holds(Expect::Same) => Choice::Either,
        _ if high < 0.0 => Choice::Candidate,
        _ if low > 0.0 => Choice::Baseline,
        _ if expect == Expect::NoHigher && holds(expect) => Choice::Either,
        _ => Choice::Undecided,
    }
}

fn sides(groups: &[Group; 2]) -> [Side; 2] {
    let timelines = groups.each_ref().map(Group::typical_timeline);
    let longest_ms = timelines
        .iter()
        .flatten()
        .map(|timeline| timeline.span_ms)
        .fold(1.0, f64::max);
    [0, 1].map(|at| {
        let finished = groups[at].finished().count();
        Side {
            name: groups[at].name.clone(),
            finished,
            failed: groups[at].observations.len() - finished,
            heap_bytes: timelines[at]
                .map(|it| heap_steps(it, longest_ms / HEAP_POINTS as f64))
                .unwrap_or_default(),
            timeline: timelines[at].cloned(),
        }
    })
}

fn heap_steps(timeline: &Timeline, step_ms: f64) -> Vec<u64> {
    let level = |step: usize| {
        let (from_ms, to_ms) = (step as f64 * step_ms, (step + 1) as f64 * step_ms);
        let levels = timeline.executors.iter().filter_map(|executor| {
            // A step without a collection keeps the level of the last one before it.
            let end = executor.heap.partition_point(|point| point.at_ms < to_ms);
            let start = executor
                .heap
                .partition_point(|point| point.at_ms < from_ms)
                .min(end.saturating_sub(1));
            executor.heap[start..end]
                .iter()
                .map(|point| point.after_bytes)
                .max()
        });
        levels.max().unwrap_or(0)
    };
    (0..((timeline.span_ms / step_ms).ceil() as usize).min(HEAP_POINTS))
        .map(level)
        .collect()
}
