//! The A/B report, and the files that other tools read.

use std::time::Duration;

use gcbench_report::run::{Suite, bencher, comparison, junit};
use gcbench_verdict::gate::{Check, CheckReason, Standing};
use gcbench_verdict::summary::Comparison;
use serde_json::{Value, json};

use crate::samples;

/// With so many changes, stages and warnings, and `text` wherever a user's words can be.
fn comparison(count: usize, text: &str) -> Comparison {
    let side = |heap: [u64; 4]| {
        json!({
            "name": text,
            "finished": 5,
            "failed": 0,
            "heap_bytes": heap.map(|it| it << 20),
        })
    };
    let figures = |wall_ms: u32| {
        json!({
            "wall_ms": wall_ms,
            "task_ms": 0,
            "gc_ms": wall_ms / 4,
            "spilled_bytes": 0,
        })
    };
    let stage = json!({
        "name": text,
        "operations": [text],
        "baseline": figures(4000),
        "candidate": figures(2800),
    });
    let effect = json!({
        "metric": "wall_ms",
        "scale": "ratio",
        "baseline": 6000,
        "candidate": 4800,
        "estimate": 0.8,
        "low": 0.75,
        "high": 0.85,
    });
    serde_json::from_value(json!({
        "format": 1,
        "choice": "candidate",
        "reason": text,
        "metric": "wall_ms",
        "tolerance": {"relative": 0.1},
        "baseline": side([100, 400, 700, 700]),
        "candidate": side([100, 200, 300, 0]),
        "effects": [effect],
        "proof": "All agreed.",
        "stages": vec![stage; count],
        "warnings": vec![text; count],
        "changes": vec![json!({"setting": text, "baseline": text, "candidate": text}); count],
    }))
    .unwrap()
}

fn reports(comparison: Comparison) -> Vec<String> {
    let mut summary = samples::confirmed();
    summary.comparison = Some(comparison.clone());
    let alone = [
        comparison::terminal(&comparison, 200),
        comparison::markdown(&comparison),
        comparison::html(&comparison),
    ];
    [alone, crate::reports(&summary)].concat()
}

#[test]
fn every_format_says_which_to_choose_by_how_much_and_why() {
    for report in reports(comparison(1, "words")) {
        for part in [
            "Choose the candidate",
            "20% lower",
            "−25% to −15%",
            "Settings that differ",
            "−1.2 s",
            "−300 ms",
        ] {
            assert!(report.contains(part), "no {part} in {report}");
        }
        assert!(
            report.contains("<html") || report.contains("▂▅██") && report.contains("▂▃▄▁"),
            "{report}"
        );
    }
}

#[test]
fn the_markdown_fits_a_comment_and_users_words_stay_text() {
    const GITHUBS_LIMIT: usize = 65_536;
    for text in ["<script>|\u{1b}[2J", "|", "\u{202e}"] {
        let reports = reports(comparison(100, &text.repeat(1000)));
        assert!(
            [&reports[1], &reports[4]]
                .iter()
                .all(|markdown| markdown.chars().count() < GITHUBS_LIMIT)
        );
        assert!(
            reports
                .iter()
                .all(|report| !report.contains("\u{1b}[2J") && !report.contains('\u{202e}'))
        );
        assert!(
            [1, 2, 4, 5]
                .iter()
                .all(|at| !reports[*at].contains("<script>"))
        );
    }
}

#[test]
fn in_junit_only_a_repeated_failure_is_one() {
    let check = |standing| Check {
        id: "a <b>".into(),
        open_axes: Default::default(),
        position: None,
        standing,
        reason: CheckReason::Unproven {
            missing: None,
            text: "Why\u{0}.".into(),
        },
    };
    let checks = [
        Standing::Passed,
        Standing::Undecided,
        Standing::Suspect,
        Standing::Failed,
    ]
    .map(check);
    let suite = |checks| Suite {
        scenario: "s".into(),
        elapsed: Duration::from_secs(2),
        checks,
    };
    let xml = junit(&[suite(Ok(checks.into())), suite(Err("no engine".into()))]);
    assert!(
        xml.contains(r#"<testsuites name="gcbench" tests="5" failures="1" errors="1">"#),
        "{xml}"
    );
    assert_eq!(
        ["<skipped ", "<failure ", "<error "].map(|tag| xml.matches(tag).count()),
        [2, 1, 1]
    );
    assert!(
        xml.contains(r#"skipped="2""#) && xml.contains("a &lt;b&gt;") && !xml.contains('\u{0}')
    );
}

#[test]
fn bencher_gets_each_cell_that_has_figures() {
    let exported: Value = serde_json::from_str(&bencher(&[&samples::confirmed()])).unwrap();
    let expected =
        json!({"value": 6100.0, "lower_value": 6100.0 * 0.94, "upper_value": 6100.0 * 1.07});
    assert_eq!(exported["caching/objects"]["wall-ms"], expected);
    assert_eq!(bencher(&[&samples::all_failed()]), "{}\n");
}
