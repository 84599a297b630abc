//! Retraces a search through its finished trials, round by round, up to the first round that is
//! still due.

use std::collections::BTreeMap;

use gcbench_model::claim::{Condition, Operand};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::plan::CellIndex;
use gcbench_model::run::Run;
use gcbench_model::trial::Slot;
use gcbench_model::trial::{Outcome, Trial};

use super::confirm::Confirmation;
use super::{Aim, CURRENT, Goal, heap, race};
use crate::schedule::shuffled;

/// Each winner that is put to fresh trials is one more chance of a lucky one.
pub(super) const MOST_ATTEMPTS: usize = 3;

pub(super) enum Halt {
    Due(Vec<Slot>),
    /// Why nothing can be compared with the current settings, to follow "it".
    CurrentIsUnfit(String),
}

pub(super) struct Course<'a> {
    pub(super) run: &'a Run,
    pub(super) goal: &'a Goal,
    all: &'a [Trial],
    /// The last one that is whole.
    pub(super) round: u32,
    /// Why each cell is out, to follow "it".
    pub(super) fates: BTreeMap<CellIndex, String>,
    /// The comparison that is going on, or that ended the run.
    pub(super) fresh: Option<Confirmation>,
    /// The budget made the last round the last of the search, or of a comparison.
    pub(super) is_out_of_time: bool,
}

impl<'a> Course<'a> {
    /// With the winner, if fresh trials have confirmed one.
    pub(super) fn follow(
        run: &'a Run,
        goal: &'a Goal,
        all: &'a [Trial],
    ) -> (Self, Result<Option<CellIndex>, Halt>) {
        let mut course = Course {
            run,
            goal,
            all,
            round: 0,
            fates: BTreeMap::new(),
            fresh: None,
            is_out_of_time: false,
        };
        let end = course.play(&[CURRENT]).and_then(|()| match goal.aim {
            Aim::SmallestHeap => heap::search(&mut course),
            Aim::Minimize(_) => race::search(&mut course),
        });
        (course, end)
    }

    /// The next round, with one trial of each of `cells`.
    pub(super) fn play(&mut self, cells: &[CellIndex]) -> Result<(), Halt> {
        let round = self.round + 1;
        let finished = || self.all.iter().filter(|trial| trial.round == round);
        if let Some(fault) = finished()
            .filter(|trial| trial.cell == CURRENT)
            .find_map(|trial| self.fault(trial))
        {
            return Err(Halt::CurrentIsUnfit(fault));
        }
        let order = shuffled(cells.len(), self.run.seed, round)
            .into_iter()
            .map(|at| Slot {
                cell: cells[at],
                round,
            });
        let due: Vec<Slot> = order
            .filter(|slot| finished().all(|trial| trial.cell != slot.cell))
            .collect();
        if !due.is_empty() {
            return Err(Halt::Due(due));
        }
        self.is_out_of_time = finished().any(|trial| trial.in_last_round);
        self.round = round;
        Ok(())
    }

    /// The cell's trials in whole rounds.
    pub(super) fn trials(&self, cell: CellIndex) -> impl Iterator<Item = &'a Trial> + use<'a> {
        let round = self.round;
        self.all
            .iter()
            .filter(move |trial| trial.cell == cell && trial.round <= round)
    }

    pub(super) fn trials_after(&self, round: u32) -> impl Iterator<Item = &'a Trial> + use<'a> {
        let next = self.round + 1;
        self.all
            .iter()
            .filter(move |trial| (round + 1..=next).contains(&trial.round))
    }

    /// Why a trial's figures cannot be used.
    fn fault(&self, trial: &Trial) -> Option<String> {
        let (measured, metric) = (&trial.measurement, self.goal.aim.metric());
        if trial.outcome != Outcome::Ok {
            let detail = trial
                .detail
                .as_ref()
                .map(|detail| format!(" ({detail})"))
                .unwrap_or_default();
            Some(format!("{}{detail}", trial.outcome.phrase()))
        } else if let Some(fault) = measured.mismatches.first().or(measured.gaps.first()) {
            Some(format!("could not be measured: {fault}"))
        } else {
            measured
                .metrics
                .get(metric)
                .is_none()
                .then(|| format!("has no figure for {metric}"))
        }
    }

    /// Why the cell cannot be recommended, whatever its figures. One bad trial is enough.
    pub(super) fn objection(&self, cell: CellIndex) -> Option<String> {
        self.failure(cell)
            .or_else(|| self.breach(cell))
            .or_else(|| {
                Some(format!(
                    "had no figure to test {}",
                    self.condition_that_is(None, cell)
                        .filter(|_| cell != CURRENT)?
                ))
            })
    }

    /// An objection that has nothing to do with the conditions.
    pub(super) fn failure(&self, cell: CellIndex) -> Option<String> {
        let most = |cell, metric| {
            self.trials(cell)
                .filter_map(|it| it.measurement.metrics.get(metric))
                .fold(0.0, f64::max)
        };
        // YARN kills an executor that runs out of memory without saying why, and Spark may then
        // recover.
        let has_lost =
            most(cell, Metric::LostExecutors) > 0.0 && most(CURRENT, Metric::LostExecutors) == 0.0;
        let hides_failure = self.run.method.counts_hidden_failures
            && most(cell, Metric::FailedJobs) > most(CURRENT, Metric::FailedJobs);
        (self.trials(cell).find_map(|trial| self.fault(trial)))
            .or_else(|| has_lost.then(|| "lost an executor".to_owned()))
            .or_else(|| hides_failure.then(|| "had a Spark job fail".to_owned()))
    }

    /// A condition that the cell is known to have broken.
    pub(super) fn breach(&self, cell: CellIndex) -> Option<String> {
        Some(format!(
            "did not meet {}",
            self.condition_that_is(Some(false), cell)?
        ))
    }

    fn condition_that_is(&self, truth: Option<bool>, cell: CellIndex) -> Option<String> {
        let mut conditions = self.goal.required.iter();
        let found = conditions.find(|condition| {
            self.trials(cell)
                .any(|trial| holds(condition, trial) == truth)
        })?;
        Some(as_typed(found))
    }

    /// A condition that no trial of any cell had the figures for.
    pub(super) fn untested_condition(&self) -> Option<String> {
        let is_untested = |condition: &&Condition| {
            self.all
                .iter()
                .all(|trial| holds(condition, trial).is_none())
        };
        self.goal.required.iter().find(is_untested).map(as_typed)
    }

    /// The mean of the cell's figures: geometric for a ratio.
    pub(super) fn score(&self, cell: CellIndex) -> f64 {
        let metric = self.goal.aim.metric();
        let figures: Vec<f64> = self
            .trials(cell)
            .filter_map(|trial| trial.measurement.metrics.get(metric))
            .collect();
        let mean = |of: &dyn Fn(f64) -> f64| {
            figures.iter().map(|it| of(*it)).sum::<f64>() / figures.len() as f64
        };
        match metric.scale() {
            Scale::Ratio => mean(&|figure| figure.max(metric.resolution()).ln()).exp(),
            Scale::Difference => mean(&|figure| figure),
        }
    }
}

fn as_typed(condition: &Condition) -> String {
    condition.text.replace("candidate.", "")
}

/// `None` if a figure is not known.
pub(super) fn holds(condition: &Condition, trial: &Trial) -> Option<bool> {
    let value = |operand| match operand {
        Operand::Number(number) => Some(number),
        Operand::Metric(_, metric) => trial.measurement.metrics.get(metric),
        _ => None,
    };
    Some(
        condition
            .operator
            .holds(value(condition.left)?, value(condition.right)?),
    )
}
