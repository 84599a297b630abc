//! The causes of GC pressure, one rule to a file.

mod support;

use std::cmp::Reverse;

use self::support::{Facts, Rule, Suspect};
use super::case::Case;
use crate::analysis::Finding;

macro_rules! rules {
    ($($rule:ident,)*) => {
        $(mod $rule;)*
        const RULES: &[Rule] = &[$($rule::RULE),*];
    };
}

rules! {
    skew,
    spill,
    deserialized_cache,
    large_broadcast,
    python_udf,
    too_many_slots,
    high_memory_fraction,
    straggler,
    executor_lost_to_pause,
    humongous_allocations,
    evacuation_failure,
    repeated_full_gc,
    zgc_stalls,
}

const MAX_NAMED_PLACES: usize = 5;

/// What is wrong, in the order to try the advice. What is not a GC problem comes last.
pub(super) fn causes(case: &Case<'_>) -> Vec<Finding> {
    let facts = Facts::new(case);
    let mut found: Vec<(&Rule, Suspect)> = RULES
        .iter()
        .filter_map(|rule| Some((rule, worst((rule.find)(&facts))?)))
        .collect();
    found.sort_by_key(|(rule, suspect)| (!suspect.is_gc, rule.remedy, Reverse(suspect.weight())));
    found
        .into_iter()
        .map(|(rule, suspect)| Finding {
            rule: rule.name,
            claims: rule.claims,
            explains_gc: suspect.is_gc,
            ..suspect.finding
        })
        .collect()
}

/// The weightiest suspect, whose evidence then names the places of the others.
fn worst(mut suspects: Vec<Suspect>) -> Option<Suspect> {
    suspects.sort_by_key(|suspect| Reverse(suspect.weight()));
    let mut suspects = suspects.into_iter();
    let mut worst = suspects.next()?;
    let named: Vec<String> = suspects
        .by_ref()
        .take(MAX_NAMED_PLACES)
        .map(|suspect| suspect.place)
        .collect();
    if !named.is_empty() {
        let rest = if suspects.len() > 0 {
            format!(" and {} more", suspects.len())
        } else {
            String::new()
        };
        worst.finding.evidence += &format!(" Also seen in {}{rest}.", named.join(", "));
    }
    Some(worst)
}
