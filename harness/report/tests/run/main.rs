mod gate;
mod index;
mod samples;
mod text;

use gcbench_model::claim::Expect;
use gcbench_report::run::{html, markdown, terminal};
use gcbench_verdict::summary::{Summary, Verdict};

fn unstyled(summary: &Summary, width: usize) -> String {
    anstream::adapter::strip_str(&terminal(summary, width)).to_string()
}

fn reports(summary: &Summary) -> [String; 3] {
    [
        unstyled(summary, 400),
        markdown(summary),
        html(summary, &samples::details(summary, 30)),
    ]
}

#[test]
fn snapshots() {
    insta::assert_snapshot!("confirmed-terminal", unstyled(&samples::confirmed(), 80));
    insta::assert_snapshot!(
        "every-verdict-terminal",
        unstyled(&samples::every_verdict(), 80)
    );
    insta::assert_snapshot!("confirmed-markdown", markdown(&samples::confirmed()));
}

/// Also leaves each page in target/tmp, to be looked at in a browser.
#[test]
fn every_format_gives_each_reason_warning_and_failure() {
    for (name, summary) in samples::all() {
        let reports = reports(&summary);
        std::fs::write(
            format!("{}/{name}.html", env!("CARGO_TARGET_TMPDIR")),
            &reports[2],
        )
        .unwrap();
        let reasons = summary.claims.iter().map(|claim| &claim.reason);
        let details = summary
            .trials
            .iter()
            .filter_map(|trial| trial.detail.as_ref());
        let expected: Vec<_> = reasons
            .chain(details)
            .chain(&summary.warnings)
            .chain([&summary.title])
            .collect();
        for report in reports.iter().chain([&html(&summary, &[])]) {
            expected
                .iter()
                .for_each(|text| assert!(report.contains(*text), "{name} lacks {text}"));
            assert_eq!(
                report.contains("run is incomplete"),
                !summary.complete,
                "{name}"
            );
            assert!(!report.contains("NaN"), "{name}");
        }
    }
}

#[test]
fn the_terminal_report_fits_its_width() {
    for (name, summary) in samples::all() {
        for width in [60, 80] {
            for line in unstyled(&summary, width)
                .lines()
                .filter(|line| !line.contains("--conf"))
            {
                assert!(line.chars().count() <= width, "{name}: {line}");
            }
        }
    }
}

#[test]
fn only_a_confirmed_gain_gets_settings_to_paste() {
    let cases = [
        (Verdict::Confirmed, Expect::Lower, true),
        (Verdict::Confirmed, Expect::Higher, false),
        (Verdict::Refuted, Expect::Lower, false),
        (Verdict::Inconclusive, Expect::Lower, false),
        (Verdict::NotExercised, Expect::Lower, false),
        (Verdict::Invalid, Expect::Lower, false),
    ];
    for (verdict, expect, advised) in cases {
        let mut summary = samples::confirmed();
        (summary.claims[1].verdict, summary.claims[1].expect) = (verdict, Some(expect));
        for report in reports(&summary) {
            assert_eq!(report.contains("--conf"), advised, "{verdict:?} {expect:?}");
            assert!(report.contains("spark.memory.offHeap.size"));
        }
    }
}

#[test]
fn a_price_without_an_interval_is_no_gain() {
    for report in reports(&samples::one_round()) {
        assert_eq!(report.matches("too few rounds to tell").count(), 3);
        assert!(!report.contains("34% lower"));
    }
}

#[test]
fn made_up_claims_are_neither_confirmed_nor_refuted() {
    for report in reports(&samples::no_claims()) {
        assert!(
            ["No difference", "Differs", "Undecided"]
                .iter()
                .all(|word| report.contains(word))
        );
        assert!(!report.contains("Confirmed") && !report.contains("Refuted"));
    }
}

#[test]
fn a_search_names_the_current_heap_and_why_each_other_is_out() {
    let [terminal, markdown, page] = reports(&samples::smallest_heap());
    for report in [terminal, markdown, page.clone()] {
        let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            words.contains("current (32g)") && words.contains(samples::OUT_OF_MEMORY),
            "{report}"
        );
    }
    assert!(
        ["32 GiB", "8 GiB", "2 GiB"]
            .iter()
            .all(|tick| page.contains(&format!("\n{tick}\n")))
    );
}

#[test]
fn a_search_without_a_winner_speaks_of_none() {
    let mut summary = samples::smallest_heap();
    assert!(markdown(&summary).contains("chose the winner"));
    summary.claims.clear();
    assert!(!markdown(&summary).contains("chose the winner"));
}

#[test]
fn a_hundred_thousand_pauses_make_a_small_page() {
    let summary = samples::confirmed();
    let page = html(&summary, &samples::details(&summary, 34_000));
    assert_eq!(page.matches("34000 pauses").count(), 3);
    assert!(page.len() < 150_000, "{} bytes", page.len());
}

#[test]
fn a_patch_is_not_passed_off_as_options_of_spark_submit() {
    let mut summary = samples::confirmed();
    summary.claims.truncate(1);
    let claim = &mut summary.claims[0];
    claim
        .paste
        .insert("spark.executor.memory".to_owned(), "608m".to_owned());
    claim.patch = Some(serde_json::json!({"spec": {"executor": {"memory": "608m"}}}));
    for text in [
        unstyled(&summary, 200),
        html(&summary, &[]),
        markdown(&summary),
    ] {
        assert!(
            text.contains("Merge this patch") && text.contains("memory: 608m"),
            "{text}"
        );
        assert!(!text.contains("Give spark-submit"));
    }
}
