//! A table of worded figures, which every format can lay out.

use gcbench_model::units::Unit;
use serde::Serialize;

/// Stands for a figure that is not known, which is not the same as 0.
pub(crate) const UNKNOWN: &str = "–";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Table {
    pub(crate) head: Vec<Entry>,
    pub(crate) rows: Vec<Vec<Entry>>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Entry {
    pub(crate) text: String,
    /// Said more quietly beside the text, such as a range.
    pub(crate) note: Option<String>,
    /// The colour of the series that the text names.
    pub(crate) swatch: Option<String>,
    /// The id of the part of the page that the text leads to.
    pub(crate) anchor: Option<String>,
    /// Aligned to the right and never wrapped.
    pub(crate) figure: bool,
    pub(crate) alert: bool,
}

impl Entry {
    pub(crate) fn text(text: impl Into<String>) -> Entry {
        Entry {
            text: text.into(),
            ..Entry::default()
        }
    }

    pub(crate) fn figure(text: impl Into<String>) -> Entry {
        Entry {
            figure: true,
            ..Entry::text(text)
        }
    }

    pub(crate) fn amount(unit: Unit, value: Option<f64>) -> Entry {
        Entry::figure(value.map_or(UNKNOWN.to_owned(), |value| unit.show(value)))
    }
}

impl Table {
    /// Takes its headings' alignment from its first row, and leaves out each column of which
    /// nothing is known.
    pub(crate) fn of_known(headings: &[&str], rows: Vec<Vec<Entry>>) -> Table {
        let known: Vec<_> = (0..headings.len())
            .filter(|&at| rows.iter().any(|row| row[at].text != UNKNOWN))
            .collect();
        Table {
            head: known
                .iter()
                .map(|&at| Entry {
                    figure: rows[0][at].figure,
                    ..Entry::text(headings[at])
                })
                .collect(),
            rows: rows
                .iter()
                .map(|row| known.iter().map(|&at| row[at].clone()).collect())
                .collect(),
        }
    }

    /// Rows become columns. Each heading takes the alignment of what is now below it.
    pub(crate) fn transposed(self, corner: &str) -> Table {
        let lines: Vec<_> = std::iter::once(self.head).chain(self.rows).collect();
        let column = |at: usize| {
            lines
                .iter()
                .map(|line| line[at].clone())
                .collect::<Vec<_>>()
        };
        let mut head = column(0);
        let mut rows: Vec<_> = (1..lines[0].len()).map(column).collect();
        head[0] = Entry::text(corner);
        for row in &mut rows {
            row[0].figure = false;
        }
        for (heading, below) in head.iter_mut().zip(rows.first().into_iter().flatten()) {
            heading.figure = below.figure;
        }
        Table { head, rows }
    }

    /// Tables of at most `columns` each, after the first column, which all of them repeat.
    pub(crate) fn split(&self, columns: usize) -> Vec<Table> {
        let part = |start: usize| {
            let cut = |line: &Vec<Entry>| {
                line[..1]
                    .iter()
                    .chain(line[start..].iter().take(columns))
                    .cloned()
                    .collect()
            };
            Table {
                head: cut(&self.head),
                rows: self.rows.iter().map(cut).collect(),
            }
        };
        (1..self.head.len()).step_by(columns).map(part).collect()
    }
}
