//! The finished trials of a run, by cell and round.

use gcbench_model::claim::{Claim, Condition, Expect, Operand, Test};
use gcbench_model::method::Method;
use gcbench_model::metric::Metric;
use gcbench_model::plan::{CellIndex, Plan};
use gcbench_model::run::Run;
use gcbench_model::trial::{Outcome, Trial};

use super::looks::{self, Look};
use crate::stats::Pair;

pub(crate) struct Ledger<'a> {
    pub(crate) plan: &'a Plan,
    /// `--rounds`
    pub(super) fixed_rounds: Option<u32>,
    /// [`Run::patient`]
    patient: bool,
    pub(super) method: Method,
    /// The round that a budget made the last.
    last_round: Option<u32>,
    /// For each cell, in order of round.
    cells: Vec<Vec<&'a Trial>>,
}

/// As a last round: every trial, whatever its round.
pub(super) const ALL_ROUNDS: u32 = u32::MAX;

impl<'a> Ledger<'a> {
    pub(crate) fn of(run: &'a Run, trials: &'a [Trial]) -> Self {
        Ledger {
            method: run.method.clone(),
            ..Ledger::new(&run.plan, run.rounds, run.patient, trials)
        }
    }

    pub(crate) fn new(
        plan: &'a Plan,
        fixed_rounds: Option<u32>,
        patient: bool,
        trials: &'a [Trial],
    ) -> Self {
        let mut cells = vec![Vec::new(); plan.cells.len()];
        for trial in trials {
            if let Some(cell) = cells.get_mut(trial.cell) {
                cell.push(trial);
            }
        }
        for cell in &mut cells {
            cell.sort_by_key(|trial| (trial.round, trial.number));
        }
        let last_round = trials
            .iter()
            .find(|trial| trial.in_last_round)
            .map(|trial| trial.round);
        Ledger {
            plan,
            fixed_rounds,
            patient,
            method: Method::current(),
            last_round,
            cells,
        }
    }

    /// The rounds that every cell runs, whatever its claims.
    pub(crate) fn least_rounds(&self) -> u32 {
        looks::planned(self.fixed_rounds, self.last_round, false)[0].round
    }

    pub(super) fn looks(&self, claim: &Claim) -> Vec<Look> {
        let has_a_tolerance = matches!(
            claim.test,
            Test::Effect {
                expect: Expect::NoHigher,
                ..
            }
        );
        looks::planned(
            self.fixed_rounds,
            self.last_round,
            self.patient && has_a_tolerance,
        )
    }

    pub(super) fn name(&self, cell: CellIndex) -> &'a str {
        self.plan
            .cells
            .get(cell)
            .map_or("an unknown cell", |cell| &cell.name)
    }

    pub(super) fn trials(&self, cell: CellIndex, last_round: u32) -> &[&'a Trial] {
        let trials = self.cells.get(cell).map_or(&[][..], Vec::as_slice);
        &trials[..trials.partition_point(|trial| trial.round <= last_round)]
    }

    pub(crate) fn trial(&self, cell: CellIndex, round: u32) -> Option<&'a Trial> {
        self.trials(cell, round)
            .last()
            .copied()
            .filter(|trial| trial.round == round)
    }

    pub(super) fn trials_of(
        &self,
        claim: &Claim,
        last_round: u32,
    ) -> impl Iterator<Item = &'a Trial> {
        claim
            .cells()
            .flat_map(move |cell| self.trials(cell, last_round).iter().copied())
    }

    /// How many rounds, from the first, have a trial of each of the claim's cells.
    pub(super) fn whole_rounds(&self, claim: &Claim) -> u32 {
        (1..=ALL_ROUNDS)
            .take_while(|&round| claim.cells().all(|cell| self.trial(cell, round).is_some()))
            .count() as u32
    }

    /// Whether the trial counts against its side of the claim, as of `last_round`.
    pub(super) fn has_failed(&self, claim: &Claim, trial: &Trial, last_round: u32) -> bool {
        !ended_well(trial) || self.hidden_failure(claim, trial, last_round).is_some()
    }

    /// What a trial that exited with 0 has more of than any trial of the other side. A job that
    /// catches its failure does less work, and would pass for a faster one.
    pub(super) fn hidden_failure(
        &self,
        claim: &Claim,
        trial: &Trial,
        last_round: u32,
    ) -> Option<Metric> {
        let other = claim.cells().find(|cell| *cell != trial.cell)?;
        let count = |trial: &Trial, metric| trial.measurement.metrics.get(metric).unwrap_or(0.0);
        let exceeds_other = |metric: &Metric| {
            let own = count(trial, *metric);
            own > 0.0
                && self
                    .trials(other, last_round)
                    .iter()
                    .all(|theirs| count(theirs, *metric) < own)
        };
        let found = [Metric::FailedJobs, Metric::LostExecutors]
            .into_iter()
            .find(exceeds_other)?;
        (self.method.counts_hidden_failures && ended_well(trial) && !is_about_failures(claim))
            .then_some(found)
    }

    pub(super) fn has_hidden_failure(&self, claim: &Claim, last_round: u32) -> bool {
        self.trials_of(claim, last_round)
            .any(|trial| self.hidden_failure(claim, trial, last_round).is_some())
    }

    /// The metric in each round in which both cells ended well and know it.
    pub(super) fn pairs(&self, claim: &Claim, metric: Metric, last_round: u32) -> Vec<Pair> {
        let figure = |trial: &Trial| {
            trial
                .measurement
                .metrics
                .get(metric)
                .filter(|_| !self.has_failed(claim, trial, last_round))
        };
        let pair = |candidate: &&Trial| {
            let baseline = self.trial(claim.baseline?, candidate.round)?;
            Some(Pair {
                baseline: figure(baseline)?,
                candidate: figure(candidate)?,
            })
        };
        self.trials(claim.candidate, last_round)
            .iter()
            .filter_map(pair)
            .collect()
    }
}

pub(super) fn ended_well(trial: &Trial) -> bool {
    trial.outcome == Outcome::Ok
}

/// A premise that there are none, such as `lost_executors == 0`, does not make it so.
fn is_about_failures(claim: &Claim) -> bool {
    use Metric::{FailedJobs, FailedTasks, LostExecutors, LostPartitions, RecomputedTasks};
    let counts_failures = |metric| {
        matches!(
            metric,
            FailedJobs | FailedTasks | LostExecutors | LostPartitions | RecomputedTasks
        )
    };
    let names_one = |condition: &Condition| {
        [condition.left, condition.right]
            .iter()
            .any(|it| matches!(it, Operand::Metric(_, metric) if counts_failures(*metric)))
    };
    let rules_out = |condition: &Condition| {
        condition.right == Operand::Number(0.0) && !condition.operator.holds(1.0, 0.0)
    };
    let is_tested = match &claim.test {
        Test::Effect { metric, .. } => counts_failures(*metric),
        Test::Fact { holds } => holds.iter().any(names_one),
    };
    is_tested
        || claim
            .given
            .iter()
            .any(|premise| names_one(premise) && !rules_out(premise))
}
