//! The short report that ends a run.

use anstyle::Style;
use gcbench_verdict::summary::Summary;

use super::claim::ClaimView;
use super::comparison::Report;
use super::view::RunView;
use crate::screen::{BOLD, DIM, Screen};
use crate::text::counted;
use crate::tone::Tone;

/// Enough to see what went wrong, without pushing the verdicts off the screen.
const FAILURES_SHOWN: usize = 6;
const LABEL_WIDTH: usize = 13;

/// The claims and one table, wrapped to `width` columns and styled with ANSI escapes.
pub fn terminal(summary: &Summary, width: usize) -> String {
    if let Some(report) = Report::of_run(summary) {
        return report.terminal(width);
    }
    let view = RunView::new(summary);
    let mut screen = Screen::new(width);
    screen.paragraph(&view.title, BOLD);
    screen.paragraph(&view.byline, DIM);
    if let Some(incomplete) = view.incomplete {
        screen.blank();
        screen.paragraph(incomplete, Tone::Unsure.style());
    }
    if let Some(tuning) = &view.tuning {
        screen.blank();
        screen.table(&tuning.search);
        screen.paragraph(&tuning.about_search, DIM);
        screen.blank();
        screen.paragraph(&tuning.advice, tuning.tone.style());
        screen.paragraph(&tuning.reason, Style::new());
    }
    for claim in &view.claims {
        screen.blank();
        write_claim(&mut screen, claim);
    }
    if !view.warnings.is_empty() || !view.failures.is_empty() {
        screen.blank();
    }
    for warning in &view.warnings {
        screen.labelled("Warning: ", Tone::Unsure.style(), warning, Style::new());
    }
    for failure in view.failures.iter().take(FAILURES_SHOWN) {
        let detail = failure
            .detail
            .as_ref()
            .map(|detail| format!(": {detail}"))
            .unwrap_or_default();
        screen.labelled(
            "Failed:  ",
            Tone::Bad.style(),
            &format!("{}{detail}", failure.what),
            Style::new(),
        );
    }
    if view.failures.len() > FAILURES_SHOWN {
        let more = counted(view.failures.len() - FAILURES_SHOWN, "more failure");
        screen.labelled(
            "Failed:  ",
            Tone::Bad.style(),
            &format!("see the report for {more}"),
            Style::new(),
        );
    }
    screen.blank();
    screen.table(&view.headline);
    screen.paragraph("Medians of the trials that ended well.", DIM);
    screen.finish()
}

fn write_claim(screen: &mut Screen, claim: &ClaimView) {
    let place = claim
        .place
        .as_ref()
        .map(|place| format!(" (where {place})"))
        .unwrap_or_default();
    screen.labelled(
        &format!("{}: ", claim.verdict),
        claim.tone.style(),
        &format!("{}{place}", claim.says),
        BOLD,
    );
    screen.labelled("  ", Style::new(), &claim.reason, Style::new());
    let mut item = |label: &str, text: &str, style| {
        screen.labelled(&format!("  {label:LABEL_WIDTH$}"), DIM, text, style)
    };
    for price in &claim.price {
        item(&price.label, &price.phrase(), Style::new());
    }
    for condition in &claim.conditions {
        let style = if condition.broken {
            Tone::Unsure.style()
        } else {
            Style::new()
        };
        item(
            condition.role,
            &format!("{}: {}", condition.text, condition.result),
            style,
        );
    }
    let labels = |first| std::iter::once(first).chain(std::iter::repeat(""));
    for (change, label) in claim.changes.iter().zip(labels("Tested")) {
        item(label, change, Style::new());
    }
    let lead = (!claim.paste.is_empty()).then_some("Give spark-submit:");
    for (text, label) in claim
        .paste_notes
        .iter()
        .map(String::as_str)
        .chain(lead)
        .zip(labels("To apply"))
    {
        item(label, text, Style::new());
    }
    for line in &claim.paste {
        screen.unwrapped(2 + LABEL_WIDTH, line);
    }
}
