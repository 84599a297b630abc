//! Whether GC is the problem.

use gcbench_logs::gc::Collector;

use super::finding::{FirstCause, Severity};
use super::share::Share;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Headline {
    pub conclusion: Conclusion,
    /// Of the stages under pressure or, if there are none, of all stages.
    pub share: Share,
    /// Whether some stage is judged by the GC logs in place of Spark's figure.
    pub by_pauses: bool,
    pub first_cause: Option<FirstCause>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Conclusion {
    #[default]
    NoTaskTime,
    /// No stage is long enough for a finding, but together they show pressure.
    ShortStagesAddUp,
    /// No stage is long enough to judge.
    TooShort,
    NoPressure,
    Pressure(Pressure),
}

/// The `high-gc` findings of an application, taken together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pressure {
    pub severity: Severity,
    /// The collector whose concurrent work is counted in the figures, if any is.
    pub inflated_by: Option<Collector>,
    pub stage_count: usize,
    /// The stage with the gravest finding.
    pub worst_stage_id: u32,
    /// The wall time that could be recovered, out of the application's duration.
    pub recoverable: Share,
}

impl Conclusion {
    pub fn code(&self) -> &'static str {
        match self {
            Conclusion::NoTaskTime => "no-task-time",
            Conclusion::ShortStagesAddUp => "short-stages-add-up",
            Conclusion::TooShort => "too-short",
            Conclusion::NoPressure => "not-the-bottleneck",
            Conclusion::Pressure(pressure) => match (pressure.severity, pressure.inflated_by) {
                (Severity::Info, _) => "costs-little",
                (_, Some(_)) => "may-be-a-problem",
                (Severity::Warning, None) => "minor-problem",
                (Severity::Critical, None) => "problem",
            },
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct JvmHeadline {
    pub conclusion: JvmConclusion,
    pub first_cause: Option<FirstCause>,
}

/// Each share is of pauses and stalls, out of the log's duration.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum JvmConclusion {
    #[default]
    NoTimes,
    /// The log shows neither a pause nor a stall.
    NoLostTime,
    TooShort,
    NoPressure(Share),
    /// Only stalls bring the share over 10%, or the log hides its pauses.
    MayBeAProblem(Share),
    Problem(Share),
}

impl JvmConclusion {
    pub fn code(&self) -> &'static str {
        match self {
            JvmConclusion::NoTimes => "no-times",
            JvmConclusion::NoLostTime => "no-lost-time",
            JvmConclusion::TooShort => "too-short",
            JvmConclusion::NoPressure(_) => "not-the-bottleneck",
            JvmConclusion::MayBeAProblem(_) => "may-be-a-problem",
            JvmConclusion::Problem(_) => "problem",
        }
    }
}
