//! The metrics that come from the event log's stages, tasks and executors.

use gcbench_logs::event::{Application, Executor, Stage, Task, TaskEnd, TaskMetrics};

use super::{Span, largest, median};
use crate::metric::{Metric, Metrics};

pub(super) fn measure(application: &Application, span: &Span, metrics: &mut Metrics) {
    let stages: Vec<&Stage> = application
        .stages
        .iter()
        .filter(|stage| span.has_stage(stage))
        .collect();
    let sum =
        |value: fn(&Stage) -> u64| stages.iter().map(|stage| value(stage)).sum::<u64>() as f64;
    let task_ms = sum(|stage| stage.totals.run_time_ms);
    metrics.set(Metric::WallMs, Some(span.duration_ms()));
    metrics.set(Metric::TaskMs, Some(task_ms));
    metrics.set(
        Metric::GcShare,
        Some(sum(|stage| stage.totals.gc_time_ms) / task_ms),
    );
    metrics.set(
        Metric::SpilledBytes,
        Some(sum(|stage| stage.totals.disk_spilled_bytes)),
    );
    metrics.set(Metric::FailedJobs, Some(span.failed_jobs as f64));
    metrics.set(Metric::FailedTasks, Some(sum(|stage| stage.tasks_failed)));

    let longest = stages
        .iter()
        .max_by_key(|stage| Some(stage.completed_at_ms? - stage.submitted_at_ms?));
    metrics.set(
        Metric::TaskSkew,
        longest.and_then(|stage| skew(application, stage, |task| task.run_time_ms)),
    );
    let shuffling = stages
        .iter()
        .filter(|stage| stage.totals.shuffle_read_bytes > 0);
    let widest = shuffling.max_by_key(|stage| stage.totals.shuffle_read_bytes);
    metrics.set(
        Metric::ShuffleSkew,
        widest.and_then(|stage| skew(application, stage, |task| task.shuffle_read_bytes)),
    );

    // A resubmitted task ends twice in the log, but ran once.
    let tasks: Vec<&Task> = application
        .tasks
        .iter()
        .filter(|task| span.has_task(task) && task.end != TaskEnd::Resubmitted)
        .collect();
    let count =
        |counts: fn(&Task) -> bool| Some(tasks.iter().filter(|task| counts(task)).count() as f64);
    metrics.set(
        Metric::KilledTasks,
        count(|task| task.end == TaskEnd::Killed),
    );
    metrics.set(
        Metric::SpeculativeWins,
        count(|task| task.speculative && task.end == TaskEnd::Success),
    );
    metrics.set(
        Metric::ExecutionBytes,
        largest(
            tasks
                .iter()
                .map(|task| task.metrics.peak_execution_bytes as f64),
        ),
    );
    let timed = tasks
        .iter()
        .map(|task| task.metrics)
        .filter(|task| task.run_time_ms > 0);
    metrics.set(
        Metric::TaskGcShareMax,
        largest(timed.map(|task| task.gc_time_ms as f64 / task.run_time_ms as f64)),
    );

    let executors = span.executors(application);
    let lost = executors.iter().filter(|executor| {
        executor
            .removed_at_ms
            .is_some_and(|at_ms| at_ms <= span.end_ms)
    });
    metrics.set(Metric::LostExecutors, Some(lost.count() as f64));
    metrics.set(
        Metric::PoolBytes,
        largest(
            executors
                .iter()
                .map(|executor| executor.max_memory_bytes as f64),
        ),
    );
    metrics.set(
        Metric::IdleShare,
        idle_share(application, &tasks, &executors, span),
    );
}

/// The largest `figure` among a stage's tasks, over the median.
fn skew(application: &Application, stage: &Stage, figure: fn(&TaskMetrics) -> u64) -> Option<f64> {
    let succeeded = |task: &&Task| {
        (task.stage_id, task.stage_attempt, task.end) == (stage.id, stage.attempt, TaskEnd::Success)
    };
    let figures: Vec<f64> = application
        .tasks
        .iter()
        .filter(succeeded)
        .map(|task| figure(&task.metrics) as f64)
        .collect();
    // A quick task shows no time, and an empty one no bytes.
    Some(largest(figures.iter().copied())?.max(1.0) / median(figures)?.max(1.0))
}

fn idle_share(
    application: &Application,
    tasks: &[&Task],
    executors: &[&Executor],
    span: &Span,
) -> Option<f64> {
    let inside_ms = |from_ms: i64, to_ms: i64| {
        (to_ms.min(span.end_ms) - from_ms.max(span.start_ms)).max(0) as f64
    };
    let cpus_of_task = application
        .properties
        .get("spark.task.cpus")
        .map_or(Some(1), |cpus| cpus.trim().parse().ok())?;
    let offered_ms = |executor: &&Executor| {
        let up_ms = inside_ms(
            executor.added_at_ms?,
            executor.removed_at_ms.unwrap_or(span.end_ms),
        );
        Some(up_ms * f64::from(executor.cores?.checked_div(cpus_of_task)?))
    };
    let offered_ms: f64 = executors.iter().map(offered_ms).sum::<Option<f64>>()?;
    let busy_ms: f64 = tasks
        .iter()
        .map(|task| inside_ms(task.launched_at_ms, task.finished_at_ms))
        .sum();
    // The driver starts a slot's next task a moment before it marks the last one finished.
    (offered_ms > 0.0).then(|| (1.0 - busy_ms / offered_ms).max(0.0))
}
