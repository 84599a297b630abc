//! A claim's interval, against what it claims and against no change.

use gcbench_model::metric::Scale;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::ClaimResult;
use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;
use serde::Serialize;

use crate::chart::{Axis, Canvas, Chart, GRID, INK, MUTED, SHADE, WIDTH};
use crate::run::claim::{claimed_range, is_sound, shift, shift_unit, signed};
use crate::text::capitalized;

const TOP: i32 = 20;
const MIDDLE: i32 = 38;
const BOTTOM: i32 = 56;

#[derive(Serialize)]
pub(crate) struct IntervalFigure {
    caption: String,
    level: String,
    chart: Chart,
}

/// `None` for a claim with no estimate, or with one that means nothing.
pub(crate) fn draw(claim: &ClaimResult, color: RGBColor) -> Option<IntervalFigure> {
    let (metric, scale) = (claim.metric?, claim.scale.filter(|_| is_sound(claim))?);
    let unit = shift_unit(metric, scale);
    let estimate = shift(claim.estimate?, scale);
    let bounds = claim
        .low
        .zip(claim.high)
        .map(|(low, high)| (shift(low, scale), shift(high, scale)));
    let (from, to) = claimed_range(claim.expect?, claim.by?);
    let lines: Vec<_> = [from, to]
        .into_iter()
        .filter(|line| line.is_finite())
        .collect();

    // A very wide interval runs off the chart, since it would otherwise squash the lines together.
    let reach = lines
        .iter()
        .map(|line| 10.0 * line.abs())
        .fold(2.0 * estimate.abs(), f64::max);
    let ends = bounds
        .into_iter()
        .flat_map(|(low, high)| [low.max(-reach), high.min(reach)]);
    let mut axis = Axis::spanning(
        unit,
        ends.chain([estimate]).chain(lines.clone()),
        (0, WIDTH),
    );
    let margin = (axis.high - axis.low) * 0.14;
    (axis.low, axis.high) = (axis.low - margin, axis.high + margin);
    if scale == Scale::Ratio {
        axis.low = axis.low.max(-1.0 - margin / 2.0);
    }

    let role = if claim.implicit {
        "tolerance"
    } else {
        "claimed"
    };
    let (claimed, label_x, anchor) = match (from.is_finite(), to.is_finite()) {
        (false, _) => (
            format!("{role}: {} or lower", signed(to, unit)),
            0,
            HPos::Left,
        ),
        (_, false) => (
            format!("{role}: {} or higher", signed(from, unit)),
            WIDTH,
            HPos::Right,
        ),
        _ => {
            let label = format!("{role}: {} to {}", signed(from, unit), signed(to, unit));
            (label, axis.pixel(0.0).clamp(110, WIDTH - 110), HPos::Center)
        }
    };
    let level = match claim.confidence.filter(|_| bounds.is_some()) {
        Some(confidence) => format!("with its {} interval", Unit::Share.show(confidence)),
        None => "with no interval".to_owned(),
    };
    let range =
        bounds.map(|(low, high)| format!(", {} to {}", signed(low, unit), signed(high, unit)));
    let caption = format!("{} {}", capitalized(metric.label()), signed(estimate, unit));
    let alt = format!("{caption} {level}{}; {claimed}", range.unwrap_or_default());
    let chart = Chart::draw((WIDTH, BOTTOM + 20), alt, |canvas| {
        canvas.rectangle((axis.pixel(from), TOP), (axis.pixel(to), BOTTOM), SHADE);
        canvas.text(&claimed, (label_x, 9), anchor, MUTED);
        draw_scale(canvas, &axis, scale);
        for &line in &lines {
            canvas.dashes((axis.pixel(line), TOP), (axis.pixel(line), BOTTOM), INK);
        }
        if let Some((low, high)) = bounds {
            canvas.line(
                [(axis.pixel(low), MIDDLE), (axis.pixel(high), MIDDLE)],
                color,
                3,
            );
            for (end, inward) in [(low, 7), (high, -7)] {
                let x = axis.pixel(end);
                let barb = if (axis.low..=axis.high).contains(&end) {
                    x
                } else {
                    x + inward
                };
                canvas.line(
                    [(barb, MIDDLE - 6), (x, MIDDLE), (barb, MIDDLE + 6)],
                    color,
                    2,
                );
            }
        }
        canvas.dot((axis.pixel(estimate), MIDDLE), 5, color);
    });
    Some(IntervalFigure {
        caption,
        level,
        chart,
    })
}

fn draw_scale(canvas: &Canvas, axis: &Axis, scale: Scale) {
    let zero = axis.pixel(0.0);
    canvas.line([(0, BOTTOM), (WIDTH, BOTTOM)], GRID, 1);
    canvas.line([(zero, TOP), (zero, BOTTOM + 3)], MUTED, 1);
    canvas.text("no change", (zero, BOTTOM + 12), HPos::Center, INK);
    for tick in axis
        .ticks(5)
        .into_iter()
        .filter(|&tick| scale == Scale::Difference || tick >= -1.0)
    {
        let x = axis.pixel(tick);
        if (x - zero).abs() > 56 && (16..WIDTH - 16).contains(&x) {
            canvas.line([(x, BOTTOM), (x, BOTTOM + 3)], MUTED, 1);
            canvas.text(
                &signed(tick, axis.unit),
                (x, BOTTOM + 12),
                HPos::Center,
                MUTED,
            );
        }
    }
}
