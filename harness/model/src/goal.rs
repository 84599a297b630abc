//! What a search looks for.

use serde::{Deserialize, Serialize};

use crate::claim::{Condition, Margin};
use crate::metric::Metric;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub aim: Aim,
    /// How much slower a smaller heap may be, or else the least gain that is worth a change.
    pub tolerance: Margin,
    /// For every trial of the winner.
    pub required: Vec<Condition>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    /// The cells are in order of heap, the largest first.
    SmallestHeap,
    Minimize(Metric),
}

impl Aim {
    /// What is compared.
    pub fn metric(self) -> Metric {
        match self {
            Aim::SmallestHeap => Metric::WallMs,
            Aim::Minimize(metric) => metric,
        }
    }
}

impl Goal {
    /// `figure`, made worse by so many times the tolerance.
    pub fn loosened(&self, figure: f64, times: f64) -> f64 {
        match self.tolerance {
            Margin::Relative(share) => figure * (1.0 + share * times),
            Margin::Absolute(amount) => figure + amount * times,
        }
    }
}
