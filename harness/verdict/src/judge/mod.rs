//! Verdicts, as a pure function of a run and its finished trials. docs/method.md explains them for
//! users.

mod answers;
mod conditions;
mod effect;
mod fact;
mod failures;
mod flaws;
mod ledger;
mod looks;
mod wording;

use std::collections::BTreeMap;

pub(crate) use answers::proof;
use conditions::Tally;
use effect::{Comparison, Finding, has_no_ratio};
use gcbench_model::claim::{Claim, Expect, Margin, Test};
use gcbench_model::metric::Metric;
use gcbench_model::run::Run;
use gcbench_model::trial::Trial;
use ledger::ALL_ROUNDS;
pub(crate) use ledger::Ledger;
pub use looks::MOST_PLANNED_ROUNDS;
pub(crate) use looks::{LAST_CONFIDENCE, Region};

use crate::stats::{RATIO_CAP, Sample};
use crate::summary::{ClaimResult, Effect, Verdict};

pub(crate) const PRICE_CONFIDENCE: f64 = 0.95;

struct Ruling {
    verdict: Verdict,
    reason: String,
}

/// One result for each claim of the plan, in its order. `changes` and `paste` are left empty.
pub fn judge(run: &Run, trials: &[Trial]) -> Vec<ClaimResult> {
    let ledger = Ledger::of(run, trials);
    run.plan
        .claims
        .iter()
        .map(|claim| judge_claim(&ledger, claim))
        .collect()
}

/// Bounds on the last round in which a claim needs its cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RoundsNeeded {
    pub(crate) least: u32,
    pub(crate) most: u32,
}

pub(crate) fn rounds_needed(ledger: &Ledger, claim: &Claim) -> RoundsNeeded {
    let exactly = |rounds| RoundsNeeded {
        least: rounds,
        most: rounds,
    };
    match Comparison::new(ledger, claim).map(|comparison| comparison.progress()) {
        None => exactly(ledger.least_rounds()),
        Some(progress) if progress.settled => exactly(progress.round),
        Some(progress) => {
            let least = progress.look.round;
            RoundsNeeded {
                least,
                most: ledger.looks(claim).last().map_or(least, |look| look.round),
            }
        }
    }
}

fn judge_claim(ledger: &Ledger, claim: &Claim) -> ClaimResult {
    let comparison = Comparison::new(ledger, claim);
    let finding = comparison.as_ref().map(Comparison::finding);
    let holds = match &claim.test {
        Test::Fact { holds } => Tally::of_holds(ledger, claim, holds),
        Test::Effect { .. } => Vec::new(),
    };
    let effect = finding
        .as_ref()
        .and_then(|finding| Some(finding.sample?.effect(finding.interval)));
    let confidence = finding
        .as_ref()
        .and_then(|finding| finding.interval.and(Some(finding.progress.look.confidence)));
    let rounds = finding.as_ref().map_or_else(
        || ledger.whole_rounds(claim),
        |finding| finding.progress.round,
    );
    let flaw = flaws::find(ledger, claim, ALL_ROUNDS);
    // A cell that clearly differs from itself has more than noise, which no tolerance from its
    // spread would cover.
    let is_noise =
        |finding: &&Finding| finding.progress.settled && finding.ruling.verdict != Verdict::Refuted;
    let sample = finding
        .as_ref()
        .filter(is_noise)
        .filter(|_| flaw.is_none())
        .and_then(|it| it.sample);
    let least_tolerance = sample
        .filter(|_| has_twin_cells(ledger, claim))
        .as_ref()
        .and_then(looks::least_tolerance);
    let (
        Ruling {
            verdict,
            mut reason,
        },
        rounds_to_settle,
    ) = match (flaw, finding) {
        (Some(flaw), _) => (flaw, None),
        (None, Some(finding)) => (finding.ruling, finding.rounds_to_settle),
        (None, None) => (fact::rule(ledger, claim, &holds), None),
    };
    if let (Some(tolerance), Some(sample)) = (least_tolerance, sample) {
        reason += &format!(
            " The smallest tolerance that this machine can hold is {}: with it, an unchanged job passes a gate 9 times in 10.",
            tolerance.show(sample.metric)
        );
    }
    ClaimResult {
        id: claim.id.clone(),
        says: claim.says.clone(),
        source: claim.source.clone(),
        open_axes: claim.open_axes.clone(),
        implicit: claim.implicit,
        verdict,
        reason,
        baseline: claim.baseline.map(|cell| ledger.name(cell).to_owned()),
        candidate: ledger.name(claim.candidate).to_owned(),
        metric: comparison.as_ref().map(|comparison| comparison.metric),
        expect: comparison.as_ref().map(|comparison| comparison.expect),
        by: comparison.as_ref().map(|comparison| comparison.by),
        scale: comparison.as_ref().map(|comparison| comparison.by.scale()),
        estimate: effect.as_ref().map(|effect| effect.estimate),
        low: effect.as_ref().and_then(|effect| effect.low),
        high: effect.as_ref().and_then(|effect| effect.high),
        confidence,
        rounds,
        rounds_to_settle,
        least_tolerance,
        recheck: None,
        effect,
        price: Metric::PRICE
            .into_iter()
            .filter_map(|metric| price(ledger, claim, metric))
            .collect(),
        given: Tally::of_given(ledger, claim, ALL_ROUNDS)
            .iter()
            .map(Tally::result)
            .collect(),
        holds: holds.iter().map(Tally::result).collect(),
        changes: Vec::new(),
        paste: BTreeMap::new(),
        paste_options: BTreeMap::new(),
        paste_notes: Vec::new(),
        unproven: answers::missing_proof(ledger, claim),
    }
}

/// How many trials of `cell` count as failed in the claim.
pub(crate) fn failed_trials(ledger: &Ledger, claim: &Claim, cell: usize) -> usize {
    ledger
        .trials(cell, ALL_ROUNDS)
        .iter()
        .filter(|trial| ledger.has_failed(claim, trial, ALL_ROUNDS))
        .count()
}

fn has_twin_cells(ledger: &Ledger, claim: &Claim) -> bool {
    let settings = |cell: usize| ledger.plan.cells.get(cell).map(|cell| &cell.settings);
    claim.implicit
        && claim
            .baseline
            .is_some_and(|baseline| settings(baseline) == settings(claim.candidate))
}

/// The `--rounds` that would be likely to tell the effect from no change.
pub(crate) fn rounds_to_choose(ledger: &Ledger, claim: &Claim, metric: Metric) -> Option<u32> {
    Region::claimed(Expect::Lower, Margin::Absolute(0.0))
        .rounds_to_settle(&whole_sample(ledger, claim, metric)?)
}

pub(crate) fn price(ledger: &Ledger, claim: &Claim, metric: Metric) -> Option<Effect> {
    let sample = whole_sample(ledger, claim, metric)?;
    (!has_no_ratio(&sample)).then(|| sample.effect(sample.interval(PRICE_CONFIDENCE, 0.0)))
}

fn whole_sample(ledger: &Ledger, claim: &Claim, metric: Metric) -> Option<Sample> {
    Sample::new(
        metric,
        metric.scale(),
        RATIO_CAP,
        &ledger.pairs(claim, metric, ALL_ROUNDS),
    )
}
