//! What users have stored with a release must open in every later one. Never change these fixtures:
//! add others.

mod support;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use support::Workspace;

/// Later versions may add keys, and may word their sentences otherwise.
#[track_caller]
fn assert_kept(path: &str, then: &Value, now: &Value) {
    match then {
        _ if ["reason", "warnings", "proof"]
            .iter()
            .any(|prose| path.ends_with(prose)) => {}
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, it)| assert_kept(&format!("{path}.{key}"), it, &now[key])),
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{path}");
            items
                .iter()
                .enumerate()
                .for_each(|(at, it)| assert_kept(&format!("{path}[{at}]"), it, &now[at]));
        }
        // Logarithms differ in their last bits from one platform to another.
        Value::Number(number) => {
            let (then, now) = (number.as_f64().unwrap(), now.as_f64().unwrap_or(f64::NAN));
            assert!(
                (then - now).abs() <= then.abs() * 1e-9,
                "{path}: {then} has become {now}"
            );
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn a_run_of_format_1_gives_the_summary_that_it_gave_then() {
    let workspace = Workspace::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(fixture)
            .arg(workspace.path("run"))
            .status()
            .unwrap()
            .success()
    );
    let mut then = workspace.json("run/summary.json");
    // The stored summary has these cut to whole numbers, which is wrong. Its trials have the exact
    // figures.
    then["cells"][0]["metrics"]["memory_gib_s"] =
        json!({"median": 0.4665, "min": 0.45, "max": 0.483});
    then["cells"][1]["metrics"]["memory_gib_s"] =
        json!({"median": 1.1435, "min": 0.947, "max": 1.34});
    std::fs::remove_file(workspace.path("run/summary.json")).unwrap();
    workspace.run("report run").exits(0);
    assert_kept("summary", &then, &workspace.json("run/summary.json"));
    assert!(
        workspace.read("run/tables/pauses.csv").lines().count() > 4,
        "the raw logs were read"
    );
    workspace.run("run run/scenario.toml --dry-run").exits(0);
}
