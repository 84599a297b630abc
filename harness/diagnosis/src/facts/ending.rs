//! How an application ended. Spark 3 logs no exit code, so its last work decides.

use gcbench_logs::event::{Application, Job, QueryEnd, TaskEnd};
use gcbench_logs::failure::{Shortage, Sign};
use gcbench_model::measure::was_called_off;
use gcbench_model::stream::{Query, is_stream};

use super::failures::Failure;
use crate::analysis::Ending;

/// Errors that say that something died, and not why.
const OF_A_DEATH: [&str; 6] = [
    "SparkContext was shut down",
    "Python worker exited unexpectedly",
    "Master removed our application",
    "ExecutorLostFailure",
    "FetchFailed",
    // An executor that is shutting down still gets tasks, until the driver hears of its end.
    "RejectedExecutionException: Task org.apache.spark.executor.Executor$TaskRunner",
];

#[derive(Default)]
pub(crate) struct EndingFacts<'a> {
    pub(crate) kind: Ending,
    /// The first line of the error that ended it.
    pub(crate) error: Option<&'a str>,
    /// `None` unless it failed.
    pub(crate) blame: Option<Blame>,
}

/// Where the cause of an application's failure is to be looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blame {
    /// An exception of the job, its data or its storage.
    OwnError,
    /// A JVM or a Python worker ran out of memory, or died.
    Death,
}

impl<'a> EndingFacts<'a> {
    /// `has_failed` is the last word of its master on YARN, if the logs hold that.
    pub(super) fn of(
        application: &'a Application,
        failures: &[Failure],
        has_failed: Option<bool>,
    ) -> Self {
        let error = failed_query(application).or(last_error(application));
        let driver_said_so = failures.iter().any(|failure| {
            failure.is_of_the_driver && failure.printed.is_some() && failure.is_about_memory()
        });
        let has_exit_code = application.exit_code.is_some_and(|code| code != 0);
        if !has_failed.unwrap_or(error.is_some() || driver_said_so || has_exit_code) {
            let kind = if application.has_ended() {
                Ending::Finished
            } else {
                Ending::Unfinished
            };
            return EndingFacts {
                kind,
                ..EndingFacts::default()
            };
        }
        let is_own = !driver_said_so && error.is_some_and(|error| is_own(application, error));
        EndingFacts {
            kind: Ending::Failed,
            error,
            blame: Some(if is_own {
                Blame::OwnError
            } else {
                Blame::Death
            }),
        }
    }
}

fn failed_query(application: &Application) -> Option<&str> {
    for query in Query::all(application) {
        if let QueryEnd::Failed(exception) = &query.last_run().end {
            return Some(exception);
        }
    }
    None
}

/// The first error after which no job was begun and finished. An application that catches an error
/// and goes on has not failed.
fn last_error(application: &Application) -> Option<&str> {
    // Stopping a stream fails the batch that is under way.
    if is_stream(application) {
        return None;
    }
    let mut last_success_ms = None;
    let mut errors = Vec::new();
    for job in &application.jobs {
        match &job.failure {
            Some(error) if !was_called_off(job) => errors.push((job.completed_at_ms, error)),
            None if has_ended(job) => last_success_ms = last_success_ms.max(job.submitted_at_ms),
            _ => {}
        }
    }
    errors.extend(
        application
            .failed_sql
            .iter()
            .map(|it| (it.at_ms, &it.failure)),
    );
    errors.retain(|(at_ms, error)| *at_ms >= last_success_ms && !was_cancelled_by_hand(error));
    // Stopping Spark cancels what still runs in the background.
    let last_job = application.jobs.last();
    if last_job.is_some_and(|job| job.failure.is_none()) {
        errors.retain(|(_, error)| !error.contains("shut down"));
    }
    let (_, error) = errors.into_iter().min_by_key(|(at_ms, _)| *at_ms)?;
    Some(error)
}

fn has_ended(job: &Job) -> bool {
    job.completed_at_ms.is_some()
}

fn was_cancelled_by_hand(error: &str) -> bool {
    error.contains(" cancelled") && !error.contains("stage failure") && !error.contains("shut down")
}

fn is_own(application: &Application, error: &str) -> bool {
    if !application.driver_signs.is_empty() || OF_A_DEATH.iter().any(|it| error.contains(it)) {
        return false;
    }
    // The error's first line can be that of a wrapper, so the last task to fail decides.
    let has_failed = |end| !matches!(end, TaskEnd::Success | TaskEnd::Killed);
    let Some(task) = application.tasks.iter().rfind(|task| has_failed(task.end)) else {
        return true;
    };
    let executor = application.executors.get(task.executor as usize);
    let signs = executor.map_or(&[][..], |executor| &executor.signs);
    // But for execution memory, a lack of it ends the process, whose last tasks then fail
    // in all kinds of ways.
    let had_no_memory = signs
        .iter()
        .any(|sign| matches!(sign, Sign::OutOfMemory(of) if *of != Shortage::ExecutionMemory));
    let mut stages = application.stages.iter();
    let was_retried = stages.any(|it| it.id == task.stage_id && it.failure.is_none());
    was_retried || (task.end == TaskEnd::Failed && !had_no_memory)
}
