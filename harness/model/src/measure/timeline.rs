//! A trial's heaps and pauses over time.

use gcbench_logs::gc::GcLog;

use super::logs::TrialLogs;
use super::span::Span;
use crate::timeline::{ExecutorTimeline, HeapPoint, PauseMark, Timeline};

pub fn timeline(round: u32, span: &Span, logs: &TrialLogs) -> Timeline {
    let mut executors = Vec::new();
    for (id, log) in &logs.gc {
        executors.push(executor_timeline(id, log, |at_ms| {
            span.offset_ms(log, at_ms)
        }));
    }
    Timeline {
        round,
        span_ms: span.duration_ms(),
        executors,
    }
}

/// `place` turns a time of the log into a time of the chart.
pub fn executor_timeline(
    id: &str,
    log: &GcLog,
    place: impl Fn(Option<f64>) -> Option<f64>,
) -> ExecutorTimeline {
    let mut timeline = ExecutorTimeline {
        executor: id.to_owned(),
        max_heap_bytes: log.max_heap_bytes,
        ..ExecutorTimeline::default()
    };
    for collection in &log.collections {
        if let Some(at_ms) = place(collection.at_ms) {
            timeline.heap.push(HeapPoint {
                at_ms,
                before_bytes: collection.before_bytes,
                after_bytes: collection.after_bytes,
            });
        }
    }
    for pause in &log.pauses {
        if let Some(at_ms) = place(pause.at_ms) {
            timeline.pauses.push(PauseMark {
                at_ms,
                duration_ms: pause.duration_ms,
                kind: pause.kind,
            });
        }
    }
    for stall in &log.stalls {
        if let Some(at_ms) = place(stall.at_ms) {
            timeline.stalls.push((at_ms, stall.duration_ms));
        }
    }
    timeline
}
