//! The tables with a row for each cell and something, and those rows as the model's types.

use std::collections::HashMap;

use gcbench_model::metric::Metric;
use gcbench_verdict::summary::{PauseAggregate, Spread, StageAggregate};
use polars::prelude::*;

use crate::rows::PAUSE_KINDS;

type ByCell<T> = HashMap<String, Vec<T>>;

fn ended_well(table: &DataFrame) -> LazyFrame {
    table.clone().lazy().filter(col("outcome").eq(lit("ok")))
}

fn number(name: &str) -> Expr {
    col(name).cast(DataType::Float64)
}

pub(crate) fn metrics(trials: &DataFrame) -> PolarsResult<DataFrame> {
    let long = |metric: &Metric| {
        ended_well(trials).select([
            col("cell"),
            lit(metric.name()).alias("metric"),
            number(metric.name()).alias("value"),
        ])
    };
    concat(
        Metric::ALL.iter().map(long).collect::<Vec<_>>(),
        UnionArgs::default(),
    )?
    .filter(col("value").is_not_null())
    .group_by_stable([col("cell"), col("metric")])
    .agg([
        len().alias("trials"),
        col("value").median().alias("median"),
        col("value").min().alias("min"),
        col("value").max().alias("max"),
    ])
    .collect()
}

/// A stage's attempts are summed within each trial.
pub(crate) fn stages(stages: &DataFrame) -> PolarsResult<DataFrame> {
    let figures = [
        "wall_ms",
        "executor_run_time_ms",
        "jvm_gc_time_ms",
        "disk_spilled_bytes",
    ];
    ended_well(stages)
        .filter(col("measured"))
        .group_by_stable([col("cell"), col("stage_id"), col("name"), col("trial")])
        .agg(figures.map(|name| number(name).sum()))
        .group_by_stable([col("cell"), col("stage_id"), col("name")])
        .agg(figures.map(|name| col(name).median()))
        .collect()
}

/// The means are over the trials whose logs are there, also those without such a pause.
pub(crate) fn pauses(pauses: &DataFrame, executors: &DataFrame) -> PolarsResult<DataFrame> {
    let trials = ended_well(executors)
        .group_by([col("cell")])
        .agg([col("trial").n_unique().alias("trials")]);
    ended_well(pauses)
        .filter(col("measured"))
        .group_by([col("cell"), col("kind")])
        .agg([
            len().alias("count"),
            col("duration_ms").sum().alias("total_ms"),
            col("duration_ms").max().alias("max_ms"),
        ])
        .inner_join(trials, col("cell"), col("cell"))
        .select([
            col("cell"),
            col("kind"),
            (number("count") / number("trials")).alias("mean_count"),
            (col("total_ms") / number("trials")).alias("mean_total_ms"),
            col("max_ms"),
        ])
        .sort(["cell", "kind"], SortMultipleOptions::default())
        .collect()
}

struct Row<'a> {
    table: &'a DataFrame,
    index: usize,
}

impl Row<'_> {
    fn text(&self, column: &str) -> PolarsResult<&str> {
        Ok(self
            .table
            .column(column)?
            .str()?
            .get(self.index)
            .unwrap_or_default())
    }

    fn number(&self, column: &str) -> PolarsResult<f64> {
        self.table.column(column)?.get(self.index)?.try_extract()
    }
}

fn by_cell<T>(
    table: &DataFrame,
    read: impl Fn(&Row<'_>) -> PolarsResult<T>,
) -> PolarsResult<ByCell<T>> {
    let mut cells = ByCell::new();
    for row in (0..table.height()).map(|index| Row { table, index }) {
        cells
            .entry(row.text("cell")?.to_owned())
            .or_default()
            .push(read(&row)?);
    }
    Ok(cells)
}

pub(crate) fn read_metrics(table: &DataFrame) -> PolarsResult<ByCell<(Metric, Spread)>> {
    by_cell(table, |row| {
        let metric =
            Metric::from_name(row.text("metric")?).expect("the column holds metrics' names");
        Ok((
            metric,
            Spread {
                median: row.number("median")?,
                min: row.number("min")?,
                max: row.number("max")?,
            },
        ))
    })
}

pub(crate) fn read_stages(table: &DataFrame) -> PolarsResult<ByCell<StageAggregate>> {
    by_cell(table, |row| {
        Ok(StageAggregate {
            stage_id: row.number("stage_id")? as u32,
            name: row.text("name")?.to_owned(),
            wall_ms: row.number("wall_ms")?,
            task_ms: row.number("executor_run_time_ms")?,
            gc_ms: row.number("jvm_gc_time_ms")?,
            spilled_bytes: row.number("disk_spilled_bytes")?,
        })
    })
}

pub(crate) fn read_pauses(table: &DataFrame) -> PolarsResult<ByCell<PauseAggregate>> {
    let mut cells = by_cell(table, |row| {
        let name = row.text("kind")?;
        Ok(PauseAggregate {
            kind: PAUSE_KINDS
                .iter()
                .find(|(_, known)| *known == name)
                .expect("the column holds kinds' names")
                .0,
            count: row.number("mean_count")?,
            total_ms: row.number("mean_total_ms")?,
            max_ms: row.number("max_ms")?,
        })
    })?;
    cells
        .values_mut()
        .for_each(|pauses| pauses.sort_by_key(|pause| pause.kind));
    Ok(cells)
}
