//! What a search has come to.

use gcbench_model::goal::{Aim, Goal};
use gcbench_model::memory::MIN_OVERHEAD_BYTES;
use gcbench_model::plan::CellIndex;
use gcbench_model::run::Run;
use gcbench_model::sizes::Sizes;
use gcbench_model::trial::{Outcome, Trial};

use super::confirmation::{CURRENT, Confirmation, with_only};
use super::replay::{Replay, replay};
use super::search::{Search, Stop};
use crate::explain::{AdviceReason, Warning, Wording};
use crate::summary::{Advice, Searched, SizedLimit, Summary, TrialSummary, Tuning, Verdict};

/// The run and the trials to report: the confirmation or, without one, the current settings and any
/// that mend them.
pub fn reported(
    run: &Run,
    goal: &Goal,
    trials: &[Trial],
    wording: &dyn Wording,
) -> (Run, Vec<Trial>) {
    let replay = replay(run, goal, trials);
    if let Some(mut confirmation) = replay.search.confirmation {
        let winner = &run.plan.cells[confirmation.winner].name;
        for claim in &mut confirmation.run.plan.claims {
            claim.says = wording.claim_of_winner(winner, &claim.test);
        }
        return (confirmation.run, confirmation.trials);
    }
    let mut cells = vec![CURRENT];
    if let Ok(Some(winner)) = replay.end
        && replay.search.is_mending
    {
        cells.push(winner);
    }
    let mut of_cells = Vec::new();
    for (cell, &in_search) in cells.iter().enumerate() {
        let own = trials.iter().filter(|trial| trial.cell == in_search);
        for (round, trial) in (1..).zip(own) {
            of_cells.push(Trial {
                cell,
                round,
                in_last_round: false,
                ..trial.clone()
            });
        }
    }
    (with_only(run, &cells), of_cells)
}

/// Adds the search to the summary of what is [`reported`].
pub fn add_to_summary(
    summary: &mut Summary,
    run: &Run,
    goal: &Goal,
    trials: &[Trial],
    wording: &dyn Wording,
) {
    let replay = replay(run, goal, trials);
    let (recommended, reason) = conclusion(&replay);
    let mut tuning = Tuning {
        aim: goal.aim,
        advice: match recommended {
            None => Advice::None,
            Some(CURRENT) => Advice::Keep,
            Some(_) => Advice::Change,
        },
        reason: wording.advice_reason(&reason),
        reason_codes: vec![reason.code().to_owned()],
        recommended: recommended.map(|cell| run.plan.cells[cell].name.clone()),
        limits: Vec::new(),
        searched: Vec::new(),
        trials: Vec::new(),
    };
    let hint = match recommended {
        Some(winner) => overhead_not_searched(run, winner),
        None => overhead_might_mend(goal, &reason),
    };
    if let Some(hint) = hint {
        tuning.reason += &format!(" {}", wording.advice_reason(&hint));
        tuning.reason_codes.push(hint.code().to_owned());
    }
    for limit in &replay.search.limits {
        tuning.limits.push(SizedLimit {
            part: limit.part,
            before: limit.before,
            after: limit.after,
            basis: wording.basis(&limit.basis),
            basis_code: limit.basis.code().to_owned(),
        });
    }

    let last_round = match &replay.search.confirmation {
        Some(confirmation) => confirmation.after_round,
        None => u32::MAX,
    };
    let mut search_trials = Vec::new();
    let mut was_out_of_time = false;
    summary.elapsed_ms = 0;
    for trial in trials {
        summary.elapsed_ms += trial.elapsed_ms;
        if trial.round <= last_round {
            was_out_of_time |= trial.in_last_round;
            search_trials.push(trial);
            tuning.trials.push(TrialSummary::of(&run.plan, trial));
        }
    }
    for cell in 0..run.plan.cells.len() {
        tuning
            .searched
            .extend(searched(&replay.search, &search_trials, cell, wording));
    }

    if was_out_of_time {
        summary.add_warning(&Warning::BudgetEndedSearch, wording);
    }
    summary.complete = !matches!(replay.end, Err(Stop::Due(_) | Stop::MissingCell(_)));
    summary.tuning = Some(tuning);
}

/// A search that cut the heap and kept a large overhead has left much of the saving undone.
fn overhead_not_searched(run: &Run, winner: CellIndex) -> Option<AdviceReason> {
    let before = Sizes::of_real(&run.plan.cells[CURRENT]).memory;
    let after = Sizes::of_real(&run.plan.cells[winner]).memory;
    let is_kept = after.overhead_bytes == before.overhead_bytes && !run.adds_cells();
    let is_large = after.overhead_bytes > MIN_OVERHEAD_BYTES.max(after.heap_bytes / 4);
    (after.heap_bytes < before.heap_bytes && is_kept && is_large).then_some(
        AdviceReason::OverheadNotSearched {
            overhead_bytes: after.overhead_bytes,
            heap_bytes: after.heap_bytes,
        },
    )
}

fn overhead_might_mend(goal: &Goal, reason: &AdviceReason) -> Option<AdviceReason> {
    let was_killed =
        matches!(reason, AdviceReason::CurrentFails(fault) if fault.is_container_kill());
    (was_killed && goal.aim != Aim::Cheapest).then_some(AdviceReason::OverheadMightMend)
}

/// `None` for a cell that the search never ran, unless it chose that one as its winner.
fn searched(
    search: &Search<'_>,
    trials: &[&Trial],
    index: CellIndex,
    wording: &dyn Wording,
) -> Option<Searched> {
    let cell = &search.run.plan.cells[index];
    let mut searched = Searched {
        name: cell.name.clone(),
        heap_bytes: cell.real_settings().cluster.heap_bytes,
        figures: Vec::new(),
        failed: 0,
        fate: None,
        fate_code: None,
    };
    let mut has_run = false;
    for trial in trials {
        if trial.cell != index {
            continue;
        }
        has_run = true;
        if trial.outcome == Outcome::Ok {
            searched
                .figures
                .extend(trial.measurement.metrics.get(search.metric()));
        } else {
            searched.failed += 1;
        }
    }
    if let Some(elimination) = search.eliminated.get(&index) {
        searched.fate = Some(wording.elimination(elimination));
        searched.fate_code = Some(elimination.code().to_owned());
    }
    let is_winner =
        matches!(&search.confirmation, Some(confirmation) if confirmation.winner == index);
    (has_run || is_winner).then_some(searched)
}

/// The cell to recommend, and why.
fn conclusion(replay: &Replay<'_>) -> (Option<CellIndex>, AdviceReason) {
    let search = &replay.search;
    match &replay.end {
        Err(Stop::Due(_) | Stop::MissingCell(_)) => (None, AdviceReason::Incomplete),
        Err(Stop::CurrentFails(fault)) => (None, AdviceReason::CurrentFails(fault.clone())),
        Ok(Some(winner)) if search.is_mending => {
            let fresh_trials = search.trials(*winner).count();
            (Some(*winner), AdviceReason::WinnerMends { fresh_trials })
        }
        Ok(Some(winner)) => (Some(*winner), why_change(search)),
        Ok(None) => match why_no_advice(search) {
            Some(reason) => (None, reason),
            None => (Some(CURRENT), why_keep(search)),
        },
    }
}

fn why_change(search: &Search<'_>) -> AdviceReason {
    let fresh_trials = search
        .confirmation
        .as_ref()
        .map_or(0, Confirmation::trials_of_winner);
    match search.broken_condition(CURRENT) {
        Some(broken) => AdviceReason::WinnerQualifies {
            fresh_trials,
            broken: broken.clone(),
        },
        None => AdviceReason::WinnerConfirmed { fresh_trials },
    }
}

/// Why a search without a confirmed winner cannot advise to keep the current settings either.
fn why_no_advice(search: &Search<'_>) -> Option<AdviceReason> {
    if let Some((winner, Verdict::Invalid)) = last_winner(search) {
        return Some(AdviceReason::ComparisonInvalid { winner });
    }
    let Some(broken) = search.broken_condition(CURRENT).cloned() else {
        return Some(AdviceReason::ConditionUntested(
            search.untested_condition()?.clone(),
        ));
    };
    for rival in 1..search.run.plan.cells.len() {
        if search.trials(rival).next().is_some() && search.objection(rival).is_none() {
            return Some(AdviceReason::NoneConfirmed { broken });
        }
    }
    Some(AdviceReason::NoneQualifies { broken })
}

fn why_keep(search: &Search<'_>) -> AdviceReason {
    match (last_winner(search), search.goal.aim) {
        (Some((winner, Verdict::Inconclusive)), _) => AdviceReason::WinnerUndecided { winner },
        (Some((winner, _)), _) => AdviceReason::WinnerNotConfirmed { winner },
        (None, Aim::SmallestHeap) => AdviceReason::NoSmallerHeap,
        (None, Aim::Cheapest) => AdviceReason::NothingCheaper,
        (None, Aim::Minimize(_)) => AdviceReason::NothingLower(search.metric()),
    }
}

/// Its name, and the verdict of its fresh trials.
fn last_winner(search: &Search<'_>) -> Option<(String, Verdict)> {
    let confirmation = search.confirmation.as_ref()?;
    let name = &search.run.plan.cells[confirmation.winner].name;
    Some((name.clone(), confirmation.verdict()))
}
