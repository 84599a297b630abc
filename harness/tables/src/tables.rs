//! All the tables of one run.

use std::collections::BTreeMap;

use gcbench_model::measure::TrialLogs;
use gcbench_model::metric::Metric;
use gcbench_model::plan::Plan;
use gcbench_model::trial::Trial;
use gcbench_verdict::summary::{PauseAggregate, Spread, StageAggregate};
use polars::prelude::{DataFrame, PolarsError};

use crate::rows::Rows;
use crate::{aggregate, export, read, trials};

#[derive(Debug, thiserror::Error)]
#[error("could not build the tables: {0}")]
pub struct Error(String);

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        Error(error.to_string())
    }
}

pub struct Tables {
    cell_names: Vec<String>,
    trials: DataFrame,
    stages: DataFrame,
    executors: DataFrame,
    pauses: DataFrame,
    metrics_by_cell: DataFrame,
    stages_by_cell: DataFrame,
    pauses_by_cell: DataFrame,
}

/// What the trials of one cell that ended well have in common.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CellAggregates {
    pub metrics: BTreeMap<Metric, Spread>,
    pub stages: Vec<StageAggregate>,
    pub pauses: Vec<PauseAggregate>,
}

impl Tables {
    /// Asks for one trial's logs at a time, so that a long run's never sit in memory together.
    pub fn build(
        plan: &Plan,
        trials: &[Trial],
        mut logs_of: impl FnMut(&Trial) -> TrialLogs,
    ) -> Result<Tables, Error> {
        let mut rows = Rows::default();
        for trial in trials {
            rows.add(&plan.cells[trial.cell], trial, &logs_of(trial));
        }
        let stages = rows.stages()?;
        let executors = rows.executors()?;
        let pauses = rows.pauses()?;
        let trials = trials::table(plan, trials)?;
        Ok(Tables {
            cell_names: plan.cells.iter().map(|cell| cell.name.clone()).collect(),
            metrics_by_cell: aggregate::metrics(&trials)?,
            stages_by_cell: aggregate::stages(&stages)?,
            pauses_by_cell: aggregate::pauses(&pauses, &executors)?,
            trials,
            stages,
            executors,
            pauses,
        })
    }

    /// One for each cell of the plan.
    pub fn aggregates(&self) -> Result<Vec<CellAggregates>, Error> {
        let mut metrics = read::metrics(&self.metrics_by_cell)?;
        let mut stages = read::stages(&self.stages_by_cell)?;
        let mut pauses = read::pauses(&self.pauses_by_cell)?;
        let mut cells = Vec::new();
        for name in &self.cell_names {
            cells.push(CellAggregates {
                metrics: BTreeMap::from_iter(metrics.remove(name).unwrap_or_default()),
                stages: stages.remove(name).unwrap_or_default(),
                pauses: pauses.remove(name).unwrap_or_default(),
            });
        }
        Ok(cells)
    }

    /// The name and the content of each table's Parquet file and CSV file.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let mut files = Vec::new();
        for (name, table) in [
            ("trials", &self.trials),
            ("stages", &self.stages),
            ("executors", &self.executors),
            ("pauses", &self.pauses),
            ("metrics_by_cell", &self.metrics_by_cell),
            ("stages_by_cell", &self.stages_by_cell),
            ("pauses_by_cell", &self.pauses_by_cell),
        ] {
            files.push((format!("{name}.parquet"), export::parquet(table)?));
            files.push((format!("{name}.csv"), export::csv(table)?));
        }
        Ok(files)
    }
}
