//! Whether the cells of a claim computed the same thing.

use gcbench_model::claim::Claim;
use gcbench_model::plan::CellIndex;
use gcbench_model::settings::Job;
use gcbench_model::trial::Trial;

use super::ledger::{ALL_ROUNDS, Ledger, ended_well};
use super::wording;

/// The rounds in which a cell's output must repeat itself to count. They are fixed, so that no
/// later trial can lift the flaw.
const REPEATED_IN_ROUNDS: u32 = 3;

pub(super) fn difference(ledger: &Ledger, claim: &Claim, last_round: u32) -> Option<String> {
    differing_answers(ledger, claim, last_round)
        .or_else(|| differing_outputs(ledger, claim, last_round))
}

fn finished<'a>(
    ledger: &'a Ledger,
    cell: CellIndex,
    last_round: u32,
) -> impl Iterator<Item = &'a Trial> {
    ledger
        .trials(cell, last_round)
        .iter()
        .copied()
        .filter(|trial| ended_well(trial))
}

/// `workload.verify` is a demand to compare, even if the cells were given different arguments.
fn must_agree(ledger: &Ledger, claim: &Claim, one: CellIndex, other: CellIndex) -> bool {
    let cells = &ledger.plan.cells;
    let is_verified = |cell: CellIndex| {
        claim.cells().any(|own| own == cell)
            && cells[cell].settings.workload.surroundings.verify.is_some()
    };
    cells[one].answer_group == cells[other].answer_group || is_verified(one) && is_verified(other)
}

/// Looks at the whole answer group of each of the claim's cells: when cells disagree, none is known
/// to be right.
fn differing_answers(ledger: &Ledger, claim: &Claim, last_round: u32) -> Option<String> {
    let count = ledger.plan.cells.len();
    let (first, other) = claim.cells().filter(|&own| own < count).find_map(|own| {
        let others = (0..count).filter(|&cell| cell != own && must_agree(ledger, claim, own, cell));
        let mut trials = [own]
            .into_iter()
            .chain(others)
            .flat_map(|cell| finished(ledger, cell, last_round));
        let first = trials.next()?;
        Some((first, trials.find(|trial| trial.answer != first.answer)?))
    })?;
    let gave = |trial: &Trial| match &trial.answer {
        Some(answer) => format!("{} gave \"{answer}\"", wording::trial(ledger, trial)),
        None => format!("{} gave no answer", wording::trial(ledger, trial)),
    };
    Some(format!(
        "Trials that should compute the same answer did not: {}, but {}.",
        gave(first),
        gave(other)
    ))
}

/// Output that holds a time or a random number differs in every trial, and so proves nothing.
fn differing_outputs(ledger: &Ledger, claim: &Claim, last_round: u32) -> Option<String> {
    let repeated = |cell| {
        let mut outputs =
            finished(ledger, cell, last_round.min(REPEATED_IN_ROUNDS)).map(|trial| &trial.output);
        let first = outputs.next()?;
        (outputs.next()? == first && outputs.all(|output| output == first)).then_some(first)
    };
    let (baseline, candidate) = (claim.baseline?, claim.candidate);
    (repeated(baseline)? != repeated(candidate)? && must_agree(ledger, claim, baseline, candidate)).then(|| {
        format!(
            "The job's output with {} is not the same as with {}, though each repeats itself. If it may differ, set \
             workload.verify to a command that prints only what must agree.",
            ledger.name(candidate),
            ledger.name(baseline)
        )
    })
}

/// Why nothing shows that two cells of a user's job computed the same, where they are meant to.
pub(super) fn missing_proof(ledger: &Ledger, claim: &Claim) -> Option<String> {
    let app = |cell: CellIndex| match &ledger.plan.cells.get(cell)?.settings.workload.job {
        Job::App { app, .. } => Some(app),
        Job::BuiltIn { .. } => None,
    };
    let (baseline, candidate) = (claim.baseline?, claim.candidate);
    let is_of_two_builds = app(baseline)? != app(candidate)?;
    // A scenario may well claim that one of its cells cannot finish.
    let both_finished = claim
        .cells()
        .all(|cell| finished(ledger, cell, ALL_ROUNDS).next().is_some());
    let is_ab = claim
        .cells()
        .map(|cell| ledger.name(cell))
        .eq(gcbench_model::plan::SIDES);
    let is_needed = is_ab
        || both_finished && (is_of_two_builds || must_agree(ledger, claim, baseline, candidate));
    proof(ledger, claim).err().filter(|_| is_needed)
}

/// What shows that both cells computed the same, or else why nothing does.
pub(crate) fn proof(ledger: &Ledger, claim: &Claim) -> Result<String, String> {
    let trials: Vec<&Trial> = claim
        .cells()
        .flat_map(|cell| finished(ledger, cell, ALL_ROUNDS))
        .collect();
    let all_agree = |what: fn(&Trial) -> &Option<String>| {
        trials
            .iter()
            .all(|trial| what(trial).is_some() && what(trial) == what(trials[0]))
    };
    let why = if claim
        .cells()
        .any(|cell| finished(ledger, cell, ALL_ROUNDS).next().is_none())
    {
        return Err("A side never finished, so there are no answers to compare.".to_owned());
    } else if all_agree(|trial| &trial.answer) {
        return Ok(format!(
            "All {} finished trials gave the same answer.",
            trials.len()
        ));
    } else if all_agree(|trial| &trial.output) {
        return Ok(format!(
            "All {} finished trials gave the same output.",
            trials.len()
        ));
    } else if trials
        .iter()
        .all(|trial| trial.answer.is_none() && trial.output.is_none())
    {
        "The job printed and wrote nothing that gcbench could compare"
    } else {
        "The output was not the same in every trial"
    };
    Err(format!(
        "{why}, so nothing shows that both sides compute the same. workload.verify can check that."
    ))
}
