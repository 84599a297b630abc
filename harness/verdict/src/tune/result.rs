//! What a search has come to, as `summary.json` holds it.

use gcbench_model::plan::CellIndex;
use gcbench_model::run::Run;
use gcbench_model::trial::{Outcome, Trial};
use serde::{Deserialize, Serialize};

use super::confirm::sides;
use super::course::{Course, Halt};
use super::{Aim, CURRENT, Goal};
use crate::judge::judge;
use crate::summarize::of_trial;
use crate::summary::{Summary, TrialSummary, Verdict};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Tuning {
    pub aim: Aim,
    pub advice: Advice,
    /// Why, in whole sentences.
    pub reason: String,
    /// The name of the cell to use: `current` for the advice to keep it.
    pub recommended: Option<String>,
    /// The cells that the search ran. Its figures chose the winner, and so flatter it.
    pub searched: Vec<Searched>,
    /// Those of the search. The summary's own are the fresh ones.
    pub trials: Vec<TrialSummary>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    Change,
    Keep,
    /// The job fails as it is, nothing meets the conditions, or the run is not complete.
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Searched {
    pub name: String,
    pub heap_bytes: u64,
    /// Of the metric that is compared, in the trials that ended well.
    pub figures: Vec<f64>,
    pub failed: usize,
    /// Why it is out, to follow "it".
    pub fate: Option<String>,
}

/// The run and the trials to report: the fresh comparison or, without one, the current settings
/// alone.
pub fn reported(run: &Run, goal: &Goal, trials: &[Trial]) -> (Run, Vec<Trial>) {
    match Course::follow(run, goal, trials).0.fresh {
        Some(fresh) => (fresh.run, fresh.trials),
        None => {
            let current = trials.iter().filter(|trial| trial.cell == CURRENT);
            let renumbered = (1..).zip(current).map(|(round, it)| Trial {
                round,
                in_last_round: false,
                ..it.clone()
            });
            (
                Run {
                    plan: sides(&run.plan, &[CURRENT]),
                    goal: None,
                    ..run.clone()
                },
                renumbered.collect(),
            )
        }
    }
}

/// Adds the search to the summary of what is [`reported`].
pub fn add_to_summary(summary: &mut Summary, run: &Run, goal: &Goal, trials: &[Trial]) {
    let (course, end) = Course::follow(run, goal, trials);
    let last_round = course
        .fresh
        .as_ref()
        .map_or(u32::MAX, |fresh| fresh.after_round);
    let searched = || trials.iter().filter(|trial| trial.round <= last_round);
    let of_cell = |(index, cell): (CellIndex, &gcbench_model::plan::Cell)| {
        let (good, failed): (Vec<&Trial>, Vec<_>) = searched()
            .filter(|trial| trial.cell == index)
            .partition(|trial| trial.outcome == Outcome::Ok);
        let is_winner = course
            .fresh
            .as_ref()
            .is_some_and(|fresh| fresh.winner == index);
        (is_winner || !good.is_empty() || !failed.is_empty()).then(|| Searched {
            name: cell.name.clone(),
            heap_bytes: cell.settings.cluster.heap_bytes,
            figures: good
                .iter()
                .filter_map(|trial| trial.measurement.metrics.get(goal.aim.metric()))
                .collect(),
            failed: failed.len(),
            fate: course.fates.get(&index).cloned(),
        })
    };
    let (recommended, reason) = conclusion(&course, &end);
    summary.complete = !matches!(end, Err(Halt::Due(_)));
    summary.elapsed_ms = trials.iter().map(|trial| trial.elapsed_ms).sum();
    if searched().any(|trial| trial.in_last_round) {
        summary.warnings.push(
            "--budget ended the search early, so a longer one may find better settings.".to_owned(),
        );
    }
    summary.tuning = Some(Tuning {
        aim: goal.aim,
        advice: recommended.map_or(Advice::None, |cell| {
            if cell == CURRENT {
                Advice::Keep
            } else {
                Advice::Change
            }
        }),
        reason,
        recommended: recommended.map(|cell| run.plan.cells[cell].name.clone()),
        searched: run
            .plan
            .cells
            .iter()
            .enumerate()
            .filter_map(of_cell)
            .collect(),
        trials: searched().map(|trial| of_trial(&run.plan, trial)).collect(),
    });
}

fn conclusion(
    course: &Course<'_>,
    end: &Result<Option<CellIndex>, Halt>,
) -> (Option<CellIndex>, String) {
    let objection = course.breach(CURRENT);
    let fresh = course.fresh.as_ref();
    let verdict = fresh.map(|fresh| judge(&fresh.run, &fresh.trials)[0].verdict);
    let best = fresh.map_or("", |fresh| &course.run.plan.cells[fresh.winner].name);
    let qualifies = |cell| course.trials(cell).next().is_some() && course.objection(cell).is_none();
    match (end, objection) {
        (Err(Halt::Due(_)), _) => (
            None,
            "The search and its confirmation have not ended.".to_owned(),
        ),
        (Err(Halt::CurrentIsUnfit(fault)), _) => (
            None,
            format!(
                "At its current settings the job {fault}. Mend that first: there is nothing to compare with."
            ),
        ),
        (Ok(Some(winner)), objection) => {
            let count = fresh.map_or(0, |fresh| {
                fresh
                    .trials
                    .iter()
                    .filter(|trial| trial.cell != CURRENT)
                    .count()
            });
            let why = match objection {
                Some(objection) => {
                    format!("it meets what is required, while the current settings {objection}")
                }
                None => "the comparison below confirms it".to_owned(),
            };
            (
                Some(*winner),
                format!("It finished all of its {count} fresh trials, and {why}."),
            )
        }
        (Ok(None), _) if verdict == Some(Verdict::Invalid) => (
            None,
            format!(
                "The comparison of {best} with the current settings is invalid, as it says below."
            ),
        ),
        (Ok(None), Some(objection)) if (1..course.run.plan.cells.len()).any(qualifies) => (
            None,
            format!("The current settings {objection}, and nothing that did was confirmed."),
        ),
        (Ok(None), Some(objection)) => (
            None,
            format!(
                "Nothing that was tried meets what is required. The current settings {objection}."
            ),
        ),
        (Ok(None), None) => match course.untested_condition() {
            Some(condition) => (None, format!("No trial had a figure to test {condition}.")),
            None => (Some(CURRENT), why_keep(course.goal.aim, best, verdict)),
        },
    }
}

fn why_keep(aim: Aim, best: &str, verdict: Option<Verdict>) -> String {
    match (verdict, aim) {
        (Some(Verdict::Inconclusive), _) => {
            format!(
                "The search chose {best}, but fresh trials could not decide, and that does not count as passing."
            )
        }
        (Some(_), _) => format!("The search chose {best}, but fresh trials did not bear that out."),
        (None, Aim::SmallestHeap) => "No smaller heap that was tried passed.".to_owned(),
        (None, Aim::Minimize(metric)) => {
            format!("Nothing that passed had a lower {}.", metric.label())
        }
    }
}
