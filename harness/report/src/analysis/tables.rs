//! The tables of an analysis.

use std::cmp::Reverse;
use std::collections::HashSet;

use gcbench_diagnosis::analysis::{
    ApplicationAnalysis, ExecutorAnalysis, Finding, JvmAnalysis, Severity, StageAnalysis,
};
use gcbench_model::units::Unit;
use serde::Serialize;

use super::findings::{causes, gravest, pressure, severity_name, stage_number};
use super::room::{Room, left_out};
use crate::table::{Entry, Table, UNKNOWN};
use crate::text::{listed, pause_kind, shortened};

const IDS_NAMED: usize = 4;
const SETTINGS_SHOWN: usize = 60;
const VALUE_CHARS: usize = 400;

#[derive(Serialize)]
pub(super) struct Listing {
    pub(super) title: &'static str,
    pub(super) table: Table,
    /// Counts the rows that were left out.
    pub(super) more: Option<String>,
}

/// `rows` are the first of `total`.
fn listing(
    title: &'static str,
    headings: &[&str],
    rows: Vec<Vec<Entry>>,
    total: usize,
    noun: &str,
) -> Option<Listing> {
    let more = left_out(total, rows.len(), noun).map(|more| format!("And {more}."));
    (!rows.is_empty()).then(|| Listing {
        title,
        table: Table::of_known(headings, rows),
        more,
    })
}

fn millis(ms: u64) -> Entry {
    Entry::amount(Unit::Millis, Some(ms as f64))
}

fn count(count: Option<u64>) -> Entry {
    Entry::amount(Unit::Count, count.map(|count| count as f64))
}

fn severity(findings: &[Finding]) -> Entry {
    let gravest = gravest(findings);
    Entry {
        alert: gravest == Some(Severity::Critical),
        ..Entry::figure(gravest.map_or("none", severity_name))
    }
}

fn first_cause(findings: &[Finding]) -> Entry {
    Entry::figure(causes(findings).next().map_or(UNKNOWN, |cause| cause.rule))
}

pub(super) fn application_name(application: &ApplicationAnalysis) -> &str {
    let mut names = [&application.name, &application.app_id]
        .into_iter()
        .flatten();
    names
        .find(|name| !name.trim().is_empty())
        .unwrap_or(&application.source)
}

pub(super) fn anchor(kind: &str, at: usize) -> String {
    format!("{kind}-{}", at + 1)
}

/// At most `most` characters. The paths of one analysis mostly start alike.
fn path_end(path: &str, most: usize) -> String {
    match path.chars().count().checked_sub(most + 1) {
        None => path.to_owned(),
        Some(over) => ['…']
            .into_iter()
            .chain(path.chars().skip(over + 2))
            .collect(),
    }
}

fn ranked_name(kind: &str, at: usize, name: &str, room: &Room) -> Entry {
    Entry {
        anchor: (at < room.detailed).then(|| anchor(kind, at)),
        ..Entry::text(format!("{}. {name}", at + 1))
    }
}

pub(super) fn applications(ranked: &[&ApplicationAnalysis], room: &Room) -> Option<Listing> {
    let row = |(at, application): (usize, &&ApplicationAnalysis)| {
        // Runs of one job share its name.
        let name = application_name(application);
        let id = application.app_id.as_deref().filter(|&id| id != name);
        let words: Vec<_> = [name]
            .into_iter()
            .chain(id)
            .map(|word| shortened(word, room.name_chars))
            .collect();
        vec![
            Entry {
                note: Some(path_end(&application.source, room.path_chars)),
                ..ranked_name("application", at, &words.join(" · "), room)
            },
            severity(&application.findings),
            Entry::amount(Unit::Share, application.gc_share),
            millis(application.duration_ms),
            count(Some(pressure(&application.findings).count() as u64)),
            first_cause(&application.findings),
        ]
    };
    let headings = [
        "Application",
        "Gravest finding",
        "GC share",
        "Duration",
        "High-GC stages",
        "First cause",
    ];
    let rows = ranked
        .iter()
        .take(room.ranked)
        .enumerate()
        .map(row)
        .collect();
    listing(
        "Applications, worst first",
        &headings,
        rows,
        ranked.len(),
        "application",
    )
}

pub(super) fn gc_logs(ranked: &[&JvmAnalysis], room: &Room) -> Option<Listing> {
    let row = |(at, jvm): (usize, &&JvmAnalysis)| {
        vec![
            ranked_name("gc-log", at, &path_end(&jvm.source, room.path_chars), room),
            severity(&jvm.findings),
            Entry::figure(
                jvm.collector
                    .map_or(UNKNOWN.to_owned(), |collector| collector.to_string()),
            ),
            Entry::amount(Unit::Millis, jvm.duration_ms),
            Entry::amount(Unit::Millis, jvm.pause_total_ms),
            Entry::amount(Unit::Millis, jvm.pause_max_ms),
            count(jvm.full_gc_count),
        ]
    };
    let headings = [
        "GC log",
        "Gravest finding",
        "Collector",
        "Duration",
        "Paused",
        "Longest pause",
        "Full GCs",
    ];
    let rows = ranked
        .iter()
        .take(room.ranked)
        .enumerate()
        .map(row)
        .collect();
    listing(
        "GC logs, worst first",
        &headings,
        rows,
        ranked.len(),
        "GC log",
    )
}

pub(super) fn stages(application: &ApplicationAnalysis, room: &Room) -> Option<Listing> {
    let pressed: HashSet<_> = pressure(&application.findings)
        .map(|it| (it.stage_id, it.attempt))
        .collect();
    let is_pressed =
        |stage: &StageAnalysis| pressed.contains(&(Some(stage.stage_id), Some(stage.attempt)));
    let mut stages: Vec<_> = application.stages.iter().collect();
    stages.sort_by_key(|stage| {
        Reverse((
            is_pressed(stage),
            stage.jvm_gc_time_ms,
            stage.executor_run_time_ms,
        ))
    });
    let any_spill = stages.iter().any(|stage| stage.disk_spilled_bytes > 0);
    let any_stall = stages.iter().any(|stage| stage.stall_ms > Some(0.0));
    let row = |stage: &&StageAnalysis| {
        let (number, name) = (
            stage_number(stage.stage_id, stage.attempt),
            shortened(&stage.name, room.name_chars),
        );
        let status = match stage.status {
            "FAILED" => " (failed)",
            "ACTIVE" => " (unfinished)",
            _ => "",
        };
        vec![
            Entry::text(format!("{number}{status}: {name}")),
            count(Some(
                stage.tasks_completed + stage.tasks_failed + stage.tasks_killed,
            )),
            Entry::amount(Unit::Millis, stage.wall_ms.map(|ms| ms as f64)),
            millis(stage.executor_run_time_ms),
            millis(stage.jvm_gc_time_ms),
            Entry {
                alert: is_pressed(stage),
                ..Entry::amount(Unit::Share, stage.gc_share)
            },
            Entry::amount(
                Unit::Bytes,
                any_spill.then_some(stage.disk_spilled_bytes as f64),
            ),
            Entry::amount(Unit::Millis, stage.pause_total_ms),
            Entry::amount(Unit::Millis, stage.stall_ms.filter(|_| any_stall)),
        ]
    };
    let headings = [
        "Stage",
        "Tasks",
        "Wall time",
        "Task time",
        "GC time",
        "GC share",
        "Disk spill",
        "Paused",
        "Stalled",
    ];
    listing(
        "Stages, worst first",
        &headings,
        stages.iter().take(room.rows).map(row).collect(),
        stages.len(),
        "stage",
    )
}

pub(super) fn executors(
    application: &ApplicationAnalysis,
    jvms: &[JvmAnalysis],
    room: &Room,
) -> Option<Listing> {
    let jvm = |executor: &ExecutorAnalysis| executor.gc_log.and_then(|at| jvms.get(at));
    // A driver that ran no task has nothing to show, unless it has a GC log.
    let mut executors: Vec<_> = application.executors.iter().collect();
    executors.retain(|executor| {
        executor.id != "driver" || executor.total_tasks > 0 || executor.gc_log.is_some()
    });
    let blamed: HashSet<_> = causes(&application.findings)
        .filter_map(|cause| cause.executor.as_ref())
        .collect();
    executors.sort_by_key(|it| {
        Reverse((
            blamed.contains(&it.id),
            it.total_tasks > 0,
            it.total_gc_time_ms,
        ))
    });
    let any_stall = executors
        .iter()
        .any(|executor| jvm(executor).is_some_and(|jvm| jvm.stall_ms > Some(0.0)));
    let row = |executor: &&ExecutorAnalysis| {
        let jvm = jvm(executor);
        let host = executor
            .host
            .as_ref()
            .map(|host| format!(" on {host}"))
            .unwrap_or_default();
        let name = shortened(&format!("{}{host}", executor.id), room.name_chars);
        let removed = executor.removed_reason.as_ref();
        vec![
            Entry {
                note: removed.map(|reason| shortened(reason, 2 * room.name_chars)),
                ..Entry::text(if removed.is_some() {
                    format!("{name}, removed")
                } else {
                    name
                })
            },
            count(Some(executor.total_tasks)),
            millis(executor.total_run_time_ms),
            millis(executor.total_gc_time_ms),
            Entry::amount(Unit::Share, executor.gc_share),
            Entry::amount(Unit::Millis, jvm.and_then(|jvm| jvm.pause_total_ms)),
            Entry::amount(Unit::Millis, jvm.and_then(|jvm| jvm.pause_max_ms)),
            count(jvm.and_then(|jvm| jvm.full_gc_count)),
            Entry::amount(
                Unit::Millis,
                jvm.and_then(|jvm| jvm.stall_ms).filter(|_| any_stall),
            ),
        ]
    };
    let headings = [
        "Executor",
        "Tasks",
        "Task time",
        "GC time",
        "GC share",
        "Paused",
        "Longest pause",
        "Full GCs",
        "Stalled",
    ];
    let rows = executors.iter().take(room.rows).map(row).collect();
    listing(
        "Executors, worst first",
        &headings,
        rows,
        executors.len(),
        "executor",
    )
}

pub(super) fn freezes(application: &ApplicationAnalysis, room: &Room) -> Option<Listing> {
    let timelines = application.timelines.iter();
    let mut freezes: Vec<_> = timelines
        .flat_map(|line| {
            line.freezes
                .iter()
                .map(|freeze| (&line.gc.executor, freeze))
        })
        .collect();
    freezes.sort_by(|(_, a), (_, b)| b.pause.duration_ms.total_cmp(&a.pause.duration_ms));
    let ids = |ids: String| {
        Entry::figure(if ids.is_empty() {
            "none".to_owned()
        } else {
            ids
        })
    };
    let rows = freezes
        .iter()
        .take(room.rows.min(10))
        .map(|(executor, freeze)| {
            vec![
                Entry::text(pause_kind(freeze.pause.kind)),
                Entry::amount(Unit::Millis, Some(freeze.pause.duration_ms)),
                Entry::figure(shortened(executor, room.name_chars)),
                Entry::amount(Unit::Millis, Some(freeze.pause.at_ms)),
                ids(listed(&freeze.stage_ids, IDS_NAMED)),
                ids(listed(&freeze.task_ids, IDS_NAMED)),
            ]
        });
    let headings = [
        "Pause",
        "Length",
        "Executor",
        "At",
        "Frozen stage ids",
        "Frozen task ids",
    ];
    listing("The longest pauses", &headings, rows.collect(), 0, "pause")
}

pub(super) fn settings(application: &ApplicationAnalysis, room: &Room) -> Option<Listing> {
    let rows = application
        .settings
        .iter()
        .take(SETTINGS_SHOWN)
        .map(|(name, value)| {
            vec![
                Entry::text(shortened(name, room.name_chars)),
                Entry::text(shortened(value, VALUE_CHARS)),
            ]
        });
    listing(
        "Settings",
        &["Setting", "Value"],
        rows.collect(),
        application.settings.len(),
        "setting",
    )
}
