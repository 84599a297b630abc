use gcbench_report::run::{history_html, index_html, index_markdown, is_generated};
use gcbench_verdict::summary::{FiledSummary, Summary, Verdict};

use crate::samples;

fn filed(variant: &str, summary: Summary) -> FiledSummary {
    FiledSummary {
        folder: vec![summary.scenario.clone(), variant.to_owned()],
        summary,
        notes: Default::default(),
        advice: Default::default(),
    }
}

fn with_verdicts(verdicts: &[(&str, Verdict)]) -> Summary {
    let mut summary = samples::confirmed();
    let model = summary.claims[0].clone();
    summary.claims.clear();
    for (at, (id, verdict)) in verdicts.iter().enumerate() {
        let mut claim = model.clone();
        (claim.id, claim.verdict) = (id.to_string(), *verdict);
        claim.open_axes.insert("side".to_owned(), at.to_string());
        summary.claims.push(claim);
    }
    summary
}

#[test]
fn a_claim_counts_once_and_only_the_usual_run_counts() {
    use Verdict::{Confirmed, Inconclusive, Refuted};
    let verdicts = [
        ("a", Confirmed),
        ("a", Refuted),
        ("b", Refuted),
        ("c", Confirmed),
        ("c", Inconclusive),
    ];
    let runs = [
        filed("another", with_verdicts(&[("a", Refuted)])),
        filed("default", with_verdicts(&verdicts)),
    ];
    let text = index_markdown(&runs);
    assert!(
        text.contains(
            "3 claims in 1 scenario: 1 refuted, 1 true only under a condition, 1 undecided."
        ),
        "{text}"
    );
    assert_eq!(text.matches("- In another: **Refuted**").count(), 1);
}

#[test]
fn a_note_stands_once_and_names_stay_text() {
    let mut run = filed(
        "<b> (x)",
        with_verdicts(&[("a", Verdict::Confirmed), ("a", Verdict::Refuted)]),
    );
    run.notes
        .insert("a".to_owned(), "<script>the reason".to_owned());
    let runs = [run];
    for text in [index_html(&runs), index_markdown(&runs)] {
        assert_eq!(text.matches("the reason").count(), 1);
        assert!(
            text.contains("/%3Cb%3E%20%28x%29/report.") && !text.contains("<script>"),
            "{text}"
        );
    }
}

#[test]
fn advice_comes_before_the_verdicts_and_that_of_a_refuted_claim_first() {
    use Verdict::{Confirmed, Inconclusive, Refuted};
    let verdicts = [
        ("holds", Confirmed),
        ("open", Inconclusive),
        ("wrong", Refuted),
        ("partly", Inconclusive),
        ("partly", Refuted),
    ];
    let mut run = filed("default", with_verdicts(&verdicts));
    for (id, _) in verdicts {
        run.advice
            .insert(id.to_owned(), format!("Advice on {id} <b>"));
    }
    let runs = [run];
    for text in [index_html(&runs), index_markdown(&runs)] {
        let places = [
            "Advice on wrong",
            "Advice on partly",
            "Advice on holds",
            "Total pause time was",
        ]
        .map(|it| text.find(it));
        assert!(places[0].is_some() && places.is_sorted(), "{text}");
        assert!(!text.contains("Advice on open") && !text.contains(" <b>"));
    }
}

#[test]
fn a_history_is_in_order_of_time_and_marks_each_change_of_machine_or_version() {
    let night = |name: &str, day: u32, spark: &str, cpus: u32| {
        let mut summary = samples::confirmed();
        summary.started = format!("2026-03-0{day}T02:00:00Z").parse().unwrap();
        (summary.runtimes[0].spark, summary.machine.cpus) = (spark.to_owned(), cpus);
        filed(name, summary)
    };
    let mut runs = vec![
        night("a", 4, "4.2.0", 4),
        night("b", 1, "4.1.2", 2),
        night("c", 3, "4.2.0", 2),
    ];
    runs.push(night("d", 2, "4.1.2", 2));
    let page = history_html(&runs).unwrap();
    std::fs::write(
        format!("{}/history.html", env!("CARGO_TARGET_TMPDIR")),
        &page,
    )
    .unwrap();
    let changes: Vec<&str> = page
        .lines()
        .filter(|line| line.starts_with("<li>"))
        .collect();
    assert_eq!(changes.len(), 2, "{changes:?}");
    assert!(changes[0].contains("2026-03-03: Runtime: Spark 4.1.2, Java 17.0.15 → Spark 4.2.0"));
    assert!(changes[1].contains("2026-03-04: Machine: 2 CPUs, 8 GiB → 4 CPUs"));
    assert!(page.contains("Total pause time over 4 runs") && !page.contains("Full GC count"));

    assert_eq!(history_html(&runs[..1]), None);
    runs.push(night("default", 5, "4.1.2", 2));
    assert_eq!(history_html(&runs), None, "variants are no series");
}

#[test]
fn our_bencher_file_is_known_by_a_stream_or_a_failed_cell_too() {
    let file = |measure: &str| format!(r#"{{"job/cell": {{"{measure}": {{"value": 1}}}}}}"#);
    for measure in ["wall-ms", "batch-median-ms", "failed-tasks"] {
        assert!(is_generated(&file(measure)), "{measure}");
    }
    assert!(!is_generated(&file("latency")));
}
