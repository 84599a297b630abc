//! Runs the rules for causes, and orders their findings.

use std::cmp::Reverse;

use crate::analysis::{Cause, Detail, Finding, Place};
use crate::facts::Facts;
use crate::rule::{Candidate, Rule};
use crate::rules::RULES;

/// At most one finding for each rule, in the order to try the advice. What is not a GC problem
/// comes last.
pub(crate) fn find(facts: &Facts<'_>) -> Vec<Finding> {
    let mut ranked = Vec::new();
    for rule in RULES {
        let mut candidates = rule.candidates(facts);
        if candidates.is_empty() {
            continue;
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.weight()));
        let worst = candidates.remove(0);
        let is_not_gc = !worst.cost.explains_gc();
        let rank = (is_not_gc, rule.remedy, Reverse(worst.weight()));
        ranked.push((rank, finding(rule, worst, candidates)));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

fn finding(rule: &Rule, worst: Candidate, others: Vec<Candidate>) -> Finding {
    let cause = Cause {
        title: worst.title,
        evidence: worst.evidence,
        caveat: worst.cost.caveat,
        also_in: others.into_iter().map(|other| other.cost.place).collect(),
        advice: worst.advice,
    };
    let mut finding = Finding::new(rule.name, worst.cost.severity, Detail::Cause(cause));
    finding.explains_gc = worst.cost.explains_gc();
    if let Place::Stage { id, attempt } = worst.cost.place {
        finding.stage_id = Some(id);
        finding.attempt = Some(attempt);
    }
    finding.executor = worst.executor;
    finding.claims = rule.claims;
    finding.experiment = worst.experiment;
    finding
}
