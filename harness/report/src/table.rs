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
        let mut table = Table {
            head: Vec::new(),
            rows: vec![Vec::new(); rows.len()],
        };
        for (column, heading) in headings.iter().enumerate() {
            if rows.iter().all(|row| row[column].text == UNKNOWN) {
                continue;
            }
            table.head.push(Entry {
                figure: rows[0][column].figure,
                ..Entry::text(*heading)
            });
            for (kept, row) in table.rows.iter_mut().zip(&rows) {
                kept.push(row[column].clone());
            }
        }
        table
    }

    /// Rows become columns. Each heading takes the alignment of what is now below it.
    pub(crate) fn transposed(self, corner: &str) -> Table {
        let mut rows = Vec::new();
        for heading in self.head {
            rows.push(vec![Entry {
                figure: false,
                ..heading
            }]);
        }
        for old_row in self.rows {
            for (row, entry) in rows.iter_mut().zip(old_row) {
                row.push(entry);
            }
        }
        let mut head = rows.remove(0);
        head[0] = Entry::text(corner);
        if let Some(first_row) = rows.first() {
            for (heading, below) in head.iter_mut().zip(first_row) {
                heading.figure = below.figure;
            }
        }
        Table { head, rows }
    }

    /// Tables of at most `columns` each, after the first column, which all of them repeat.
    pub(crate) fn split(&self, columns: usize) -> Vec<Table> {
        let mut parts = Vec::new();
        for start in (1..self.head.len()).step_by(columns) {
            let end = self.head.len().min(start + columns);
            let cut = |row: &Vec<Entry>| [&row[..1], &row[start..end]].concat();
            parts.push(Table {
                head: cut(&self.head),
                rows: self.rows.iter().map(cut).collect(),
            });
        }
        parts
    }
}
