//! Wall time against heap, for each trial of a search.

use gcbench_model::units::Unit;
use gcbench_verdict::tune::Tuning;
use plotters::style::text_anchor::HPos;

use crate::chart::{ALERT, Axis, Chart, GRID, INK, MUTED, WIDTH, series};

const LEFT: i32 = 52;
const RIGHT: i32 = WIDTH - 24;
/// Failed trials stand in a row above the scale.
const FAILED: i32 = 26;
const TOP: i32 = 46;
const BOTTOM: i32 = 190;

pub(crate) fn draw(tuning: &Tuning) -> Chart {
    let cells = &tuning.searched;
    // The heaps shrink in proportion, so a linear scale would squeeze the cliff into its corner.
    let largest = cells
        .iter()
        .map(|cell| cell.heap_bytes as f64)
        .fold(1.0, f64::max);
    let halvings = |heap_bytes: u64| (largest / heap_bytes as f64).log2();
    let most_halvings = cells
        .iter()
        .map(|cell| halvings(cell.heap_bytes))
        .fold(1.0, f64::max);
    let heaps = Axis::spanning(Unit::Count, [most_halvings], (RIGHT, LEFT + 12));
    let times = Axis::spanning(
        Unit::Millis,
        cells.iter().flat_map(|cell| cell.figures.clone()),
        (BOTTOM, TOP),
    );
    let largest_failing = cells
        .iter()
        .filter(|cell| cell.failed > 0)
        .map(|cell| cell.heap_bytes)
        .max();
    let failing = largest_failing
        .map(|bytes| format!("; the job failed at {}", Unit::Bytes.show(bytes as f64)));
    let alt = format!(
        "Wall time against {} heap sizes{}",
        cells.len(),
        failing.unwrap_or_default()
    );
    Chart::draw((WIDTH, BOTTOM + 22), alt, |canvas| {
        for tick in times.ticks(4) {
            let y = times.pixel(tick);
            canvas.line(
                [(LEFT, y), (RIGHT, y)],
                if tick == 0.0 { MUTED } else { GRID },
                1,
            );
            canvas.text(&Unit::Millis.show(tick), (LEFT - 6, y), HPos::Right, MUTED);
        }
        for tick in heaps.ticks(4) {
            canvas.text(
                &Unit::Bytes.show(largest / tick.exp2()),
                (heaps.pixel(tick), BOTTOM + 13),
                HPos::Center,
                MUTED,
            );
        }
        if largest_failing.is_some() {
            canvas.text("failed", (LEFT - 6, FAILED), HPos::Right, ALERT);
        }
        for cell in cells {
            let x = heaps.pixel(halvings(cell.heap_bytes));
            if tuning.recommended.as_ref() == Some(&cell.name) {
                canvas.dashes((x, FAILED - 10), (x, BOTTOM), INK);
                canvas.text(
                    "recommended",
                    (x, 8),
                    if x < WIDTH / 2 {
                        HPos::Left
                    } else {
                        HPos::Right
                    },
                    INK,
                );
            }
            if cell.failed > 0 {
                canvas.cross((x, FAILED), ALERT);
            }
            cell.figures
                .iter()
                .for_each(|wall_ms| canvas.dot((x, times.pixel(*wall_ms)), 3, series(0)));
        }
    })
}
