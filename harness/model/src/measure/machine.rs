//! The machine's noise, from the counters that come with the samples.

use serde::Deserialize;

use super::{Sample, Span, interpolate, largest};
use crate::noise::Noise;

/// Counters that only grow. The periods are those of the executor's own cgroup; the rest is for the
/// whole machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Counters {
    /// All CPU time, idle time included.
    total_ms: u64,
    busy_ms: u64,
    steal_ms: u64,
    /// What the run's own processes used.
    own_ms: u64,
    swapped_bytes: u64,
    periods: Option<u64>,
    throttled_periods: Option<u64>,
}

pub(super) fn noise(samples: &[Sample], span: &Span) -> Noise {
    let by_executor = samples.chunk_by(|a, b| a.executor == b.executor);
    let each: Vec<Noise> = by_executor
        .map(|samples| seen_by_executor(samples, span))
        .collect();
    let worst = |figure: fn(&Noise) -> Option<f64>| largest(each.iter().filter_map(figure));
    Noise {
        steal_share: worst(|noise| noise.steal_share),
        other_load_share: worst(|noise| noise.other_load_share),
        throttled_share: worst(|noise| noise.throttled_share),
        swapped_bytes: worst(|noise| noise.swapped_bytes),
    }
}

fn seen_by_executor(samples: &[Sample], span: &Span) -> Noise {
    let growth = |counter: fn(&Counters) -> Option<u64>| {
        let point = |sample: &Sample| {
            Some((
                sample.at_ms as f64,
                counter(sample.machine.as_ref()?)? as f64,
            ))
        };
        let points: Vec<(f64, f64)> = samples.iter().filter_map(point).collect();
        Some(
            interpolate(&points, span.end_ms as f64)? - interpolate(&points, span.start_ms as f64)?,
        )
    };
    let share = |part: Option<f64>, whole: Option<f64>| {
        Some(
            ((part? / whole.filter(|whole| *whole > 0.0)?).clamp(0.0, 1.0) * 1000.0).round()
                / 1000.0,
        )
    };
    let total_ms = growth(|counters| Some(counters.total_ms));
    let (busy_ms, own_ms) = (
        growth(|counters| Some(counters.busy_ms)),
        growth(|counters| Some(counters.own_ms)),
    );
    Noise {
        steal_share: share(growth(|counters| Some(counters.steal_ms)), total_ms),
        other_load_share: share(
            busy_ms
                .zip(own_ms)
                .map(|(busy_ms, own_ms)| busy_ms - own_ms),
            total_ms,
        ),
        throttled_share: share(
            growth(|counters| counters.throttled_periods),
            growth(|counters| counters.periods),
        ),
        swapped_bytes: growth(|counters| Some(counters.swapped_bytes)).map(f64::round),
    }
}
