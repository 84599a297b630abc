//! One GC log, as the rules see it.

use gcbench_logs::event::{Application, Executor};
use gcbench_logs::gc::{Cause, Collection, GcLog, Pause, PauseKind};

use super::facts::severity;
use super::{Facts, Suspect, median, percent, time};
use crate::analysis::Severity;
use crate::case::Jvm;

/// A JVM that loses less of its time than this to GC is healthy, unless the loss is long in itself.
const LOW_GC_SHARE: f64 = 0.05;
const LONG_LOSS_MS: f64 = 5000.0;
/// Log lines are stamped a little after what they tell of.
const STAMP_SLACK_MS: f64 = 5.0;

pub(crate) struct JvmView<'a> {
    pub(crate) log: &'a GcLog,
    pub(crate) executor: Option<&'a Executor>,
    pub(crate) epoch_offset_ms: Option<f64>,
    /// `-Xmx`, or else the most that the heap grew to.
    pub(crate) heap_bytes: Option<u64>,
    span_ms: Option<f64>,
}

impl<'a> JvmView<'a> {
    pub(super) fn new(jvm: &Jvm<'a>, application: Option<&'a Application>) -> Self {
        let log = jvm.log;
        let firsts = [
            log.pauses.first().and_then(|pause| pause.at_ms),
            log.collections
                .first()
                .and_then(|collection| collection.at_ms),
            log.stalls.first().and_then(|stall| stall.at_ms),
        ];
        let first_ms = firsts.into_iter().flatten().reduce(f64::min);
        Self {
            log,
            executor: application
                .zip(jvm.executor)
                .and_then(|(found, index)| found.executors.get(index as usize)),
            epoch_offset_ms: jvm.epoch_offset_ms,
            heap_bytes: log.max_heap_bytes.or(log
                .collections
                .iter()
                .filter_map(|found| found.capacity_bytes)
                .max()),
            span_ms: first_ms
                .zip(log.last_at_ms)
                .map(|(first_ms, last_ms)| last_ms - first_ms)
                .filter(|ms| *ms > 0.0),
        }
    }

    pub(crate) fn name(&self) -> String {
        self.executor.map_or_else(
            || "the JVM".to_owned(),
            |executor| format!("executor {}", executor.id),
        )
    }

    /// Those that a shortage of heap brought about.
    pub(crate) fn forced_pauses(&self) -> impl Iterator<Item = &'a Pause> + use<'a> {
        self.log
            .pauses
            .iter()
            .filter(|pause| !matches!(pause.cause, Cause::Metaspace | Cause::Requested))
    }

    /// Old logs name no cause, but a heap that was mostly empty was not short of room.
    pub(crate) fn full_gcs(&self) -> impl Iterator<Item = &'a Pause> {
        let had_room = |found: &Collection| {
            found
                .capacity_bytes
                .is_some_and(|bytes| found.before_bytes < bytes / 2)
        };
        let full = self
            .forced_pauses()
            .filter(|pause| pause.kind == PauseKind::Full);
        full.filter(move |pause| {
            pause.cause != Cause::Other || !self.collection(pause).is_some_and(had_room)
        })
    }

    /// The heap's figures at the end of `pause`.
    pub(crate) fn collection(&self, pause: &Pause) -> Option<&'a Collection> {
        let end_ms = pause.at_ms? + pause.duration_ms;
        let distance_ms = |found: &Collection| {
            found
                .at_ms
                .map_or(f64::INFINITY, |at_ms| (at_ms - end_ms).abs())
        };
        let next = self
            .log
            .collections
            .partition_point(|found| found.at_ms.is_some_and(|at_ms| at_ms < end_ms));
        let around = self
            .log
            .collections
            .iter()
            .skip(next.saturating_sub(1))
            .take(2);
        around
            .filter(|found| distance_ms(found) <= STAMP_SLACK_MS)
            .min_by(|a, b| distance_ms(a).total_cmp(&distance_ms(b)))
    }

    /// What the median full GC left, which is all live.
    pub(crate) fn live_bytes(&self) -> Option<u64> {
        median(
            self.full_gcs()
                .filter_map(|pause| self.collection(pause))
                .map(|found| found.after_bytes),
        )
    }

    /// As in `2.5 s, 12% of the log's 20 s`.
    pub(crate) fn loss(&self, lost_ms: f64) -> String {
        let share = |span_ms: f64| {
            format!(
                ", {} of the log's {}",
                percent((lost_ms / span_ms).min(1.0)),
                time(span_ms)
            )
        };
        time(lost_ms) + &self.span_ms.map(share).unwrap_or_default()
    }

    /// A fault of the collector that cost `stake_ms`. `None` if that is too little to matter.
    pub(crate) fn cost(&self, facts: &Facts<'_>, stake_ms: f64) -> Option<Suspect> {
        let duration_ms = facts.duration_ms.or(self.span_ms);
        let uncapped = severity(stake_ms, duration_ms);
        let paused_ms: f64 = self.forced_pauses().map(|pause| pause.duration_ms).sum();
        let is_busy = match facts.application {
            Some(_) => facts.gravest_pressure.is_some(),
            None => self
                .span_ms
                .is_some_and(|span_ms| paused_ms.max(stake_ms) >= LOW_GC_SHARE * span_ms),
        };
        let is_negligible = duration_ms.is_some() && uncapped == Severity::Info;
        if is_negligible || !(is_busy || stake_ms >= LONG_LOSS_MS) {
            return None;
        }
        let cap = facts.application.map_or(Severity::Critical, |_| {
            facts.gravest_pressure.unwrap_or_default()
        });
        let mut suspect = Suspect::new(self.name(), uncapped.min(cap), stake_ms, true);
        suspect.finding.executor = self.executor.map(|executor| executor.id.clone());
        Some(suspect)
    }
}
