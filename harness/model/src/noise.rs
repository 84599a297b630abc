//! What else the machine did during one trial.

use serde::{Deserialize, Serialize};

/// During the measured span. Unknown is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Noise {
    /// Of the machine's CPU time: what a hypervisor gave to others.
    pub steal_share: Option<f64>,
    /// Of the machine's CPU time: what processes outside the run used.
    pub other_load_share: Option<f64>,
    /// Of the scheduler's periods: those in which an executor ran into its CPU quota.
    pub throttled_share: Option<f64>,
    /// In and out, on the whole machine.
    pub swapped_bytes: Option<f64>,
}
