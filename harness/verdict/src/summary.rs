//! The results of a run: what `summary.json` holds, and what else the reports show.

use std::collections::BTreeMap;

use gcbench_logs::gc::{Collector, PauseKind};
use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::{Metric, Metrics, Scale};
use gcbench_model::noise::Noise;
use gcbench_model::phases::Phases;
use gcbench_model::production::Difference;
use gcbench_model::run::{Machine, RunnerKind, RuntimeVersions};
use gcbench_model::timeline::Timeline;
use gcbench_model::trial::Outcome;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::comparison::Comparison;
use crate::tune::Tuning;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Summary {
    pub format: u32,
    pub scenario: String,
    pub title: String,
    pub runner: RunnerKind,
    pub gcbench_version: String,
    #[schemars(with = "String")]
    pub started: Timestamp,
    /// The trials' time, summed.
    pub elapsed_ms: u64,
    pub seed: u64,
    /// False while trials remain, which `--resume` would run.
    pub complete: bool,
    /// The arguments after `gcbench` that repeat this run.
    pub command: Vec<String>,
    pub machine: Machine,
    pub runtimes: Vec<RuntimeVersions>,
    /// Each says what is wrong and what to do about it.
    pub warnings: Vec<String>,
    /// How the baseline's trials were not the user's real job.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// For a run of the two cells `baseline` and `candidate`.
    pub comparison: Option<Comparison>,
    /// For `gcbench tune`. The claims, cells and trials are then those that confirm its winner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    pub claims: Vec<ClaimResult>,
    pub cells: Vec<CellSummary>,
    pub trials: Vec<TrialSummary>,
}

/// One run's summary in a folder of runs.
#[derive(Debug, Clone, PartialEq)]
pub struct FiledSummary {
    /// The names on the way from that folder to the run's.
    pub folder: Vec<String>,
    pub summary: Summary,
    /// What its owner has written about its claims, by their ids.
    pub notes: BTreeMap<String, String>,
}

impl FiledSummary {
    /// Whether it was filed as the run that speaks for its scenario.
    pub fn is_default(&self) -> bool {
        self.folder.last().is_some_and(|name| name == "default")
    }

    /// The runs of `scenario`. The one that speaks for it comes first: the default, or else the
    /// latest.
    pub fn of_scenario<'a>(runs: &'a [FiledSummary], scenario: &str) -> Vec<&'a FiledSummary> {
        let mut own: Vec<_> = runs
            .iter()
            .filter(|run| run.summary.scenario == scenario)
            .collect();
        own.sort_by_key(|run| std::cmp::Reverse((run.is_default(), run.summary.started)));
        own
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Confirmed,
    Refuted,
    Inconclusive,
    NotExercised,
    Invalid,
}

impl Verdict {
    pub fn is_decided(self) -> bool {
        matches!(self, Verdict::Confirmed | Verdict::Refuted)
    }

    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Verdict::Confirmed => "confirmed",
            Verdict::Refuted => "refuted",
            Verdict::Inconclusive => "inconclusive",
            Verdict::NotExercised => "not exercised",
            Verdict::Invalid => "invalid",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ClaimResult {
    pub id: String,
    pub says: String,
    pub source: Option<String>,
    #[serde(rename = "where")]
    pub open_axes: IndexMap<String, String>,
    /// Asks whether the cells differ, and claims nothing.
    pub implicit: bool,
    pub verdict: Verdict,
    /// Why, in whole sentences that stand alone. For an effect they give it with its interval.
    pub reason: String,
    /// The names of the cells.
    pub baseline: Option<String>,
    pub candidate: String,
    /// These four are null for a fact.
    pub metric: Option<Metric>,
    pub expect: Option<Expect>,
    pub by: Option<Margin>,
    pub scale: Option<Scale>,
    /// The candidate against the baseline, on `scale`. Null without a round in which both finished.
    pub estimate: Option<f64>,
    /// Null without two such rounds.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// The level of that interval, as in 0.995.
    pub confidence: Option<f64>,
    /// The rounds that the verdict rests on.
    pub rounds: u32,
    /// For an inconclusive claim, the `--rounds` that would be likely to settle it.
    pub rounds_to_settle: Option<u32>,
    /// For a cell against itself: the smallest tolerance with which a gate would pass nine times in
    /// ten.
    pub least_tolerance: Option<Margin>,
    /// The verdict of the fresh trials with which a gate tried to confirm a failure.
    pub recheck: Option<Verdict>,
    /// The claimed metric in each cell's own terms; the same estimate and interval as above.
    pub effect: Option<Effect>,
    /// Wall time, CPU time and peak memory, where known, with 95% intervals.
    pub price: Vec<Effect>,
    pub given: Vec<ConditionResult>,
    pub holds: Vec<ConditionResult>,
    /// What turns the baseline into the candidate. Empty without a baseline.
    pub changes: Vec<Change>,
    /// The Spark properties that make those changes in the real job, ready for `--conf`.
    pub paste: BTreeMap<String, String>,
    /// For each of those that an option of the job's line gives, that option. It beats a `--conf`,
    /// so replace it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub paste_options: BTreeMap<String, String>,
    /// What else to do or know when pasting.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paste_notes: Vec<String>,
    /// Why nothing proves that both sides of a user's job computed the same, where they should. No
    /// gate passes then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unproven: Option<String>,
}

impl Summary {
    /// This run's result for a claim of another run.
    pub fn same_claim(&self, other: &ClaimResult) -> Option<&ClaimResult> {
        self.claims
            .iter()
            .find(|claim| claim.id == other.id && claim.open_axes == other.open_axes)
    }
}

/// One metric of the candidate against the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Effect {
    pub metric: Metric,
    pub scale: Scale,
    /// Each cell's mean: geometric for a ratio, arithmetic for a difference.
    pub baseline: f64,
    pub candidate: f64,
    pub estimate: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ConditionResult {
    pub condition: String,
    /// The rounds in which it held, of those in which it could be tested.
    pub held: u32,
    pub tested: u32,
    /// The values seen, as in `129 MiB to 131 MiB`.
    pub seen: Option<String>,
}

/// One setting, in normal form. Null means that it is not set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Change {
    pub setting: String,
    pub baseline: Option<String>,
    pub candidate: Option<String>,
}

impl Change {
    /// Whether it is of the job itself or its runtime, so that nothing given to `spark-submit`
    /// makes it.
    pub fn is_outside_spark(&self) -> bool {
        ["params.", "runtime.", "workload.", "env."]
            .iter()
            .any(|section| self.setting.starts_with(section))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CellSummary {
    pub name: String,
    pub cell: IndexMap<String, String>,
    /// Every setting, in normal form.
    pub settings: IndexMap<String, String>,
    /// The collector that ran.
    #[schemars(with = "Option<String>")]
    pub collector: Option<Collector>,
    /// More task slots than the machine has CPUs.
    pub oversubscribed: bool,
    pub outcomes: BTreeMap<Outcome, u32>,
    /// Over the trials that ended well. A metric that none of them knows is left out.
    #[schemars(with = "BTreeMap<String, Spread>")]
    pub metrics: BTreeMap<Metric, Spread>,
    /// The mean of its trials.
    pub phases: Option<Phases>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Spread {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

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

/// What the reports show of one cell from its raw logs, beyond the summary.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CellDetail {
    pub cell_name: String,
    /// Of the trial with the median wall time or, if none ended well, of the first.
    pub timeline: Option<Timeline>,
    pub stages: Vec<StageAggregate>,
    pub pauses: Vec<PauseAggregate>,
}

/// One measured stage of a cell: medians over its trials that ended well.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StageAggregate {
    pub stage_id: u32,
    pub name: String,
    pub wall_ms: f64,
    pub task_ms: f64,
    pub gc_ms: f64,
    pub spilled_bytes: f64,
}

/// One kind of pause in the measured span of a cell's trials that ended well.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PauseAggregate {
    pub kind: PauseKind,
    /// These two are means for a trial.
    pub count: f64,
    pub total_ms: f64,
    pub max_ms: f64,
}
