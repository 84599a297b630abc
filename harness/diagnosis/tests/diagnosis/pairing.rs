//! Matching GC logs to executors, and putting their pauses on stages.

use gcbench_diagnosis::analysis::{Analysis, JvmConclusion, Note, Share};
use gcbench_logs::event::Application;
use gcbench_logs::gc::GcLog;

use crate::samples::{add_task, application, first, gc_log, one_stage, together};

fn executors(analysis: &Analysis) -> Vec<Option<&str>> {
    analysis
        .gc_logs
        .iter()
        .map(|jvm| jvm.executor.as_deref())
        .collect()
}

#[test]
fn a_path_names_the_executor() {
    for (events, path, executor) in [
        (
            "r/trials/1/eventlog/log",
            "r/trials/1/gc/executor-1.log",
            Some("1"),
        ),
        (
            "r/trials/1/eventlog/log",
            "r/trials/2/gc/executor-1.log",
            None,
        ),
        ("events", "work/app-20231114221320-0001/1/stdout", Some("1")),
        ("events", "work/app-20231114221320-0002/1/stdout", None),
        ("events", "gc-exec-0.log.2", Some("0")),
        ("events", "gc.log", None),
    ] {
        let analysis = together(
            vec![(events, application(&[3000, 3000]))],
            vec![(path, gc_log(1000, &[]))],
        );
        assert_eq!(executors(&analysis), [executor], "{path}");
        assert_eq!(
            analysis.applications[0].notes.is_empty(),
            executor.is_some(),
            "{path}"
        );
    }
}

#[test]
fn the_clock_decides_only_when_it_leaves_no_doubt() {
    let matched = |added_ms: &[i64], starts_ms: [i64; 2]| {
        let logs = starts_ms.map(|start_ms| {
            (
                "gc.log",
                GcLog {
                    last_at_ms: Some(99_000.0),
                    ..gc_log(start_ms, &[])
                },
            )
        });
        together(vec![("events", application(added_ms))], logs.into())
    };
    assert_eq!(
        executors(&matched(&[3000, 203_000], [201_000, 1000])),
        [Some("1"), Some("0")]
    );
    assert_eq!(
        executors(&matched(&[3000, 3100], [1000, 1100])),
        [None, None]
    );
    assert_eq!(executors(&matched(&[3000], [1000, 1100])), [None, None]);
}

#[test]
fn a_yarn_container_names_its_application() {
    let yarn = Application {
        app_id: Some("application_17_0004".into()),
        ..application(&[3000, 3000])
    };
    let logs = vec![("container_e02_17_0004_01_000002/stdout", gc_log(1000, &[]))];
    let analysis = together(vec![("a", application(&[3000])), ("b", yarn)], logs);
    assert_eq!(
        (analysis.gc_logs[0].app_id.as_deref(), executors(&analysis)),
        (Some("application_17_0004"), vec![None])
    );
    assert_eq!(analysis.applications[1].notes[0].code(), "executor-unknown");
}

#[test]
fn a_yarn_container_tells_apart_executors_that_started_together() {
    let mut yarn = Application {
        app_id: Some("application_17_0004".into()),
        ..application(&[3000, 3000])
    };
    let last = yarn.executors.last_mut().unwrap();
    last.container = Some("container_e02_17_0004_01_000009".into());
    let id = last.id.clone();
    let analysis = together(
        vec![("a", yarn)],
        vec![("container_e02_17_0004_01_000009/stdout", gc_log(1000, &[]))],
    );
    assert_eq!(executors(&analysis), [Some(id.as_str())]);
}

#[test]
fn a_clock_that_does_not_fit_is_named_and_not_used() {
    let log = gc_log(1000, &[(12_000.0, 100.0)]);
    let shifted = |by_ms: f64| log.epoch_offset_ms.map(|offset_ms| offset_ms + by_ms);
    let files = || ["executor-0.log".to_owned()].into();
    let differ = |gap_ms| Note::ClocksDiffer {
        files: files(),
        gap_ms: Some(gap_ms),
    };
    // The JVM started 2 s before Spark listed it.
    for (epoch_offset_ms, note) in [
        (None, Note::NoWallClock { files: files() }),
        (shifted(7.2e6), differ(7.2e6 - 2000.0)),
        (shifted(-7.2e6), differ(-7.2e6 - 2000.0)),
    ] {
        let logs = vec![(
            "executor-0.log",
            GcLog {
                epoch_offset_ms,
                ..log.clone()
            },
        )];
        let analysis = first(together(
            vec![("events", one_stage(10_000, 100, 10_000))],
            logs,
        ));
        assert_eq!(analysis.notes, [note]);
        assert_eq!(
            (
                analysis.executors[0].gc_log,
                analysis.stages[0].pause_total_ms
            ),
            (Some(0), None)
        );
    }
}

#[test]
fn a_log_found_twice_counts_once() {
    let log = gc_log(1000, &[(12_000.0, 100.0), (13_000.0, 50.0)]);
    let warning = gcbench_logs::gc::Warning::Unlisted { count: 1 };
    let cut = GcLog {
        warnings: vec![warning.clone()],
        ..gc_log(1000, &[(12_000.0, 100.0)])
    };
    let analysis = together(
        vec![("events", application(&[3000, 3000]))],
        vec![("executor-1.log", cut), ("copy", log)],
    );
    assert_eq!(
        (executors(&analysis), analysis.gc_logs[0].pause_count),
        (vec![Some("1")], Some(2))
    );
    let source = "executor-1.log".to_owned();
    assert_eq!(
        analysis.warnings,
        [gcbench_logs::Warning::GcLog { source, warning }]
    );
}

#[test]
fn pauses_land_on_what_they_froze() {
    let mut application = application(&[3000, 3000]);
    for (stage, executor, life_ms) in [
        (0, 0, (10_000, 20_000)),
        (0, 0, (11_000, 13_000)),
        (0, 0, (30_000, 31_000)),
        (1, 0, (12_050, 12_500)),
        (2, 1, (0, 9)),
    ] {
        add_task(&mut application, stage, executor, life_ms, 400, 10);
    }
    let log = gc_log(
        1000,
        &[
            (5000.0, 7.0),
            (12_000.0, 100.0),
            (19_990.0, 20.0),
            (25_000.0, 40.0),
        ],
    );
    let analysis = first(together(
        vec![("events", application)],
        vec![("executor-0.log", log)],
    ));
    let losses: Vec<_> = analysis
        .stages
        .iter()
        .map(|stage| stage.pause_total_ms.zip(stage.frozen_tasks))
        .collect();
    assert_eq!(losses, [Some((120.0, 2)), Some((100.0, 1)), None]);
    let longest = &analysis.timelines[0].freezes[0];
    assert_eq!(
        (
            longest.pause.at_ms,
            &longest.stage_ids[..],
            &longest.task_ids[..]
        ),
        (12_000.0, &[0, 1][..], &[0, 1, 3][..])
    );
}

#[test]
fn a_lone_log_is_judged_by_its_share_of_time() {
    let log = GcLog {
        last_at_ms: Some(21_000.0),
        ..gc_log(0, &[(1000.0, 1000.0), (9000.0, 4000.0)])
    };
    let analysis = together(vec![], vec![("gc.log", log)]);
    assert_eq!(
        analysis.worst_severity(),
        Some(gcbench_diagnosis::analysis::Severity::Critical)
    );
    assert_eq!(
        analysis.gc_logs[0].headline.conclusion,
        JvmConclusion::Problem(Share::new(5000, 20_000))
    );
}
