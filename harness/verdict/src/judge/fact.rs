//! Judges a claim that holds, or does not, in each trial.

use gcbench_model::claim::Claim;
use gcbench_model::trial::Trial;

use super::conditions::Tally;
use super::ledger::{ALL_ROUNDS, Ledger};
use super::{Ruling, flaws, wording};
use crate::summary::Verdict;

pub(super) fn rule(ledger: &Ledger, claim: &Claim, holds: &[Tally]) -> Ruling {
    let ruling = |verdict, reason| Ruling { verdict, reason };
    let cells = match claim.baseline {
        Some(baseline) => format!(
            "{} against {}",
            ledger.name(claim.candidate),
            ledger.name(baseline)
        ),
        None => ledger.name(claim.candidate).to_owned(),
    };
    if let Some((trial, metric)) = holds.iter().find_map(Tally::unknown) {
        let why = flaws::unknown(ledger, trial, metric);
        return ruling(
            Verdict::NotExercised,
            format!("The claim could not be tested: {why}."),
        );
    }
    let broken: Vec<_> = holds
        .iter()
        .filter(|tally| tally.broken() > 0)
        .map(wording::broken)
        .collect();
    if !broken.is_empty() {
        return ruling(
            Verdict::Refuted,
            format!("With {cells}, {}.", broken.join(", and ")),
        );
    }
    let hides_failure = |trial: &&Trial| ledger.hidden_failure(claim, trial, ALL_ROUNDS).is_some();
    let hidden = ledger.trials_of(claim, ALL_ROUNDS).find(hides_failure);
    if let Some((tally, trial)) = holds
        .iter()
        .find_map(|tally| Some((tally, tally.failed_trial().or(hidden)?)))
    {
        let (name, outcomes) = (
            ledger.name(trial.cell),
            wording::outcomes(ledger, claim, trial.cell),
        );
        let text = &tally.condition.text;
        let reason = format!(
            "With {name} the job {outcomes}, and {text} cannot be tested on a failed trial."
        );
        return ruling(Verdict::Inconclusive, reason);
    }
    let (done, needed) = (ledger.whole_rounds(claim), ledger.least_rounds());
    let held: Vec<_> = holds
        .iter()
        .filter(|tally| tally.tested() > 0)
        .map(wording::held)
        .collect();
    let held = (!held.is_empty()).then(|| format!("With {cells}, {}.", held.join(", and ")));
    match held {
        Some(held) if done >= needed && holds.iter().all(|tally| tally.tested() > 0) => {
            ruling(Verdict::Confirmed, held)
        }
        _ => ruling(
            Verdict::Inconclusive,
            wording::sentences([held, Some(wording::cut_short(done, needed))]),
        ),
    }
}
