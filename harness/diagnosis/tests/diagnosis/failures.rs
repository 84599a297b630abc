//! Whether an application failed, why, and the cure that is suggested.

use gcbench_diagnosis::analysis::{Analysis, Ending, Finding, Severity};
use gcbench_logs::event::{Application, Job, TaskEnd};
use gcbench_logs::failure::{Shortage, Sign};
use gcbench_logs::gc::{self, Cause, GcLog, PauseKind};
use gcbench_model::units::GIB;

use crate::samples::{START_MS, alone, application, first, gc_log, one_stage, together};
use crate::suggest::planned;

const HEAP: Sign = Sign::OutOfMemory(Shortage::Heap);
const HEAP_ERROR: &str = "java.lang.OutOfMemoryError: Java heap space\n\tat a.B.c(B.java:1)\n";

fn job(from_s: i64, failure: Option<&str>) -> Job {
    Job {
        submitted_at_ms: Some(START_MS + from_s * 1000),
        completed_at_ms: Some(START_MS + from_s * 1000 + 100_000),
        failure: failure.map(str::to_owned),
        ..Job::default()
    }
}

/// Its only task, and so its job, ends like this.
fn dying(end: TaskEnd, signs: &[Sign]) -> Application {
    let mut application = one_stage(100_000, 100, 100_000);
    let error = "Job aborted due to stage failure";
    application.tasks[0].end = end;
    application.stages[0].failure = Some(error.to_owned());
    application.executors[0].signs = signs.to_vec();
    application.jobs.push(job(10, Some(error)));
    application
}

fn printed(text: &str) -> GcLog {
    gc::read_with_failures(vec![Box::new(text.as_bytes())]).remove(0)
}

fn failure(analysis: &Analysis) -> (Ending, Option<&'static str>) {
    let headline = &analysis.applications[0].headline;
    (headline.ending, headline.failure.as_ref().map(|it| it.rule))
}

fn settings(finding: &Finding) -> Vec<&str> {
    finding.experiment.keys().map(String::as_str).collect()
}

#[test]
fn each_way_to_die_has_its_own_rule_and_cure() {
    let direct = Sign::OutOfMemory(Shortage::DirectMemory);
    let exit = Sign::OutOfMemory(Shortage::Unstated);
    let silent = Sign::MissedHeartbeats {
        silence_ms: 130_000,
    };
    let (lost, overhead) = (TaskEnd::ExecutorLost, "spark.executor.memoryOverhead");
    let cases: [(_, &[Sign], _, &[&str]); 7] = [
        (
            TaskEnd::OutOfMemory,
            &[HEAP],
            "out-of-memory",
            &["cluster.heap"],
        ),
        (
            TaskEnd::OutOfMemory,
            &[exit, direct],
            "out-of-memory",
            &["jvm.options", overhead],
        ),
        (
            lost,
            &[Sign::ContainerLimit],
            "container-killed",
            &[overhead],
        ),
        (lost, &[silent], "executor-lost", &["spark.network.timeout"]),
        (lost, &[Sign::ExitCode(137)], "executor-lost", &[]),
        (lost, &[Sign::TakenAway], "executor-lost", &[]),
        (TaskEnd::Failed, &[], "job-error", &[]),
    ];
    for (end, signs, rule, cure) in cases {
        let analysis = alone(dying(end, signs));
        assert_eq!(
            failure(&analysis),
            (Ending::Failed, Some(rule)),
            "{signs:?}"
        );
        let finding = &analysis.applications[0].findings[0];
        assert_eq!(
            (finding.severity, settings(finding)),
            (Severity::Critical, cure.to_vec())
        );
        assert_eq!(planned(&analysis).is_some(), !cure.is_empty(), "{signs:?}");
    }
}

#[test]
fn what_the_jvms_printed_explains_a_bare_exit_code() {
    let killed = || {
        vec![(
            "events",
            dying(TaskEnd::ExecutorLost, &[Sign::ExitCode(137)]),
        )]
    };
    for (name, text, rule) in [
        ("executor-0.stderr", HEAP_ERROR, "out-of-memory"),
        ("inspect.json", "  \"OOMKilled\": true,", "container-killed"),
        ("driver.log", HEAP_ERROR, "driver-memory"),
    ] {
        let analysis = together(killed(), vec![(name, printed(text))]);
        assert_eq!(failure(&analysis), (Ending::Failed, Some(rule)));
        assert!(analysis.gc_logs.is_empty());
    }
}

#[test]
fn the_limit_on_results_grows_with_the_heap_that_holds_them() {
    let mut application = dying(TaskEnd::Killed, &[]);
    application.stages[0].failure = Some("is bigger than spark.driver.maxResultSize".to_owned());
    application.stages[0].task_count = 20;
    application.driver_signs.push(Sign::ResultSize {
        tasks: 5,
        bytes: GIB,
        limit_bytes: GIB,
    });
    let advised = planned(&alone(application))
        .unwrap()
        .1
        .cells
        .remove(1)
        .settings;
    assert_eq!(advised.conf["spark.driver.maxResultSize"], "6g");
    assert_eq!(advised.cluster.driver_heap_bytes, 13 * GIB);
    assert_eq!(advised.cluster.heap_bytes, GIB);
}

#[test]
fn the_output_of_another_attempt_or_application_fails_no_run() {
    let mut application = one_stage(100_000, 7000, 100_000);
    application.app_id = Some("application_1_0001".to_owned());
    application.attempt_id = Some("2".to_owned());
    application.spark_version = Some("3.5.3".to_owned());
    for (name, version, last_word, ending) in [
        (
            "container_1_0001_02_000001/stderr",
            "3.5.3",
            "",
            Ending::Failed,
        ),
        (
            "container_1_0001_02_000001/stderr",
            "3.5.3",
            "SUCCEEDED",
            Ending::Finished,
        ),
        (
            "container_1_0001_01_000001/stderr",
            "3.5.3",
            "",
            Ending::Finished,
        ),
        ("driver.log", "3.1.1", "", Ending::Finished),
    ] {
        let text =
            format!("Running Spark version {version}\n{HEAP_ERROR}Final app status: {last_word}");
        let analysis = together(
            vec![("events", application.clone())],
            vec![(name, printed(&text))],
        );
        assert_eq!(failure(&analysis).0, ending, "{name} {version} {last_word}");
    }
}

#[test]
fn a_size_that_no_log_gives_is_not_made_up() {
    for (name, text) in [
        ("stderr", HEAP_ERROR),
        ("driver.log", HEAP_ERROR),
        ("memory.events", "oom_kill 1"),
    ] {
        let analysis = together(vec![], vec![(name, printed(text))]);
        let finding = &analysis.gc_logs[0].findings[0];
        assert!(
            finding.is_failure && finding.experiment.is_empty(),
            "{finding:?}"
        );
    }
}

#[test]
fn an_error_that_the_application_got_over_did_not_end_it() {
    let mut application = dying(TaskEnd::OutOfMemory, &[HEAP]);
    application.jobs.push(job(200, None));
    assert_eq!(
        failure(&alone(application.clone())),
        (Ending::Finished, Some("out-of-memory"))
    );

    application.stages[0].failure = None;
    application
        .jobs
        .push(job(400, Some("java.io.FileNotFoundException")));
    assert_eq!(
        failure(&alone(application)),
        (Ending::Failed, Some("job-error"))
    );
}

#[test]
fn the_errors_of_a_dying_executor_are_not_the_jobs_own() {
    let after_the_heap = alone(dying(TaskEnd::Failed, &[HEAP]));
    assert_eq!(
        failure(&after_the_heap),
        (Ending::Failed, Some("out-of-memory"))
    );

    let rejected = "Lost task 0.3: java.util.concurrent.RejectedExecutionException: \
                    Task org.apache.spark.executor.Executor$TaskRunner@4abc995d rejected";
    let mut application = dying(TaskEnd::Failed, &[Sign::ContainerLimit]);
    application.jobs = vec![job(10, Some(rejected))];
    assert_eq!(
        failure(&alone(application)),
        (Ending::Failed, Some("container-killed"))
    );

    let survived = dying(
        TaskEnd::Failed,
        &[Sign::OutOfMemory(Shortage::ExecutionMemory)],
    );
    assert_eq!(
        failure(&alone(survived)),
        (Ending::Failed, Some("job-error"))
    );
}

#[test]
fn a_log_that_stops_has_an_unknown_cause_and_fails_no_gate() {
    let mut application = one_stage(100_000, 7000, 100_000);
    application.ended_at_ms = None;
    let analysis = alone(application.clone());
    assert_eq!(failure(&analysis), (Ending::Unfinished, None));
    assert_eq!(analysis.applications[0].findings[0].rule, "unknown-failure");
    assert_eq!(analysis.worst_severity(), Some(Severity::Info));

    application.is_from_databricks = true;
    assert_eq!(failure(&alone(application)), (Ending::Finished, None));
}

#[test]
fn an_executor_that_leaves_without_a_loss_is_no_failure() {
    for (signs, removed_s) in [
        (vec![], 50),
        (vec![Sign::TakenAway], 50),
        (vec![Sign::ExitCode(143)], 500),
    ] {
        let mut application = one_stage(100_000, 7000, 100_000);
        application.jobs.push(job(10, None));
        application.executors[0].removed_at_ms = Some(START_MS + removed_s * 1000);
        application.executors[0].signs = signs;
        assert_eq!(alone(application).worst_severity(), None);
    }
}

/// A third of its time goes to full GCs.
fn stopped(cause: Cause, cpu_ms: f64) -> GcLog {
    let pauses: Vec<_> = (1..30)
        .map(|at| (f64::from(at) * 30_000.0, 10_000.0))
        .collect();
    let mut log = gc_log(1000, &pauses);
    for pause in &mut log.pauses {
        (pause.kind, pause.cause, pause.cpu_ms) = (PauseKind::Full, cause, Some(cpu_ms));
    }
    log.collector = Some(gc::Collector::Parallel);
    log.max_heap_bytes = Some(GIB);
    log
}

#[test]
fn a_cause_that_room_does_not_cure_keeps_a_larger_heap_out_of_the_report() {
    for (log, rule, wants_room) in [
        (
            stopped(Cause::Allocation, 20_000.0),
            "repeated-full-gc",
            true,
        ),
        (stopped(Cause::Allocation, 500.0), "starved-pauses", false),
        (stopped(Cause::Requested, 20_000.0), "explicit-gc", false),
    ] {
        let events = vec![("events", one_stage(900_000, 290_000, 900_000))];
        let analysis = together(events, vec![("executor-0.log", log)]);
        let findings = &analysis.applications[0].findings;
        assert_eq!(findings[1].rule, rule);
        let is_advised = findings.iter().any(|it| settings(it) == ["cluster.heap"]);
        let plan = planned(&analysis).map(|(_, plan)| plan);
        let is_tried = plan.is_some_and(|plan| plan.cells[1].settings.cluster.heap_bytes > GIB);
        assert_eq!((is_advised, is_tried), (wants_room, wants_room), "{rule}");
    }
}

#[test]
fn gc_in_the_driver_is_critical_and_its_cure_is_the_drivers() {
    for (cause, setting) in [
        (Cause::Allocation, "cluster.driver_heap"),
        (Cause::Requested, "spark.driver.extraJavaOptions"),
    ] {
        let mut application = application(&[0]);
        application.executors[0].id = "driver".to_owned();
        let log = ("driver.log", stopped(cause, 20_000.0));
        let analysis = together(vec![("events", application)], vec![log]);
        assert!(planned(&analysis).is_some());
        let application = first(analysis);
        assert_eq!(application.headline.code(), "driver-problem");
        assert_eq!(application.findings[0].severity, Severity::Critical);
        for finding in &application.findings {
            assert_eq!(settings(finding), [setting]);
        }
    }
}
