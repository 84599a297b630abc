//! Figures over a series of runs, which stand at equal steps in the order of their starts.

use gcbench_model::units::Unit;
use plotters::style::Color;
use plotters::style::text_anchor::HPos;

use crate::chart::{Axis, Chart, GRID, INK, MUTED, WIDTH, series};
use crate::run::claim::signed;

const LEFT: i32 = 62;
const RIGHT: i32 = WIDTH - 6;
const TOP: i32 = 20;
const BOTTOM: i32 = 140;

/// A figure, between its two bounds.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub(crate) value: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

pub(crate) struct Calendar {
    /// One for each run.
    pub(crate) dates: Vec<String>,
    /// The runs that a change of machine or version came before. They are numbered from 1.
    pub(crate) changes: Vec<usize>,
}

/// Each line has an entry for each run. A line of `shifts` shows changes, and so has signs.
pub(crate) fn draw(
    calendar: &Calendar,
    what: &str,
    unit: Unit,
    lines: &[Vec<Option<Reading>>],
    shifts: bool,
) -> Chart {
    let show = |value: f64| {
        if shifts {
            signed(value, unit)
        } else {
            unit.show(value)
        }
    };
    let readings = || lines.iter().flatten().flatten();
    // A very wide interval runs off the chart, since it would otherwise flatten the line.
    let reach = 3.0
        * readings()
            .map(|reading| reading.value.abs())
            .fold(0.0, f64::max);
    let ends = readings().flat_map(|reading| [reading.low.max(-reach), reading.high.min(reach)]);
    let axis = Axis::spanning(unit, ends, (BOTTOM, TOP));
    let runs = Axis {
        unit: Unit::Count,
        low: -0.5,
        high: calendar.dates.len() as f64 - 0.5,
        pixels: (LEFT, RIGHT),
    };
    let ends = lines.iter().filter_map(|line| {
        let (first, last) = line
            .iter()
            .flatten()
            .next()
            .zip(line.iter().flatten().next_back())?;
        Some(format!(
            "from {} to {}",
            show(first.value),
            show(last.value)
        ))
    });
    let alt = format!(
        "{what} over {} runs: {}",
        calendar.dates.len(),
        ends.collect::<Vec<_>>().join("; ")
    );
    Chart::draw((WIDTH, BOTTOM + 22), alt, |canvas| {
        for tick in axis.ticks(4) {
            let y = axis.pixel(tick);
            canvas.line(
                [(LEFT, y), (RIGHT, y)],
                if tick == 0.0 { MUTED } else { GRID },
                1,
            );
            canvas.text(&show(tick), (LEFT - 6, y), HPos::Right, MUTED);
        }
        for (date, x, anchor) in [
            (calendar.dates.first(), LEFT, HPos::Left),
            (calendar.dates.last(), RIGHT, HPos::Right),
        ] {
            canvas.text(
                date.map_or("", String::as_str),
                (x, BOTTOM + 13),
                anchor,
                MUTED,
            );
        }
        for (number, &run) in (1..).zip(&calendar.changes) {
            let x = runs.pixel(run as f64 - 0.5);
            canvas.dashes((x, TOP - 4), (x, BOTTOM), INK);
            canvas.text(&format!("{number}"), (x, 8), HPos::Center, INK);
        }
        for (index, line) in lines.iter().enumerate() {
            let point = |run: usize| {
                line[run].map(|reading| (runs.pixel(run as f64), axis.pixel(reading.value)))
            };
            for (run, reading) in line.iter().enumerate() {
                let Some((reading, (x, y))) = reading.zip(point(run)) else {
                    continue;
                };
                canvas.line(
                    [(x, axis.pixel(reading.low)), (x, axis.pixel(reading.high))],
                    series(index).mix(0.5),
                    1,
                );
                // No line leads across a change, since the figures on its two sides are not
                // comparable.
                if let Some(last) = run
                    .checked_sub(1)
                    .filter(|_| !calendar.changes.contains(&run))
                    .and_then(point)
                {
                    canvas.line([last, (x, y)], series(index), 2);
                }
                canvas.dot((x, y), if line.len() > 40 { 2 } else { 3 }, series(index));
            }
        }
    })
}
