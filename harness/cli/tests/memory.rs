//! `gcbench memory`, as a user runs it.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

/// The exit code, standard output and standard error.
fn memory(arguments: &str) -> (i32, String, String) {
    let output = cargo_bin_cmd!("gcbench")
        .arg("memory")
        .args(arguments.split_whitespace())
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn layout(arguments: &str) -> Value {
    serde_json::from_str(&memory(&format!("{arguments} --format json")).1).unwrap()
}

#[test]
fn the_json_is_exact() {
    let expected = json!({"format": 1, "fraction": 0.6, "storage_fraction": 0.5, "heap_mib": 8192, "reserved_mib": 300,
        "usable_mib": 7892, "user_mib": 3156.8, "pool_mib": 4735.2, "storage_mib": 2367.6, "execution_mib": 2367.6,
        "off_heap_mib": 0, "overhead_mib": 819, "container_mib": 9011});
    for heap in ["8g", "8G", "8192m", "8GiB"] {
        assert_eq!(layout(&format!("--heap {heap}")), expected);
    }
    assert_eq!(layout("")["pool_mib"], 434.4);
}

#[test]
fn every_flag_counts() {
    let layout =
        layout("--heap 4g --fraction 0.7 --storage-fraction 0.3 --off-heap 2g --overhead 1g");
    let figures = ["pool_mib", "storage_mib", "execution_mib", "container_mib"]
        .map(|key| layout[key].as_f64().unwrap());
    assert_eq!(figures, [2657.2, 797.16, 1860.04, 7168.0]);
}

#[test]
fn every_format_draws_and_explains() {
    for format in ["text", "markdown", "html"] {
        let (code, report, errors) = memory(&format!("--heap 8g --off-heap 1g --format {format}"));
        assert_eq!((code, errors.as_str()), (0, ""));
        for text in [
            "Reserved",
            "3156.8 MiB",
            "4735.2 MiB",
            "10035 MiB",
            "Borrowing",
            "Eviction",
            "Serial and Parallel",
        ] {
            assert!(report.contains(text), "{format} lacks {text}");
        }
        assert!(!report.contains('\u{1b}'));
    }
}

#[test]
fn bad_input_exits_2_with_its_cause() {
    for (arguments, cause) in [
        ("--heap 449m", "minimum of 450m"),
        ("--heap 8", "add a unit"),
        ("--overhead 512", "add a unit"),
        ("--off-heap lots", "expected a size"),
        ("--fraction 1.5", "from 0 to 1"),
        ("--fraction -0.1", "from 0 to 1"),
        ("--fraction NaN", "from 0 to 1"),
        ("--fraction 60%", "such as 0.6"),
        ("--storage-fraction 1", "Spark refuses 1"),
    ] {
        let (code, report, errors) = memory(arguments);
        assert_eq!((code, report.as_str()), (2, ""), "{arguments}");
        assert!(errors.contains(cause), "{arguments}: {errors}");
    }
}
