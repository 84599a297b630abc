//! The tables of a run.

use gcbench_model::metric::Metric;
use gcbench_model::phases::Phases;
use gcbench_model::trial::Outcome;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{CellDetail, CellSummary, PauseAggregate, Spread, Summary};

use super::claim::setting_value;
use crate::table::{Entry, Table, UNKNOWN};
use crate::text::{capitalized, counted, pause_kind};

/// Up to this many cells fit side by side as columns.
const CELLS_ACROSS: usize = 4;
/// The most columns of figures that fit a printed page.
const FIGURES_ACROSS: usize = 7;
/// For each cell. A user's job may have thousands.
const STAGES_SHOWN: usize = 10;

pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}

/// The claimed metrics, then their price.
pub(super) fn headline_metrics(summary: &Summary) -> Vec<Metric> {
    let claimed = summary.claims.iter().flat_map(|claim| {
        let words = claim
            .holds
            .iter()
            .flat_map(|holds| holds.condition.split([' ', '.']));
        claim
            .metric
            .into_iter()
            .chain(words.filter_map(Metric::from_name))
    });
    distinct(claimed.chain(Metric::PRICE))
}

pub(super) fn cell_name(summary: &Summary, name: &str) -> Entry {
    let swatch = summary
        .cells
        .iter()
        .position(|cell| cell.name == name)
        .map(crate::chart::series_hex);
    Entry {
        swatch,
        ..Entry::text(name)
    }
}

fn heading(metric: Metric) -> Entry {
    Entry::figure(capitalized(metric.label()))
}

fn spread(unit: Unit, spread: Option<&Spread>) -> Entry {
    let Some(spread) = spread else {
        return Entry::figure(UNKNOWN);
    };
    let (min, max) = (unit.show(spread.min), unit.show(spread.max));
    let note = (min != max).then(|| match (min.split_once(' '), max.split_once(' ')) {
        (Some((figure, min_unit)), Some((_, max_unit))) if min_unit == max_unit => {
            format!("{figure}–{max}")
        }
        _ => format!("{min}–{max}"),
    });
    Entry {
        note,
        ..Entry::figure(unit.show(spread.median))
    }
}

fn by_cell(
    summary: &Summary,
    head: Vec<Entry>,
    entries: impl Fn(&CellSummary) -> Vec<Entry>,
) -> Table {
    let row = |cell: &CellSummary| [vec![cell_name(summary, &cell.name)], entries(cell)].concat();
    Table {
        head: [vec![Entry::text("Cell")], head].concat(),
        rows: summary.cells.iter().map(row).collect(),
    }
}

/// Puts a few cells across the page, and many down it.
fn fitted(table: Table, corner: &str) -> Vec<Table> {
    match table.rows.len() {
        _ if table.head.len() == 1 => Vec::new(),
        0..=CELLS_ACROSS => vec![table.transposed(corner)],
        _ => table.split(FIGURES_ACROSS),
    }
}

fn spreads(cell: &CellSummary, metrics: &[Metric]) -> Vec<Entry> {
    metrics
        .iter()
        .map(|metric| spread(metric.unit(), cell.metrics.get(metric)))
        .collect()
}

/// Each cell's headline metrics, and how many of its trials ended well.
pub(super) fn headline(summary: &Summary) -> Table {
    let metrics = headline_metrics(summary);
    let head = metrics
        .iter()
        .copied()
        .map(heading)
        .chain([Entry::figure("Trials ok")])
        .collect();
    by_cell(summary, head, |cell| {
        let ok = cell.outcomes.get(&Outcome::Ok).copied().unwrap_or(0);
        let all: u32 = cell.outcomes.values().sum();
        [
            spreads(cell, &metrics),
            vec![Entry {
                alert: ok < all,
                ..Entry::figure(format!("{ok}/{all}"))
            }],
        ]
        .concat()
    })
}

/// The rest of the metrics that any cell knows.
pub(super) fn other_metrics(summary: &Summary) -> Vec<Table> {
    let shown = headline_metrics(summary);
    let known = |metric: &Metric| {
        summary
            .cells
            .iter()
            .any(|cell| cell.metrics.contains_key(metric))
    };
    let metrics: Vec<_> = Metric::ALL
        .iter()
        .copied()
        .filter(|metric| !shown.contains(metric) && known(metric))
        .collect();
    fitted(
        by_cell(
            summary,
            metrics.iter().copied().map(heading).collect(),
            |cell| spreads(cell, &metrics),
        ),
        "Metric",
    )
}

/// The settings that differ between cells, and those that all of them share.
pub(super) fn settings(summary: &Summary) -> (Vec<Table>, Option<Table>) {
    const COLLECTOR: &str = "Collector that ran";
    let value = |cell: &CellSummary, name: &str| match name {
        COLLECTOR => cell
            .collector
            .map_or(UNKNOWN.to_owned(), |collector| collector.to_string()),
        _ => setting_value(cell.settings.get(name)).to_owned(),
    };
    let names = distinct(
        summary
            .cells
            .iter()
            .flat_map(|cell| cell.settings.keys().map(String::as_str)),
    );
    let (shared, differing): (Vec<_>, Vec<_>) =
        (names.into_iter().chain([COLLECTOR])).partition(|name| {
            summary
                .cells
                .windows(2)
                .all(|pair| value(&pair[0], name) == value(&pair[1], name))
        });
    let entries = |cell: &CellSummary| {
        differing
            .iter()
            .map(|name| Entry::text(value(cell, name)))
            .collect()
    };
    let differing = by_cell(
        summary,
        differing.iter().copied().map(Entry::text).collect(),
        entries,
    );
    let shared = summary
        .cells
        .first()
        .filter(|_| !shared.is_empty())
        .map(|cell| Table {
            head: vec![Entry::text("Setting"), Entry::text("In every cell")],
            rows: shared
                .iter()
                .map(|&name| vec![Entry::text(name), Entry::text(value(cell, name))])
                .collect(),
        });
    (fitted(differing, "Setting"), shared)
}

/// `None` if no trial got as far as its measured span.
pub(super) fn phases(summary: &Summary) -> Option<Table> {
    let entries = |cell: &CellSummary| match cell.phases {
        Some(phases) => phases
            .to_array()
            .map(|ms| Entry::figure(Unit::Millis.show(ms as f64)))
            .to_vec(),
        None => vec![Entry::figure(UNKNOWN); Phases::LABELS.len()],
    };
    let is_known = summary.cells.iter().any(|cell| cell.phases.is_some());
    is_known.then(|| by_cell(summary, Phases::LABELS.map(Entry::figure).to_vec(), entries))
}

pub(super) fn trials(summary: &Summary) -> Table {
    let metrics = headline_metrics(summary);
    let mut head = vec![
        Entry::text("Cell"),
        Entry::figure("Round"),
        Entry::text("Outcome"),
    ];
    head.extend(
        metrics
            .iter()
            .copied()
            .map(heading)
            .chain([Entry::figure("Folder")]),
    );
    let rows = summary.trials.iter().map(|trial| {
        let outcome = Entry {
            alert: trial.outcome != Outcome::Ok,
            ..Entry::text(trial.outcome.name())
        };
        let figure = |&metric: &Metric| {
            Entry::figure(
                trial
                    .metrics
                    .get(metric)
                    .map_or(UNKNOWN.to_owned(), |value| metric.unit().show(value)),
            )
        };
        let mut row = vec![
            cell_name(summary, &trial.cell_name),
            Entry::figure(trial.round.to_string()),
            outcome,
        ];
        row.extend(
            metrics
                .iter()
                .map(figure)
                .chain([Entry::figure(&trial.dir)]),
        );
        row
    });
    Table {
        head,
        rows: rows.collect(),
    }
}

/// Rows for each cell, under a heading of one text and some figures. `None` if there are no rows.
fn by_detail(
    summary: &Summary,
    details: &[CellDetail],
    (text, figures): (&str, &[&str]),
    rows: impl Fn(&CellDetail) -> Vec<Vec<Entry>>,
) -> Option<Table> {
    let head = ["Cell", text]
        .map(Entry::text)
        .into_iter()
        .chain(figures.iter().copied().map(Entry::figure))
        .collect();
    let named = |detail: &CellDetail| {
        let name = cell_name(summary, &detail.cell_name);
        rows(detail)
            .into_iter()
            .map(move |row| [vec![name.clone()], row].concat())
    };
    Some(Table {
        head,
        rows: details.iter().flat_map(named).collect(),
    })
    .filter(|table| !table.rows.is_empty())
}

fn row(name: Entry, figures: &[(Unit, f64)]) -> Vec<Entry> {
    std::iter::once(name)
        .chain(
            figures
                .iter()
                .map(|(unit, value)| Entry::figure(unit.show(*value))),
        )
        .collect()
}

pub(super) fn pauses(summary: &Summary, details: &[CellDetail]) -> Option<Table> {
    let pause = |pause: &PauseAggregate| {
        row(
            Entry::text(pause_kind(pause.kind)),
            &[
                (Unit::Count, pause.count),
                (Unit::Millis, pause.total_ms),
                (Unit::Millis, pause.max_ms),
            ],
        )
    };
    by_detail(
        summary,
        details,
        ("Kind", &["Count", "Total", "Longest"]),
        |cell| cell.pauses.iter().map(pause).collect(),
    )
}

/// The longest stages of each cell, in the order of their ids.
pub(super) fn stages(summary: &Summary, details: &[CellDetail]) -> Option<Table> {
    by_detail(
        summary,
        details,
        ("Stage", &["Wall time", "Task time", "GC time", "Spill"]),
        |cell| {
            let mut stages: Vec<_> = cell.stages.iter().collect();
            stages.sort_by(|a, b| b.wall_ms.total_cmp(&a.wall_ms));
            stages.truncate(STAGES_SHOWN);
            stages.sort_by_key(|stage| stage.stage_id);
            let rows = stages.into_iter().map(|stage| {
                let [wall, task, gc] =
                    [stage.wall_ms, stage.task_ms, stage.gc_ms].map(|ms| (Unit::Millis, ms));
                let name = Entry::text(format!("{}: {}", stage.stage_id, stage.name));
                row(name, &[wall, task, gc, (Unit::Bytes, stage.spilled_bytes)])
            });
            let left_out = cell
                .stages
                .len()
                .checked_sub(STAGES_SHOWN)
                .filter(|&count| count > 0)
                .map(|count| {
                    [
                        vec![Entry::text(format!(
                            "and {}",
                            counted(count, "shorter stage")
                        ))],
                        vec![Entry::figure(""); 4],
                    ]
                    .concat()
                });
            rows.chain(left_out).collect()
        },
    )
}
