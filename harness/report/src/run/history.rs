//! history.html: each metric over the runs of a scenario.

use gcbench_model::metric::Metric;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{ClaimResult, FiledSummary, Summary};
use serde::Serialize;

use super::charts::trend::{self, Calendar, Reading};
use super::claim::{ClaimView, is_sound, shift, shift_unit};
use super::html::Figure;
use super::index::RunEntry;
use super::tables::{distinct, headline_metrics};
use super::view::{facts, title};
use crate::chart::series_hex;
use crate::table::Entry;
use crate::text::capitalized;

/// Those of a run's facts that make its figures incomparable with another's.
const CONDITIONS: [&str; 5] = ["Machine", "System", "Runner", "Runtime", "gcbench"];

#[derive(Serialize)]
struct Page {
    title: &'static str,
    scenarios: Vec<History>,
}

#[derive(Serialize)]
struct History {
    name: String,
    title: String,
    changes: Vec<String>,
    effects: Vec<Figure>,
    legend: Vec<Entry>,
    headline: Vec<Figure>,
    others: Vec<Figure>,
    /// The latest comes first.
    runs: Vec<RunEntry>,
}

/// `None` unless some scenario has a history.
pub fn history_html(runs: &[FiledSummary]) -> Option<String> {
    let names = distinct(runs.iter().map(|run| run.summary.scenario.as_str()));
    let groups = names
        .into_iter()
        .map(|name| FiledSummary::of_scenario(runs, name))
        .filter(|own| is_history(own));
    let page = Page {
        title: "Runs over time",
        scenarios: groups.map(|own| History::new(&own)).collect(),
    };
    (!page.scenarios.is_empty())
        .then(|| crate::template::html(include_str!("../../templates/history.html.hbs"), &page))
}

/// Runs beside a `default` are variants of it, and no series.
pub(super) fn is_history(runs: &[&FiledSummary]) -> bool {
    runs.len() > 1 && !runs[0].is_default()
}

impl History {
    fn new(latest_first: &[&FiledSummary]) -> History {
        let runs: Vec<&Summary> = latest_first.iter().rev().map(|run| &run.summary).collect();
        let latest = &latest_first[0].summary;
        let dates: Vec<String> = runs
            .iter()
            .map(|run| run.started.strftime("%Y-%m-%d").to_string())
            .collect();
        let changed = |at: usize| {
            Some((
                at,
                format!("{}: {}", dates[at], change(runs[at - 1], runs[at])?),
            ))
        };
        let (marks, changes) = (1..runs.len()).filter_map(changed).unzip();
        let calendar = Calendar {
            dates,
            changes: marks,
        };
        let cells = distinct(
            runs.iter()
                .rev()
                .flat_map(|run| &run.cells)
                .map(|cell| cell.name.as_str()),
        );
        let figures = |metrics: Vec<Metric>| {
            metrics
                .into_iter()
                .filter_map(|metric| of_metric(&calendar, &runs, &cells, metric))
                .collect()
        };
        let headline = headline_metrics(latest);
        let legend = cells.iter().enumerate().map(|(at, name)| Entry {
            swatch: Some(series_hex(at)),
            ..Entry::text(*name)
        });
        History {
            name: latest.scenario.clone(),
            title: title(latest),
            changes,
            effects: latest
                .claims
                .iter()
                .filter_map(|claim| of_claim(&calendar, &runs, claim))
                .collect(),
            legend: legend.collect(),
            others: figures(
                Metric::ALL
                    .iter()
                    .copied()
                    .filter(|metric| !headline.contains(metric))
                    .collect(),
            ),
            headline: figures(headline),
            runs: latest_first.iter().map(|run| RunEntry::new(run)).collect(),
        }
    }
}

fn change(before: &Summary, after: &Summary) -> Option<String> {
    let fact = |summary: &Summary, name: &str| {
        let values = facts(summary)
            .into_iter()
            .filter(|(own, _)| *own == name)
            .map(|(_, value)| value);
        values.collect::<Vec<_>>().join(" and ")
    };
    let changes = CONDITIONS.iter().filter_map(|name| {
        let (then, now) = (fact(before, name), fact(after, name));
        (then != now).then(|| format!("{name}: {then} → {now}."))
    });
    Some(changes.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

/// `None` for a metric that was never above zero.
fn of_metric(
    calendar: &Calendar,
    runs: &[&Summary],
    cells: &[&str],
    metric: Metric,
) -> Option<Figure> {
    let reading = |run: &Summary, name: &str| {
        let spread = run
            .cells
            .iter()
            .find(|cell| cell.name == name)?
            .metrics
            .get(&metric)?;
        Some(Reading {
            value: spread.median,
            low: spread.min,
            high: spread.max,
        })
    };
    let lines: Vec<Vec<_>> = cells
        .iter()
        .map(|name| runs.iter().map(|run| reading(run, name)).collect())
        .collect();
    let is_seen = lines
        .iter()
        .flatten()
        .flatten()
        .any(|reading| reading.high > 0.0);
    is_seen.then(|| {
        figure(
            calendar,
            Entry::text(capitalized(metric.label())),
            metric.unit(),
            &lines,
            false,
        )
    })
}

fn of_claim(calendar: &Calendar, runs: &[&Summary], claim: &ClaimResult) -> Option<Figure> {
    let (metric, scale) = claim.metric.zip(claim.scale)?;
    let reading = |run: &&Summary| {
        let effect = run
            .same_claim(claim)
            .filter(|claim| is_sound(claim))?
            .effect
            .as_ref();
        let effect = effect.filter(|effect| (effect.metric, effect.scale) == (metric, scale))?;
        let bound = |bound: Option<f64>| shift(bound.unwrap_or(effect.estimate), scale);
        Some(Reading {
            value: bound(None),
            low: bound(effect.low),
            high: bound(effect.high),
        })
    };
    let place = ClaimView::new(claim)
        .place
        .map(|place| format!(", where {place}"))
        .unwrap_or_default();
    let caption = Entry {
        note: Some(format!("{}{place}", metric.label())),
        ..Entry::text(&claim.id)
    };
    Some(figure(
        calendar,
        caption,
        shift_unit(metric, scale),
        &[runs.iter().map(reading).collect()],
        true,
    ))
}

fn figure(
    calendar: &Calendar,
    caption: Entry,
    unit: Unit,
    lines: &[Vec<Option<Reading>>],
    shifts: bool,
) -> Figure {
    Figure {
        chart: Some(trend::draw(calendar, &caption.text, unit, lines, shifts)),
        caption,
    }
}
