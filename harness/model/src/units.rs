//! Units, and figures as people read them.

use serde::{Deserialize, Serialize};

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Millis,
    Bytes,
    Count,
    /// From 0 to 1, shown as a percentage.
    Share,
    /// A multiple, shown as `2.5×`.
    Factor,
}

impl Unit {
    /// About three significant digits, in the most readable multiple of the unit.
    pub fn show(self, value: f64) -> String {
        let scaled =
            |divisor: f64, suffix: &str| format!("{}{suffix}", three_digits(value / divisor));
        let size = value.abs();
        match self {
            Unit::Millis if size >= 5_400_000.0 => scaled(3_600_000.0, " h"),
            Unit::Millis if size >= 120_000.0 => scaled(60_000.0, " min"),
            Unit::Millis if size >= 999.5 => scaled(1000.0, " s"),
            Unit::Millis => scaled(1.0, " ms"),
            Unit::Bytes if size >= (1024 * GIB) as f64 => scaled((1024 * GIB) as f64, " TiB"),
            Unit::Bytes if size >= GIB as f64 => scaled(GIB as f64, " GiB"),
            Unit::Bytes if size >= MIB as f64 => scaled(MIB as f64, " MiB"),
            Unit::Bytes if size >= KIB as f64 => scaled(KIB as f64, " KiB"),
            Unit::Bytes => scaled(1.0, " B"),
            Unit::Count => scaled(1.0, ""),
            Unit::Share => scaled(0.01, "%"),
            Unit::Factor => scaled(1.0, "×"),
        }
    }
}

fn three_digits(value: f64) -> String {
    let decimals = match value.abs() {
        100.0.. => 0,
        10.0.. => 1,
        1.0.. => 2,
        _ => 3,
    };
    let text = format!("{value:.decimals$}");
    let text = if decimals > 0 {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        &text
    };
    if text == "-0" {
        "0".to_owned()
    } else {
        text.to_owned()
    }
}

/// A size as the JVM and Spark take it, in the largest unit that divides it: `1g`, `1408m`.
pub fn jvm_size(bytes: u64) -> String {
    for (unit, suffix) in [(GIB, "g"), (MIB, "m"), (KIB, "k")] {
        if bytes >= unit && bytes.is_multiple_of(unit) {
            return format!("{}{suffix}", bytes / unit);
        }
    }
    format!("{bytes}b")
}

/// Why a text is not a size or a duration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum UnitError {
    #[error("expected a size such as 512m or 1.5g")]
    NotASize,
    #[error("expected a duration with its unit, such as 500ms, 20s, 10m or 1h30m")]
    NotADuration,
    #[error("the number is too large")]
    TooLarge,
}

/// A finite number, which may have `_` between its digits.
pub fn parse_number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().replace('_', "").parse().ok()?;
    // Adding zero turns -0 into 0.
    number.is_finite().then_some(number + 0.0)
}

/// The unsigned decimal that `text` starts with, the letters after it, and the rest.
fn split_quantity(text: &str) -> Option<(f64, &str, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || "._".contains(c));
    let number = parse_number(&text[..text.len() - rest.len()])?;
    let rest = rest.trim_start();
    let after = rest.trim_start_matches(char::is_alphabetic);
    let unit = &rest[..rest.len() - after.len()];
    Some((number, unit, after.trim_start()))
}

/// Bytes, from a size in the JVM's binary units: `1g`, `1G`, `1gb`, `1 GiB` and `1024m` are the
/// same. A bare number is bytes.
pub fn parse_size(text: &str) -> Result<u64, UnitError> {
    let text = text.trim().to_ascii_lowercase();
    let Some((number, unit, "")) = split_quantity(&text) else {
        return Err(UnitError::NotASize);
    };
    let power = match unit {
        "" | "b" => 0,
        "k" | "kb" | "ki" | "kib" => 1,
        "m" | "mb" | "mi" | "mib" => 2,
        "g" | "gb" | "gi" | "gib" => 3,
        "t" | "tb" | "ti" | "tib" => 4,
        "p" | "pb" | "pi" | "pib" => 5,
        _ => return Err(UnitError::NotASize),
    };
    if power == 0 && number.fract() != 0.0 {
        return Err(UnitError::NotASize);
    }
    exact((number * 1024f64.powi(power)).round()).map(|bytes| bytes as u64)
}

/// Milliseconds, from `500ms`, `20s`, `10m`, `1.5h` or `1h30m`.
pub fn parse_duration_ms(text: &str) -> Result<f64, UnitError> {
    let text = text.trim().to_ascii_lowercase();
    let mut rest = text.as_str();
    let mut total_ms = 0.0;
    let mut last_unit_ms = f64::INFINITY;
    loop {
        let (number, unit, after) = split_quantity(rest).ok_or(UnitError::NotADuration)?;
        let unit_ms = match unit {
            "us" | "µs" => 0.001,
            "ms" => 1.0,
            "s" | "sec" | "secs" | "second" | "seconds" => 1000.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60_000.0,
            "h" | "hr" | "hour" | "hours" => 3_600_000.0,
            "d" | "day" | "days" => 86_400_000.0,
            _ => return Err(UnitError::NotADuration),
        };
        if unit_ms >= last_unit_ms {
            return Err(UnitError::NotADuration);
        }
        // Rounded to nanoseconds, so that 1.1s is exactly 1100 ms.
        total_ms += (number * unit_ms * 1e6).round() / 1e6;
        last_unit_ms = unit_ms;
        rest = after;
        if rest.is_empty() {
            return exact(total_ms);
        }
    }
}

/// Refuses what a float cannot count in ones.
fn exact(value: f64) -> Result<f64, UnitError> {
    if value < 2f64.powi(53) {
        Ok(value)
    } else {
        Err(UnitError::TooLarge)
    }
}
