//! The A/B report: of logs that were there already, or at the head of a run's report.

mod view;

use anstyle::Style;
use gcbench_verdict::comparison::Comparison;
use gcbench_verdict::summary::Summary;
use serde::Serialize;

pub(super) use self::view::ComparisonView;
use super::charts::timeline;
use super::claim::ClaimView;
use super::html::Figure;
use super::view::{INCOMPLETE, byline, command_line, failures, title};
use crate::chart::{series, series_hex};
use crate::screen::{BOLD, DIM, Screen};
use crate::table::{Entry, Table};
use crate::template;
use crate::tone::Tone;

const MOST_FAILURES: usize = 4;
const MOST_COMMAND_BYTES: usize = 4000;

#[derive(Serialize)]
pub(super) struct Report {
    title: String,
    byline: String,
    incomplete: Option<&'static str>,
    /// The verdict of a gate's claim.
    gate: Option<String>,
    comparison: ComparisonView,
    failures: Vec<String>,
    /// Lines of shell: the settings to paste, and the command that repeats the run.
    paste: Vec<String>,
    command: Vec<String>,
    paste_notes: Vec<String>,
    differences: Option<Table>,
}

impl Report {
    fn of_logs(comparison: &Comparison) -> Report {
        Report {
            title: "The candidate against the baseline".to_owned(),
            byline: format!(
                "Baseline: {} · Candidate: {}",
                view::side(&comparison.baseline),
                view::side(&comparison.candidate)
            ),
            incomplete: None,
            gate: None,
            comparison: ComparisonView::new(comparison),
            failures: Vec::new(),
            paste: Vec::new(),
            command: Vec::new(),
            paste_notes: Vec::new(),
            differences: None,
        }
    }

    /// `None` unless the run is a comparison.
    pub(super) fn of_run(summary: &Summary) -> Option<Report> {
        let (comparison, claim) = summary.comparison.as_ref().zip(summary.claims.first())?;
        let failures = failures(summary)
            .into_iter()
            .take(MOST_FAILURES)
            .map(|failure| {
                view::sentence(
                    &[Some(failure.what), failure.detail]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join(": "),
                )
            });
        let fits = |lines: &Vec<String>| lines.concat().len() <= MOST_COMMAND_BYTES;
        let is_chosen = comparison.choice == gcbench_verdict::comparison::Choice::Candidate;
        Some(Report {
            title: view::sentence(&title(summary)),
            byline: byline(summary),
            incomplete: (!summary.complete).then_some(INCOMPLETE),
            gate: (!claim.implicit).then(|| {
                view::sentence(&format!(
                    "{}: {}.",
                    ClaimView::new(claim).verdict,
                    claim.says
                ))
            }),
            failures: failures.collect(),
            paste: Some(super::claim::conf_lines(claim))
                .filter(|lines| is_chosen && fits(lines))
                .unwrap_or_default(),
            command: Some(vec![command_line(summary)])
                .filter(fits)
                .unwrap_or_default(),
            paste_notes: if is_chosen {
                claim.paste_notes.clone()
            } else {
                Vec::new()
            },
            differences: super::differences::table(&summary.differences),
            ..Report::of_logs(comparison)
        })
    }

    pub(super) fn markdown(&self) -> String {
        template::markdown(include_str!("../../../templates/comparison.md.hbs"), self)
    }

    pub(super) fn terminal(&self, width: usize) -> String {
        let (mut screen, view, plain) = (Screen::new(width), &self.comparison, Style::new());
        screen.paragraph(&self.title, BOLD);
        screen.paragraph(&self.byline, DIM);
        screen.blank();
        self.incomplete
            .iter()
            .for_each(|text| screen.paragraph(text, Tone::Unsure.style()));
        screen.labelled(
            &format!("{}. ", view.choice),
            view.tone.style(),
            view.lead.as_deref().unwrap_or(""),
            BOLD,
        );
        for text in self.gate.iter().chain([&view.reason]).chain(&view.proof) {
            screen.labelled("  ", plain, text, plain);
        }
        view.warnings
            .iter()
            .for_each(|text| screen.labelled("Warning: ", Tone::Unsure.style(), text, plain));
        self.failures
            .iter()
            .for_each(|text| screen.labelled("Failed:  ", Tone::Bad.style(), text, plain));
        if let Some(effects) = &view.effects {
            screen.blank();
            screen.table(effects);
        }
        let heading = |screen: &mut Screen, text: &str| {
            screen.blank();
            screen.paragraph(text, BOLD);
        };
        if let Some(changes) = &view.changes {
            heading(&mut screen, "Settings that differ");
            for row in &changes.rows {
                let (name, values) = (&row[0].text, format!("{} → {}", row[1].text, row[2].text));
                let line = if row[1].text.is_empty() {
                    name.clone()
                } else {
                    format!("{name}: {values}")
                };
                screen.labelled("  ", plain, &line, plain);
            }
        }
        if let Some(stages) = &view.stages {
            heading(&mut screen, "Where the time moved");
            screen.table(stages);
        }
        if !view.heaps.is_empty() {
            heading(&mut screen, "The heap after collections, over time");
        }
        for heap in &view.heaps {
            screen.drawn(&[
                (&format!("  {:11}{}", heap.side, heap.bars), plain),
                (&format!("  up to {}", heap.peak), DIM),
            ]);
        }
        if !self.paste.is_empty() || !self.paste_notes.is_empty() {
            heading(&mut screen, "To apply, give spark-submit");
        }
        self.paste.iter().for_each(|line| screen.unwrapped(2, line));
        self.paste_notes
            .iter()
            .for_each(|note| screen.labelled("  ", plain, note, plain));
        screen.finish()
    }
}

/// Wrapped to `width` columns and styled with ANSI escapes.
pub fn terminal(comparison: &Comparison, width: usize) -> String {
    Report::of_logs(comparison).terminal(width)
}

/// Short enough for a comment on a pull request.
pub fn markdown(comparison: &Comparison) -> String {
    Report::of_logs(comparison).markdown()
}

/// One page that needs no other file.
pub fn html(comparison: &Comparison) -> String {
    #[derive(Serialize)]
    struct Page {
        #[serde(flatten)]
        report: Report,
        timelines: Vec<Figure>,
    }
    let sides = [
        ("Baseline", &comparison.baseline),
        ("Candidate", &comparison.candidate),
    ];
    let known: Vec<_> = sides
        .iter()
        .filter_map(|(_, side)| side.timeline.as_ref())
        .collect();
    let figures =
        sides
            .iter()
            .enumerate()
            .filter(|_| !known.is_empty())
            .map(|(index, (name, side))| Figure {
                caption: Entry {
                    swatch: Some(series_hex(index)),
                    note: side.timeline.is_none().then(|| "no GC log".to_owned()),
                    ..Entry::text(*name)
                },
                chart: side
                    .timeline
                    .as_ref()
                    .map(|own| timeline::draw(own, &timeline::scales(&known), series(index))),
            });
    let page = Page {
        report: Report::of_logs(comparison),
        timelines: figures.collect(),
    };
    template::html(include_str!("../../../templates/compare.html.hbs"), &page)
}
