//! The metrics that come from the executors' GC logs.

use gcbench_logs::gc::{Cause, Collection, Collector, GcLog, Pause, PauseKind};

use super::{Span, interpolate, largest, median};
use crate::metric::{Metric, Metrics};

pub(super) fn measure(logs: &[&GcLog], span: &Span, metrics: &mut Metrics) {
    if logs.is_empty() || logs.iter().any(|log| !log.pauses_logged) {
        return;
    }
    let pauses: Vec<&Pause> = logs
        .iter()
        .flat_map(|log| log.pauses.iter().filter(|pause| span.has_pause(log, pause)))
        .collect();
    let figures = PauseFigures::of(pauses.iter().copied());
    metrics.set(Metric::PauseTotalMs, Some(figures.total_ms));
    metrics.set(Metric::PauseMaxMs, Some(figures.max_ms));
    metrics.set(Metric::PauseP99Ms, Some(figures.p99_ms));
    metrics.set(Metric::PauseCount, Some(pauses.len() as f64));

    let durations = |counts: fn(&Pause) -> bool| -> Vec<f64> {
        pauses
            .iter()
            .filter(|pause| counts(pause))
            .map(|pause| pause.duration_ms)
            .collect()
    };
    let young = durations(|pause| pause.kind == PauseKind::Young);
    metrics.set(Metric::YoungGcCount, Some(young.len() as f64));
    metrics.set(Metric::YoungGcMedianMs, median(young));
    metrics.set(
        Metric::HumongousGcCount,
        Some(durations(|pause| pause.cause == Cause::Humongous).len() as f64),
    );
    let full = durations(|pause| {
        pause.kind == PauseKind::Full && !matches!(pause.cause, Cause::Metaspace | Cause::Requested)
    });
    metrics.set(Metric::FullGcCount, Some(full.len() as f64));
    metrics.set(Metric::FullGcMaxMs, largest(full.iter().copied()));
    metrics.set(Metric::FullGcMedianMs, median(full));

    let stalls = logs.iter().flat_map(|log| {
        log.stalls
            .iter()
            .filter(|stall| span.has_moment(log, stall.at_ms))
    });
    metrics.set(
        Metric::StallMs,
        Some(total_ms(stalls.map(|stall| stall.duration_ms))),
    );

    let live = live_heap_bytes(logs.iter().flat_map(|log| collections(log, span)));
    metrics.set(Metric::LiveHeapBytes, live.map(|bytes| bytes as f64));
    metrics.set(
        Metric::AllocatedBytes,
        logs.iter().map(|log| allocated_bytes(log, span)).sum(),
    );
    metrics.set(
        Metric::PromotedBytes,
        logs.iter().map(|log| promoted_bytes(log, span)).sum(),
    );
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
            p99_ms: p99_rank
                .checked_sub(1)
                .map_or(0.0, |index| durations[index]),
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
        points.push((
            span.offset_ms(log, collection.at_ms)?,
            (freed_bytes + collection.after_bytes) as f64,
        ));
    }
    match log.used_at_exit_bytes {
        Some(used_bytes) => {
            // JDK 8 does not date its exit.
            let exit_ms = span
                .offset_ms(log, log.last_at_ms)
                .unwrap_or(0.0)
                .max(span.until_exit_ms());
            points.push((exit_ms, (freed_bytes + used_bytes) as f64));
        }
        None if points.last().is_some_and(|(at_ms, _)| *at_ms < 0.0) => return None,
        None => {}
    }
    Some(
        (interpolate(&points, span.duration_ms())? - interpolate(&points, 0.0)?)
            .max(0.0)
            .round(),
    )
}

fn promoted_bytes(log: &GcLog, span: &Span) -> Option<f64> {
    let has_generations = !matches!(log.collector?, Collector::Zgc | Collector::Shenandoah)
        || log
            .collections
            .iter()
            .any(|collection| collection.promoted_bytes.is_some());
    has_generations.then(|| {
        collections(log, span)
            .filter_map(|collection| collection.promoted_bytes)
            .sum::<u64>() as f64
    })
}
