//! Every trial of one metric as a point, in a strip for each cell.

use gcbench_model::metric::Metric;
use gcbench_model::trial::Outcome;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{CellSummary, Summary, TrialSummary};
use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use crate::chart::{ALERT, Axis, Chart, GRID, INK, LINE_HEIGHT, MUTED, series};
use crate::screen::wrap;
use crate::table::UNKNOWN;

/// Four fit across a wide page: a claimed metric and its price.
const WIDTH: i32 = 252;
const NAME_COLUMNS: usize = 36;
const STRIP_HEIGHT: i32 = 27;
/// A taller chart has its scale at the top as well.
const TALL: i32 = 400;
/// Leaves room on the right for the medians.
const STRIP_PIXELS: (i32, i32) = (6, WIDTH - 62);

struct Strip<'a> {
    name: Vec<String>,
    trials: Vec<&'a TrialSummary>,
    median: Option<f64>,
    /// Accounts for the trials that are not plain points.
    note: Option<String>,
}

impl<'a> Strip<'a> {
    fn new(summary: &'a Summary, cell: &CellSummary, metric: Metric) -> Strip<'a> {
        let trials: Vec<_> = summary
            .trials
            .iter()
            .filter(|trial| trial.cell_name == cell.name)
            .collect();
        let (ok, failed): (Vec<&TrialSummary>, Vec<_>) = trials
            .iter()
            .partition(|trial| trial.outcome == Outcome::Ok);
        let unknown = ok
            .iter()
            .filter(|trial| trial.metrics.get(metric).is_none())
            .count();
        let notes: Vec<_> = [(failed.len(), "failed"), (unknown, "not known")]
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} of {} {what}", trials.len()))
            .collect();
        Strip {
            name: wrap(&cell.name, NAME_COLUMNS),
            median: cell.metrics.get(&metric).map(|spread| spread.median),
            note: (!notes.is_empty()).then(|| notes.join(", ")),
            trials,
        }
    }

    fn height(&self) -> i32 {
        (self.name.len() as i32 + i32::from(self.note.is_some())) * LINE_HEIGHT + STRIP_HEIGHT
    }
}

pub(crate) fn draw(summary: &Summary, metric: Metric) -> Chart {
    let unit = metric.unit();
    let strips: Vec<_> = summary
        .cells
        .iter()
        .map(|cell| Strip::new(summary, cell, metric))
        .collect();
    let values = || {
        summary
            .trials
            .iter()
            .filter_map(|trial| trial.metrics.get(metric))
    };
    let axis = Axis::spanning(unit, values(), STRIP_PIXELS);
    let ticks = if values().next().is_some() {
        axis.ticks(if unit == Unit::Bytes { 3 } else { 4 })
    } else {
        Vec::new()
    };
    let height: i32 = strips.iter().map(Strip::height).sum();
    let top = if height > TALL { 20 } else { 0 };
    let bottom = top + height;
    let described = strips.iter().map(|strip| {
        let median = strip
            .median
            .map_or("not known".to_owned(), |median| unit.show(median));
        let note = strip
            .note
            .as_ref()
            .map(|note| format!(" ({note})"))
            .unwrap_or_default();
        format!("{}: {median}{note}", strip.name.join(" "))
    });
    let alt = format!(
        "Each trial's {}. Medians: {}",
        metric.label(),
        described.collect::<Vec<_>>().join("; ")
    );
    Chart::draw((WIDTH, bottom + 16), alt, |canvas| {
        let mut y = top;
        for (index, strip) in strips.iter().enumerate() {
            let failed = strip
                .trials
                .iter()
                .any(|trial| trial.outcome != Outcome::Ok);
            let note = strip
                .note
                .iter()
                .map(|note| (note, if failed { ALERT } else { MUTED }));
            for (line, color) in strip.name.iter().map(|line| (line, INK)).chain(note) {
                canvas.text(line, (0, y + 8), HPos::Left, color);
                y += LINE_HEIGHT;
            }
            let middle = y + 10;
            canvas.line(
                [(STRIP_PIXELS.0, middle), (STRIP_PIXELS.1, middle)],
                GRID,
                1,
            );
            for &tick in &ticks {
                canvas.line(
                    [
                        (axis.pixel(tick), middle - 5),
                        (axis.pixel(tick), middle + 5),
                    ],
                    GRID,
                    1,
                );
            }
            for (at, trial) in strip.trials.iter().enumerate() {
                let Some(value) = trial.metrics.get(metric) else {
                    continue;
                };
                // Staggered, so that equal values do not hide each other.
                let point = (axis.pixel(value), middle + [0, -4, 4, -2, 2][at % 5]);
                match trial.outcome {
                    Outcome::Ok => canvas.dot(point, 4, series(index).mix(0.8)),
                    _ => canvas.cross(point, ALERT),
                }
            }
            if let Some(x) = strip.median.map(|median| axis.pixel(median)) {
                canvas.line([(x, middle - 8), (x, middle + 8)], INK, 1);
            }
            let median = strip
                .median
                .map_or(UNKNOWN.to_owned(), |median| unit.show(median));
            canvas.text(&median, (WIDTH, middle), HPos::Right, INK);
            y += STRIP_HEIGHT;
        }
        for &tick in &ticks {
            let label = if tick == 0.0 {
                "0".to_owned()
            } else {
                unit.show(tick)
            };
            for y in (top > 0).then_some(8).into_iter().chain([bottom + 5]) {
                canvas.text(&label, (axis.pixel(tick), y), HPos::Center, MUTED);
            }
        }
    })
}
