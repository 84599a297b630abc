//! One GC log on its own.

use std::path::{Path, PathBuf};

use gcbench_logs::gc::{GcLog, PauseKind};
use gcbench_model::measure::{PauseFigures, executor_timeline, live_heap_bytes, total_ms};

use super::case::{Case, Jvm};
use super::rules;
use crate::analysis::{Finding, JvmAnalysis};

/// Two logs of one JVM can stamp the same moment a little apart.
const STAMP_JITTER_MS: f64 = 5.0;

#[derive(Debug)]
pub(crate) struct JvmLog {
    pub(crate) source: PathBuf,
    /// Where else it was found. Any of the paths may tell whose it is.
    pub(crate) copies: Vec<PathBuf>,
    pub(crate) log: GcLog,
}

/// The bits of the first pause's duration or, without a pause, of the time at which the JVM
/// started.
pub(super) type Fingerprint = Option<u64>;

pub(super) fn fingerprint(log: &GcLog) -> Fingerprint {
    log.pauses
        .first()
        .map(|pause| pause.duration_ms)
        .or(log.epoch_offset_ms)
        .map(f64::to_bits)
}

/// Whether both are logs of one JVM, though one may end sooner or lack a clock.
pub(super) fn is_same_run(a: &GcLog, b: &GcLog) -> bool {
    let agree = |a: Option<f64>, b: Option<f64>| {
        a.zip(b)
            .is_none_or(|(a, b)| (a - b).abs() <= STAMP_JITTER_MS)
    };
    if a.pauses.is_empty() || b.pauses.is_empty() {
        return a.epoch_offset_ms.is_some() && a == b;
    }
    agree(a.epoch_offset_ms, b.epoch_offset_ms)
        && a.pauses
            .iter()
            .zip(&b.pauses)
            .all(|(a, b)| a.duration_ms == b.duration_ms && agree(a.at_ms, b.at_ms))
}

/// The time of the first pause, stall or collection.
pub(super) fn first_event_ms(log: &GcLog) -> Option<f64> {
    let pause = log.pauses.first().and_then(|pause| pause.at_ms);
    let stall = log.stalls.first().and_then(|stall| stall.at_ms);
    let collection = log
        .collections
        .first()
        .and_then(|collection| collection.at_ms);
    [pause, stall, collection]
        .into_iter()
        .flatten()
        .reduce(f64::min)
}

pub(super) fn figures(source: &Path, log: &GcLog) -> JvmAnalysis {
    let pauses = log
        .pauses_logged
        .then(|| PauseFigures::of(log.pauses.iter()));
    let full_gc_count = log
        .pauses
        .iter()
        .filter(|pause| pause.kind == PauseKind::Full)
        .count();
    // A rotated set may have lost its beginning, so the time before the first event is not known to
    // be free of GC.
    let duration_ms = log
        .last_at_ms
        .map(|last_ms| last_ms - first_event_ms(log).unwrap_or(0.0));
    JvmAnalysis {
        source: source.display().to_string(),
        collector: log.collector,
        java_version: log.java_version.clone(),
        max_heap_bytes: log.max_heap_bytes,
        duration_ms: duration_ms.map(|duration_ms| total_ms([duration_ms.max(0.0)].into_iter())),
        pause_count: log.pauses_logged.then_some(log.pauses.len() as u64),
        pause_total_ms: pauses.as_ref().map(|pauses| pauses.total_ms),
        pause_max_ms: pauses.as_ref().map(|pauses| pauses.max_ms),
        pause_p99_ms: pauses.as_ref().map(|pauses| pauses.p99_ms),
        full_gc_count: log.pauses_logged.then_some(full_gc_count as u64),
        stall_ms: Some(total_ms(log.stalls.iter().map(|stall| stall.duration_ms))),
        live_heap_bytes: live_heap_bytes(log.collections.iter()),
        timeline: executor_timeline("", log, |at_ms| at_ms),
        ..JvmAnalysis::default()
    }
}

pub(super) fn causes(log: &GcLog) -> Vec<Finding> {
    let jvms = vec![Jvm {
        log,
        executor: None,
        epoch_offset_ms: None,
    }];
    rules::causes(&Case {
        application: None,
        stages: Vec::new(),
        jvms,
        pressure: &[],
    })
}
