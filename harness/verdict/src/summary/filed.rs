//! The summaries in a folder of runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::run::Summary;
use crate::effect::Verdict;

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
    /// Whether it was filed as the main run of its scenario.
    fn is_default(&self) -> bool {
        self.folder.last().is_some_and(|name| name == "default")
    }

    /// The runs of `scenario`. Its main run comes first: the default, or else the latest.
    pub fn of_scenario<'a>(runs: &'a [FiledSummary], scenario: &str) -> Vec<&'a FiledSummary> {
        let mut own: Vec<_> = runs
            .iter()
            .filter(|run| run.summary.scenario == scenario)
            .collect();
        own.sort_by_key(|run| Reverse((run.is_default(), run.summary.started)));
        own
    }
}

/// The runs of one scenario, in the order of [`FiledSummary::of_scenario`]. There is at least one.
pub struct ScenarioRuns<'a>(Vec<&'a FiledSummary>);

impl<'a> ScenarioRuns<'a> {
    /// One for each scenario, in the order in which `runs` first names it.
    pub fn group(runs: &'a [FiledSummary]) -> Vec<ScenarioRuns<'a>> {
        let scenarios: IndexSet<&String> = runs.iter().map(|run| &run.summary.scenario).collect();
        let mut groups = Vec::new();
        for scenario in scenarios {
            groups.push(ScenarioRuns(FiledSummary::of_scenario(runs, scenario)));
        }
        groups
    }

    pub fn all(&self) -> &[&'a FiledSummary] {
        &self.0
    }

    /// The one whose verdicts count for the scenario.
    pub fn main(&self) -> &'a FiledSummary {
        self.0[0]
    }

    /// Whether they are a series in time. Runs beside a `default` are variants of it.
    pub fn is_history(&self) -> bool {
        self.0.len() > 1 && !self.main().is_default()
    }
}

/// Counts claims, not verdicts: one that holds on only one side of its matrix is neither true nor
/// false.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ClaimCounts {
    pub confirmed: usize,
    pub refuted: usize,
    pub conditional: usize,
    pub undecided: usize,
}

impl ClaimCounts {
    /// Of the main run of each scenario.
    pub fn of(scenarios: &[ScenarioRuns]) -> ClaimCounts {
        let mut counts = ClaimCounts::default();
        for scenario in scenarios {
            let mut verdicts_by_claim: IndexMap<&str, Vec<Verdict>> = IndexMap::new();
            for claim in &scenario.main().summary.claims {
                if !claim.implicit {
                    verdicts_by_claim
                        .entry(&claim.id)
                        .or_default()
                        .push(claim.verdict);
                }
            }
            for verdicts in verdicts_by_claim.values() {
                counts.add(verdicts);
            }
        }
        counts
    }

    fn add(&mut self, verdicts: &[Verdict]) {
        let is_confirmed = verdicts.contains(&Verdict::Confirmed);
        let is_refuted = verdicts.contains(&Verdict::Refuted);
        if is_confirmed && is_refuted {
            self.conditional += 1;
        } else if !verdicts.iter().all(|verdict| verdict.is_decided()) {
            self.undecided += 1;
        } else if is_confirmed {
            self.confirmed += 1;
        } else {
            self.refuted += 1;
        }
    }

    pub fn total(self) -> usize {
        self.confirmed + self.refuted + self.conditional + self.undecided
    }
}
