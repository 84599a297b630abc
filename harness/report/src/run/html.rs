//! report.html

use gcbench_model::trial::Outcome;
use gcbench_verdict::summary::{CellDetail, Summary};
use serde::Serialize;

use super::charts::interval::{self, IntervalFigure};
use super::charts::{points, timeline};
use super::comparison::Report;
use super::tables;
use super::view::RunView;
use crate::chart::{Chart, series};
use crate::table::{Entry, Table};
use crate::text::{capitalized, counted};

#[derive(Serialize)]
struct Page {
    #[serde(flatten)]
    run: RunView,
    /// Stands in place of the claims.
    ab: Option<Report>,
    /// Counts the warnings and failed trials, to point at them from above the claims.
    caveats: String,
    /// One for each claim.
    intervals: Vec<Option<IntervalFigure>>,
    points: Vec<Figure>,
    timelines: Vec<Figure>,
    pauses: Option<Table>,
    stages: Option<Table>,
}

#[derive(Serialize)]
pub(super) struct Figure {
    pub(super) caption: Entry,
    pub(super) chart: Option<Chart>,
}

/// One page that needs no other file, no network and no JavaScript. `details` may lack any cell or
/// timeline.
pub fn html(summary: &Summary, details: &[CellDetail]) -> String {
    let metrics = if summary.trials.is_empty() {
        Vec::new()
    } else {
        tables::headline_metrics(summary)
    };
    let points = metrics.into_iter().map(|metric| Figure {
        caption: Entry::text(capitalized(metric.label())),
        chart: Some(points::draw(summary, metric)),
    });
    let color = |name: &str| {
        series(
            summary
                .cells
                .iter()
                .position(|cell| cell.name == name)
                .unwrap_or(0),
        )
    };
    let mut run = RunView::new(summary);
    run.warnings.retain(|warning| {
        summary
            .comparison
            .as_ref()
            .is_none_or(|shown| !shown.warnings.contains(warning))
    });
    let failed = summary
        .trials
        .iter()
        .filter(|trial| trial.outcome != Outcome::Ok)
        .count();
    let caveats = [(run.warnings.len(), "warning"), (failed, "failed trial")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let page = Page {
        run,
        ab: Report::of_run(summary),
        caveats: caveats
            .map(|(count, noun)| counted(count, noun))
            .collect::<Vec<_>>()
            .join(" and "),
        intervals: summary
            .claims
            .iter()
            .map(|claim| interval::draw(claim, color(&claim.candidate)))
            .collect(),
        points: points.collect(),
        timelines: timelines(summary, details),
        pauses: tables::pauses(summary, details),
        stages: tables::stages(summary, details),
    };
    crate::template::html(include_str!("../../templates/run.html.hbs"), &page)
}

/// A figure for every cell, or none if no cell has a timeline.
fn timelines(summary: &Summary, details: &[CellDetail]) -> Vec<Figure> {
    let of = |name: &str| {
        let timeline = details
            .iter()
            .find(|detail| detail.cell_name == name)?
            .timeline
            .as_ref();
        timeline.filter(|timeline| !timeline.executors.is_empty())
    };
    let known: Vec<_> = summary
        .cells
        .iter()
        .filter_map(|cell| of(&cell.name))
        .collect();
    if known.is_empty() {
        return Vec::new();
    }
    let scales = timeline::scales(&known);
    let figures = summary.cells.iter().enumerate().map(|(index, cell)| {
        let note = of(&cell.name).map_or("no GC log".to_owned(), |timeline| {
            let trial = summary
                .trials
                .iter()
                .find(|trial| trial.cell_name == cell.name && trial.round == timeline.round);
            let outcome = trial
                .map(|trial| format!(", {}", trial.outcome.phrase()))
                .unwrap_or_default();
            format!(
                "round {}, {}{outcome}",
                timeline.round,
                counted(timeline.executors.len(), "executor")
            )
        });
        Figure {
            caption: Entry {
                note: Some(note),
                ..tables::cell_name(summary, &cell.name)
            },
            chart: of(&cell.name).map(|timeline| timeline::draw(timeline, &scales, series(index))),
        }
    });
    figures.collect()
}
