//! Why `gcbench tune` gives its advice, and why each cell is out of its search.

use gcbench_model::claim::Condition;
use gcbench_model::metric::Metric;
use gcbench_model::trial::Outcome;

use crate::effect::Verdict;

#[derive(Debug, Clone, PartialEq)]
pub enum AdviceReason {
    // To change.
    WinnerConfirmed {
        fresh_trials: usize,
    },
    /// The winner meets a condition that the current settings break, and need not beat them.
    WinnerQualifies {
        fresh_trials: usize,
        broken: Condition,
    },

    // To keep the current settings.
    WinnerUndecided {
        winner: String,
    },
    WinnerNotConfirmed {
        winner: String,
    },
    NoSmallerHeap,
    NothingLower(Metric),

    // No advice.
    Incomplete,
    CurrentFails(Elimination),
    ComparisonInvalid {
        winner: String,
    },
    /// The current settings break the condition. Some cell met it, but none was confirmed.
    NoneConfirmed {
        broken: Condition,
    },
    /// The current settings break the condition, and every other cell is out too.
    NoneQualifies {
        broken: Condition,
    },
    ConditionUntested(Condition),
}

impl AdviceReason {
    pub fn code(&self) -> &'static str {
        match self {
            AdviceReason::WinnerConfirmed { .. } => "winner-confirmed",
            AdviceReason::WinnerQualifies { .. } => "winner-qualifies",
            AdviceReason::WinnerUndecided { .. } => "winner-undecided",
            AdviceReason::WinnerNotConfirmed { .. } => "winner-not-confirmed",
            AdviceReason::NoSmallerHeap => "no-smaller-heap",
            AdviceReason::NothingLower(_) => "nothing-lower",
            AdviceReason::Incomplete => "incomplete",
            AdviceReason::CurrentFails(_) => "current-fails",
            AdviceReason::ComparisonInvalid { .. } => "comparison-invalid",
            AdviceReason::NoneConfirmed { .. } => "none-confirmed",
            AdviceReason::NoneQualifies { .. } => "none-qualifies",
            AdviceReason::ConditionUntested(_) => "condition-untested",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Elimination {
    TrialFailed {
        outcome: Outcome,
        detail: Option<String>,
    },
    /// A setting did not take effect, or the logs are incomplete.
    NotMeasured {
        fault: String,
    },
    MetricUnknown(Metric),
    LostExecutor,
    JobFailed,
    ConditionBroken(Condition),
    ConditionUntested(Condition),
    FellBehind,
    TooSlow,
    NearTolerance,
    NearFailingHeap,
    /// With the verdict of its fresh trials.
    NotConfirmed(Verdict),
}

impl Elimination {
    pub fn code(&self) -> &'static str {
        match self {
            Elimination::TrialFailed { .. } => "trial-failed",
            Elimination::NotMeasured { .. } => "not-measured",
            Elimination::MetricUnknown(_) => "metric-unknown",
            Elimination::LostExecutor => "lost-executor",
            Elimination::JobFailed => "job-failed",
            Elimination::ConditionBroken(_) => "condition-broken",
            Elimination::ConditionUntested(_) => "condition-untested",
            Elimination::FellBehind => "fell-behind",
            Elimination::TooSlow => "too-slow",
            Elimination::NearTolerance => "near-tolerance",
            Elimination::NearFailingHeap => "near-failing-heap",
            Elimination::NotConfirmed(_) => "not-confirmed",
        }
    }
}
