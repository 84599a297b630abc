//! The GC pressure rule. Every comparison is between whole numbers, so that no rounding can tip a
//! boundary.

use gcbench_logs::gc::Collector;
use gcbench_model::units::Unit;

use crate::analysis::{Finding, Pattern, Severity};

pub(super) const HIGH_GC: &str = "high-gc";
pub(super) const LOW_GC: &str = "low-gc";
/// A stage with less run time than this is not judged.
pub(super) const LEAST_RUN_MS: u64 = 10_000;

/// Time lost to GC, out of the run time that it lies in.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Share {
    pub(super) gc_ms: u64,
    pub(super) run_ms: u64,
}

impl Share {
    pub(super) fn value(self) -> Option<f64> {
        (self.run_ms > 0).then(|| self.gc_ms as f64 / self.run_ms as f64)
    }

    pub(super) fn show(self) -> String {
        Unit::Share.show(self.value().unwrap_or(0.0))
    }

    pub(super) fn plus(self, other: Share) -> Share {
        Share {
            gc_ms: self.gc_ms.saturating_add(other.gc_ms),
            run_ms: self.run_ms.saturating_add(other.run_ms),
        }
    }

    fn is_over(self, percent: u128) -> bool {
        u128::from(self.gc_ms) * 100 > u128::from(self.run_ms) * percent
    }

    pub(super) fn is_high(self) -> bool {
        self.is_over(10)
    }

    fn is_low(self) -> bool {
        u128::from(self.gc_ms) * 100 < u128::from(self.run_ms) * 5
    }
}

/// Where a stage's GC time comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Spark,
    /// Spark's figure, which counts this collector's concurrent work.
    Inflated(Collector),
    /// The GC logs, in place of Spark's figure.
    Pauses(Collector),
}

/// What the rule needs to know of one stage attempt.
pub(super) struct Load<'a> {
    pub(super) stage_id: u32,
    pub(super) attempt: u32,
    pub(super) wall_ms: u64,
    pub(super) share: Share,
    pub(super) by_spark: Share,
    pub(super) basis: Basis,
    /// The executor with most of the stage's GC time, and its share over its whole run.
    pub(super) executor: Option<(&'a str, Share)>,
}

impl Load<'_> {
    pub(super) fn counts(&self) -> bool {
        self.share.run_ms >= LEAST_RUN_MS
    }

    fn name(&self) -> String {
        match self.attempt {
            0 => format!("Stage {}", self.stage_id),
            attempt => format!("Stage {} (attempt {attempt})", self.stage_id),
        }
    }

    fn figures(&self) -> String {
        let (gc, run) = (show_ms(self.share.gc_ms), show_ms(self.share.run_ms));
        match self.basis {
            Basis::Spark => format!("Its tasks ran for {run}, of which GC took {gc}."),
            Basis::Inflated(collector) => format!(
                "Its tasks ran for {run}, and Spark reports {gc} of GC. Under {collector} that includes concurrent \
                 work, which stops no task, so it overstates the loss."
            ),
            Basis::Pauses(collector) => format!(
                "Its tasks ran for {run}, and the GC logs show them paused or stalled for {gc}. That is used in place \
                 of Spark's {}, which under {collector} includes concurrent work.",
                self.by_spark.show()
            ),
        }
    }
}

pub(super) fn show_ms(time_ms: u64) -> String {
    Unit::Millis.show(time_ms as f64)
}

/// How grave it is to lose `lost_ms / divisor` of an application's duration.
pub(super) fn severity(lost_ms: u128, divisor: u64, duration_ms: u64) -> Severity {
    let whole = u128::from(divisor) * u128::from(duration_ms);
    let reaches_one_in = |parts: u128| lost_ms > 0 && lost_ms.saturating_mul(parts) >= whole;
    if reaches_one_in(50) {
        Severity::Critical
    } else if reaches_one_in(200) {
        Severity::Warning
    } else {
        Severity::Info
    }
}

/// A `high-gc` finding still lacks its advice, which depends on the causes.
pub(super) fn judge(load: &Load<'_>, duration_ms: u64) -> Option<Finding> {
    let share = load.share;
    if !load.counts() || !(share.is_high() || share.is_low()) {
        return None;
    }
    let mut finding = if share.is_high() {
        high(load, duration_ms)
    } else {
        low(load)
    };
    (finding.stage_id, finding.attempt) = (Some(load.stage_id), Some(load.attempt));
    if let Some((id, whole_run)) = load.executor {
        let (pattern, meaning) = match share.is_high() {
            true if whole_run.is_high() => (Pattern::Chronic, "the pressure is chronic"),
            true => (Pattern::Spike, "this is a spike"),
            false if whole_run.is_low() => (Pattern::Chronic, "GC is low throughout"),
            false => (Pattern::Spike, "other stages need the heap more"),
        };
        let who = if id == "driver" {
            "The driver".to_owned()
        } else {
            format!("Executor {id}")
        };
        finding.evidence += &format!(
            " {who} spent {} of its whole run in GC, so {meaning}.",
            whole_run.show()
        );
        (finding.executor, finding.pattern) = (Some(id.to_owned()), Some(pattern));
    }
    Some(finding)
}

fn high(load: &Load<'_>, duration_ms: u64) -> Finding {
    let Share { gc_ms, run_ms } = load.share;
    let scaled_ms = u128::from(gc_ms.min(run_ms)) * u128::from(load.wall_ms);
    let recoverable_ms = ((scaled_ms + u128::from(run_ms / 2)) / u128::from(run_ms)) as u64;
    let line = if load.share.is_over(20) {
        "That passes not only 10% but 20%"
    } else {
        "That is over 10%"
    };
    Finding {
        rule: HIGH_GC,
        severity: severity(scaled_ms, run_ms, duration_ms),
        recoverable_ms: Some(recoverable_ms),
        title: format!(
            "{} spent {} of its task time in GC",
            load.name(),
            load.share.show()
        ),
        evidence: format!(
            "{} {line}. Up to {} of the stage's {} could be recovered, which is {} of the application.",
            load.figures(),
            show_ms(recoverable_ms),
            show_ms(load.wall_ms),
            Share {
                gc_ms: recoverable_ms,
                run_ms: duration_ms
            }
            .show()
        ),
        ..Finding::default()
    }
}

fn low(load: &Load<'_>) -> Finding {
    Finding {
        rule: LOW_GC,
        severity: Severity::Info,
        experimental: true,
        recoverable_ms: Some(0),
        title: format!("{} spent only {} of its task time in GC", load.name(), load.share.show()),
        evidence: load.figures(),
        advice: "The heap may be larger than this stage needs. If no other stage needs it, try a smaller one, \
                 unless a cache fills it: what no longer fits must be computed again."
            .to_owned(),
        claims: &["low-gc-spare-heap"],
        ..Finding::default()
    }
}

/// The next step for a stage under pressure.
pub(super) fn advice(basis: Basis, cause: Option<&Finding>) -> String {
    let step = match cause {
        Some(cause) => format!("Start with the {} finding: {}.", cause.rule, cause.title),
        None => "The logs show no single cause. Try a larger heap, or fewer task slots in each executor.".to_owned(),
    };
    match basis {
        Basis::Inflated(_) => {
            format!("Add the executors' GC logs to see how long the tasks really waited. {step}")
        }
        _ => step,
    }
}
