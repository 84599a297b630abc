//! Which trial comes next. That is a pure function of the run and its finished trials, so a resumed
//! run goes on unchanged.

use gcbench_model::run::Run;
use gcbench_model::trial::{Slot, Trial};

pub use crate::claim_rounds::{Remaining, bounds, remaining};
pub use crate::lanes::lanes;
use crate::{claim_rounds, tune};

/// `None` when the run is complete.
pub fn next(run: &Run, trials: &[Trial]) -> Option<Slot> {
    round(run, trials).first().copied()
}

/// All that is left of the current round, in order. No result within a round changes it.
pub fn round(run: &Run, trials: &[Trial]) -> Vec<Slot> {
    match &run.goal {
        Some(goal) => tune::round(run, goal, trials),
        None => claim_rounds::current_round(run, trials),
    }
}
