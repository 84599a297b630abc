//! Decides whether a fault costs enough to report, and how grave it is.

use crate::analysis::{Caveat, Place, Severity};
use crate::facts::{Facts, JvmFacts, StageFacts};

const CRITICAL_SHARE: f64 = 0.02;
const WARNING_SHARE: f64 = 0.005;
/// Less than this is noise, however short the application.
const MIN_COST_MS: f64 = 1000.0;
/// A JVM that loses less of its time than this to GC is healthy, unless the loss is long in itself.
const LOW_GC_SHARE: f64 = 0.05;
const LONG_LOSS_MS: f64 = 5000.0;

pub(crate) struct Cost {
    pub(crate) place: Place,
    pub(crate) severity: Severity,
    /// The wall time that is at stake.
    pub(crate) lost_ms: f64,
    /// `None` if the fault explains GC trouble.
    pub(crate) caveat: Option<Caveat>,
}

impl Cost {
    pub(crate) fn explains_gc(&self) -> bool {
        self.caveat.is_none()
    }

    /// All that the stage's GC pressure costs. `None` if it has none.
    pub(crate) fn of_pressure(facts: &Facts<'_>, stage: &StageFacts<'_>) -> Option<Cost> {
        let recoverable_ms = stage.pressure?.recoverable_ms.unwrap_or(0);
        Cost::in_stage(facts, stage, recoverable_ms as f64, true)
    }

    /// A fault that does not explain GC pressure is `None` if it is cheap, and otherwise `info`.
    pub(crate) fn in_stage(
        facts: &Facts<'_>,
        stage: &StageFacts<'_>,
        lost_ms: f64,
        can_explain_gc: bool,
    ) -> Option<Cost> {
        let uncapped = severity(lost_ms, facts.duration_ms);
        let (severity, caveat) = match stage.pressure {
            Some(pressure) if can_explain_gc => (uncapped.min(pressure.severity), None),
            _ if uncapped < Severity::Critical || lost_ms < MIN_COST_MS => return None,
            Some(_) => (Severity::Info, Some(Caveat::PressureHasOtherCause)),
            None => (Severity::Info, Some(Caveat::NotGc)),
        };
        Some(Cost {
            place: stage.place(),
            severity,
            lost_ms,
            caveat,
        })
    }

    /// A fault of the collector. `None` if it costs too little to matter.
    pub(crate) fn in_jvm(facts: &Facts<'_>, jvm: &JvmFacts<'_>, lost_ms: f64) -> Option<Cost> {
        let duration_ms = facts.duration_ms.or(jvm.span_ms);
        let uncapped = severity(lost_ms, duration_ms);
        let is_negligible = duration_ms.is_some() && uncapped == Severity::Info;
        let (is_busy, cap) = match facts.application {
            Some(_) => (
                facts.gravest_pressure.is_some(),
                facts.gravest_pressure.unwrap_or_default(),
            ),
            None => {
                let stopped_ms = jvm.forced_pause_ms().max(lost_ms);
                let span_ms = jvm.span_ms.unwrap_or(f64::INFINITY);
                (stopped_ms >= LOW_GC_SHARE * span_ms, Severity::Critical)
            }
        };
        if is_negligible || !(is_busy || lost_ms >= LONG_LOSS_MS) {
            return None;
        }
        Some(Cost {
            place: jvm.place(),
            severity: uncapped.min(cap),
            lost_ms,
            caveat: None,
        })
    }

    /// The loss of an executor is at least a warning, however little time it cost.
    pub(crate) fn of_lost_executor(facts: &Facts<'_>, id: &str, lost_ms: f64) -> Cost {
        Cost {
            place: Place::Executor(id.to_owned()),
            severity: severity(lost_ms, facts.duration_ms).max(Severity::Warning),
            lost_ms,
            caveat: None,
        }
    }
}

fn severity(lost_ms: f64, duration_ms: Option<f64>) -> Severity {
    match duration_ms {
        Some(duration_ms) if duration_ms > 0.0 => match lost_ms / duration_ms {
            CRITICAL_SHARE.. => Severity::Critical,
            WARNING_SHARE.. => Severity::Warning,
            _ => Severity::Info,
        },
        _ => Severity::Info,
    }
}
