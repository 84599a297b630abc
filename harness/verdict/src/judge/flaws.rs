//! What voids a claim before its figures are weighed. No later trial can mend any of it.

use gcbench_model::claim::{Claim, Test};
use gcbench_model::metric::Metric;
use gcbench_model::trial::Trial;

use super::Ruling;
use super::conditions::Tally;
use super::ledger::{Ledger, ended_well};
use super::{answers, wording};
use crate::summary::Verdict;

/// The gravest flaw in the trials up to `last_round`.
pub(super) fn find(ledger: &Ledger, claim: &Claim, last_round: u32) -> Option<Ruling> {
    let trials = || ledger.trials_of(claim, last_round);
    let gap = || {
        let trial =
            trials().find(|trial| ended_well(trial) && !trial.measurement.gaps.is_empty())?;
        let gaps = trial.measurement.gaps.join("; ");
        Some(format!(
            "The logs of {} are incomplete: {gaps}.",
            wording::trial(ledger, trial)
        ))
    };
    let mismatch = || {
        let trial = trials().find(|trial| !trial.measurement.mismatches.is_empty())?;
        let mismatches = trial.measurement.mismatches.join("; ");
        Some(format!(
            "A setting did not take effect for {}: {mismatches}.",
            wording::trial(ledger, trial)
        ))
    };
    let unknown_metric = || {
        let Test::Effect { metric, .. } = claim.test else {
            return None;
        };
        let trial = trials()
            .find(|trial| ended_well(trial) && trial.measurement.metrics.get(metric).is_none())?;
        Some(format!(
            "There is nothing to compare: {}.",
            unknown(ledger, trial, metric)
        ))
    };
    // Of course a side that has failed gives another answer, and its failure is the better account.
    let other_answer = answers::difference(ledger, claim, last_round)
        .filter(|_| !ledger.has_hidden_failure(claim, last_round));
    if let Some(reason) = other_answer.or_else(gap) {
        return Some(Ruling {
            verdict: Verdict::Invalid,
            reason,
        });
    }
    let reason = mismatch()
        .or_else(|| broken_premise(ledger, claim, last_round))
        .or_else(unknown_metric)?;
    Some(Ruling {
        verdict: Verdict::NotExercised,
        reason,
    })
}

fn broken_premise(ledger: &Ledger, claim: &Claim, last_round: u32) -> Option<String> {
    Tally::of_given(ledger, claim, last_round)
        .iter()
        .find_map(|tally| {
            if tally.broken() > 0 {
                return Some(format!("The premise {}.", wording::broken(tally)));
            }
            let (trial, metric) = tally.unknown()?;
            Some(format!(
                "The premise {} could not be tested: {}.",
                tally.condition.text,
                unknown(ledger, trial, metric)
            ))
        })
}

/// Why a trial that ended well does not know a metric, as a clause.
pub(super) fn unknown(ledger: &Ledger, trial: &Trial, metric: Metric) -> String {
    let none = |count| trial.measurement.metrics.get(count) == Some(0.0);
    let trial = wording::trial(ledger, trial);
    match metric {
        Metric::FullGcMaxMs | Metric::FullGcMedianMs if none(Metric::FullGcCount) => {
            format!("{trial} had no full GC, so {metric} is unknown")
        }
        Metric::PauseMaxMs | Metric::PauseP99Ms | Metric::LiveHeapBytes
            if none(Metric::PauseCount) =>
        {
            format!("{trial} had no GC pause, so {metric} is unknown")
        }
        _ => format!("{metric} is unknown for {trial}"),
    }
}
