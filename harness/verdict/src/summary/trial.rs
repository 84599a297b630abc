//! One trial, as a summary lists it.

use gcbench_model::metric::Metrics;
use gcbench_model::noise::Noise;
use gcbench_model::phases::Phases;
use gcbench_model::plan::Plan;
use gcbench_model::trial::{Outcome, Trial};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct TrialSummary {
    pub cell: IndexMap<String, String>,
    pub cell_name: String,
    pub round: u32,
    pub outcome: Outcome,
    pub detail: Option<String>,
    pub dir: String,
    pub metrics: Metrics,
    pub phases: Option<Phases>,
    #[serde(default)]
    pub noise: Noise,
    /// Those of its executors, on the cluster runner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
}

impl TrialSummary {
    pub(crate) fn of(plan: &Plan, trial: &Trial) -> TrialSummary {
        let cell = &plan.cells[trial.cell];
        TrialSummary {
            cell: cell.axes.clone(),
            cell_name: cell.name.clone(),
            round: trial.round,
            outcome: trial.outcome,
            detail: trial.detail.clone(),
            dir: Trial::dir(trial.number),
            metrics: trial.measurement.metrics.clone(),
            phases: trial.phases,
            noise: trial.measurement.noise,
            hosts: trial.hosts.clone(),
        }
    }
}
