//! The failed trials of a run.

use gcbench_model::trial::Outcome;
use gcbench_verdict::summary::Summary;
use indexmap::IndexMap;
use serde::Serialize;

/// The trials of one cell that failed in the same way.
#[derive(Serialize)]
pub(super) struct Failure {
    what: String,
    detail: Option<String>,
}

impl Failure {
    pub(super) fn line(&self) -> String {
        match &self.detail {
            Some(detail) => format!("{}: {detail}", self.what),
            None => self.what.clone(),
        }
    }
}

pub(super) fn failures(summary: &Summary) -> Vec<Failure> {
    let mut rounds_by_kind: IndexMap<_, Vec<String>> = IndexMap::new();
    for trial in &summary.trials {
        if trial.outcome != Outcome::Ok {
            let kind = (&trial.cell_name, trial.outcome.phrase(), &trial.detail);
            rounds_by_kind
                .entry(kind)
                .or_default()
                .push(trial.round.to_string());
        }
    }
    let mut failures = Vec::new();
    for ((cell, failed, detail), rounds) in rounds_by_kind {
        let noun = if rounds.len() == 1 { "round" } else { "rounds" };
        failures.push(Failure {
            what: format!("{cell} {failed} in {noun} {}", rounds.join(", ")),
            detail: detail.clone(),
        });
    }
    failures
}
