//! The times in front of a line.

use jiff::{civil::DateTime, tz::Offset};

use super::text::{decimal, integer, last_number_start};

/// The length of `2025-10-27T20:00:41.542+0800`.
const DATE_BYTES: usize = 28;
/// Thirty years: a larger figure in milliseconds is `timemillis`, not `uptimemillis`.
const MAX_UPTIME_MS: f64 = 1e12;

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

    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// When the JVM started, in milliseconds since the epoch.
    pub(super) fn offset_ms(self) -> Option<f64> {
        Some(self.epoch_ms? - self.uptime_ms?)
    }
}

/// Reads `2025-10-27T20:00:41.542+0800` as milliseconds since the epoch.
fn date(text: &[u8]) -> Option<f64> {
    let text = text.get(..DATE_BYTES)?;
    let sign = match (text[10], text[23]) {
        (b'T', b'+') => 1,
        (b'T', b'-') => -1,
        _ => return None,
    };
    let zone_seconds = digits(&text[24..26])? * 3600 + digits(&text[26..28])? * 60;
    let zone = Offset::from_seconds(sign * zone_seconds).ok()?;
    let year = digits(&text[..4])? as i16;
    let month = digits(&text[5..7])? as i8;
    let day = digits(&text[8..10])? as i8;
    let hour = digits(&text[11..13])? as i8;
    let minute = digits(&text[14..16])? as i8;
    let second = digits(&text[17..19])? as i8;
    let nanos = digits(&text[20..23])? * 1_000_000;
    let local = DateTime::new(year, month, day, hour, minute, second, nanos).ok()?;
    Some(zone.to_timestamp(local).ok()?.as_millisecond() as f64)
}

fn digits(field: &[u8]) -> Option<i32> {
    match integer(field)? {
        (value, []) => Some(value as i32),
        _ => None,
    }
}
