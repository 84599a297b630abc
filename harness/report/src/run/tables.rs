//! The tables of a run's summary.

use gcbench_model::metric::Metric;
use gcbench_model::phases::Phases;
use gcbench_model::trial::Outcome;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{CellSummary, Summary};
use indexmap::IndexSet;

use super::claim::setting_value;
use crate::chart::series_hex;
use crate::table::{Entry, Table, UNKNOWN};
use crate::text::capitalized;

/// Up to this many cells fit side by side as columns.
const CELLS_ACROSS: usize = 4;
/// The most columns of figures that fit a printed page.
const FIGURES_ACROSS: usize = 7;

pub(super) fn position_of_cell(summary: &Summary, name: &str) -> Option<usize> {
    summary.cells.iter().position(|cell| cell.name == name)
}

/// With the colour that the cell has in charts.
pub(super) fn cell_name(summary: &Summary, name: &str) -> Entry {
    Entry {
        swatch: position_of_cell(summary, name).map(series_hex),
        ..Entry::text(name)
    }
}

/// A table with a row for each cell, and so far only the column of their names.
fn table_of_cells(summary: &Summary) -> Table {
    let mut rows = Vec::new();
    for cell in &summary.cells {
        rows.push(vec![cell_name(summary, &cell.name)]);
    }
    Table {
        head: vec![Entry::text("Cell")],
        rows,
    }
}

fn add_metric(table: &mut Table, summary: &Summary, metric: Metric) {
    table.head.push(heading(metric));
    for (row, cell) in table.rows.iter_mut().zip(&summary.cells) {
        row.push(median_and_range(cell, metric));
    }
}

fn heading(metric: Metric) -> Entry {
    Entry::figure(capitalized(metric.label()))
}

fn median_and_range(cell: &CellSummary, metric: Metric) -> Entry {
    let Some(spread) = cell.metrics.get(&metric) else {
        return Entry::figure(UNKNOWN);
    };
    let unit = metric.unit();
    let (min, max) = (unit.show(spread.min), unit.show(spread.max));
    let range = match (min.split_once(' '), max.split_once(' ')) {
        _ if min == max => None,
        (Some((number, min_unit)), Some((_, max_unit))) if min_unit == max_unit => {
            Some(format!("{number}–{max}"))
        }
        _ => Some(format!("{min}–{max}")),
    };
    Entry {
        note: range,
        ..Entry::figure(unit.show(spread.median))
    }
}

/// Puts a few cells across the page, and many down it.
fn fitted(table: Table, corner: &str) -> Vec<Table> {
    if table.head.len() == 1 {
        Vec::new()
    } else if table.rows.len() <= CELLS_ACROSS {
        vec![table.transposed(corner)]
    } else {
        table.split(FIGURES_ACROSS)
    }
}

/// Each cell's headline metrics, and how many of its trials ended well.
pub(super) fn headline(summary: &Summary) -> Table {
    let mut table = table_of_cells(summary);
    for metric in summary.headline_metrics() {
        add_metric(&mut table, summary, metric);
    }
    table.head.push(Entry::figure("Trials ok"));
    for (row, cell) in table.rows.iter_mut().zip(&summary.cells) {
        let ok = cell.outcomes.get(&Outcome::Ok).copied().unwrap_or(0);
        let all: u32 = cell.outcomes.values().sum();
        row.push(Entry {
            alert: ok < all,
            ..Entry::figure(format!("{ok}/{all}"))
        });
    }
    table
}

/// The rest of the metrics that any cell knows.
pub(super) fn other_metrics(summary: &Summary) -> Vec<Table> {
    let shown = summary.headline_metrics();
    let mut table = table_of_cells(summary);
    for metric in Metric::ALL {
        let is_known = summary
            .cells
            .iter()
            .any(|cell| cell.metrics.contains_key(metric));
        if is_known && !shown.contains(metric) {
            add_metric(&mut table, summary, *metric);
        }
    }
    fitted(table, "Metric")
}

/// The settings that differ between cells, and those that all of them share.
pub(super) fn settings(summary: &Summary) -> (Vec<Table>, Option<Table>) {
    let mut differing = table_of_cells(summary);
    let mut shared = Table {
        head: vec![Entry::text("Setting"), Entry::text("In every cell")],
        rows: Vec::new(),
    };
    for (name, values) in values_by_setting(summary) {
        let Some(first) = values.first() else {
            continue;
        };
        if values.iter().all(|value| value == first) {
            shared
                .rows
                .push(vec![Entry::text(name), Entry::text(first)]);
        } else {
            differing.head.push(Entry::text(name));
            for (row, value) in differing.rows.iter_mut().zip(values) {
                row.push(Entry::text(value));
            }
        }
    }
    let shared = (!shared.rows.is_empty()).then_some(shared);
    (fitted(differing, "Setting"), shared)
}

/// Each has a value for each cell.
fn values_by_setting(summary: &Summary) -> Vec<(&str, Vec<String>)> {
    let mut names = IndexSet::new();
    let mut collectors = Vec::new();
    for cell in &summary.cells {
        names.extend(cell.settings.keys());
        collectors.push(match cell.collector {
            Some(collector) => collector.to_string(),
            None => UNKNOWN.to_owned(),
        });
    }
    let mut settings = Vec::new();
    for name in names {
        let mut values = Vec::new();
        for cell in &summary.cells {
            values.push(setting_value(cell.settings.get(name)).to_owned());
        }
        settings.push((name.as_str(), values));
    }
    settings.push(("Collector that ran", collectors));
    settings
}

/// `None` if no trial got as far as its measured span.
pub(super) fn phases(summary: &Summary) -> Option<Table> {
    let mut table = table_of_cells(summary);
    table.head.extend(Phases::LABELS.map(Entry::figure));
    let mut is_known = false;
    for (row, cell) in table.rows.iter_mut().zip(&summary.cells) {
        let Some(phases) = cell.phases else {
            row.resize(table.head.len(), Entry::figure(UNKNOWN));
            continue;
        };
        is_known = true;
        for duration_ms in phases.to_array() {
            row.push(Entry::figure(Unit::Millis.show(duration_ms as f64)));
        }
    }
    is_known.then_some(table)
}

pub(super) fn trials(summary: &Summary) -> Table {
    let metrics = summary.headline_metrics();
    let mut head = vec![
        Entry::text("Cell"),
        Entry::figure("Round"),
        Entry::text("Outcome"),
    ];
    head.extend(metrics.iter().copied().map(heading));
    head.push(Entry::figure("Folder"));

    let mut rows = Vec::new();
    for trial in &summary.trials {
        let mut row = vec![
            cell_name(summary, &trial.cell_name),
            Entry::figure(trial.round.to_string()),
            Entry {
                alert: trial.outcome != Outcome::Ok,
                ..Entry::text(trial.outcome.name())
            },
        ];
        for &metric in &metrics {
            row.push(Entry::amount(metric.unit(), trial.metrics.get(metric)));
        }
        row.push(Entry::figure(&trial.dir));
        rows.push(row);
    }
    Table { head, rows }
}
