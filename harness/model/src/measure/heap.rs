//! The metrics that come from the executors' GC logs.

use gcbench_logs::gc::{Cause, Collection, Collector, GcLog, Pause, PauseKind};

use super::span::Span;
use crate::metric::{Metric, Metrics};
use crate::numbers::{interpolate, largest, median};

pub(super) fn measure(logs: &[&GcLog], span: &Span, metrics: &mut Metrics) {
    if logs.is_empty() || logs.iter().any(|log| !log.pauses_logged) {
        return;
    }
    let mut pauses = Vec::new();
    let mut stalls_ms = Vec::new();
    for log in logs {
        for pause in &log.pauses {
            if span.has_pause(log, pause) {
                pauses.push(pause);
            }
        }
        for stall in &log.stalls {
            if span.has_moment(log, stall.at_ms) {
                stalls_ms.push(stall.duration_ms);
            }
        }
    }
    of_pauses(&pauses, metrics);
    metrics.set(Metric::StallMs, Some(total_ms(stalls_ms.into_iter())));

    let live_bytes = live_heap_bytes(logs.iter().flat_map(|log| collections(log, span)));
    metrics.set(Metric::LiveHeapBytes, live_bytes.map(|bytes| bytes as f64));
    let allocated = logs.iter().map(|log| allocated_bytes(log, span));
    metrics.set(Metric::AllocatedBytes, allocated.sum());
    let promoted = logs.iter().map(|log| promoted_bytes(log, span));
    metrics.set(Metric::PromotedBytes, promoted.sum());
}

fn of_pauses(pauses: &[&Pause], metrics: &mut Metrics) {
    let figures = PauseFigures::of(pauses.iter().copied());
    metrics.set(Metric::PauseTotalMs, Some(figures.total_ms));
    metrics.set(Metric::PauseMaxMs, Some(figures.max_ms));
    metrics.set(Metric::PauseP99Ms, Some(figures.p99_ms));
    metrics.set(Metric::PauseCount, Some(pauses.len() as f64));

    let mut young_ms = Vec::new();
    let mut full_ms = Vec::new();
    let mut humongous = 0.0;
    for pause in pauses {
        let is_for_room = !matches!(pause.cause, Cause::Metaspace | Cause::Requested);
        if pause.kind == PauseKind::Young {
            young_ms.push(pause.duration_ms);
        } else if pause.kind == PauseKind::Full && is_for_room {
            full_ms.push(pause.duration_ms);
        }
        if pause.cause == Cause::Humongous {
            humongous += 1.0;
        }
    }
    metrics.set(Metric::YoungGcCount, Some(young_ms.len() as f64));
    metrics.set(Metric::YoungGcMedianMs, median(young_ms));
    metrics.set(Metric::HumongousGcCount, Some(humongous));
    metrics.set(Metric::FullGcCount, Some(full_ms.len() as f64));
    metrics.set(Metric::FullGcMaxMs, largest(full_ms.iter().copied()));
    metrics.set(Metric::FullGcMedianMs, median(full_ms));
}

/// All are zero if there was no pause.
pub struct PauseFigures {
    pub total_ms: f64,
    pub max_ms: f64,
    pub p99_ms: f64,
}

impl PauseFigures {
    pub fn of<'a>(pauses: impl Iterator<Item = &'a Pause>) -> Self {
        let mut durations: Vec<f64> = pauses.map(|pause| pause.duration_ms).collect();
        durations.sort_by(f64::total_cmp);
        let p99_rank = (durations.len() * 99).div_ceil(100);
        Self {
            total_ms: total_ms(durations.iter().copied()),
            max_ms: durations.last().copied().unwrap_or(0.0),
            p99_ms: durations[..p99_rank].last().copied().unwrap_or(0.0),
        }
    }
}

pub fn live_heap_bytes<'a>(collections: impl Iterator<Item = &'a Collection>) -> Option<u64> {
    collections
        .filter(|collection| collection.evacuated)
        .map(|collection| collection.after_bytes)
        .max()
}

/// Rounded to the microseconds that the logs have, so that no float dust reaches the reports.
pub fn total_ms(durations: impl Iterator<Item = f64>) -> f64 {
    (durations.fold(0.0, |sum, duration| sum + duration) * 1000.0).round() / 1000.0
}

fn collections<'a>(log: &'a GcLog, span: &'a Span) -> impl Iterator<Item = &'a Collection> {
    log.collections
        .iter()
        .filter(move |collection| span.has_moment(log, collection.at_ms))
}

/// All that was ever allocated is what has been freed plus what is in use. The log gives that at
/// each collection and at the JVM's exit; between those it is taken to grow evenly.
fn allocated_bytes(log: &GcLog, span: &Span) -> Option<f64> {
    let mut points = vec![(span.offset_ms(log, Some(0.0))?, 0.0)];
    let mut freed_bytes = 0;
    for collection in &log.collections {
        freed_bytes += collection.freed_bytes;
        let at_ms = span.offset_ms(log, collection.at_ms)?;
        points.push((at_ms, (freed_bytes + collection.after_bytes) as f64));
    }
    if let Some(used_bytes) = log.used_at_exit_bytes {
        // JDK 8 does not date its exit.
        let last_ms = span.offset_ms(log, log.last_at_ms).unwrap_or(0.0);
        let exit_ms = last_ms.max(span.until_exit_ms());
        points.push((exit_ms, (freed_bytes + used_bytes) as f64));
    } else if points.last()?.0 < 0.0 {
        return None;
    }
    let growth = interpolate(&points, span.duration_ms())? - interpolate(&points, 0.0)?;
    Some(growth.max(0.0).round())
}

fn promoted_bytes(log: &GcLog, span: &Span) -> Option<f64> {
    let has_generations = !matches!(log.collector?, Collector::Zgc | Collector::Shenandoah)
        || log
            .collections
            .iter()
            .any(|collection| collection.promoted_bytes.is_some());
    if !has_generations {
        return None;
    }
    let mut bytes = 0;
    for collection in collections(log, span) {
        bytes += collection.promoted_bytes.unwrap_or(0);
    }
    Some(bytes as f64)
}
