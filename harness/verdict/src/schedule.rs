//! How many trials a run of claims has left, and how a round is dealt to lanes.

pub use crate::claim_rounds::{Remaining, bounds, remaining};
pub use crate::lanes::lanes;
