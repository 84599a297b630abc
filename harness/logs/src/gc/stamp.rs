//! The times in front of a line, and the clock of one run.

use jiff::{civil::DateTime, tz::Offset};

use super::text::{decimal, integer, last_number_start};

/// The length of `2025-10-27T20:00:41.542+0800`.
const DATE_BYTES: usize = 28;
/// Thirty years: a larger figure in milliseconds is `timemillis`, not `uptimemillis`.
const MAX_UPTIME_MS: f64 = 1e12;
/// A thread can be descheduled between reading the two clocks, so the offset is the median of this
/// many lines.
const OFFSET_SAMPLES: usize = 31;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Stamp {
    pub(super) uptime_ms: Option<f64>,
    pub(super) epoch_ms: Option<f64>,
}

impl Stamp {
    /// Reads `[...][...]`, telling decorators by their shape.
    pub(super) fn from_decorators(decorators: &[u8]) -> Self {
        let mut stamp = Self::default();
        let mut nanos_as_ms = None;
        let mut rest = decorators;
        while let Some(open) = memchr::memchr(b'[', rest) {
            rest = &rest[open + 1..];
            if let Some(epoch_ms) = date(rest) {
                stamp.epoch_ms = Some(epoch_ms);
                continue;
            }
            match decimal(rest, 1000.0) {
                Some((ms, [b's', b']' | b' ', ..])) => stamp.uptime_ms = Some(ms),
                Some((scaled, [b'm', b's', b']' | b' ', ..])) => match (scaled / 1e3).round() {
                    ms if ms > MAX_UPTIME_MS => stamp.epoch_ms = Some(ms),
                    ms => stamp.uptime_ms = stamp.uptime_ms.or(Some(ms)),
                },
                // `uptimenanos` comes after `timenanos`, so the last one wins.
                Some((scaled, [b'n', b's', b']' | b' ', ..])) => nanos_as_ms = Some(scaled / 1e9),
                _ => {}
            }
        }
        stamp.uptime_ms = stamp.uptime_ms.or(nanos_as_ms);
        stamp
    }

    /// Reads the `date: uptime: #id: ` that ends `text`. Each is optional, and other output may
    /// come before.
    pub(super) fn from_legacy_prefix(mut text: &[u8]) -> Self {
        let mut stamp = Self::default();
        while let Some(field) = text.strip_suffix(b": ") {
            if let Some(start) = field.len().checked_sub(DATE_BYTES)
                && let Some(epoch_ms) = date(&field[start..])
            {
                stamp.epoch_ms = Some(epoch_ms);
                break;
            }
            let (before, number) = field.split_at(last_number_start(field));
            text = match (before, number, decimal(number, 1000.0)) {
                ([before @ .., b'#'], ..) => before,
                // Digits that touch other output may be partly that output's.
                ([] | [.., b' ' | b']' | b'}'], [.., b'.' | b',', _, _, _], Some((ms, []))) => {
                    stamp.uptime_ms.get_or_insert(ms);
                    before
                }
                _ => break,
            };
        }
        stamp
    }

    /// When the JVM started, in milliseconds since the epoch.
    pub(super) fn offset_ms(self) -> Option<f64> {
        Some(self.epoch_ms? - self.uptime_ms?)
    }
}

fn date(text: &[u8]) -> Option<f64> {
    let text = text.get(..DATE_BYTES).filter(|text| text[10] == b'T')?;
    let field = |at: usize, width: usize| match integer(&text[at..at + width])? {
        (value, []) => Some(value as i32),
        _ => None,
    };
    let pair = |at| field(at, 2).map(|value| value as i8);
    let sign = match text[23] {
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let zone = Offset::from_seconds(sign * (field(24, 2)? * 3600 + field(26, 2)? * 60)).ok()?;
    let (year, nanos) = (field(0, 4)? as i16, field(20, 3)? * 1_000_000);
    let local = DateTime::new(
        year,
        pair(5)?,
        pair(8)?,
        pair(11)?,
        pair(14)?,
        pair(17)?,
        nanos,
    )
    .ok()?;
    Some(zone.to_timestamp(local).ok()?.as_millisecond() as f64)
}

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
        match self.first_epoch_ms {
            Some(first) => Some(stamp.epoch_ms? - first),
            None => stamp
                .uptime_ms
                .or_else(|| Some(stamp.epoch_ms? - self.latest_offset_ms?)),
        }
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
        self.last_at_ms = Some(self.last_at_ms.map_or(at_ms, |last| last.max(at_ms)));
    }

    pub(super) fn epoch_offset_ms(&mut self) -> Option<f64> {
        self.first_offsets_ms.sort_by(f64::total_cmp);
        let median = self.first_offsets_ms.get(self.first_offsets_ms.len() / 2);
        self.first_epoch_ms.or(median.copied())
    }
}
