//! The columns with which every plain table says which trial a row belongs to.

use gcbench_model::plan::Cell;
use gcbench_model::trial::Trial;
use polars::prelude::*;

#[derive(Default)]
pub(crate) struct Keys {
    trial: Vec<u32>,
    cell: Vec<PlSmallStr>,
    round: Vec<u32>,
    outcome: Vec<&'static str>,
}

impl Keys {
    pub(crate) fn push(&mut self, cell: &Cell, trial: &Trial) {
        self.trial.push(trial.number);
        self.cell.push(cell.name.as_str().into());
        self.round.push(trial.round);
        self.outcome.push(trial.outcome.name());
    }

    /// The table of these columns, and then the `others`.
    pub(crate) fn table(&self, others: Vec<Column>) -> PolarsResult<DataFrame> {
        let cells: Vec<&str> = self.cell.iter().map(PlSmallStr::as_str).collect();
        let mut columns = vec![
            Column::new("trial".into(), &self.trial),
            Column::new("cell".into(), cells),
            Column::new("round".into(), &self.round),
            Column::new("outcome".into(), &self.outcome),
        ];
        columns.extend(others);
        DataFrame::new(self.trial.len(), columns)
    }
}
