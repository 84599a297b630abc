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
    /// The job is killed at its container's limit, and the winner has a larger overhead.
    WinnerMends {
        fresh_trials: usize,
    },

    /// Follows one of the first two, for an aim that sizes only the heap.
    OverheadNotSearched {
        overhead_bytes: u64,
        heap_bytes: u64,
    },

    // To keep the current settings.
    WinnerUndecided {
        winner: String,
    },
    WinnerNotConfirmed {
        winner: String,
    },
    NoSmallerHeap,
    NothingCheaper,
    NothingLower(Metric),

    // No advice.
    Incomplete,
    CurrentFails(Elimination),
    /// Follows that one, if the job was killed at its limit and the aim leaves the overhead alone.
    OverheadMightMend,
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
            AdviceReason::WinnerMends { .. } => "winner-mends",
            AdviceReason::WinnerUndecided { .. } => "winner-undecided",
            AdviceReason::WinnerNotConfirmed { .. } => "winner-not-confirmed",
            AdviceReason::NoSmallerHeap => "no-smaller-heap",
            AdviceReason::NothingCheaper => "nothing-cheaper",
            AdviceReason::OverheadNotSearched { .. } => "overhead-not-searched",
            AdviceReason::NothingLower(_) => "nothing-lower",
            AdviceReason::Incomplete => "incomplete",
            AdviceReason::CurrentFails(_) => "current-fails",
            AdviceReason::OverheadMightMend => "overhead-might-mend",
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
    /// A bound of `--require` against the current settings, as it was typed.
    BoundNotMet(String),
    FellBehind,
    TooSlow,
    NearTolerance,
    NearFailingHeap,
    /// It paused or spilled more, or cached less, and its times did not show that to be harmless.
    ShortOfMemory,
    /// A peak came too near a limit that nothing else would have shown to be too low.
    NearMemoryLimit,
    /// It ran with filled heaps, to measure the memory outside them.
    OnlyMeasured,
    /// With the verdict of its fresh trials.
    NotConfirmed(Verdict),
}

impl Elimination {
    pub(crate) fn is_container_kill(&self) -> bool {
        matches!(
            self,
            Elimination::TrialFailed {
                outcome: Outcome::ContainerOom,
                ..
            }
        )
    }

    /// Whether a larger overhead may mend it. A cluster does not always say why it ended an
    /// executor.
    pub(crate) fn is_at_the_container_limit(&self) -> bool {
        match self {
            Elimination::TrialFailed { outcome, .. } => *outcome == Outcome::ContainerOom,
            Elimination::LostExecutor | Elimination::NearMemoryLimit => true,
            _ => false,
        }
    }

    pub fn code(&self) -> &'static str {
        match self {
            Elimination::TrialFailed { .. } => "trial-failed",
            Elimination::NotMeasured { .. } => "not-measured",
            Elimination::MetricUnknown(_) => "metric-unknown",
            Elimination::LostExecutor => "lost-executor",
            Elimination::JobFailed => "job-failed",
            Elimination::ConditionBroken(_) => "condition-broken",
            Elimination::ConditionUntested(_) => "condition-untested",
            Elimination::BoundNotMet(_) => "bound-not-met",
            Elimination::FellBehind => "fell-behind",
            Elimination::TooSlow => "too-slow",
            Elimination::NearTolerance => "near-tolerance",
            Elimination::NearFailingHeap => "near-failing-heap",
            Elimination::ShortOfMemory => "short-of-memory",
            Elimination::NearMemoryLimit => "near-memory-limit",
            Elimination::OnlyMeasured => "only-measured",
            Elimination::NotConfirmed(_) => "not-confirmed",
        }
    }
}
