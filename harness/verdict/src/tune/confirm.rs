//! Compares a winner with the current settings, in trials that the search never saw.

use gcbench_model::claim::{Claim, Expect, Test};
use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::run::Run;
use gcbench_model::trial::Slot;
use gcbench_model::trial::Trial;
use indexmap::IndexMap;

use super::course::{Course, Halt};
use super::{Aim, CURRENT};
use crate::judge::{MOST_PLANNED_ROUNDS, judge};
use crate::schedule;
use crate::summary::Verdict;

/// The comparison as an ordinary run of two cells, with its rounds counted from 1.
pub(super) struct Confirmation {
    pub(super) run: Run,
    pub(super) trials: Vec<Trial>,
    pub(super) winner: CellIndex,
    /// The last round of the search.
    pub(super) after_round: u32,
}

pub(super) enum Ending {
    Confirmed,
    Unconfirmed,
    /// It failed, or broke a condition.
    Disqualified,
    /// The answers differ.
    Void,
}

impl Confirmation {
    pub(super) fn own(&self, slot: Slot) -> Slot {
        Slot {
            cell: usize::from(slot.cell != CURRENT),
            round: slot.round - self.after_round,
        }
    }

    fn of(course: &Course<'_>, winner: CellIndex, after_round: u32) -> Confirmation {
        let plan = Plan {
            claims: claims(course, winner),
            ..sides(&course.run.plan, &[CURRENT, winner])
        };
        let run = Run {
            plan,
            goal: None,
            ..course.run.clone()
        };
        let mut fresh = Confirmation {
            run,
            trials: Vec::new(),
            winner,
            after_round,
        };
        let renumber = |trial: &Trial| {
            let Slot { cell, round } = fresh.own(Slot {
                cell: trial.cell,
                round: trial.round,
            });
            Trial {
                cell,
                round,
                ..trial.clone()
            }
        };
        fresh.trials = course.trials_after(after_round).map(renumber).collect();
        fresh
    }

    /// The cells of the round after `played`.
    fn next(&self, aim: Aim, played: u32) -> Vec<CellIndex> {
        let whole: Vec<Trial> = self
            .trials
            .iter()
            .filter(|trial| trial.round <= played)
            .cloned()
            .collect();
        let mut cells: Vec<_> = schedule::round(&self.run, &whole)
            .iter()
            .map(|it| [CURRENT, self.winner][it.cell])
            .collect();
        cells.sort_unstable();
        // A verdict on time can come after three rounds, which say too little of how often a heap
        // fails.
        let is_unproven = aim == Aim::SmallestHeap
            && played < self.run.rounds.unwrap_or(MOST_PLANNED_ROUNDS)
            && whole.iter().all(|trial| !trial.in_last_round);
        if cells.is_empty()
            && is_unproven
            && judge(&self.run, &whole)[0].verdict == Verdict::Confirmed
        {
            cells.push(self.winner);
        }
        cells
    }
}

/// The plan with only these cells, and no claims.
pub(super) fn sides(plan: &Plan, cells: &[CellIndex]) -> Plan {
    let side = |&index: &CellIndex| {
        let cell = &plan.cells[index];
        Cell {
            axes: IndexMap::from([("settings".to_owned(), cell.name.clone())]),
            ..cell.clone()
        }
    };
    Plan {
        scenario: plan.scenario.clone(),
        title: plan.title.clone(),
        cells: cells.iter().map(side).collect(),
        claims: Vec::new(),
        production: plan.production.clone(),
    }
}

fn claims(course: &Course<'_>, winner: CellIndex) -> Vec<Claim> {
    let (goal, name) = (course.goal, &course.run.plan.cells[winner].name);
    let (metric, by) = (goal.aim.metric(), goal.tolerance);
    let (expect, says) = match goal.aim {
        Aim::SmallestHeap => (
            Expect::NoHigher,
            format!("With {name} the job is at most {} slower", by.show(metric)),
        ),
        Aim::Minimize(_) => (
            Expect::Lower,
            format!(
                "With {name} the {} is lower by at least {}",
                metric.label(),
                by.show(metric)
            ),
        ),
    };
    let claim = |id: &str, says, baseline, test| Claim {
        id: id.to_owned(),
        says,
        source: None,
        open_axes: IndexMap::new(),
        implicit: false,
        baseline,
        candidate: 1,
        given: Vec::new(),
        test,
    };
    let mut claims = vec![claim(
        "winner",
        says,
        Some(0),
        Test::Effect { metric, expect, by },
    )];
    if !goal.required.is_empty() {
        let says = format!("With {name} the job meets what is required");
        claims.push(claim(
            "required",
            says,
            None,
            Test::Fact {
                holds: goal.required.clone(),
            },
        ));
    }
    claims
}

pub(super) fn confirm(course: &mut Course<'_>, winner: CellIndex) -> Result<Ending, Halt> {
    let (aim, after_round) = (course.goal.aim, course.round);
    course.fates.remove(&winner);
    let verdict = loop {
        let fresh = Confirmation::of(course, winner, after_round);
        let cells = fresh.next(aim, course.round - after_round);
        if cells.is_empty() {
            // The trials of a later attempt are none of this one's.
            let trials: Vec<Trial> = fresh
                .trials
                .into_iter()
                .filter(|it| it.round <= course.round - after_round)
                .collect();
            let verdict = judge(&fresh.run, &trials)[0].verdict;
            course.fresh = Some(Confirmation { trials, ..fresh });
            break verdict;
        }
        course.fresh = Some(fresh);
        course.play(&cells)?;
        if let Some(objection) = course.objection(winner) {
            course.fates.insert(winner, objection);
            course.fresh = None;
            return Ok(Ending::Disqualified);
        }
    };
    // Settings that break a condition are no choice, so their rival need not beat them.
    let needs_only_to_qualify = aim != Aim::SmallestHeap && course.breach(CURRENT).is_some();
    let ending = match verdict {
        Verdict::Confirmed => return Ok(Ending::Confirmed),
        Verdict::Invalid => Ending::Void,
        _ if needs_only_to_qualify => return Ok(Ending::Confirmed),
        _ => Ending::Unconfirmed,
    };
    course
        .fates
        .insert(winner, format!("was {} in fresh trials", verdict.phrase()));
    Ok(ending)
}
