//! How far a figure lies from no change: a share of the baseline for a ratio, or else an amount in
//! the metric's unit.

use gcbench_model::metric::{Metric, Scale};
use gcbench_model::units::Unit;
use gcbench_verdict::summary::Effect;

pub(super) fn shift(value: f64, scale: Scale) -> f64 {
    match scale {
        Scale::Ratio => value - 1.0,
        Scale::Difference => value,
    }
}

pub(super) fn shift_unit(metric: Metric, scale: Scale) -> Unit {
    match scale {
        Scale::Ratio => Unit::Share,
        Scale::Difference => metric.unit(),
    }
}

/// Whole percentages, except where rounding would say "none" or "all".
pub(super) fn unsigned(shift: f64, unit: Unit) -> String {
    let percent = shift.abs() * 100.0;
    let is_near_none_or_all = (0.095..0.95).contains(&percent) || (-0.9995..-0.99).contains(&shift);
    match unit {
        Unit::Share if is_near_none_or_all => format!("{percent:.1}%"),
        Unit::Share if percent >= 0.95 => format!("{percent:.0}%"),
        _ => unit.show(shift.abs()),
    }
}

pub(super) fn signed(shift: f64, unit: Unit) -> String {
    let size = unsigned(shift, unit);
    if shift < 0.0 {
        format!("−{size}")
    } else if shift > 0.0 {
        format!("+{size}")
    } else {
        size
    }
}

/// `value` is the effect's estimate, or an end of its interval.
pub(super) fn signed_value(effect: &Effect, value: f64) -> String {
    signed(
        shift(value, effect.scale),
        shift_unit(effect.metric, effect.scale),
    )
}

/// As in `−20% to −3%`.
pub(super) fn signed_interval(effect: &Effect) -> Option<String> {
    let low = signed_value(effect, effect.low?);
    let high = signed_value(effect, effect.high?);
    Some(format!("{low} to {high}"))
}
