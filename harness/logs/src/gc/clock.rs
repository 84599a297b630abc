//! The time line of one JVM run.

use super::stamp::Stamp;

/// A larger shift between uptime and the wall clock is not jitter.
pub(super) const CLOCK_SHIFT_MS: f64 = 1000.0;
/// A thread can be descheduled between reading the two clocks, so the offset is the middle one of
/// this many lines.
const OFFSET_SAMPLES: usize = 31;

#[derive(Default)]
pub(super) struct Clock {
    /// Set in a log that has only a wall clock.
    first_epoch_ms: Option<f64>,
    first_offsets_ms: Vec<f64>,
    pub(super) latest_offset_ms: Option<f64>,
    pub(super) last_at_ms: Option<f64>,
}

impl Clock {
    /// Puts a stamp on this run's time line.
    pub(super) fn at_ms(&self, stamp: Stamp) -> Option<f64> {
        match (self.first_epoch_ms, stamp.uptime_ms) {
            (Some(first), _) => Some(stamp.epoch_ms? - first),
            (None, Some(uptime_ms)) => Some(uptime_ms),
            (None, None) => Some(stamp.epoch_ms? - self.latest_offset_ms?),
        }
    }

    /// How far the start of the JVM that wrote `stamp` is from that of this run's.
    pub(super) fn shift_ms(&self, stamp: Stamp) -> Option<f64> {
        Some((stamp.offset_ms()? - self.latest_offset_ms?).abs())
    }

    /// Whether uptime fell by more than threads that race to the log can explain.
    pub(super) fn fell(&self, stamp: Stamp) -> bool {
        match (self.first_epoch_ms, self.last_at_ms, stamp.uptime_ms) {
            (None, Some(last), Some(now)) => last - now > (last / 2.0).clamp(100.0, 5000.0),
            _ => false,
        }
    }

    pub(super) fn advance(&mut self, stamp: Stamp) -> Option<f64> {
        if self.last_at_ms.is_none() && stamp.uptime_ms.is_none() {
            self.first_epoch_ms = stamp.epoch_ms;
        }
        if let Some(offset_ms) = stamp.offset_ms() {
            self.latest_offset_ms = Some(offset_ms);
            if self.first_offsets_ms.len() < OFFSET_SAMPLES {
                self.first_offsets_ms.push(offset_ms);
            }
        }
        let at_ms = self.at_ms(stamp)?;
        self.reach(at_ms);
        Some(at_ms)
    }

    pub(super) fn reach(&mut self, at_ms: f64) {
        self.last_at_ms = Some(self.last_at_ms.unwrap_or(at_ms).max(at_ms));
    }

    pub(super) fn epoch_offset_ms(&mut self) -> Option<f64> {
        self.first_offsets_ms.sort_by(f64::total_cmp);
        let middle = self.first_offsets_ms.get(self.first_offsets_ms.len() / 2);
        self.first_epoch_ms.or(middle.copied())
    }
}
