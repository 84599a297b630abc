//! Heaps and pauses over time.

use std::collections::BTreeMap;

use gcbench_logs::gc::PauseKind;
use gcbench_model::timeline::ExecutorTimeline;
use gcbench_model::units::Unit;
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor};

use super::{ALERT, Axis, Canvas, Chart, GRID, INK, MUTED, Point, SHADE, WIDTH};
use crate::text::counted;

const LEFT: i32 = 54;
const RIGHT_MARGIN: i32 = 6;
const HEAP_PIXELS: (i32, i32) = (122, 22);
const PAUSE_PIXELS: (i32, i32) = (216, 152);
const STRIP_PIXELS: (i32, i32) = (258, 241);
const DIGIT_PIXELS: i32 = 7;
/// Bands narrower than this are drawn as one with their narrow neighbours.
const BAND_PIXELS: i32 = 6;
/// Markers closer than this would only cover each other.
const MARKER_PIXELS: i32 = 4;

/// What a chart shades behind its lines.
pub(crate) struct Band {
    pub(crate) start_ms: f64,
    pub(crate) end_ms: f64,
    /// Labelled bands also get a strip of their own under the time axis.
    pub(crate) label: Option<String>,
}

struct PlacedBand<'a> {
    left: i32,
    right: i32,
    label: Option<&'a str>,
}

/// Charts that share them can be compared by eye.
pub(crate) struct Scales {
    time: Axis,
    heap: Axis,
    pause: Axis,
}

impl Scales {
    /// For charts `width` pixels wide that hold all of `executors`, and reach at least `until_ms`.
    pub(crate) fn shared_by(executors: &[&ExecutorTimeline], until_ms: f64, width: i32) -> Scales {
        let executors = || executors.iter().copied();
        let collections = || executors().flat_map(|executor| &executor.heap);
        let stops = || {
            executors().flat_map(|executor| pauses(executor).chain(executor.stalls.iter().copied()))
        };
        let times = collections()
            .map(|point| point.at_ms)
            .chain(stops().map(|(at_ms, _)| at_ms));
        let sizes = collections().map(|point| point.before_bytes.max(point.after_bytes));
        let sizes = sizes.chain(executors().filter_map(|executor| executor.max_heap_bytes));
        Scales {
            time: Axis::spanning(
                Unit::Millis,
                times.chain([until_ms]),
                (LEFT, width - RIGHT_MARGIN),
            ),
            heap: Axis::spanning(Unit::Bytes, sizes.map(|bytes| bytes as f64), HEAP_PIXELS),
            pause: Axis::spanning(
                Unit::Millis,
                stops().map(|(_, duration_ms)| duration_ms),
                PAUSE_PIXELS,
            ),
        }
    }

    /// Bands side by side, a pixel apart and few enough to bound the size of the chart. Of bands
    /// that overlap, the later one shows only where it outlasts the earlier.
    fn place<'a>(&self, bands: &'a [Band]) -> Vec<PlacedBand<'a>> {
        let mut by_start: Vec<_> = bands.iter().collect();
        by_start.sort_by(|a, b| a.start_ms.total_cmp(&b.start_ms));
        let mut placed = Vec::<PlacedBand>::new();
        for band in by_start {
            let (left, right) = (self.time.pixel(band.start_ms), self.time.pixel(band.end_ms));
            match placed.last_mut() {
                Some(last) if right <= last.right => {}
                Some(last) if right - last.left < BAND_PIXELS => {
                    (last.right, last.label) = (right, None)
                }
                last => {
                    let left = last.map_or(left, |last| left.max(last.right + 1));
                    placed.push(PlacedBand {
                        left,
                        right,
                        label: band.label.as_deref(),
                    });
                }
            }
        }
        placed
    }

    /// The longest stop in each `pixels` of width, which bounds the size of the chart and keeps its
    /// peaks.
    fn longest(&self, stops: impl Iterator<Item = (f64, f64)>, pixels: i32) -> Vec<Point> {
        let mut tops = BTreeMap::<i32, Point>::new();
        for (at_ms, duration_ms) in stops {
            // However short, a stop shows.
            let point = (
                self.time.pixel(at_ms),
                self.pause.pixel(duration_ms).min(PAUSE_PIXELS.0 - 2),
            );
            let top = tops.entry(point.0 / pixels).or_insert(point);
            if point.1 < top.1 {
                *top = point;
            }
        }
        tops.into_values().collect()
    }
}

fn pauses(executor: &ExecutorTimeline) -> impl Iterator<Item = (f64, f64)> {
    executor
        .pauses
        .iter()
        .map(|pause| (pause.at_ms, pause.duration_ms))
}

/// `lead` opens the description for those who cannot see the chart.
pub(crate) fn draw(
    executors: &[ExecutorTimeline],
    bands: &[Band],
    lead: &str,
    scales: &Scales,
    color: RGBColor,
) -> Chart {
    let right = scales.time.pixels.1;
    let width = right + RIGHT_MARGIN;
    let has_strip = bands.iter().any(|band| band.label.is_some());
    let height = if has_strip {
        STRIP_PIXELS.0 + 2
    } else {
        PAUSE_PIXELS.0 + 22
    };
    Chart::draw((width, height), describe(lead, executors), |canvas| {
        let bands = scales.place(bands);
        draw_frame(canvas, "Heap in use", &scales.heap, 4, &bands, right);
        draw_frame(canvas, "Pause length", &scales.pause, 3, &bands, right);
        if has_strip {
            draw_strip(canvas, &bands);
        }
        for tick in scales.time.ticks(if width > WIDTH { 12 } else { 6 }) {
            let x = scales.time.pixel(tick);
            canvas.line([(x, PAUSE_PIXELS.0), (x, PAUSE_PIXELS.0 + 4)], MUTED, 1);
            canvas.text(
                &label(Unit::Millis, tick),
                (x.min(width - 16), PAUSE_PIXELS.0 + 13),
                HPos::Center,
                MUTED,
            );
        }
        if let Some(limit) = executors
            .iter()
            .filter_map(|executor| executor.max_heap_bytes)
            .max()
        {
            let y = scales.heap.pixel(limit as f64);
            canvas.dashes((LEFT, y), (right, y), MUTED);
        }
        for executor in executors {
            // More executors get coarser lines, which keeps the size of the chart about the same.
            draw_heap(
                canvas,
                executor,
                scales,
                1 + executors.len() as i32 / 3,
                color,
            );
        }
        draw_stops(canvas, executors, scales, color);
    })
}

fn label(unit: Unit, tick: f64) -> String {
    if tick == 0.0 {
        "0".to_owned()
    } else {
        unit.show(tick).replace('-', "−")
    }
}

fn draw_strip(canvas: &Canvas, bands: &[PlacedBand]) {
    let (bottom, top) = STRIP_PIXELS;
    let middle = (top + bottom) / 2;
    canvas.text("Stage", (LEFT - 5, middle), HPos::Right, MUTED);
    for band in bands {
        canvas.rectangle((band.left, top), (band.right, bottom), MUTED.mix(0.25));
        if let Some(label) = band
            .label
            .filter(|label| label.len() as i32 * DIGIT_PIXELS <= band.right - band.left)
        {
            canvas.text(
                label,
                ((band.left + band.right) / 2, middle),
                HPos::Center,
                INK,
            );
        }
    }
}

fn draw_frame(
    canvas: &Canvas,
    title: &str,
    axis: &Axis,
    steps: u32,
    bands: &[PlacedBand],
    right: i32,
) {
    let (bottom, top) = axis.pixels;
    for band in bands {
        canvas.rectangle((band.left, top), (band.right, bottom), SHADE);
    }
    canvas.text(title, (LEFT, top - 11), HPos::Left, INK);
    for tick in axis.ticks(steps) {
        let y = axis.pixel(tick);
        canvas.line([(LEFT, y), (right, y)], GRID, 1);
        canvas.text(&label(axis.unit, tick), (LEFT - 5, y), HPos::Right, MUTED);
    }
}

/// The pixel rows of the collections that share a column. Rows count downwards.
struct HeapColumn {
    x: i32,
    highest_before: i32,
    highest_after: i32,
    lowest_after: i32,
}

fn draw_heap(
    canvas: &Canvas,
    executor: &ExecutorTimeline,
    scales: &Scales,
    pixels: i32,
    color: RGBColor,
) {
    let mut columns = BTreeMap::new();
    for point in &executor.heap {
        let x = scales.time.pixel(point.at_ms);
        let [before, after] =
            [point.before_bytes, point.after_bytes].map(|bytes| scales.heap.pixel(bytes as f64));
        let first = HeapColumn {
            x,
            highest_before: before,
            highest_after: after,
            lowest_after: after,
        };
        let column = columns.entry(x / pixels).or_insert(first);
        column.highest_before = column.highest_before.min(before);
        column.highest_after = column.highest_after.min(after);
        column.lowest_after = column.lowest_after.max(after);
    }
    let teeth = columns.values().flat_map(|column| {
        [
            (column.x, column.highest_before),
            (column.x, column.lowest_after),
        ]
    });
    canvas.line(teeth.collect::<Vec<_>>(), color.mix(0.55), 1);
    canvas.line(
        columns
            .values()
            .map(|column| (column.x, column.highest_after))
            .collect::<Vec<_>>(),
        color,
        2,
    );
}

fn draw_stops(canvas: &Canvas, executors: &[ExecutorTimeline], scales: &Scales, color: RGBColor) {
    let floor = PAUSE_PIXELS.0;
    // One path for all the bars is a fifth of the size of an element for each.
    let bars = scales
        .longest(executors.iter().flat_map(pauses), 1)
        .into_iter();
    canvas.line(
        bars.flat_map(|(x, y)| [(x, floor), (x, y), (x, floor)])
            .collect::<Vec<_>>(),
        color,
        1,
    );
    canvas.line([(LEFT, floor), (scales.time.pixels.1, floor)], MUTED, 1);
    let all = executors.iter().flat_map(|executor| &executor.pauses);
    let full = all.filter(|pause| matches!(pause.kind, PauseKind::Full | PauseKind::Degenerated));
    for top in scales.longest(
        full.map(|pause| (pause.at_ms, pause.duration_ms)),
        MARKER_PIXELS,
    ) {
        canvas.dot(top, 3, ALERT);
    }
    for top in scales.longest(
        executors
            .iter()
            .flat_map(|executor| executor.stalls.iter().copied()),
        MARKER_PIXELS,
    ) {
        canvas.ring(top, 3, INK);
    }
}

fn describe(lead: &str, executors: &[ExecutorTimeline]) -> String {
    let executors = || executors.iter();
    let peak = executors()
        .flat_map(|executor| &executor.heap)
        .map(|point| point.before_bytes)
        .max();
    let longest = executors()
        .flat_map(pauses)
        .map(|(_, duration_ms)| duration_ms)
        .reduce(f64::max);
    format!(
        "{lead}: {}{}{}.",
        counted(
            executors().map(|executor| executor.pauses.len()).sum(),
            "pause"
        ),
        longest
            .map(|ms| format!(", the longest {}", Unit::Millis.show(ms)))
            .unwrap_or_default(),
        peak.map(|bytes| format!(", and a heap of up to {}", Unit::Bytes.show(bytes as f64)))
            .unwrap_or_default(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_one_long_pause() {
        let axis = |high, pixels| Axis::spanning(Unit::Millis, [high], pixels);
        let scales = Scales {
            time: axis(1e5, (0, 100)),
            heap: axis(1.0, HEAP_PIXELS),
            pause: axis(900.0, PAUSE_PIXELS),
        };
        let stops = (0..100_000).map(|at| (f64::from(at), if at == 41_234 { 900.0 } else { 5.0 }));
        let tops = scales.longest(stops, 1);
        assert_eq!(tops.len(), 101);
        assert_eq!(
            tops.iter()
                .filter(|top| top.1 == PAUSE_PIXELS.1)
                .collect::<Vec<_>>(),
            [&(41, PAUSE_PIXELS.1)]
        );
    }

    #[test]
    fn bands_never_overlap_and_narrow_ones_merge() {
        let scales = Scales::shared_by(&[], 1000.0, LEFT + 100 + RIGHT_MARGIN);
        let band = |(start_ms, end_ms): (f64, f64)| Band {
            start_ms,
            end_ms,
            label: Some(start_ms.to_string()),
        };
        let bands = [
            (400.0, 600.0),
            (0.0, 500.0),
            (100.0, 200.0),
            (700.0, 710.0),
            (720.0, 730.0),
        ]
        .map(band);
        let placed: Vec<_> = scales
            .place(&bands)
            .iter()
            .map(|it| (it.left - LEFT, it.right - LEFT, it.label))
            .collect();
        assert_eq!(
            placed,
            [(0, 50, Some("0")), (51, 60, Some("400")), (70, 73, None)]
        );
    }
}
