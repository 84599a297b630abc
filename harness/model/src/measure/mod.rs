//! A trial's logs -> its metrics, and the proof that its settings took effect. docs/metrics.md
//! gives the rules.

mod heap;
mod limits;
mod machine;
mod process;
mod readback;
mod span;
mod storage;
mod tasks;
mod timeline;

use std::collections::BTreeMap;

use gcbench_logs::event::Application;
use gcbench_logs::gc::GcLog;
pub use heap::{PauseFigures, live_heap_bytes, total_ms};
pub use limits::AppliedLimits;
pub use machine::Counters;
use serde::Deserialize;
pub use span::Span;
pub use timeline::executor_timeline;
pub use timeline::timeline;

use crate::metric::{Metric, Metrics};
use crate::noise::Noise;
use crate::plan::Cell;
use crate::settings::Settings;
use crate::trial::{Measurement, Outcome};
use crate::units::GIB;

/// The raw logs of one trial. Any of them can be missing.
#[derive(Debug, Clone, Default)]
pub struct TrialLogs {
    pub application: Option<Application>,
    /// By executor id.
    pub gc: BTreeMap<String, GcLog>,
    /// One executor after another, each in order of time.
    pub samples: Vec<Sample>,
}

/// One line of `samples.jsonl`: an executor together with its Python workers.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Sample {
    pub at_ms: i64,
    pub executor: String,
    /// Since the executor started.
    pub cpu_ms: u64,
    pub memory_bytes: u64,
    /// In every fourth sample.
    pub machine: Option<Counters>,
}

/// What a trial was meant to be.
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
    /// On a cluster that is not gcbench's, GC logs can be missing, and always end before their JVMs
    /// do.
    pub is_remote: bool,
}

/// The others would describe only the part of the job that ran, and make a failure look cheap.
const KNOWN_AFTER_FAILURE: [Metric; 3] = [
    Metric::PoolBytes,
    Metric::FailedTasks,
    Metric::LostExecutors,
];

pub fn measure(intent: &Intent<'_>, outcome: Outcome, logs: &TrialLogs) -> Measurement {
    let mut metrics = Metrics::default();
    let (mut gaps, mut noise) = (Vec::new(), Noise::default());
    match (&logs.application, Span::of(intent.settings, logs)) {
        (Some(application), Some(span)) => {
            metrics = figures(application, &span, logs);
            let reserved_gib = intent.reserved_bytes as f64 / GIB as f64;
            metrics.set(
                Metric::MemoryGibS,
                Some((reserved_gib * span.duration_ms()).round() / 1000.0),
            );
            if intent.is_remote {
                metrics.set(Metric::AllocatedBytes, None);
            }
            gaps = readback::gaps(application, logs, &span, !intent.is_remote);
            noise = machine::noise(&logs.samples, &span);
        }
        (Some(_), None) => gaps.push("the event log holds no measured job".to_owned()),
        (None, _) => gaps.push("there is no readable event log".to_owned()),
    }
    if outcome != Outcome::Ok {
        metrics = KNOWN_AFTER_FAILURE
            .into_iter()
            .filter_map(|metric| Some((metric, metrics.get(metric)?)))
            .collect();
    }
    let collector = logs.gc.values().find_map(|log| log.collector);
    let mismatches = readback::mismatches(intent, logs);
    // A job that replaces its master or its Java options leaves no GC log either, and the former is
    // the cause.
    gaps.retain(|_| mismatches.is_empty());
    Measurement {
        metrics,
        collector,
        mismatches,
        gaps,
        noise,
    }
}

pub fn figures(application: &Application, span: &Span, logs: &TrialLogs) -> Metrics {
    let mut metrics = Metrics::default();
    tasks::measure(application, span, &mut metrics);
    storage::measure(application, span, &mut metrics);
    let executors = span.executors(application);
    process::measure(&logs.samples, &executors, span, &mut metrics);
    // A sum over some of the executors would pass for a low total.
    let gc_logs: Option<Vec<&GcLog>> = executors
        .iter()
        .map(|executor| logs.gc.get(&executor.id))
        .collect();
    heap::measure(&gc_logs.unwrap_or_default(), span, &mut metrics);
    metrics
}

/// A growing quantity at `at_ms`, on the line between the points around it, and flat outside them.
fn interpolate(points: &[(f64, f64)], at_ms: f64) -> Option<f64> {
    let next = points.partition_point(|(time, _)| *time <= at_ms);
    match (
        next.checked_sub(1).map(|last| points[last]),
        points.get(next),
    ) {
        (Some((t0, v0)), Some((t1, v1))) => Some(v0 + (v1 - v0) * (at_ms - t0) / (t1 - t0)),
        (Some((_, value)), None) | (None, Some(&(_, value))) => Some(value),
        (None, None) => None,
    }
}

fn largest(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    values.into_iter().reduce(f64::max)
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values[values.len().checked_sub(1)? / 2] + values[values.len() / 2]) / 2.0)
}
