//! A trial's heaps and pauses over time.

use gcbench_logs::gc::GcLog;

use super::{Span, TrialLogs};
use crate::timeline::{ExecutorTimeline, HeapPoint, PauseMark, Timeline};

pub fn timeline(round: u32, span: &Span, logs: &TrialLogs) -> Timeline {
    let executors = logs
        .gc
        .iter()
        .map(|(id, log)| executor_timeline(id, log, |at_ms| span.offset_ms(log, at_ms)))
        .collect();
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
    let heap = log.collections.iter().filter_map(|collection| {
        let (before_bytes, after_bytes) = (collection.before_bytes, collection.after_bytes);
        Some(HeapPoint {
            at_ms: place(collection.at_ms)?,
            before_bytes,
            after_bytes,
        })
    });
    let pauses = log.pauses.iter().filter_map(|pause| {
        Some(PauseMark {
            at_ms: place(pause.at_ms)?,
            duration_ms: pause.duration_ms,
            kind: pause.kind,
        })
    });
    let stalls = log
        .stalls
        .iter()
        .filter_map(|stall| Some((place(stall.at_ms)?, stall.duration_ms)));
    ExecutorTimeline {
        executor: id.to_owned(),
        max_heap_bytes: log.max_heap_bytes,
        heap: heap.collect(),
        pauses: pauses.collect(),
        stalls: stalls.collect(),
    }
}
