//! Whether the times in a GC log can be those of an executor. Times count from the epoch.

use gcbench_logs::event::{Application, Executor};
use gcbench_logs::gc::GcLog;

/// The longest that a JVM is taken to need from its start until Spark lists it.
pub(super) const STARTUP_MS: f64 = 60_000.0;
/// How far apart the clocks of two machines may be and still count as one.
const SKEW_MS: f64 = 1000.0;

/// The time of the first pause, stall or collection, on the log's own clock.
pub(crate) fn first_event_ms(log: &GcLog) -> Option<f64> {
    let firsts = [
        log.pauses.first().and_then(|pause| pause.at_ms),
        log.stalls.first().and_then(|stall| stall.at_ms),
        log.collections.first().and_then(|it| it.at_ms),
    ];
    firsts.into_iter().flatten().reduce(f64::min)
}

/// From the JVM's start to its last line.
pub(super) fn lifetime_ms(log: &GcLog) -> Option<(f64, f64)> {
    let start_ms = log.epoch_offset_ms?;
    Some((start_ms, start_ms + log.last_at_ms?))
}

/// The first moment at which the event log shows that this executor's JVM was up.
pub(super) fn arrival_ms(application: &Application, executor: &Executor) -> Option<f64> {
    match application.started_at_ms {
        Some(at_ms) if executor.id == "driver" => Some(at_ms as f64),
        _ => Some(executor.added_at_ms? as f64),
    }
}

/// Whether a JVM with this lifetime started after the application and ended with the executor.
pub(super) fn lived_within(
    (start_ms, end_ms): (f64, f64),
    application: &Application,
    executor: &Executor,
) -> bool {
    if executor.id == "driver" {
        return true;
    }
    if let Some(started_at_ms) = application.started_at_ms
        && start_ms < started_at_ms as f64
    {
        return false;
    }
    match executor.removed_at_ms.or(application.ended_at_ms) {
        Some(gone_at_ms) => end_ms <= gone_at_ms as f64 + STARTUP_MS,
        None => true,
    }
}

/// Whether the log's times are those that this executor's JVM must have had.
pub(super) fn fits(log: &GcLog, application: &Application, executor: &Executor) -> bool {
    let Some((start_ms, end_ms)) = lifetime_ms(log) else {
        return false;
    };
    let Some(arrival_ms) = arrival_ms(application, executor) else {
        return false;
    };
    // A log without uptime counts from its first event, which can come at any time in the JVM's
    // life.
    let latest_start_ms = match executor.removed_at_ms.or(application.last_event_at_ms) {
        Some(gone_at_ms) if first_event_ms(log) == Some(0.0) => gone_at_ms as f64,
        _ => arrival_ms,
    };
    let started_long_before = start_ms < arrival_ms - STARTUP_MS;
    let is_early = if executor.id == "driver" {
        // A driver can run for long before it starts Spark.
        started_long_before && end_ms < arrival_ms
    } else if let Some(started_at_ms) = application.started_at_ms {
        started_long_before || start_ms < started_at_ms as f64 - SKEW_MS
    } else {
        started_long_before
    };
    !is_early && start_ms <= latest_start_ms + SKEW_MS
}
