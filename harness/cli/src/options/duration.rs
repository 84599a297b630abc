//! Options that take a length of time.

use std::time::Duration;

use gcbench_model::units::parse_duration_ms;

/// Longer times are cut to this, so that adding one to a clock cannot overflow.
const A_CENTURY_MS: f64 = 36_500.0 * 86_400_000.0;

pub(crate) fn parse_duration(text: &str) -> Result<Duration, String> {
    match parse_duration_ms(text) {
        Ok(ms) => Ok(Duration::from_millis(ms.min(A_CENTURY_MS) as u64)),
        Err(error) => Err(error.to_string()),
    }
}
