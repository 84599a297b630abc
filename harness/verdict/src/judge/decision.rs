//! A verdict with its reasons.

use crate::effect::Verdict;
use crate::explain::Reason;

pub(super) struct Decision {
    pub(super) verdict: Verdict,
    pub(super) reasons: Vec<Reason>,
}

impl Decision {
    pub(super) fn new(verdict: Verdict, reason: Reason) -> Decision {
        Decision {
            verdict,
            reasons: vec![reason],
        }
    }
}
