//! Running totals, which answer for any stretch of time with two binary searches. Without them the
//! cost would be tasks times pauses.

/// Durations that begin at known moments.
pub(super) struct RunningTotals {
    /// In order of time.
    moments_ms: Vec<f64>,
    /// The sum of the durations before each moment, and then of all.
    totals_ms: Vec<f64>,
}

impl RunningTotals {
    /// Each entry is a moment and a duration.
    pub(super) fn new(mut entries: Vec<(f64, f64)>) -> RunningTotals {
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut moments_ms = Vec::with_capacity(entries.len());
        let mut totals_ms = vec![0.0];
        let mut total_ms = 0.0;
        for (at_ms, duration_ms) in entries {
            total_ms += duration_ms;
            moments_ms.push(at_ms);
            totals_ms.push(total_ms);
        }
        RunningTotals {
            moments_ms,
            totals_ms,
        }
    }

    pub(super) fn begun_before(&self, at_ms: f64) -> usize {
        self.moments_ms.partition_point(|moment| *moment < at_ms)
    }

    /// The sum of the entries from number `first` up to, and without, number `end`.
    pub(super) fn sum_ms(&self, first: usize, end: usize) -> f64 {
        self.totals_ms[end] - self.totals_ms[first]
    }

    /// How many entries have ended by `at_ms`, and how much of all durations has passed.
    pub(super) fn passed(&self, at_ms: f64) -> (usize, f64) {
        let begun = self.begun_before(at_ms);
        let Some(last) = begun.checked_sub(1) else {
            return (0, 0.0);
        };
        let partial_ms = self.totals_ms[last] + (at_ms - self.moments_ms[last]);
        if partial_ms < self.totals_ms[begun] {
            (last, partial_ms)
        } else {
            (begun, self.totals_ms[begun])
        }
    }
}
