//! Users' text stays text.

use gcbench_report::plain;
use gcbench_report::run::{html, markdown, terminal};
use gcbench_verdict::summary::Summary;
use pulldown_cmark::{Event, Options, Parser};

use crate::samples;

const AWKWARD: &str =
    "- <x-y a=\"'\"> &lt; ``` `a` | *b* _c_ [d](e) ~~f~~ {{g}} $h$ \\| \u{1b}[2J\u{202e}\n# i \\";

/// A run with `text` in every place that a user can write to.
fn run_with(text: &str) -> Summary {
    let mut summary = samples::confirmed();
    summary.claims.extend(samples::every_verdict().claims);
    summary.trials = samples::every_verdict().trials;
    summary.warnings.push("WARNING".to_owned());
    let mut json = serde_json::to_string(&summary).unwrap();
    let quoted = serde_json::to_string(text).unwrap();
    let claim = &summary.claims[0];
    let own = [
        &summary.title,
        &summary.scenario,
        &claim.id,
        &claim.says,
        &claim.reason,
    ]
    .map(String::as_str);
    let others = [
        "objects",
        "512m",
        "OFF_HEAP",
        "cluster.heap",
        "scenarios/caching.toml",
        "WARNING",
        "Linux",
        "4.1.2",
    ];
    let more = [
        "Spark's tuning guide",
        "candidate.cached_share == 1",
        "java.lang.OutOfMemoryError: Java heap space",
    ];
    for original in own.into_iter().chain(others).chain(more) {
        assert!(json.contains(&format!("\"{original}\"")), "{original}");
        json = json.replace(&format!("\"{original}\""), &quoted);
    }
    serde_json::from_str(&json).unwrap()
}

#[test]
fn plain_shows_controls_and_keeps_letters() {
    assert_eq!(
        plain("größe 日本 a\\b\t\u{1b}[0m\u{9b}\u{202e}"),
        "größe 日本 a\\b\\t\\u{1b}[0m\\u{9b}\\u{202e}"
    );
}

#[test]
fn in_the_terminal() {
    let report = terminal(&run_with(AWKWARD), 400);
    assert!(report.contains(&plain(AWKWARD)));
    assert!(
        !report.contains("\u{1b}[2J") && !report.contains('\u{202e}') && !report.contains("\n# i")
    );
}

#[test]
fn in_html_and_svg() {
    let summary = run_with(AWKWARD);
    let mut details = samples::details(&summary, 5);
    details[0].stages[0].name = AWKWARD.to_owned();
    let page = html(&summary, &details);
    assert!(
        page.contains("\n- &lt;x-y a=&quot;&apos;&quot;&gt; &amp;lt;"),
        "a chart names the cell"
    );
    for raw in [
        "<x-y", "a=\"'", "\u{1b}", "\u{202e}", "<script", "src=", "url(",
    ] {
        assert!(!page.contains(raw), "{raw}");
    }
}

#[test]
fn in_markdown() {
    let parsed = |text: &str| {
        let report = markdown(&run_with(text));
        let (mut shape, mut words) = (Vec::new(), String::new());
        for event in Parser::new_ext(
            &report,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
        ) {
            match event {
                Event::Text(text) | Event::Code(text) => words += &text,
                other => shape.push(other.into_static()),
            }
        }
        (shape, words.matches(&plain(text)).count())
    };
    let (tame_shape, tame_count) = parsed("tame");
    for text in [
        AWKWARD, "1. one", "2) two", "> quote", "----", "```", "<!-- a", "[a]: b",
    ] {
        let (shape, count) = parsed(text);
        assert_eq!(shape, tame_shape, "{text}");
        // The two commands quote it for the shell.
        assert!(count + 2 >= tame_count, "{text}: {count} of {tame_count}");
    }
}

#[cfg(unix)]
#[test]
fn in_commands() {
    for text in [AWKWARD, "two words; 'quoted' $HOME *", "größe\t", ""] {
        let report = markdown(&run_with(text));
        let arguments = report
            .lines()
            .find_map(|line| line.strip_prefix("gcbench "))
            .unwrap();
        let script = format!("printf '%s,' {arguments}");
        let output = std::process::Command::new("bash")
            .args(["-c", &script])
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            format!("run,{text},--seed,7,")
        );
    }
}
