//! The table with a row for each trial.

use gcbench_model::metric::Metric;
use gcbench_model::plan::Plan;
use gcbench_model::trial::Trial;
use gcbench_model::units::Unit;
use polars::prelude::*;

use crate::keys::Keys;

/// With a column for each axis, as in `axis.cache`, and for each metric.
pub(crate) fn table(plan: &Plan, trials: &[Trial]) -> PolarsResult<DataFrame> {
    let mut keys = Keys::default();
    for trial in trials {
        keys.push(&plan.cells[trial.cell], trial);
    }
    let mut columns = Vec::new();
    if let Some(cell) = plan.cells.first() {
        for axis in cell.axes.keys() {
            columns.push(axis_column(plan, trials, axis));
        }
    }
    for &metric in Metric::ALL {
        columns.push(metric_column(trials, metric)?);
    }
    columns.extend(machine_columns(trials));
    keys.table(columns)
}

fn axis_column(plan: &Plan, trials: &[Trial], axis: &str) -> Column {
    let mut values = Vec::new();
    for trial in trials {
        values.push(plan.cells[trial.cell].axes.get(axis).cloned());
    }
    Column::new(format!("axis.{axis}").into(), values)
}

fn metric_column(trials: &[Trial], metric: Metric) -> PolarsResult<Column> {
    let mut values = Vec::new();
    for trial in trials {
        values.push(trial.measurement.metrics.get(metric));
    }
    let column = Column::new(metric.name().into(), values);
    let is_whole = matches!(metric.unit(), Unit::Bytes | Unit::Count) && metric.resolution() >= 1.0;
    if is_whole {
        column.cast(&DataType::Int64)
    } else {
        Ok(column)
    }
}

/// How long each trial had the machine, and what else the machine did.
fn machine_columns(trials: &[Trial]) -> [Column; 5] {
    let mut elapsed_ms = Vec::new();
    let mut steal_shares = Vec::new();
    let mut other_load_shares = Vec::new();
    let mut throttled_shares = Vec::new();
    let mut swapped_bytes = Vec::new();
    for trial in trials {
        let noise = trial.measurement.noise;
        elapsed_ms.push(trial.elapsed_ms as f64);
        steal_shares.push(noise.steal_share);
        other_load_shares.push(noise.other_load_share);
        throttled_shares.push(noise.throttled_share);
        swapped_bytes.push(noise.swapped_bytes);
    }
    [
        Column::new("elapsed_ms".into(), elapsed_ms),
        Column::new("steal_share".into(), steal_shares),
        Column::new("other_load_share".into(), other_load_shares),
        Column::new("throttled_share".into(), throttled_shares),
        Column::new("swapped_bytes".into(), swapped_bytes),
    ]
}
