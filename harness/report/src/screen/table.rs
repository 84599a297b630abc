//! Draws a table for a terminal. comfy-table sizes, wraps and aligns the columns.

use anstyle::Style;
use comfy_table::{CellAlignment, ColumnConstraint, TableComponent, Width, presets};
use textwrap::core::display_width;

use super::style::{ALERT, BOLD};
use super::wrap::wrap;
use crate::table::{Entry, Table};
use crate::text::plain;

const GAP: &str = "  ";
/// The first column wraps down to this width before the other columns move to a second table.
const NARROWEST_NAMES: usize = 20;
/// A later column of words wraps at this width.
const WIDEST_WORDS: usize = 38;

// comfy-table can colour only through crossterm, which we do not build. So it draws its borders
// with these characters, which `plain` lets into no entry, and `paint` finds the entries by them.
const COLUMN_BORDER: char = '\u{1f}';
const ROW_BORDER: char = '\u{1e}';

/// A table that is too wide becomes several, each of which repeats the first column.
pub(super) fn draw(table: &Table, width: usize) -> String {
    for columns in (1..table.head.len()).rev() {
        let parts = table.split(columns);
        let layouts: Vec<Layout> = parts.iter().map(Layout::new).collect();
        if columns == 1 || layouts.iter().all(|layout| layout.fits(width)) {
            let mut drawn = Vec::new();
            for (part, layout) in parts.iter().zip(layouts) {
                drawn.push(paint(part, layout.lines(width)));
            }
            return drawn.join("\n");
        }
    }
    String::new()
}

struct Layout {
    grid: comfy_table::Table,
    /// What the first column needs so as not to wrap.
    names_width: usize,
    /// What the other columns take, each with the gap before it.
    others_width: usize,
}

impl Layout {
    fn new(table: &Table) -> Layout {
        let mut grid = comfy_table::Table::new();
        grid.load_preset(presets::NOTHING)
            .set_style(TableComponent::VerticalLines, COLUMN_BORDER)
            .set_style(TableComponent::HeaderLines, ROW_BORDER)
            .set_style(TableComponent::HorizontalLines, ROW_BORDER)
            .set_header(vec![""; table.head.len()]);
        for row in &table.rows {
            grid.add_row(row.iter().map(|entry| plain(&entry.text)));
        }
        grid.set_header(headings(&table.head, &grid.column_max_content_widths()));

        let widths = grid.column_max_content_widths();
        let mut others_width = 0;
        for (at, column) in grid.column_iter_mut().enumerate() {
            let mut width = usize::from(widths[at]);
            column.set_padding((0, 0));
            if table.head[at].figure {
                column.set_cell_alignment(CellAlignment::Right);
            } else if at > 0 {
                width = width.min(WIDEST_WORDS);
                column.set_constraint(at_most(WIDEST_WORDS));
            }
            if at > 0 {
                others_width += GAP.len() + width;
            }
        }
        Layout {
            grid,
            names_width: usize::from(widths[0]),
            others_width,
        }
    }

    fn fits(&self, width: usize) -> bool {
        self.names_width.min(NARROWEST_NAMES) + self.others_width <= width
    }

    /// The first column gets what the others leave of `width`.
    fn lines(mut self, width: usize) -> Vec<String> {
        let names = at_most(width.saturating_sub(self.others_width));
        self.grid.set_constraints([names]).lines().collect()
    }
}

fn at_most(width: usize) -> ColumnConstraint {
    ColumnConstraint::UpperBoundary(Width::Fixed(u16::try_from(width).unwrap_or(u16::MAX)))
}

/// A heading that is wider than its entries takes two lines. All end on the same line.
fn headings(head: &[Entry], entry_widths: &[u16]) -> Vec<String> {
    let mut wrapped = Vec::new();
    let mut height = 0;
    for (heading, &entry_width) in head.iter().zip(entry_widths) {
        let width = width_on_two_lines(&plain(&heading.text)).max(entry_width.into());
        let lines = wrap(&heading.text, width);
        height = height.max(lines.len());
        wrapped.push(lines);
    }
    let mut headings = Vec::new();
    for lines in wrapped {
        headings.push("\n".repeat(height - lines.len()) + &lines.join("\n"));
    }
    headings
}

fn width_on_two_lines(text: &str) -> usize {
    let mut narrowest = display_width(text);
    for (at, _) in text.match_indices(' ') {
        let width = display_width(&text[..at]).max(display_width(&text[at + 1..]));
        narrowest = narrowest.min(width);
    }
    narrowest
}

/// Styles the entries in comfy-table's lines, and takes its borders out.
fn paint(table: &Table, lines: Vec<String>) -> String {
    let mut text = String::new();
    // The headings are row 0.
    let mut row = 0;
    for line in lines {
        if line.contains(ROW_BORDER) {
            row += 1;
            continue;
        }
        let mut entries = Vec::new();
        for (column, padded) in line.split(COLUMN_BORDER).enumerate() {
            if row == 0 {
                entries.push(styled(padded, BOLD));
            } else if table.rows[row - 1][column].alert {
                entries.push(styled(padded, ALERT));
            } else {
                entries.push(padded.to_owned());
            }
        }
        text += entries.join(GAP).trim_end();
        text.push('\n');
    }
    text
}

/// The padding stays outside the style, so that a line's end can be trimmed.
fn styled(padded: &str, style: Style) -> String {
    let words = padded.trim();
    if words.is_empty() {
        return padded.to_owned();
    }
    padded.replacen(words, &format!("{style}{words}{style:#}"), 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alert_is_found_below_wrapped_names_that_hold_the_borders() {
        let name = format!("a{ROW_BORDER}b{COLUMN_BORDER}c and more words than fit a line");
        let alert = Entry {
            alert: true,
            ..Entry::figure("30%")
        };
        let rows = vec![
            vec![Entry::text(name), Entry::figure("1%")],
            vec![Entry::text("last"), alert],
        ];
        let drawn = draw(&Table::of_known(&["Stage", "GC share"], rows), 40);
        let expected = [
            format!("{:38}{BOLD}GC{BOLD:#}", ""),
            format!("{BOLD}Stage{BOLD:#}{:30}{BOLD}share{BOLD:#}", ""),
            r"a\u{1e}b\u{1f}c and more words        1%".to_owned(),
            "than fit a line".to_owned(),
            format!("{:37}{ALERT}30%{ALERT:#}", "last"),
        ];
        assert_eq!(drawn.lines().collect::<Vec<_>>(), expected);
    }
}
