//! Heaps and pauses over time.

use std::collections::BTreeMap;

use gcbench_logs::gc::PauseKind;
use gcbench_model::timeline::ExecutorTimeline;
use gcbench_model::units::Unit;
use plotters::style::text_anchor::HPos;
use plotters::style::{Color, RGBColor};

use super::axis::Axis;
use super::canvas::{Canvas, Chart, Point, WIDTH};
use super::colors::{ALERT, GRID, INK, MUTED, SHADE};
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

/// When a pause or a stall began, and how long it took, in milliseconds.
type Stop = (f64, f64);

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
        let mut times_ms = vec![until_ms];
        let mut sizes_bytes = Vec::new();
        let mut durations_ms = Vec::new();
        for executor in executors {
            for point in &executor.heap {
                times_ms.push(point.at_ms);
                sizes_bytes.push(point.before_bytes.max(point.after_bytes) as f64);
            }
            if let Some(max_bytes) = executor.max_heap_bytes {
                sizes_bytes.push(max_bytes as f64);
            }
            for pause in &executor.pauses {
                times_ms.push(pause.at_ms);
                durations_ms.push(pause.duration_ms);
            }
            for &(at_ms, duration_ms) in &executor.stalls {
                times_ms.push(at_ms);
                durations_ms.push(duration_ms);
            }
        }
        Scales {
            time: Axis::spanning(Unit::Millis, times_ms, (LEFT, width - RIGHT_MARGIN)),
            heap: Axis::spanning(Unit::Bytes, sizes_bytes, HEAP_PIXELS),
            pause: Axis::spanning(Unit::Millis, durations_ms, PAUSE_PIXELS),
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
            let label = band.label.as_deref();
            let Some(last) = placed.last_mut() else {
                placed.push(PlacedBand { left, right, label });
                continue;
            };
            if right <= last.right {
                continue;
            }
            if right - last.left < BAND_PIXELS {
                last.right = right;
                last.label = None;
            } else {
                let left = left.max(last.right + 1);
                placed.push(PlacedBand { left, right, label });
            }
        }
        placed
    }

    /// The longest stop in each `pixels` of width, which bounds the size of the chart and keeps its
    /// peaks.
    fn longest(&self, stops: impl IntoIterator<Item = Stop>, pixels: i32) -> Vec<Point> {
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
        draw_times(canvas, &scales.time, if width > WIDTH { 12 } else { 6 });
        let limits = executors
            .iter()
            .filter_map(|executor| executor.max_heap_bytes);
        if let Some(limit_bytes) = limits.max() {
            let y = scales.heap.pixel(limit_bytes as f64);
            canvas.dashes((LEFT, y), (right, y), MUTED);
        }
        // More executors get coarser lines, which keeps the size of the chart about the same.
        let column_pixels = 1 + executors.len() as i32 / 3;
        for executor in executors {
            draw_heap(canvas, executor, scales, column_pixels, color);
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

fn draw_times(canvas: &Canvas, axis: &Axis, steps: u32) {
    let bottom = PAUSE_PIXELS.0;
    let last_label_x = axis.pixels.1 + RIGHT_MARGIN - 16;
    for tick in axis.ticks(steps) {
        let x = axis.pixel(tick);
        let at = (x.min(last_label_x), bottom + 13);
        canvas.line([(x, bottom), (x, bottom + 4)], MUTED, 1);
        canvas.text(&label(Unit::Millis, tick), at, HPos::Center, MUTED);
    }
}

fn draw_strip(canvas: &Canvas, bands: &[PlacedBand]) {
    let (bottom, top) = STRIP_PIXELS;
    let middle = (top + bottom) / 2;
    canvas.text("Stage", (LEFT - 5, middle), HPos::Right, MUTED);
    for band in bands {
        canvas.rectangle((band.left, top), (band.right, bottom), MUTED.mix(0.25));
        if let Some(label) = band.label
            && label.len() as i32 * DIGIT_PIXELS <= band.right - band.left
        {
            let x = (band.left + band.right) / 2;
            canvas.text(label, (x, middle), HPos::Center, INK);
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
        let before = scales.heap.pixel(point.before_bytes as f64);
        let after = scales.heap.pixel(point.after_bytes as f64);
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
    let mut in_use = Vec::new();
    let mut after_collections = Vec::new();
    for column in columns.values() {
        in_use.push((column.x, column.highest_before));
        in_use.push((column.x, column.lowest_after));
        after_collections.push((column.x, column.highest_after));
    }
    canvas.line(in_use, color.mix(0.55), 1);
    canvas.line(after_collections, color, 2);
}

fn draw_stops(canvas: &Canvas, executors: &[ExecutorTimeline], scales: &Scales, color: RGBColor) {
    let mut pauses = Vec::new();
    let mut full_pauses = Vec::new();
    let mut stalls = Vec::new();
    for executor in executors {
        for pause in &executor.pauses {
            pauses.push((pause.at_ms, pause.duration_ms));
            if matches!(pause.kind, PauseKind::Full | PauseKind::Degenerated) {
                full_pauses.push((pause.at_ms, pause.duration_ms));
            }
        }
        stalls.extend_from_slice(&executor.stalls);
    }

    // One path for all the bars is a fifth of the size of an element for each.
    let floor = PAUSE_PIXELS.0;
    let mut bars = Vec::new();
    for (x, y) in scales.longest(pauses, 1) {
        bars.extend([(x, floor), (x, y), (x, floor)]);
    }
    canvas.line(bars, color, 1);
    canvas.line([(LEFT, floor), (scales.time.pixels.1, floor)], MUTED, 1);
    for top in scales.longest(full_pauses, MARKER_PIXELS) {
        canvas.dot(top, 3, ALERT);
    }
    for top in scales.longest(stalls, MARKER_PIXELS) {
        canvas.ring(top, 3, INK);
    }
}

fn describe(lead: &str, executors: &[ExecutorTimeline]) -> String {
    let mut pauses = 0;
    let mut longest_ms: f64 = 0.0;
    let mut peak_bytes = None;
    for executor in executors {
        for pause in &executor.pauses {
            pauses += 1;
            longest_ms = longest_ms.max(pause.duration_ms);
        }
        for point in &executor.heap {
            peak_bytes = peak_bytes.max(Some(point.before_bytes));
        }
    }
    let mut text = format!("{lead}: {}", counted(pauses, "pause"));
    if pauses > 0 {
        text += &format!(", the longest {}", Unit::Millis.show(longest_ms));
    }
    if let Some(bytes) = peak_bytes {
        text += &format!(", and a heap of up to {}", Unit::Bytes.show(bytes as f64));
    }
    text + "."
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
