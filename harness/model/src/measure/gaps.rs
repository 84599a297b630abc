//! Whether a trial's logs are whole.

use gcbench_logs::event::{Application, Stage, StageStatus};
use gcbench_logs::gc::{GcLog, Warning};

use super::logs::TrialLogs;
use super::span::Span;
use crate::fault::Gap;

pub(super) fn find(
    application: &Application,
    logs: &TrialLogs,
    span: &Span,
    expects_gc_logs: bool,
) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for warning in &application.warnings {
        gaps.push(Gap::DamagedEventLog {
            damage: warning.to_string(),
        });
    }
    if application.ended_at_ms.is_none() {
        gaps.push(Gap::UnendedEventLog);
    }
    for stage in &application.stages {
        if span.has_stage(stage) && lacks_tasks(application, stage) {
            gaps.push(Gap::MissingTasks { stage: stage.id });
            break;
        }
    }
    for executor in span.executors(application) {
        let Some(log) = logs.gc.get(&executor.id) else {
            if expects_gc_logs {
                gaps.push(Gap::NoGcLog {
                    executor: executor.id.clone(),
                });
            }
            continue;
        };
        // A JVM may rightly stop in mid-line when it is lost, or killed after the span.
        if executor.removed_at_ms.is_some() || was_cut_after(span, log) {
            continue;
        }
        for warning in &log.warnings {
            gaps.push(Gap::DamagedGcLog {
                executor: executor.id.clone(),
                damage: warning.to_string(),
            });
        }
    }
    gaps
}

/// Spark drops events when its listener falls behind. A retried stage rightly has fewer.
fn lacks_tasks(application: &Application, stage: &Stage) -> bool {
    let is_a_retry = |other: &Stage| other.id == stage.id && other.attempt > 0;
    stage.status == StageStatus::Complete
        && stage.tasks_completed < stage.task_count.into()
        && !application.stages.iter().any(is_a_retry)
}

fn was_cut_after(span: &Span, log: &GcLog) -> bool {
    let is_only_cut = log
        .warnings
        .iter()
        .all(|warning| matches!(warning, Warning::UnfinishedPause { .. }));
    is_only_cut && span.offset_ms(log, log.last_at_ms) > Some(span.duration_ms())
}
