//! What failed trials mean for a claimed effect.

use gcbench_model::claim::{Claim, Expect};
use gcbench_model::metric::Metric;
use gcbench_model::plan::CellIndex;

use super::decision::Decision;
use super::evidence::Evidence;
use crate::effect::Verdict;
use crate::explain::{Claimed, Reason};

#[derive(Debug, Clone, Copy)]
struct CellFailures {
    cell: CellIndex,
    failed: usize,
    trials: usize,
}

impl CellFailures {
    fn count(evidence: &Evidence, claim: &Claim, cell: CellIndex, last_round: u32) -> Self {
        CellFailures {
            cell,
            failed: evidence.failed_by(claim, cell, last_round),
            trials: evidence.trials(cell, last_round).len(),
        }
    }

    fn always_fails(self) -> bool {
        self.failed == self.trials
    }
}

/// The failures of a claim's two cells, of which there is at least one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Failures {
    baseline: CellFailures,
    candidate: CellFailures,
    metric: Metric,
    verdict: Verdict,
}

impl Failures {
    pub(super) fn find(
        evidence: &Evidence,
        claim: &Claim,
        claimed: Claimed,
        last_round: u32,
    ) -> Option<Self> {
        let baseline = CellFailures::count(evidence, claim, claim.baseline?, last_round);
        let candidate = CellFailures::count(evidence, claim, claim.candidate, last_round);
        if baseline.failed == 0 && candidate.failed == 0 {
            return None;
        }
        let verdict = if claimed.expect == Expect::Higher {
            verdict(claimed, baseline, candidate)
        } else {
            verdict(claimed, candidate, baseline)
        };
        Some(Failures {
            baseline,
            candidate,
            metric: claimed.metric,
            verdict,
        })
    }

    /// Whether the rounds may end here. An inconclusive mix stays one. A cell that fails only now
    /// and then runs to a late look: to stop at its failure would deny the other cell the same
    /// chance to fail.
    pub(super) fn is_settled(&self) -> bool {
        self.verdict == Verdict::Inconclusive
            || self.baseline.always_fails()
            || self.candidate.always_fails()
    }

    /// What happened to each cell.
    pub(super) fn outcomes(&self, evidence: &Evidence, claim: &Claim) -> Reason {
        let baseline = evidence.outcomes(claim, self.baseline.cell);
        let candidate = evidence.outcomes(claim, self.candidate.cell);
        if self.candidate.failed > 0 {
            Reason::TrialsFailed {
                failing: candidate,
                other: baseline,
            }
        } else {
            Reason::TrialsFailed {
                failing: baseline,
                other: candidate,
            }
        }
    }

    pub(super) fn decision(&self, evidence: &Evidence, claim: &Claim) -> Decision {
        let meaning = if self.verdict != Verdict::Inconclusive {
            Reason::FailureIsWorst(self.metric)
        } else if self.metric.is_cost() {
            Reason::UnfairSample
        } else {
            Reason::FailureSaysNothing(self.metric)
        };
        Decision {
            verdict: self.verdict,
            reasons: vec![self.outcomes(evidence, claim), meaning],
        }
    }
}

/// `better` is the cell that the claim says has the lower figure.
fn verdict(claimed: Claimed, better: CellFailures, worse: CellFailures) -> Verdict {
    let both_failed = better.failed > 0 && worse.failed > 0;
    // Only of a cost can a failure stand for the worst figure of all.
    if both_failed || !claimed.metric.is_cost() {
        return Verdict::Inconclusive;
    }
    // `same` says of each cell that it is no worse than the other.
    if better.failed > 0 || claimed.expect == Expect::Same {
        Verdict::Refuted
    } else if worse.always_fails() {
        Verdict::Confirmed
    } else {
        Verdict::Inconclusive
    }
}
