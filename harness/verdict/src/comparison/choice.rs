//! Which side an interval chooses.

use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::Scale;

use crate::judge::ClaimedRange;
use crate::stats::Interval;
use crate::summary::{Choice, Effect};

/// `expect` is `NoHigher` for a gate, which asks less than a question does.
pub(super) fn choose(effect: &Effect, expect: Expect, tolerance: Margin) -> Choice {
    let Some((low, high)) = effect.low.zip(effect.high) else {
        return Choice::Undecided;
    };
    let interval = match effect.scale {
        Scale::Ratio => Interval {
            low: low.ln(),
            high: high.ln(),
        },
        Scale::Difference => Interval { low, high },
    };
    if ClaimedRange::new(Expect::Same, tolerance).contains(interval) {
        Choice::Either
    } else if effect.is_clearly_lower() {
        Choice::Candidate
    } else if effect.is_clearly_higher() {
        Choice::Baseline
    } else if expect == Expect::NoHigher && ClaimedRange::new(expect, tolerance).contains(interval)
    {
        Choice::Either
    } else {
        Choice::Undecided
    }
}
