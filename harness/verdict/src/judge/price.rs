//! Figures of a claim's cells that decide nothing. They cover every round, even those after the
//! look that settled the claim.

use gcbench_model::claim::{Claim, Expect, Margin};
use gcbench_model::metric::Metric;

use super::evidence::{ALL_ROUNDS, Evidence};
use super::looks;
use super::range::ClaimedRange;
use crate::effect::Effect;
use crate::stats::Sample;

/// The effect on a metric that is not the claimed one.
pub(crate) fn price(evidence: &Evidence, claim: &Claim, metric: Metric) -> Option<Effect> {
    let sample = whole_sample(evidence, claim, metric)?;
    if sample.has_no_ratio() {
        return None;
    }
    Some(sample.effect(sample.interval(evidence.method.price_confidence, 0.0)))
}

/// The `--rounds` that would be likely to tell the effect from no change.
pub(crate) fn rounds_to_choose(evidence: &Evidence, claim: &Claim, metric: Metric) -> Option<u32> {
    let below_no_change = ClaimedRange::new(Expect::Lower, Margin::Absolute(0.0));
    let sample = whole_sample(evidence, claim, metric)?;
    looks::rounds_to_settle(evidence.method, below_no_change, &sample)
}

fn whole_sample(evidence: &Evidence, claim: &Claim, metric: Metric) -> Option<Sample> {
    let pairs = evidence.pairs(claim, metric, ALL_ROUNDS);
    let method = evidence.method;
    Sample::new(method, metric, metric.scale(), method.ratio_cap, &pairs)
}
