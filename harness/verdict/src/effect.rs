//! What measurement can say of a claim: a verdict, and the size of an effect.

use gcbench_model::metric::{Metric, Scale};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Confirmed,
    Refuted,
    Inconclusive,
    NotExercised,
    Invalid,
}

impl Verdict {
    pub fn is_decided(self) -> bool {
        matches!(self, Verdict::Confirmed | Verdict::Refuted)
    }

    /// Whether the figures compare what the claim meant to compare.
    pub fn is_sound(self) -> bool {
        !matches!(self, Verdict::NotExercised | Verdict::Invalid)
    }
}

/// One metric of the candidate against the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Effect {
    pub metric: Metric,
    pub scale: Scale,
    /// Each cell's mean: geometric for a ratio, arithmetic for a difference.
    pub baseline: f64,
    pub candidate: f64,
    pub estimate: f64,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Effect {
    /// Whether the whole interval lies above no change.
    pub fn is_clearly_higher(&self) -> bool {
        self.low.is_some_and(|low| low > self.no_change())
    }

    /// Whether the whole interval lies below no change.
    pub fn is_clearly_lower(&self) -> bool {
        self.high.is_some_and(|high| high < self.no_change())
    }

    pub fn no_change(&self) -> f64 {
        match self.scale {
            Scale::Ratio => 1.0,
            Scale::Difference => 0.0,
        }
    }
}
