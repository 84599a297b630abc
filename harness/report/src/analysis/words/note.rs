//! What limits the diagnosis of an application.

use gcbench_diagnosis::analysis::{Coverage, Note};
use gcbench_model::units::Unit;

use crate::text::listed;

const FILES_NAMED: usize = 3;
const NOT_PLACED: &str = "Those pauses are not put on stages.";

pub(crate) fn note(note: &Note) -> String {
    match note {
        Note::NoWallClock { files } => format!(
            "The clocks cannot be matched: there is no wall clock in {}. {NOT_PLACED} Log with \
             -Xlog:gc*:file=gc.log:time,uptime or, on JDK 8, add -XX:+PrintGCDateStamps.",
            listed(files, FILES_NAMED)
        ),
        Note::ClocksDiffer { files, gap_ms } => format!(
            "The clocks cannot be matched for {}: {} {NOT_PLACED}",
            listed(files, FILES_NAMED),
            why_clocks_differ(*gap_ms)
        ),
        Note::ExecutorUnknown { files } => format!(
            "Neither path nor clock tells which executor wrote {}. {NOT_PLACED} Name each file \
             after its executor, as in executor-3.log.",
            listed(files, FILES_NAMED)
        ),
        Note::Unmatched { files } => format!(
            "Neither path nor clock ties {} to one executor, so each is diagnosed alone. If one \
             is from this application, name it after its executor, as in executor-3.log.",
            listed(files, FILES_NAMED)
        ),
        Note::ConcurrentCollector {
            collector,
            logs_cover,
        } => format!(
            "Under {collector}, Spark's GC time includes concurrent work, which stops no task. {}",
            how_stages_are_judged(*logs_cover)
        ),
        Note::PausesIncomplete { uncovered, stages } => format!(
            "The GC logs do not show the pauses of every task in {uncovered} of {stages} stages, \
             so those have no pause totals."
        ),
    }
}

fn why_clocks_differ(gap_ms: Option<f64>) -> String {
    let Some(gap_ms) = gap_ms else {
        return "the event log does not say when that executor was added.".to_owned();
    };
    let gap = Unit::Millis.show(gap_ms.abs());
    let side = if gap_ms > 0.0 { "after" } else { "before" };
    format!(
        "by its GC log, the JVM started {gap} {side} Spark listed it. A clock or a time zone is \
         off, or the log is from another run."
    )
}

fn how_stages_are_judged(logs_cover: Coverage) -> &'static str {
    match logs_cover {
        Coverage::AllStages => "Stages are judged by the pauses and stalls in the GC logs instead.",
        Coverage::SomeStages => {
            "Stages that the GC logs cover are judged by their pauses and stalls instead."
        }
        Coverage::NoStage => {
            "Add every executor's GC log, written with -Xlog:gc*, to judge by pauses and stalls \
             instead."
        }
    }
}
