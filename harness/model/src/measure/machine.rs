//! The machine's noise, from the counters that come with the samples.

use super::logs::{Counters, Sample};
use super::span::Span;
use crate::noise::Noise;
use crate::numbers::{interpolate, largest};

/// The worst that any executor saw.
pub(super) fn noise(samples: &[Sample], span: &Span) -> Noise {
    let mut worst = Noise::default();
    for own in samples.chunk_by(|a, b| a.executor == b.executor) {
        let seen = seen_by_executor(own, span);
        worst = Noise {
            steal_share: larger(worst.steal_share, seen.steal_share),
            other_load_share: larger(worst.other_load_share, seen.other_load_share),
            throttled_share: larger(worst.throttled_share, seen.throttled_share),
            swapped_bytes: larger(worst.swapped_bytes, seen.swapped_bytes),
        };
    }
    worst
}

fn larger(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    largest(one.into_iter().chain(other))
}

fn seen_by_executor(samples: &[Sample], span: &Span) -> Noise {
    let total_ms = growth(samples, span, |counters| Some(counters.total_ms));
    let steal_ms = growth(samples, span, |counters| Some(counters.steal_ms));
    let busy_ms = growth(samples, span, |counters| Some(counters.busy_ms));
    let own_ms = growth(samples, span, |counters| Some(counters.own_ms));
    let periods = growth(samples, span, |counters| counters.periods);
    let throttled_periods = growth(samples, span, |counters| counters.throttled_periods);
    let swapped_bytes = growth(samples, span, |counters| Some(counters.swapped_bytes));
    let others_ms = match (busy_ms, own_ms) {
        (Some(busy_ms), Some(own_ms)) => Some(busy_ms - own_ms),
        _ => None,
    };
    Noise {
        steal_share: share(steal_ms, total_ms),
        other_load_share: share(others_ms, total_ms),
        throttled_share: share(throttled_periods, periods),
        swapped_bytes: swapped_bytes.map(f64::round),
    }
}

/// By how much a counter grew during the span.
fn growth(samples: &[Sample], span: &Span, counter: fn(&Counters) -> Option<u64>) -> Option<f64> {
    let mut points = Vec::new();
    for sample in samples {
        if let Some(count) = sample.machine.as_ref().and_then(counter) {
            points.push((sample.at_ms as f64, count as f64));
        }
    }
    Some(interpolate(&points, span.end_ms as f64)? - interpolate(&points, span.start_ms as f64)?)
}

/// To a thousandth.
fn share(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    if whole? <= 0.0 {
        return None;
    }
    let share = (part? / whole?).clamp(0.0, 1.0);
    Some((share * 1000.0).round() / 1000.0)
}
