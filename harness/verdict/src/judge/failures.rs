//! What failed trials mean for a claimed effect.

use gcbench_model::claim::{Claim, Expect};
use gcbench_model::metric::Metric;
use gcbench_model::plan::CellIndex;

use super::ledger::Ledger;
use super::{Ruling, wording};
use crate::summary::Verdict;

#[derive(Debug, Clone, Copy)]
struct Record {
    cell: CellIndex,
    failed: usize,
    trials: usize,
}

/// The failures of a claim's two cells, of which there is at least one.
#[derive(Debug, Clone, Copy)]
pub(super) struct Failures {
    /// The baseline, then the candidate.
    records: [Record; 2],
    metric: Metric,
    pub(super) verdict: Verdict,
}

impl Failures {
    pub(super) fn find(
        ledger: &Ledger,
        claim: &Claim,
        metric: Metric,
        expect: Expect,
        last: u32,
    ) -> Option<Self> {
        let records = [claim.baseline?, claim.candidate].map(|cell| {
            let trials = ledger.trials(cell, last);
            let failed = trials
                .iter()
                .filter(|trial| ledger.has_failed(claim, trial, last))
                .count();
            Record {
                cell,
                failed,
                trials: trials.len(),
            }
        });
        let [baseline, candidate] = records;
        let (better, worse) = if expect == Expect::Higher {
            (baseline, candidate)
        } else {
            (candidate, baseline)
        };
        let verdict = match (better.failed, worse.failed) {
            (0, 0) => return None,
            (1.., 1..) => Verdict::Inconclusive,
            // Only of a cost can a failure stand for the worst figure of all.
            _ if !metric.is_cost() => Verdict::Inconclusive,
            // Each cell is said to be no worse than the other.
            _ if expect == Expect::Same => Verdict::Refuted,
            (1.., 0) => Verdict::Refuted,
            (0, failed) if failed == worse.trials => Verdict::Confirmed,
            (0, _) => Verdict::Inconclusive,
        };
        Some(Failures {
            records,
            metric,
            verdict,
        })
    }

    /// Whether the rounds may end here. An inconclusive mix stays one. A cell that fails only now
    /// and then runs to a late look: to stop at its failure would deny the other cell the same
    /// chance to fail.
    pub(super) fn is_settled(&self) -> bool {
        self.verdict == Verdict::Inconclusive
            || self
                .records
                .iter()
                .any(|record| record.failed == record.trials)
    }

    /// What happened, in one sentence.
    pub(super) fn account(&self, ledger: &Ledger, claim: &Claim) -> String {
        let [baseline, candidate] = self.records;
        let (first, second) = if candidate.failed > 0 {
            (candidate, baseline)
        } else {
            (baseline, candidate)
        };
        let clause = |record: Record| {
            format!(
                "{} the job {}",
                ledger.name(record.cell),
                wording::outcomes(ledger, claim, record.cell)
            )
        };
        format!("With {}; with {}.", clause(first), clause(second))
    }

    pub(super) fn ruling(&self, ledger: &Ledger, claim: &Claim) -> Ruling {
        let label = self.metric.label();
        let meaning = match self.verdict {
            Verdict::Inconclusive if !self.metric.is_cost() => {
                format!("A failure says nothing about the {label}.")
            }
            Verdict::Inconclusive => {
                "The trials that finished are not a fair sample, so they decide nothing.".to_owned()
            }
            _ => format!("To fail counts as worse than any {label}."),
        };
        Ruling {
            verdict: self.verdict,
            reason: format!("{} {meaning}", self.account(ledger, claim)),
        }
    }
}
