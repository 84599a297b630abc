//! The parts as bars of text, each under the whole that it divides.

use anstyle::AnsiColor::{self, Blue, BrightBlack, Cyan, Green, Magenta, Red, Yellow};
use anstyle::Style;

use super::view::{MemoryView, Part};
use crate::screen::{BOLD, DIM};

const NAME_WIDTH: usize = 15;
/// The nearest that any terminal has to each of the charts' series.
const COLORS: [AnsiColor; 7] = [Blue, Yellow, Green, Magenta, Cyan, Red, BrightBlack];

pub(super) struct Line {
    pub(super) label: String,
    pub(super) label_style: Style,
    pub(super) bar: String,
    pub(super) bar_style: Style,
}

pub(super) fn lines(view: &MemoryView, width: usize) -> Vec<Line> {
    let size_width = view.parts.iter().map(|part| part.size.len()).max();
    let size_width = size_width.unwrap_or(0);
    let mut lines = Vec::new();
    for part in &view.parts {
        let name = "  ".repeat(part.depth) + part.name;
        let label = format!("{name:NAME_WIDTH$} {:>size_width$}", part.size);
        let (label_style, bar_style) = match part.series {
            None => (BOLD, DIM),
            Some(series) => (Style::new(), COLORS[series].on_default()),
        };
        lines.push(Line {
            bar: bar(part, width.saturating_sub(label.len() + 2).max(1)),
            label,
            label_style,
            bar_style,
        });
    }
    lines
}

fn bar(part: &Part, columns: usize) -> String {
    if part.width_percent == 0.0 {
        return String::new();
    }
    let column = |percent: f64| ((percent / 100.0 * columns as f64).round() as usize).min(columns);
    // However small, a part shows.
    let start = column(part.start_percent).min(columns - 1);
    let length = column(part.start_percent + part.width_percent)
        .saturating_sub(start)
        .max(1);
    format!(
        "  {:start$}{}",
        "",
        if part.series.is_some() { "█" } else { "━" }.repeat(length)
    )
}
