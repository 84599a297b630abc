//! `gcbench analyze`, as a user runs it.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../logs/tests/fixtures");
const FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];

struct Ran {
    code: i32,
    out: String,
    errors: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON: {}", self.errors))
    }
}

fn gcbench(arguments: &[&str], input: impl Into<Vec<u8>>) -> Ran {
    let output = cargo_bin_cmd!("gcbench")
        .args(arguments)
        .write_stdin(input)
        .output()
        .unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        code: output.status.code().unwrap(),
        out,
        errors,
    }
}

fn fixture(name: &str) -> String {
    format!("{FIXTURES}/{name}")
}

/// One stage of 20 s, with four tasks that each spend `gc_ms` in GC, and secrets all around it.
fn event_log(gc_ms: u64, duration_ms: u64) -> String {
    let stage = json!({"Stage ID": 0, "Stage Attempt ID": 0, "Stage Name": "sort token=hunter1", "Number of Tasks": 4,
        "Submission Time": 1000, "Completion Time": 21_000});
    let start = [
        json!({"Event": "SparkListenerLogStart", "Spark Version": "4.1.2"}),
        json!({"Event": "SparkListenerEnvironmentUpdate", "Spark Properties": {"spark.executor.memory": "2g",
            "spark.executor.cores": "4", "spark.memory.fraction": "0.9", "spark.hadoop.fs.s3a.secret.key": "hunter2",
            "spark.executor.extraJavaOptions": "-Ddb.password=hunter3 -XX:+UseG1GC"},
            "System Properties": {"sun.java.command": "org.apache.spark.deploy.SparkSubmit job.py --token hunter4"}}),
        json!({"Event": "SparkListenerApplicationStart", "App ID": "app-1", "Timestamp": 1000,
            "App Name": "nightly\u{9b} db://me:hunter5@host/a"}),
        json!({"Event": "SparkListenerExecutorAdded", "Timestamp": 1000, "Executor ID": "1",
            "Executor Info": {"Host": "worker", "Total Cores": 4}}),
        json!({"Event": "SparkListenerStageSubmitted", "Stage Info": stage}),
    ];
    let tasks = ["SparkListenerTaskStart", "SparkListenerTaskEnd"].into_iter().flat_map(|event| {
        (0..4).map(move |id| {
            json!({"Event": event, "Stage ID": 0, "Stage Attempt ID": 0, "Task End Reason": {"Reason": "Success"},
                "Task Info": {"Task ID": id, "Index": id, "Attempt": 0, "Executor ID": "1", "Launch Time": 1000,
                    "Finish Time": 21_000},
                "Task Metrics": {"Executor Run Time": 20_000, "JVM GC Time": gc_ms}})
        })
    });
    let end = [
        json!({"Event": "SparkListenerStageCompleted", "Stage Info": stage}),
        json!({"Event": "SparkListenerApplicationEnd", "Timestamp": 1000 + duration_ms}),
    ];
    start
        .into_iter()
        .chain(tasks)
        .chain(end)
        .map(|event| format!("{event}\n"))
        .collect()
}

fn pressed_log() -> String {
    event_log(6000, 30_000)
}

/// Every key of `expected` is in `actual`, with the same value.
fn assert_holds(actual: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, value)| assert_holds(&actual[key], value)),
        Value::Array(items) => {
            assert_eq!(
                actual.as_array().map(Vec::len),
                Some(items.len()),
                "{actual}"
            );
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| assert_holds(&actual[at], item));
        }
        _ => assert_eq!(actual, expected),
    }
}

#[test]
fn the_json_has_the_history_servers_figures() {
    let logs = [
        fixture("events/app-20261225203230-0000.lz4"),
        fixture("gc/parallel-8.log"),
    ];
    let ran = gcbench(&["analyze", &logs[0], &logs[1], "--format", "json"], "");
    let mut application: Value =
        serde_json::from_slice(&fs::read(fixture("events/expected.json")).unwrap()).unwrap();
    // The History Server's figure for the driver is a heartbeat's sample, not a sum over its tasks.
    application["executors"][0]["total_gc_time_ms"] = json!(0);
    let expected = json!({"format": 1, "warnings": [], "applications": [application], "gc_logs": [{"collector": "parallel"}]});
    assert_holds(&ran.json(), &expected);
    for key in [
        "pause_count",
        "pause_total_ms",
        "pause_max_ms",
        "full_gc_count",
    ] {
        assert!(ran.json()["gc_logs"][0][key].is_number(), "{key}");
    }
    assert_eq!((ran.code, ran.errors.as_str()), (0, ""));
}

#[test]
fn a_finding_comes_from_standard_input() {
    let analysis = gcbench(&["analyze", "-", "--format", "json"], pressed_log()).json();
    let finding = &analysis["applications"][0]["findings"][0];
    assert_holds(
        finding,
        &json!({"rule": "high-gc", "severity": "critical", "stage_id": 0, "recoverable_ms": 6000}),
    );
    assert_ne!(finding["advice"].as_str().unwrap(), "");
}

#[test]
fn fail_on_gates_at_its_severity() {
    let codes = |log: String| {
        ["info", "warning", "critical"]
            .map(|gate| gcbench(&["analyze", "-", "--fail-on", gate], log.clone()).code)
    };
    assert_eq!(codes(pressed_log()), [1, 1, 1]);
    assert_eq!(codes(event_log(6000, 600_000)), [1, 1, 0]);
    assert_eq!(codes(event_log(6000, 6_000_000)), [1, 0, 0]);
    assert_eq!(codes(event_log(1400, 30_000)), [0, 0, 0]);
    assert_eq!(gcbench(&["analyze", "-"], pressed_log()).code, 0);
}

#[test]
fn every_format_reports_a_folder_of_gc_logs() {
    for format in FORMATS {
        let ran = gcbench(&["analyze", &fixture("gc"), "--format", format], "");
        assert_eq!(ran.code, 0, "{}", ran.errors);
        assert!(
            ran.out.contains("g1-17.log.gz") && !ran.out.contains("NaN"),
            "{}",
            ran.out
        );
    }
}

#[test]
fn a_cut_log_gives_what_it_has_and_a_warning() {
    let log = pressed_log();
    let cut = &log[..log.rfind("Task Metrics").unwrap()];
    let ran = gcbench(&["analyze", "-", "--format", "json"], cut);
    assert_eq!(ran.code, 0);
    assert_holds(
        &ran.json(),
        &json!({"applications": [{"completed": false, "stages": [{"tasks_completed": 3}]}]}),
    );
    let warning = ran.json()["warnings"][0].as_str().unwrap().to_owned();
    assert!(
        warning.contains("line 13") && ran.errors.contains(&warning),
        "{warning}"
    );
}

#[test]
fn what_is_no_log_exits_2_and_is_named() {
    for path in [fixture("gc/Churn.java"), fixture("missing")] {
        let ran = gcbench(&["analyze", &fixture("gc/serial-8.log"), &path], "");
        assert_eq!((ran.code, ran.out.as_str()), (2, ""));
        assert!(ran.errors.contains(&path), "{}", ran.errors);
    }
    assert_eq!(gcbench(&["analyze", "-"], "").code, 2);
}

#[test]
fn no_secret_or_control_reaches_any_output() {
    let folder = tempfile::tempdir().unwrap();
    for format in FORMATS {
        let scenario = folder.path().join(format);
        let ran = gcbench(
            &[
                "analyze",
                "-",
                "--format",
                format,
                "--suggest",
                scenario.to_str().unwrap(),
            ],
            pressed_log(),
        );
        assert!(ran.out.contains("nightly"), "{format}");
        let all = [ran.out, ran.errors, fs::read_to_string(scenario).unwrap()].concat();
        assert!(!all.contains("hunter") && !all.contains('\u{9b}'), "{all}");
    }
}

#[test]
fn a_suggestion_is_a_scenario_that_can_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("job.py"), "").unwrap();
    let path = folder.path().join("try.toml");
    let path = path.to_str().unwrap();
    assert_eq!(
        gcbench(&["analyze", "-", "--suggest", path], pressed_log()).code,
        0
    );
    let plan = gcbench(&["run", path, "--dry-run"], "");
    assert_eq!(plan.code, 0, "{}", plan.errors);
}

#[test]
fn suggest_never_overwrites_and_writes_nothing_idle() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("try.toml");
    let idle = gcbench(
        &["analyze", "-", "--suggest", path.to_str().unwrap()],
        event_log(1400, 30_000),
    );
    assert!(
        idle.code == 0 && idle.errors.contains("Nothing to suggest") && !path.exists(),
        "{}",
        idle.errors
    );

    fs::write(&path, "mine").unwrap();
    let refused = gcbench(
        &[
            "analyze",
            &fixture("missing"),
            "--suggest",
            path.to_str().unwrap(),
        ],
        "",
    );
    assert!(
        refused.code == 2 && refused.errors.contains("never overwrites"),
        "{}",
        refused.errors
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "mine");
}
