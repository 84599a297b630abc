//! One application, with the GC logs that were matched to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use gcbench_logs::event::{Application, Executor, Stage, StageStatus, Task, TaskEnd};
use gcbench_logs::gc::Collector;
use gcbench_model::measure::total_ms;

use super::case::{Case, Jvm};
use super::freeze::{self, StageKey, Toll};
use super::jvm::JvmLog;
use super::pairing::Pairing;
use super::pressure::{self, Basis, HIGH_GC, Load, Share};
use super::{headline, rules, setup};
use crate::analysis::{
    ApplicationAnalysis, ExecutorAnalysis, Finding, PauseTimeline, StageAnalysis,
};

pub(super) fn analyze(
    source: &Path,
    application: &Application,
    pairing: Pairing,
    logs: &[JvmLog],
) -> ApplicationAnalysis {
    let jvms = pairing.members.iter().map(|member| Jvm {
        log: &logs[member.index].log,
        executor: member.executor,
        epoch_offset_ms: member.epoch_offset_ms,
    });
    let jvms: Vec<Jvm<'_>> = jvms.collect();
    let stages = with_tasks(application);
    let origin_ms = origin_ms(application);
    let duration_ms = elapsed_ms(
        origin_ms,
        application.ended_at_ms.or(application.last_event_at_ms),
    )
    .unwrap_or(0);
    let collector = collector(application, &jvms);
    let (timelines, tolls) = Tolls::place(application, &jvms, origin_ms.unwrap_or(0));

    let rows: Vec<_> = stages
        .iter()
        .map(|(stage, tasks)| stage_row(application, stage, tasks, origin_ms, &tolls))
        .collect();
    let loads: Vec<_> = stages
        .iter()
        .zip(&rows)
        .map(|((_, tasks), row)| load(application, row, tasks, collector, &tolls))
        .collect();
    let findings = findings(
        &loads,
        duration_ms,
        Case {
            application: Some(application),
            stages,
            jvms,
            pressure: &[],
        },
    );

    let mut executors: Vec<_> = application.executors.iter().map(executor_row).collect();
    for member in &pairing.members {
        if let Some(executor) = member.executor {
            executors[executor as usize].gc_log = Some(member.index);
        }
    }
    let mut notes: Vec<String> = pairing.notes.iter().map(ToString::to_string).collect();
    notes.extend(
        collector
            .filter(|collector| setup::is_concurrent(*collector))
            .map(|it| concurrent_note(it, &loads)),
    );
    let unseen = rows
        .iter()
        .filter(|row| row.pause_total_ms.is_none() && row.executor_run_time_ms > 0)
        .count();
    if unseen > 0 && timelines.iter().any(|timeline| !timeline.stages.is_empty()) {
        notes.push(format!(
            "The GC logs do not show the pauses of every task in {unseen} of {} stages, so those have no pause totals.",
            rows.len()
        ));
    }
    ApplicationAnalysis {
        source: source.display().to_string(),
        app_id: application.app_id.clone(),
        name: application.name.clone(),
        spark_version: application.spark_version.clone(),
        completed: application.ended_at_ms.is_some(),
        duration_ms,
        headline: headline::of_application(&loads, &findings, duration_ms),
        gc_share: loads
            .iter()
            .map(|load| load.by_spark)
            .fold(Share::default(), Share::plus)
            .value(),
        collector,
        settings: setup::memory_settings(&application.properties),
        notes,
        stages: rows,
        executors,
        findings,
        timelines,
        command: application.command.clone(),
        java_version: application.java_version.clone(),
        properties: application.properties.clone(),
        written: application.written.iter().cloned().collect(),
        had_failures: had_failures(application),
    }
}

/// Whether it never ended, or a job failed, or memory or an executor was lost on the way.
fn had_failures(application: &Application) -> bool {
    // Dynamic allocation gives idle executors back, and the end of the application removes the
    // rest.
    const ON_PURPOSE: [&str; 3] = [
        "killed by driver",
        "deleted by a user or the framework",
        "Worker shutting down",
    ];
    let was_lost = |reason: &String| !ON_PURPOSE.iter().any(|phrase| reason.contains(phrase));
    let is_grave = |task: &Task| {
        matches!(
            task.end,
            TaskEnd::OutOfMemory | TaskEnd::ExecutorLost | TaskEnd::FetchFailed
        )
    };
    application.ended_at_ms.is_none()
        || application
            .jobs
            .iter()
            .any(|job| job.failure.is_some() || job.completed_at_ms.is_none())
        || application.tasks.iter().any(is_grave)
        || application
            .executors
            .iter()
            .filter_map(|executor| executor.removed_reason.as_ref())
            .any(was_lost)
}

fn findings(loads: &[Load<'_>], duration_ms: u64, case: Case<'_>) -> Vec<Finding> {
    let judged = loads
        .iter()
        .filter_map(|load| Some((pressure::judge(load, duration_ms)?, load.basis)));
    let (mut high, low): (Vec<_>, Vec<_>) =
        judged.partition(|(finding, _)| finding.rule == HIGH_GC);
    high.sort_by_key(|(finding, _)| Reverse((finding.severity, finding.recoverable_ms)));
    let (mut findings, bases): (Vec<_>, Vec<_>) = high.into_iter().unzip();
    let causes = rules::causes(&Case {
        pressure: &findings,
        ..case
    });
    // Collected in reverse, so that the first cause of each stage stays.
    let explaining: Vec<&Finding> = causes.iter().filter(|cause| cause.explains_gc).collect();
    let ranks: HashMap<_, _> = explaining
        .iter()
        .enumerate()
        .rev()
        .map(|(rank, cause)| (cause.stage_id, rank))
        .collect();
    for (finding, basis) in findings.iter_mut().zip(bases) {
        let rank = ranks.get(&finding.stage_id).copied();
        finding.advice = pressure::advice(basis, explaining.get(rank.unwrap_or(0)).copied());
    }
    findings.extend(causes);
    findings.extend(low.into_iter().map(|(finding, _)| finding));
    findings
}

/// What the GC logs show of the tasks.
#[derive(Default)]
struct Tolls {
    stages: BTreeMap<StageKey, Toll>,
    /// The time that each executor's tasks lost, by stage.
    executors: HashMap<u32, BTreeMap<StageKey, Toll>>,
    /// The same over each executor's whole run.
    lost_ms: HashMap<u32, f64>,
}

impl Tolls {
    fn place(
        application: &Application,
        jvms: &[Jvm<'_>],
        origin_ms: i64,
    ) -> (Vec<PauseTimeline>, Tolls) {
        let placed = jvms
            .iter()
            .filter_map(|jvm| Some((jvm.executor?, (jvm.log, jvm.epoch_offset_ms?, Vec::new()))));
        let mut placed: BTreeMap<u32, _> = placed.collect();
        for task in application.tasks.iter().filter(|task| ran(task)) {
            if let Some((_, _, tasks)) = placed.get_mut(&task.executor) {
                tasks.push(task);
            }
        }
        let (mut timelines, mut tolls) = (Vec::new(), Tolls::default());
        for (executor, (log, epoch_offset_ms, mut tasks)) in placed {
            let id = &application.executors[executor as usize].id;
            let (timeline, by_stage) =
                freeze::place(id, log, epoch_offset_ms, origin_ms, &mut tasks);
            for (key, toll) in &by_stage {
                tolls.stages.entry(*key).or_default().add(toll);
            }
            tolls
                .lost_ms
                .insert(executor, by_stage.values().map(|toll| toll.lost_ms).sum());
            tolls.executors.insert(executor, by_stage);
            timelines.push(timeline);
        }
        (timelines, tolls)
    }

    /// `None` unless the logs cover all its tasks, since a sum over some would pass for a low
    /// total.
    fn of_stage(&self, key: StageKey, tasks: &[&Task]) -> Option<&Toll> {
        self.stages
            .get(&key)
            .filter(|toll| toll.seen_tasks == tasks.iter().filter(|task| ran(task)).count())
    }
}

/// A resubmitted task's second end repeats its first.
fn ran(task: &Task) -> bool {
    task.end != TaskEnd::Resubmitted
}

fn with_tasks(application: &Application) -> Vec<(&Stage, Vec<&Task>)> {
    let mut stages: BTreeMap<StageKey, _> = application
        .stages
        .iter()
        .map(|stage| ((stage.id, stage.attempt), (stage, Vec::new())))
        .collect();
    for task in &application.tasks {
        if let Some((_, tasks)) = stages.get_mut(&(task.stage_id, task.stage_attempt)) {
            tasks.push(task);
        }
    }
    stages.into_values().collect()
}

/// The application's start or, in a log that has lost it, the earliest time.
fn origin_ms(application: &Application) -> Option<i64> {
    let executors = application
        .executors
        .iter()
        .filter_map(|executor| executor.added_at_ms);
    let stages = application
        .stages
        .iter()
        .filter_map(|stage| stage.submitted_at_ms);
    let tasks = application.tasks.iter().map(|task| task.launched_at_ms);
    application.started_at_ms.or_else(|| {
        executors
            .chain(stages)
            .chain(tasks)
            .filter(|at_ms| *at_ms > 0)
            .min()
    })
}

fn elapsed_ms(from_ms: Option<i64>, to_ms: Option<i64>) -> Option<u64> {
    Some(to_ms?.saturating_sub(from_ms?).max(0) as u64)
}

/// That of the JVMs that ran tasks. The driver's can differ.
fn collector(application: &Application, jvms: &[Jvm<'_>]) -> Option<Collector> {
    let is_worker = |index: u32| {
        let executor = &application.executors[index as usize];
        executor.id != "driver" || executor.total_tasks > 0
    };
    let logged = jvms
        .iter()
        .filter(|jvm| jvm.executor.is_some_and(is_worker))
        .find_map(|jvm| jvm.log.collector);
    let mut unseated = jvms
        .iter()
        .filter(|jvm| jvm.executor.is_none())
        .filter_map(|jvm| jvm.log.collector);
    // One log of an unknown JVM may be the driver's, but two that agree include an executor's.
    let agreed = unseated
        .next()
        .filter(|first| unseated.any(|other| other == *first));
    logged
        .or_else(|| {
            gcbench_model::jvm_flags::chosen_collector(&setup::java_options(
                &application.properties,
            ))
        })
        .or(agreed)
}

fn stage_row(
    application: &Application,
    stage: &Stage,
    tasks: &[&Task],
    origin_ms: Option<i64>,
    tolls: &Tolls,
) -> StageAnalysis {
    let totals = &stage.totals;
    let start_ms = stage
        .submitted_at_ms
        .or_else(|| tasks.iter().map(|task| task.launched_at_ms).min());
    let toll = tolls.of_stage((stage.id, stage.attempt), tasks);
    StageAnalysis {
        stage_id: stage.id,
        attempt: stage.attempt,
        name: stage.name.clone(),
        status: match stage.status {
            StageStatus::Active => "ACTIVE",
            StageStatus::Complete => "COMPLETE",
            StageStatus::Failed => "FAILED",
        },
        start_ms: start_ms
            .zip(origin_ms)
            .map(|(start_ms, origin_ms)| start_ms.saturating_sub(origin_ms)),
        wall_ms: elapsed_ms(
            start_ms,
            stage.completed_at_ms.or(application.last_event_at_ms),
        ),
        tasks_completed: stage.tasks_completed,
        tasks_failed: stage.tasks_failed,
        tasks_killed: stage.tasks_killed,
        executor_run_time_ms: totals.run_time_ms,
        jvm_gc_time_ms: totals.gc_time_ms,
        gc_share: Share {
            gc_ms: totals.gc_time_ms,
            run_ms: totals.run_time_ms,
        }
        .value(),
        memory_spilled_bytes: totals.memory_spilled_bytes,
        disk_spilled_bytes: totals.disk_spilled_bytes,
        shuffle_read_bytes: totals.shuffle_read_bytes,
        shuffle_write_bytes: totals.shuffle_write_bytes,
        pause_total_ms: toll.map(|toll| total_ms([toll.pause_ms].into_iter())),
        stall_ms: toll.map(|toll| total_ms([toll.stall_ms].into_iter())),
        frozen_tasks: toll.map(|toll| toll.frozen_tasks),
    }
}

fn load<'a>(
    application: &'a Application,
    row: &StageAnalysis,
    tasks: &[&Task],
    collector: Option<Collector>,
    tolls: &Tolls,
) -> Load<'a> {
    let key = (row.stage_id, row.attempt);
    let by_spark = Share {
        gc_ms: row.jvm_gc_time_ms,
        run_ms: row.executor_run_time_ms,
    };
    let (basis, share) = match (
        collector.filter(|it| setup::is_concurrent(*it)),
        tolls.of_stage(key, tasks),
    ) {
        (Some(it), Some(toll)) => (
            Basis::Pauses(it),
            Share {
                gc_ms: toll.lost_ms.round() as u64,
                ..by_spark
            },
        ),
        (Some(it), None) => (Basis::Inflated(it), by_spark),
        (None, _) => (Basis::Spark, by_spark),
    };
    let by_pauses = matches!(basis, Basis::Pauses(_));
    let mut gc_ms: BTreeMap<u32, f64> = BTreeMap::new();
    for task in tasks.iter().filter(|task| ran(task)) {
        let sum_ms = gc_ms.entry(task.executor).or_default();
        let toll = tolls
            .executors
            .get(&task.executor)
            .filter(|_| by_pauses)
            .and_then(|stages| stages.get(&key));
        *sum_ms = toll.map_or(*sum_ms + task.metrics.gc_time_ms as f64, |toll| {
            toll.lost_ms
        });
    }
    let most = gc_ms.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
    let executor = most.and_then(|(index, _)| {
        let executor = application.executors.get(index as usize)?;
        let lost_ms = tolls.lost_ms.get(&index).filter(|_| by_pauses);
        let gc_ms = lost_ms.map_or(executor.total_gc_time_ms, |lost_ms| lost_ms.round() as u64);
        Some((
            executor.id.as_str(),
            Share {
                gc_ms,
                run_ms: executor.total_run_time_ms,
            },
        ))
    });
    let wall_ms = row.wall_ms.unwrap_or(0);
    Load {
        stage_id: row.stage_id,
        attempt: row.attempt,
        wall_ms,
        share,
        by_spark,
        basis,
        executor,
    }
}

fn concurrent_note(collector: Collector, loads: &[Load<'_>]) -> String {
    let has = |basis: Basis| {
        loads
            .iter()
            .any(|load| load.basis == basis && load.share.run_ms > 0)
    };
    let consequence = match (
        has(Basis::Pauses(collector)),
        has(Basis::Inflated(collector)),
    ) {
        (true, false) => "Stages are judged by the pauses and stalls in the GC logs instead.",
        (true, true) => {
            "Stages that the GC logs cover are judged by their pauses and stalls instead."
        }
        (false, _) => {
            "Add every executor's GC log, written with -Xlog:gc*, to judge by pauses and stalls instead."
        }
    };
    format!(
        "Under {collector}, Spark's GC time includes concurrent work, which stops no task. {consequence}"
    )
}

fn executor_row(executor: &Executor) -> ExecutorAnalysis {
    ExecutorAnalysis {
        id: executor.id.clone(),
        host: executor.host.clone(),
        cores: executor.cores,
        total_gc_time_ms: executor.total_gc_time_ms,
        total_run_time_ms: executor.total_run_time_ms,
        gc_share: Share {
            gc_ms: executor.total_gc_time_ms,
            run_ms: executor.total_run_time_ms,
        }
        .value(),
        total_tasks: executor.total_tasks,
        max_memory_bytes: executor.max_memory_bytes,
        removed_reason: executor.removed_reason.clone(),
        gc_log: None,
    }
}
