//! Puts one executor's pauses and stalls on the tasks and stages that they froze.
//!
//! Running totals over the pauses answer each task with two binary searches, so the cost is not
//! tasks times pauses.

use std::collections::{BTreeMap, BTreeSet};

use gcbench_logs::event::Task;
use gcbench_logs::gc::GcLog;
use gcbench_model::measure::executor_timeline;
use gcbench_model::timeline::PauseMark;

use super::jvm::first_event_ms;
use crate::analysis::{Freeze, PauseTimeline, StageSpan};

const LISTED_FREEZES: usize = 10;

/// A stage's id and attempt.
pub(super) type StageKey = (u32, u32);

/// What GC logs show of some tasks.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Toll {
    /// The tasks whose time the logs cover.
    pub(super) seen_tasks: usize,
    pub(super) frozen_tasks: u64,
    /// Each pause once, and whole.
    pub(super) pause_ms: f64,
    pub(super) stall_ms: f64,
    /// The time that tasks were frozen or stalled, summed over the tasks as their run time is.
    pub(super) lost_ms: f64,
}

impl Toll {
    pub(super) fn add(&mut self, other: &Toll) {
        self.seen_tasks += other.seen_tasks;
        self.frozen_tasks += other.frozen_tasks;
        self.pause_ms += other.pause_ms;
        self.stall_ms += other.stall_ms;
        self.lost_ms += other.lost_ms;
    }
}

/// Amounts at moments, in order of time.
struct Ledger {
    moments_ms: Vec<f64>,
    /// The sum of the amounts before each moment, and then of all.
    totals_ms: Vec<f64>,
}

impl Ledger {
    fn new(entries: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut totals_ms = vec![0.0];
        totals_ms.extend(entries.iter().scan(0.0, |total_ms, (_, amount_ms)| {
            *total_ms += amount_ms;
            Some(*total_ms)
        }));
        Self {
            moments_ms: entries.iter().map(|(at_ms, _)| *at_ms).collect(),
            totals_ms,
        }
    }

    fn count_before(&self, at_ms: f64) -> usize {
        self.moments_ms
            .partition_point(|moment_ms| *moment_ms < at_ms)
    }

    /// With the amounts as durations: how many have ended by `at_ms`, and how much of them all has
    /// passed.
    fn passed(&self, at_ms: f64) -> (usize, f64) {
        let begun = self.count_before(at_ms);
        let Some(last) = begun.checked_sub(1) else {
            return (0, 0.0);
        };
        let partial_ms = self.totals_ms[last] + (at_ms - self.moments_ms[last]);
        if partial_ms < self.totals_ms[begun] {
            (last, partial_ms)
        } else {
            (begun, self.totals_ms[begun])
        }
    }
}

/// `tasks` are the executor's, and `origin_ms` is the application's start. A log that hides its
/// pauses gives no toll.
pub(super) fn place(
    executor: &str,
    log: &GcLog,
    epoch_offset_ms: f64,
    origin_ms: i64,
    tasks: &mut [&Task],
) -> (PauseTimeline, BTreeMap<StageKey, Toll>) {
    let on_clock = |at_ms: Option<f64>| Some(at_ms? + (epoch_offset_ms - origin_ms as f64));
    let since_origin = |at_ms: i64| at_ms as f64 - origin_ms as f64;
    let life = |task: &Task| {
        (
            since_origin(task.launched_at_ms),
            since_origin(task.finished_at_ms.max(task.launched_at_ms)),
        )
    };
    let gc = executor_timeline(executor, log, on_clock);
    tasks.sort_by_key(|task| task.launched_at_ms);

    let pauses = Ledger::new(
        gc.pauses
            .iter()
            .map(|pause| (pause.at_ms, pause.duration_ms)),
    );
    let mut ends_ms: Vec<f64> = tasks.iter().map(|task| life(task).1).collect();
    ends_ms.sort_by(f64::total_cmp);
    // A stall holds up one thread, and the log does not say whose, so the running tasks share it.
    let stalls = Ledger::new(gc.stalls.iter().filter_map(|&(at_ms, duration_ms)| {
        let begun = tasks.partition_point(|task| life(task).0 <= at_ms);
        let running = begun.saturating_sub(ends_ms.partition_point(|end_ms| *end_ms <= at_ms));
        (running > 0).then(|| (at_ms, duration_ms / running as f64))
    }));
    let logged_ms = on_clock(first_event_ms(log)).zip(on_clock(log.last_at_ms));

    // With each stage's toll and span goes the number of the first pause that it has not counted.
    let mut stages: BTreeMap<StageKey, (Toll, StageSpan, usize)> = BTreeMap::new();
    for task in tasks.iter() {
        let (start_ms, end_ms) = life(task);
        let new = (
            Toll::default(),
            StageSpan {
                stage_id: task.stage_id,
                start_ms,
                end_ms,
            },
            0,
        );
        let (toll, span, uncounted) = stages
            .entry((task.stage_id, task.stage_attempt))
            .or_insert(new);
        span.end_ms = span.end_ms.max(end_ms);

        let ((first, before_ms), (_, until_ms)) = (pauses.passed(start_ms), pauses.passed(end_ms));
        let end = pauses.count_before(end_ms);
        let first_new = first.max(*uncounted).min(end);
        *uncounted = end.max(*uncounted);
        let stall_ms = stalls.totals_ms[stalls.count_before(end_ms)]
            - stalls.totals_ms[stalls.count_before(start_ms)];
        // GC time outside the log's span shows that the log was cut or rotated away.
        let is_logged =
            logged_ms.is_some_and(|(from_ms, to_ms)| end_ms >= from_ms && start_ms <= to_ms);
        toll.add(&Toll {
            seen_tasks: usize::from(is_logged || task.metrics.gc_time_ms == 0),
            frozen_tasks: u64::from(first < end),
            pause_ms: pauses.totals_ms[end] - pauses.totals_ms[first_new],
            stall_ms,
            lost_ms: (until_ms - before_ms + stall_ms).min(task.metrics.run_time_ms as f64),
        });
    }

    let freeze = |pause: &PauseMark| {
        let is_frozen = |task: &&&Task| {
            life(task).0 < pause.at_ms + pause.duration_ms && life(task).1 > pause.at_ms
        };
        let frozen: Vec<_> = tasks.iter().filter(is_frozen).collect();
        let stage_ids: BTreeSet<u32> = frozen.iter().map(|task| task.stage_id).collect();
        let task_ids = frozen.iter().map(|task| task.id).collect();
        Freeze {
            pause: *pause,
            stage_ids: stage_ids.into_iter().collect(),
            task_ids,
        }
    };
    let mut longest: Vec<&PauseMark> = gc.pauses.iter().collect();
    longest.sort_by(|a, b| b.duration_ms.total_cmp(&a.duration_ms));
    let freezes = longest
        .into_iter()
        .take(LISTED_FREEZES)
        .map(freeze)
        .collect();
    let spans = stages.values().map(|(_, span, _)| *span).collect();
    let tolls = stages
        .into_iter()
        .filter(|_| log.pauses_logged)
        .map(|(key, (toll, ..))| (key, toll))
        .collect();
    (
        PauseTimeline {
            gc,
            stages: spans,
            freezes,
        },
        tolls,
    )
}
