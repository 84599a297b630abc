//! Whether GC is the problem, in a sentence or two.

use gcbench_diagnosis::analysis::{
    Conclusion, Headline, JvmAnalysis, JvmConclusion, LEAST_RUN_MS, Pressure, Severity,
};
use gcbench_model::units::Unit;

use super::figure::{millis, percent, pointer};

pub(crate) fn headline(headline: &Headline) -> String {
    let gc = if headline.by_pauses {
        "pauses and stalls"
    } else {
        "GC"
    };
    let took = format!("{gc} took {}", percent(headline.share));
    let task_time = millis(headline.share.run_ms);
    let least = millis(LEAST_RUN_MS);
    let first_cause = headline.first_cause.as_ref();
    let conclusion = match &headline.conclusion {
        Conclusion::NoTaskTime => "There is nothing to judge: the log holds no task time.".into(),
        Conclusion::ShortStagesAddUp => format!(
            "GC may be a problem: {took} of {task_time} of task time, but in stages too short to \
             judge, with under {least} each."
        ),
        Conclusion::TooShort => format!(
            "There is too little to judge: no stage reached {least} of task time. In all, {took} \
             of {task_time}."
        ),
        Conclusion::NoPressure => format!(
            "GC is not the bottleneck: {took} of task time, and no stage of {least} or more is \
             over 10%."
        ),
        Conclusion::Pressure(pressure) => {
            return with_pressure(pressure, &took) + &pointer("Look first at", first_cause);
        }
    };
    conclusion + &pointer("But see", first_cause)
}

fn with_pressure(pressure: &Pressure, took: &str) -> String {
    let opening = match (pressure.severity, pressure.inflated_by) {
        (Severity::Info, _) => "GC costs little overall".to_owned(),
        (_, Some(collector)) => format!(
            "GC may be a problem, though Spark's figure includes {collector}'s concurrent work"
        ),
        (Severity::Warning, None) => "GC is a minor problem".to_owned(),
        (Severity::Critical, None) => "GC is a problem".to_owned(),
    };
    let stages = match pressure.stage_count {
        1 => format!("stage {}", pressure.worst_stage_id),
        count => format!("{count} stages"),
    };
    format!(
        "{opening}: {took} of task time in {stages}, which cost up to {} of the application's {} \
         ({}).",
        millis(pressure.recoverable.gc_ms),
        millis(pressure.recoverable.run_ms),
        percent(pressure.recoverable)
    )
}

pub(crate) fn jvm_headline(jvm: &JvmAnalysis) -> String {
    let mut figures = pauses(jvm);
    let mut bound = "";
    if let Some(stall_ms) = jvm.stall_ms
        && stall_ms > 0.0
    {
        figures += &format!(" and threads stalled for {}", Unit::Millis.show(stall_ms));
        // Threads can stall at the same time, so their sum is an upper bound.
        bound = "up to ";
    }
    let duration = Unit::Millis.show(jvm.duration_ms.unwrap_or(0.0));
    let judged = |opening: &str, share| {
        let share = percent(share);
        format!("{opening} in this JVM: {figures}, which is {bound}{share} of {duration}.")
    };
    let conclusion = match jvm.headline.conclusion {
        JvmConclusion::NoTimes => {
            format!("The log has no times, so GC's share is unknown: {figures}.")
        }
        JvmConclusion::NoLostTime => format!("There is too little to judge: {figures}."),
        JvmConclusion::TooShort => {
            format!("The log is too short to judge: in {duration}, {figures}.")
        }
        JvmConclusion::NoPressure(share) => judged("GC is not the bottleneck", share),
        JvmConclusion::MayBeAProblem(share) => judged("GC may be a problem", share),
        JvmConclusion::Problem(share) => judged("GC is a problem", share),
    };
    conclusion + &pointer("Look first at", jvm.headline.first_cause.as_ref())
}

fn pauses(jvm: &JvmAnalysis) -> String {
    let total = Unit::Millis.show(jvm.pause_total_ms.unwrap_or(0.0));
    match (jvm.pause_count, jvm.pause_max_ms) {
        (Some(0), _) => "the log holds no pause".to_owned(),
        (Some(1), _) => format!("one pause took {total}"),
        (Some(count), Some(max_ms)) => {
            let longest = Unit::Millis.show(max_ms);
            format!("{count} pauses took {total} (the longest {longest})")
        }
        _ => "the log's level hides its pauses (use -Xlog:gc*)".to_owned(),
    }
}
