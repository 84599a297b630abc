//! One trial's heap and pauses over time.

use gcbench_model::timeline::Timeline;
use gcbench_model::units::Unit;
use plotters::style::RGBColor;

use crate::chart::timeline::{self, Band, Scales};
use crate::chart::{Chart, WIDTH};

/// The same for every cell.
pub(crate) fn scales(trials: &[&Timeline]) -> Scales {
    let executors: Vec<_> = trials.iter().flat_map(|trial| &trial.executors).collect();
    Scales::shared_by(
        &executors,
        trials.iter().map(|trial| trial.span_ms).fold(0.0, f64::max),
        WIDTH,
    )
}

pub(crate) fn draw(trial: &Timeline, scales: &Scales, color: RGBColor) -> Chart {
    let span = Unit::Millis.show(trial.span_ms);
    let lead =
        format!("Heap and pauses over time, around a measured span of {span}. In the whole trial");
    timeline::draw(
        &trial.executors,
        &[Band {
            start_ms: 0.0,
            end_ms: trial.span_ms,
            label: None,
        }],
        &lead,
        scales,
        color,
    )
}
