//! The report of `gcbench compare` in each format.

use gcbench_verdict::summary::Comparison;
use serde::Serialize;

use super::report::Report;
use super::screen::on_screen;
use crate::chart::series_hex;
use crate::run::charts::timeline;
use crate::run::figure::Figure;
use crate::table::Entry;
use crate::template;

#[derive(Serialize)]
struct Page {
    #[serde(flatten)]
    report: Report,
    timelines: Vec<Figure>,
}

/// Wrapped to `width` columns and styled with ANSI escapes.
pub fn terminal(comparison: &Comparison, width: usize) -> String {
    on_screen(&Report::of_logs(comparison), width)
}

/// Short enough for a comment on a pull request.
pub fn markdown(comparison: &Comparison) -> String {
    Report::of_logs(comparison).markdown()
}

/// One page that needs no other file.
pub fn html(comparison: &Comparison) -> String {
    let mut sides = Vec::new();
    for (name, side) in [
        ("Baseline", &comparison.baseline),
        ("Candidate", &comparison.candidate),
    ] {
        let caption = Entry {
            swatch: Some(series_hex(sides.len())),
            ..Entry::text(name)
        };
        sides.push((caption, side.timeline.as_ref()));
    }
    let page = Page {
        report: Report::of_logs(comparison),
        timelines: timeline::figures(sides),
    };
    template::html(template::named("compare.html.hbs"), &page)
}
