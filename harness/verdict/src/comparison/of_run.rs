//! The comparison of a run's two cells, whose trials were interleaved and are paired by round.

use gcbench_model::claim::{Expect, Test};
use gcbench_model::plan::Plan;
use gcbench_model::plan::SIDES;
use gcbench_model::run::{FORMAT, Run};
use gcbench_model::trial::Trial;

use super::{Choice, Comparison, Group, choose, effects, sides, stages};
use crate::judge::{self, Ledger};
use crate::summary::{Summary, Verdict};

/// Whether `plan` has the shape that `gcbench ab` gives it.
pub fn is_ab(plan: &Plan) -> bool {
    let [claim] = &plan.claims[..] else {
        return false;
    };
    plan.cells.iter().map(|cell| &cell.name).eq(SIDES)
        && claim.cells().eq([0, 1])
        && matches!(claim.test, Test::Effect { metric, expect: Expect::Same | Expect::NoHigher, .. } if metric.is_cost())
}

/// `groups` has the observations of each cell. `None` unless [`is_ab`].
pub fn of_run(
    run: &Run,
    trials: &[Trial],
    summary: &Summary,
    groups: &[Group; 2],
) -> Option<Comparison> {
    let (claim, result) = run
        .plan
        .claims
        .first()
        .zip(summary.claims.first())
        .filter(|_| is_ab(&run.plan))?;
    let Test::Effect { metric, expect, by } = claim.test else {
        return None;
    };
    let ledger = Ledger::of(run, trials);
    let [mut baseline, mut candidate] = sides(groups);
    for (cell, side) in [&mut baseline, &mut candidate].into_iter().enumerate() {
        let failed = judge::failed_trials(&ledger, claim, cell);
        (side.finished, side.failed) =
            ((side.finished + side.failed).saturating_sub(failed), failed);
    }
    let rose_from_zero = result.verdict == Verdict::Refuted
        && result.effect.as_ref().is_some_and(|it| it.baseline == 0.0);
    let is_flawed = matches!(result.verdict, Verdict::NotExercised | Verdict::Invalid);
    let choice = match (baseline.failed, candidate.failed) {
        _ if is_flawed
            || !summary.complete
            || result.recheck.is_some_and(|it| it != result.verdict) =>
        {
            Choice::Undecided
        }
        (0, 0) if rose_from_zero => Choice::Baseline,
        (0, 0) => result
            .effect
            .as_ref()
            .map_or(Choice::Undecided, |effect| choose(effect, expect, by)),
        (0, _) if result.verdict.is_decided() => Choice::Baseline,
        (_, 0) if result.verdict.is_decided() => Choice::Candidate,
        _ => Choice::Undecided,
    };
    // An effect on the tolerance's line never settles the claim, but may well settle the choice.
    let has_interval = result
        .effect
        .as_ref()
        .is_some_and(|effect| effect.low.is_some());
    let is_open =
        choice == Choice::Undecided && result.verdict == Verdict::Inconclusive && summary.complete;
    let advice = (is_open
        && has_interval
        && expect == Expect::Same
        && baseline.failed + candidate.failed == 0)
        .then(|| judge::rounds_to_choose(&ledger, claim, metric))
        .flatten()
        .filter(|&rounds| result.rounds_to_settle.is_none_or(|more| rounds < more))
        .map(|rounds| {
            format!(" But --rounds {rounds} would be likely to tell which side to choose.")
        });
    let proof = judge::proof(&ledger, claim);
    let doubt = proof.clone().err().filter(|_| !is_flawed);
    Some(Comparison {
        format: FORMAT,
        choice,
        reason: result.reason.clone() + &advice.unwrap_or_default(),
        metric,
        tolerance: by,
        baseline,
        candidate,
        effects: effects(metric, result.effect.clone(), |other| {
            judge::price(&ledger, claim, other)
        }),
        proof: proof.ok(),
        changes: result.changes.clone(),
        stages: stages::shifts(groups),
        warnings: doubt
            .into_iter()
            .chain(summary.warnings.iter().cloned())
            .collect(),
    })
}
