//! Tests the conditions of `--require`.

use gcbench_model::claim::{Condition, Operand};
use gcbench_model::trial::Trial;

/// `None` if a figure is not known.
pub(super) fn holds(condition: &Condition, trial: &Trial) -> Option<bool> {
    let left = value(condition.left, trial)?;
    let right = value(condition.right, trial)?;
    Some(condition.operator.holds(left, right))
}

fn value(operand: Operand, trial: &Trial) -> Option<f64> {
    match operand {
        Operand::Number(number) => Some(number),
        Operand::Metric(_, metric) => trial.measurement.metrics.get(metric),
        _ => None,
    }
}
