//! The arithmetic that several metrics and warnings share.

/// A growing quantity at `at_ms`, on the line between the points around it, and flat outside them.
/// Each point is a time and a value.
pub(crate) fn interpolate(points: &[(f64, f64)], at_ms: f64) -> Option<f64> {
    let (earlier, later) = points.split_at(points.partition_point(|(time, _)| *time <= at_ms));
    match (earlier.last(), later.first()) {
        (Some((t0, v0)), Some((t1, v1))) => Some(v0 + (v1 - v0) * (at_ms - t0) / (t1 - t0)),
        (Some((_, value)), None) | (None, Some((_, value))) => Some(*value),
        (None, None) => None,
    }
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    values.into_iter().reduce(f64::max)
}

/// The middle value, or the mean of the middle two.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    if values.is_empty() {
        return None;
    }
    values.sort_by(f64::total_cmp);
    let lower = values[(values.len() - 1) / 2];
    let upper = values[values.len() / 2];
    Some((lower + upper) / 2.0)
}
