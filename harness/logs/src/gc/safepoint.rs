//! The time for which the application was stopped at a safepoint.

use super::text::{after, decimal, integer};

/// The message of the legacy format, and of the unified one in its first JDKs.
pub(super) const STOPPED: &str = "Total time for which application threads were stopped: ";

/// Reads what follows [`STOPPED`].
pub(super) fn stopped_ms(figure: &[u8]) -> Option<f64> {
    let (ms, rest) = decimal(figure, 1000.0)?;
    rest.starts_with(b" sec").then_some(ms)
}

/// Reads either message of the unified format.
pub(super) fn safepoint_ms(message: &[u8]) -> Option<f64> {
    if let Some(figure) = message.strip_prefix(STOPPED.as_bytes()) {
        return stopped_ms(figure);
    }
    let (nanos, rest) = integer(after(message.strip_prefix(b"Safepoint \"")?, "Total: ")?)?;
    rest.starts_with(b" ns").then_some(nanos as f64 / 1e6)
}
