//! Lays out styled text and tables for a terminal. All text goes through [`plain`] on its way in.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};

use crate::table::{Entry, Table};
use crate::text::plain;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
const ALERT: Style = AnsiColor::Red.on_default().bold();
const NARROWEST: usize = 40;
const GAP: usize = 2;
/// A table's first column wraps down to this width before the other columns move to a second table.
const NARROWEST_NAMES: usize = 20;
/// A later column of words wraps at this width.
const WIDEST_WORDS: usize = 38;

pub(crate) struct Screen {
    width: usize,
    text: String,
}

impl Screen {
    pub(crate) fn new(width: usize) -> Screen {
        Screen {
            width: width.max(NARROWEST),
            text: String::new(),
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }

    pub(crate) fn blank(&mut self) {
        self.text.push('\n');
    }

    pub(crate) fn paragraph(&mut self, text: &str, style: Style) {
        self.labelled("", Style::new(), text, style);
    }

    /// Text that hangs to the right of a label.
    pub(crate) fn labelled(&mut self, label: &str, label_style: Style, text: &str, style: Style) {
        let indent = display_width(label);
        for (at, line) in wrap(text, self.width.saturating_sub(indent))
            .iter()
            .enumerate()
        {
            let lead = if at == 0 {
                format!("{label_style}{label}{label_style:#}")
            } else {
                " ".repeat(indent)
            };
            self.text += &format!("{lead}{style}{line}{style:#}\n");
        }
    }

    /// Short items in a row, which breaks only between them.
    pub(crate) fn items(&mut self, items: &[String], separator: &str) {
        let mut lines = Vec::<String>::new();
        for item in items {
            match lines.last_mut() {
                Some(line) if display_width(&format!("{line}{separator}{item}")) <= self.width => {
                    *line += &format!("{separator}{item}");
                }
                _ => lines.push(item.clone()),
            }
        }
        lines
            .iter()
            .for_each(|line| self.paragraph(line, Style::new()));
    }

    /// A line of a drawing, whose spaces matter.
    pub(crate) fn drawn(&mut self, pieces: &[(&str, Style)]) {
        for (text, style) in pieces {
            self.text += &format!("{style}{}{style:#}", plain(text));
        }
        self.blank();
    }

    /// A line to copy, which a break would spoil.
    pub(crate) fn unwrapped(&mut self, indent: usize, line: &str) {
        self.text += &format!("{:indent$}{}\n", "", plain(line));
    }

    /// A column of names and columns of figures, without their notes.
    pub(crate) fn table(&mut self, table: &Table) {
        let fits = |part: &Table| {
            let (names, figures) = widths(part);
            names.min(NARROWEST_NAMES) + span(&figures) <= self.width
        };
        let splits = (1..table.head.len())
            .rev()
            .map(|columns| table.split(columns));
        let parts = splits
            .into_iter()
            .find(|parts| parts.iter().all(fits))
            .unwrap_or_else(|| table.split(1));
        for (at, part) in parts.iter().enumerate() {
            if at > 0 {
                self.blank();
            }
            let (names, figures) = widths(part);
            let widths = [
                vec![names.min(self.width.saturating_sub(span(&figures)))],
                figures,
            ]
            .concat();
            self.row(&part.head, &widths, true);
            for row in &part.rows {
                self.row(row, &widths, false);
            }
        }
    }

    fn row(&mut self, row: &[Entry], widths: &[usize], is_head: bool) {
        let wrapped: Vec<_> = row
            .iter()
            .zip(widths)
            .map(|(entry, &width)| wrap(&entry.text, width))
            .collect();
        let height = wrapped.iter().map(Vec::len).max().unwrap_or(0);
        for at in 0..height {
            let mut line = String::new();
            for (column, ((entry, lines), width)) in
                row.iter().zip(&wrapped).zip(widths).enumerate()
            {
                // Headings sit on their column; entries hang from the top of their row.
                let index = if is_head {
                    (at + lines.len()).checked_sub(height)
                } else {
                    Some(at)
                };
                let text = index
                    .and_then(|index| lines.get(index))
                    .map_or("", String::as_str);
                let style = match (is_head, entry.alert) {
                    _ if text.is_empty() => Style::new(),
                    (true, _) => BOLD,
                    (false, true) => ALERT,
                    (false, false) => Style::new(),
                };
                let pad = " ".repeat(width.saturating_sub(display_width(text)));
                line += &" ".repeat(if column == 0 { 0 } else { GAP });
                line += &match entry.figure {
                    true => format!("{pad}{style}{text}{style:#}"),
                    false => format!("{style}{text}{style:#}{pad}"),
                };
            }
            self.text += line.trim_end();
            self.blank();
        }
    }
}

/// What the names would like, and what each column of figures needs with its heading on two lines.
fn widths(table: &Table) -> (usize, Vec<usize>) {
    let widest = |at: usize| {
        table
            .rows
            .iter()
            .map(|row| display_width(&plain(&row[at].text)))
            .max()
            .unwrap_or(0)
    };
    let heading = |at: usize| {
        let text = &table.head[at].text;
        let breaks = text
            .match_indices(' ')
            .map(|(at, _)| display_width(&text[..at]).max(display_width(&text[at + 1..])));
        breaks.min().unwrap_or(display_width(text))
    };
    let most = |at: usize| {
        if at == 0 || table.head[at].figure {
            usize::MAX
        } else {
            WIDEST_WORDS
        }
    };
    let width = |at: usize| widest(at).max(heading(at)).min(most(at));
    (width(0), (1..table.head.len()).map(width).collect())
}

fn span(figures: &[usize]) -> usize {
    figures.iter().map(|width| width + GAP).sum()
}

/// Breaks only at spaces where it can, so that flags and paths stay whole.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = Options::new(width.max(1))
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .wrap_algorithm(WrapAlgorithm::FirstFit);
    textwrap::wrap(&plain(text), options)
        .into_iter()
        .map(String::from)
        .collect()
}
