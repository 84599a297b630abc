//! Every trial of one metric as a point, in a strip for each cell.

use gcbench_model::metric::Metric;
use gcbench_model::trial::Outcome;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{CellSummary, Summary};
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor};

use crate::chart::{ALERT, Axis, Canvas, Chart, GRID, INK, LINE_HEIGHT, MUTED, series};
use crate::screen::wrap;
use crate::table::UNKNOWN;

/// Four fit across a wide page: a claimed metric and its price.
const WIDTH: i32 = 252;
const NAME_COLUMNS: usize = 36;
const STRIP_HEIGHT: i32 = 27;
/// A taller chart has its scale at the top as well.
const TALL: i32 = 400;
const LEFT: i32 = 6;
/// Leaves room for the medians.
const RIGHT: i32 = WIDTH - 62;
/// Points take turns at these heights, so that equal values do not hide each other.
const OFFSETS: [i32; 5] = [0, -4, 4, -2, 2];

struct Strip {
    name: Vec<String>,
    /// Of each trial.
    trials: Vec<(Outcome, Option<f64>)>,
    median: Option<f64>,
    /// Accounts for the trials that are not plain points.
    note: Option<String>,
    has_failures: bool,
}

impl Strip {
    fn new(summary: &Summary, cell: &CellSummary, metric: Metric) -> Strip {
        let mut trials = Vec::new();
        let mut failed = 0;
        let mut unknown = 0;
        for trial in &summary.trials {
            if trial.cell_name != cell.name {
                continue;
            }
            let value = trial.metrics.get(metric);
            if trial.outcome != Outcome::Ok {
                failed += 1;
            } else if value.is_none() {
                unknown += 1;
            }
            trials.push((trial.outcome, value));
        }
        let mut notes = Vec::new();
        for (count, what) in [(failed, "failed"), (unknown, "not known")] {
            if count > 0 {
                notes.push(format!("{count} of {} {what}", trials.len()));
            }
        }
        Strip {
            name: wrap(&cell.name, NAME_COLUMNS),
            trials,
            median: cell.metrics.get(&metric).map(|spread| spread.median),
            note: (!notes.is_empty()).then_some(notes.join(", ")),
            has_failures: failed > 0,
        }
    }

    fn height(&self) -> i32 {
        (self.name.len() as i32 + i32::from(self.note.is_some())) * LINE_HEIGHT + STRIP_HEIGHT
    }

    fn description(&self, unit: Unit) -> String {
        let name = self.name.join(" ");
        let median = match self.median {
            Some(median) => unit.show(median),
            None => "not known".to_owned(),
        };
        match &self.note {
            Some(note) => format!("{name}: {median} ({note})"),
            None => format!("{name}: {median}"),
        }
    }

    fn draw(&self, canvas: &Canvas, top: i32, axis: &Axis, ticks: &[f64], color: RGBColor) {
        let mut y = top;
        for line in &self.name {
            canvas.text(line, (0, y + 8), HPos::Left, INK);
            y += LINE_HEIGHT;
        }
        if let Some(note) = &self.note {
            let color = if self.has_failures { ALERT } else { MUTED };
            canvas.text(note, (0, y + 8), HPos::Left, color);
            y += LINE_HEIGHT;
        }

        let middle = y + 10;
        canvas.line([(LEFT, middle), (RIGHT, middle)], GRID, 1);
        for &tick in ticks {
            let x = axis.pixel(tick);
            canvas.line([(x, middle - 5), (x, middle + 5)], GRID, 1);
        }
        for (&(outcome, value), offset) in self.trials.iter().zip(OFFSETS.iter().cycle()) {
            let Some(value) = value else {
                continue;
            };
            let point = (axis.pixel(value), middle + offset);
            match outcome {
                Outcome::Ok => canvas.dot(point, 4, color.mix(0.8)),
                _ => canvas.cross(point, ALERT),
            }
        }

        let Some(median) = self.median else {
            canvas.text(UNKNOWN, (WIDTH, middle), HPos::Right, INK);
            return;
        };
        let x = axis.pixel(median);
        canvas.line([(x, middle - 8), (x, middle + 8)], INK, 1);
        canvas.text(&axis.unit.show(median), (WIDTH, middle), HPos::Right, INK);
    }
}

pub(crate) fn draw(summary: &Summary, metric: Metric) -> Chart {
    let unit = metric.unit();
    let mut strips = Vec::new();
    let mut descriptions = Vec::new();
    for cell in &summary.cells {
        let strip = Strip::new(summary, cell, metric);
        descriptions.push(strip.description(unit));
        strips.push(strip);
    }
    let alt = format!(
        "Each trial's {}. Medians: {}",
        metric.label(),
        descriptions.join("; ")
    );

    let mut values = Vec::new();
    for trial in &summary.trials {
        values.extend(trial.metrics.get(metric));
    }
    let axis = Axis::spanning(unit, values.iter().copied(), (LEFT, RIGHT));
    let ticks = match unit {
        _ if values.is_empty() => Vec::new(),
        Unit::Bytes => axis.ticks(3),
        _ => axis.ticks(4),
    };

    let height: i32 = strips.iter().map(Strip::height).sum();
    let is_tall = height > TALL;
    let top = if is_tall { 20 } else { 0 };
    let bottom = top + height;
    Chart::draw((WIDTH, bottom + 16), alt, |canvas| {
        let mut y = top;
        for (index, strip) in strips.iter().enumerate() {
            strip.draw(canvas, y, &axis, &ticks, series(index));
            y += strip.height();
        }
        for &tick in &ticks {
            let label = if tick == 0.0 {
                "0".to_owned()
            } else {
                unit.show(tick)
            };
            let x = axis.pixel(tick);
            if is_tall {
                canvas.text(&label, (x, 8), HPos::Center, MUTED);
            }
            canvas.text(&label, (x, bottom + 5), HPos::Center, MUTED);
        }
    })
}
