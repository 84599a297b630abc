//! The metrics that come from samples of the executors' processes.

use gcbench_logs::event::Executor;

use super::{Sample, Span, interpolate, largest};
use crate::metric::{Metric, Metrics};

/// Samples come twenty times a second. If they end longer than this before the span does, the
/// sampler had stopped.
const MAX_SILENCE_MS: i64 = 1000;

pub(super) fn measure(
    samples: &[Sample],
    executors: &[&Executor],
    span: &Span,
    metrics: &mut Metrics,
) {
    let usage = |executor: &&Executor| {
        let own: Vec<&Sample> = samples
            .iter()
            .filter(|sample| sample.executor == executor.id)
            .collect();
        let was_lost = executor
            .removed_at_ms
            .is_some_and(|at_ms| at_ms <= span.end_ms);
        if own.last()?.at_ms + MAX_SILENCE_MS < span.end_ms && !was_lost {
            return None;
        }
        let series = |value: fn(&Sample) -> u64| -> Vec<(f64, f64)> {
            own.iter()
                .map(|sample| (sample.at_ms as f64, value(sample) as f64))
                .collect()
        };
        let (cpu, memory) = (
            series(|sample| sample.cpu_ms),
            series(|sample| sample.memory_bytes),
        );
        let (start_ms, end_ms) = (span.start_ms as f64, span.end_ms as f64);
        let inside = memory
            .iter()
            .filter(|(at_ms, _)| span.contains(*at_ms))
            .map(|(_, bytes)| *bytes);
        // A short span may fall between two samples.
        let peak_bytes = largest(inside.chain(interpolate(&memory, end_ms)))?;
        Some((
            interpolate(&cpu, end_ms)? - interpolate(&cpu, start_ms)?,
            peak_bytes,
        ))
    };
    let usages: Vec<(f64, f64)> = executors
        .iter()
        .map(usage)
        .collect::<Option<_>>()
        .unwrap_or_default();
    metrics.set(
        Metric::CpuMs,
        usages
            .iter()
            .map(|(cpu_ms, _)| cpu_ms.round())
            .reduce(|sum, cpu_ms| sum + cpu_ms),
    );
    metrics.set(
        Metric::PeakMemoryBytes,
        largest(usages.iter().map(|(_, bytes)| bytes.round())),
    );
}
