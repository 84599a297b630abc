//! Whether GC is the problem, in a sentence or two.

use gcbench_model::units::Unit;

use super::pressure::{self, Basis, HIGH_GC, LEAST_RUN_MS, LOW_GC, Load, Share, show_ms};
use crate::analysis::{Finding, JvmAnalysis, Severity};

pub(super) fn of_application(loads: &[Load<'_>], findings: &[Finding], duration_ms: u64) -> String {
    let overall = loads
        .iter()
        .map(|load| load.share)
        .fold(Share::default(), Share::plus);
    let high: Vec<&Finding> = findings
        .iter()
        .filter(|finding| finding.rule == HIGH_GC)
        .collect();
    let mut causes = findings
        .iter()
        .filter(|finding| ![HIGH_GC, LOW_GC].contains(&finding.rule));
    let judged = loads.iter().filter(|load| load.counts()).count();
    let (share, least) = (overall.show(), show_ms(LEAST_RUN_MS));
    let by_pauses = loads
        .iter()
        .any(|load| matches!(load.basis, Basis::Pauses(_)));
    let gc = if by_pauses { "pauses and stalls" } else { "GC" };
    if high.is_empty() {
        let verdict = if overall.run_ms == 0 {
            "There is nothing to judge: the log holds no task time.".to_owned()
        } else if overall.is_high() && overall.run_ms >= LEAST_RUN_MS {
            format!(
                "GC may be a problem: {gc} took {share} of {} of task time, but in stages too short to judge, \
                 with under {least} each.",
                show_ms(overall.run_ms)
            )
        } else if judged == 0 {
            format!(
                "There is too little to judge: no stage reached {least} of task time. In all, {gc} took {share} of {}.",
                show_ms(overall.run_ms)
            )
        } else {
            format!(
                "GC is not the bottleneck: {gc} took {share} of task time, and no stage of {least} or more is over 10%."
            )
        };
        return verdict
            + &pointer(
                "But see",
                causes.find(|cause| cause.severity > Severity::Info),
            );
    }

    // Stages can overlap, so their sum can pass the whole.
    let recoverable_ms = high
        .iter()
        .filter_map(|finding| finding.recoverable_ms)
        .fold(0, u64::saturating_add)
        .min(duration_ms);
    let pressed = || {
        loads
            .iter()
            .filter(|load| load.counts() && load.share.is_high())
    };
    let inflated = pressed().find_map(|load| {
        if let Basis::Inflated(collector) = load.basis {
            Some(collector)
        } else {
            None
        }
    });
    let verdict = match (
        inflated,
        pressure::severity(recoverable_ms.into(), 1, duration_ms),
    ) {
        (_, Severity::Info) => "GC costs little overall".to_owned(),
        (Some(collector), _) => {
            format!(
                "GC may be a problem, though Spark's figure includes {collector}'s concurrent work"
            )
        }
        (None, Severity::Warning) => "GC is a minor problem".to_owned(),
        (None, Severity::Critical) => "GC is a problem".to_owned(),
    };
    let place = match high.as_slice() {
        [
            Finding {
                stage_id: Some(id), ..
            },
        ] => format!("stage {id}"),
        _ => format!("{} stages", high.len()),
    };
    format!(
        "{verdict}: {gc} took {} of task time in {place}, which cost up to {} of the application's {} ({}).{}",
        pressed()
            .map(|load| load.share)
            .fold(Share::default(), Share::plus)
            .show(),
        show_ms(recoverable_ms),
        show_ms(duration_ms),
        Share {
            gc_ms: recoverable_ms,
            run_ms: duration_ms
        }
        .show(),
        pointer("Look first at", causes.find(|cause| cause.explains_gc))
    )
}

/// Whether pauses and stalls take over 10% of a log that is long enough to judge.
pub(super) fn is_under_pressure(jvm: &JvmAnalysis) -> bool {
    let lost_ms = jvm.pause_total_ms.unwrap_or(0.0) + jvm.stall_ms.unwrap_or(0.0);
    let share = Share {
        gc_ms: lost_ms.round() as u64,
        run_ms: jvm.duration_ms.unwrap_or(0.0).round() as u64,
    };
    share.run_ms >= LEAST_RUN_MS && share.is_high()
}

/// What `high-gc` is to a stage, for a GC log without its application, so that `--fail-on` sees it.
pub(super) fn pressure_finding(jvm: &JvmAnalysis) -> Option<Finding> {
    let by_pauses_alone = is_under_pressure(&JvmAnalysis {
        pause_total_ms: jvm.pause_total_ms,
        duration_ms: jvm.duration_ms,
        ..JvmAnalysis::default()
    });
    let show = |time_ms: Option<f64>| Unit::Millis.show(time_ms.unwrap_or(0.0));
    is_under_pressure(jvm).then(|| Finding {
        rule: "stopped-jvm",
        severity: if by_pauses_alone {
            Severity::Critical
        } else {
            Severity::Warning
        },
        title: "GC held this JVM up for over 10% of its time".to_owned(),
        evidence: format!(
            "In {}, pauses took {} and threads stalled for {}.",
            show(jvm.duration_ms),
            show(jvm.pause_total_ms),
            show(jvm.stall_ms)
        ),
        advice: pressure::advice(Basis::Spark, jvm.findings.first()),
        ..Finding::default()
    })
}

pub(super) fn of_jvm(jvm: &JvmAnalysis) -> String {
    let show = |time_ms: f64| Unit::Millis.show(time_ms);
    let (pause_ms, stall_ms) = (
        jvm.pause_total_ms.unwrap_or(0.0),
        jvm.stall_ms.unwrap_or(0.0),
    );
    let mut figures = match (jvm.pause_count, jvm.pause_max_ms) {
        (Some(0), _) => "the log holds no pause".to_owned(),
        (Some(1), _) => format!("one pause took {}", show(pause_ms)),
        (Some(count), Some(max_ms)) => format!(
            "{count} pauses took {} (the longest {})",
            show(pause_ms),
            show(max_ms)
        ),
        _ => "the log's level hides its pauses (use -Xlog:gc*)".to_owned(),
    };
    if stall_ms > 0.0 {
        figures += &format!(" and threads stalled for {}", show(stall_ms));
    }
    let verdict = match jvm.duration_ms {
        None => format!("The log has no times, so GC's share is unknown: {figures}."),
        Some(_) if pause_ms + stall_ms == 0.0 => {
            format!("There is too little to judge: {figures}.")
        }
        Some(duration_ms) if duration_ms < LEAST_RUN_MS as f64 => {
            format!(
                "The log is too short to judge: in {}, {figures}.",
                show(duration_ms)
            )
        }
        Some(duration_ms) => {
            let lost = |time_ms: f64| Share {
                gc_ms: time_ms.round() as u64,
                run_ms: duration_ms.round() as u64,
            };
            let total = lost((pause_ms + stall_ms).min(duration_ms));
            let verdict = if lost(pause_ms).is_high() {
                "GC is a problem in this JVM"
            } else if is_under_pressure(jvm) || jvm.pause_count.is_none() {
                "GC may be a problem in this JVM"
            } else {
                "GC is not the bottleneck in this JVM"
            };
            // Threads can stall at the same time, so their sum is an upper bound.
            let bound = if stall_ms > 0.0 { "up to " } else { "" };
            format!(
                "{verdict}: {figures}, which is {bound}{} of {}.",
                total.show(),
                show(duration_ms)
            )
        }
    };
    verdict + &pointer("Look first at", jvm.findings.first())
}

fn pointer(opening: &str, cause: Option<&Finding>) -> String {
    cause
        .map(|cause| format!(" {opening} {}: {}.", cause.rule, cause.title))
        .unwrap_or_default()
}
