//! The heap and pauses over time of one trial of each cell.

use gcbench_model::timeline::Timeline;
use gcbench_model::units::Unit;
use plotters::style::RGBColor;

use crate::chart::timeline::{self, Band, Scales};
use crate::chart::{Chart, WIDTH, series};
use crate::run::figure::Figure;
use crate::table::Entry;

/// A figure for each caption, all on the same scales. There are none unless some has a timeline.
pub(crate) fn figures(cells: Vec<(Entry, Option<&Timeline>)>) -> Vec<Figure> {
    let mut known: Vec<&Timeline> = Vec::new();
    for (_, trial) in &cells {
        known.extend(*trial);
    }
    if known.is_empty() {
        return Vec::new();
    }
    let scales = shared_scales(&known);

    let mut figures = Vec::new();
    for (index, (caption, trial)) in cells.into_iter().enumerate() {
        let mut figure = Figure {
            caption,
            chart: None,
        };
        match trial {
            Some(trial) => figure.chart = Some(draw(trial, &scales, series(index))),
            None => figure.caption.note = Some("no GC log".to_owned()),
        }
        figures.push(figure);
    }
    figures
}

fn shared_scales(trials: &[&Timeline]) -> Scales {
    let mut executors = Vec::new();
    let mut longest_ms: f64 = 0.0;
    for trial in trials {
        executors.extend(&trial.executors);
        longest_ms = longest_ms.max(trial.span_ms);
    }
    Scales::shared_by(&executors, longest_ms, WIDTH)
}

fn draw(trial: &Timeline, scales: &Scales, color: RGBColor) -> Chart {
    let span = Unit::Millis.show(trial.span_ms);
    let lead =
        format!("Heap and pauses over time, around a measured span of {span}. In the whole trial");
    let measured = Band {
        start_ms: 0.0,
        end_ms: trial.span_ms,
        label: None,
    };
    timeline::draw(&trial.executors, &[measured], &lead, scales, color)
}
