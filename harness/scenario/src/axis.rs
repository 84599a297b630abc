//! One axis of the matrix: the values of a setting, or named groups of settings.

use std::ops::Range;

use gcbench_logs::secret::{REDACTED, holds_secret};
use gcbench_model::settings::Kind;
use indexmap::IndexMap;

use crate::assign::{Assignments, Layer, Reader};
use crate::document::{Data, Entry};
use crate::limits::MAX_CELLS;
use crate::problem::{Place, Problem};
use crate::text::quoted;
use crate::{names, value};

pub(crate) struct Axis {
    pub(crate) place: Place,
    /// What stands before a value in the name of a cell. `None` for an axis of named groups.
    pub(crate) short_name: Option<String>,
    /// By a group's name, or by the normal form of a setting's value.
    choices: IndexMap<String, Choice>,
    /// The one value that `--set` has left.
    pinned: Option<usize>,
}

pub(crate) struct Choice {
    /// Unique on its axis, and free of secrets.
    pub(crate) label: String,
    pub(crate) assignments: Assignments,
}

impl Axis {
    pub(crate) fn of_groups(
        entry: &Entry,
        groups: &[Entry],
        reader: &Reader,
    ) -> Result<Axis, Problem> {
        let mut axis = Axis::empty(&entry.place, None, groups.len())?;
        for group in groups {
            let Data::Table { entries, .. } = &group.node.data else {
                return Err(not_a_group(entry, group));
            };
            let shown = if holds_secret(&group.key) {
                REDACTED
            } else {
                &group.key
            };
            axis.add(&group.key, shown, reader.group(entries, Layer::Matrix)?);
        }
        Ok(axis)
    }

    /// The axis that varies the setting `name`.
    pub(crate) fn of_values(name: &str, leaf: &Entry, reader: &Reader) -> Result<Axis, Problem> {
        let Data::List(items) = &leaf.node.data else {
            let message = format!("the axis {} must be a list of values", quoted(name));
            let help = "put its values in brackets; an axis of named groups cannot be called after \
                        a section";
            return Err(leaf.node.place.problem(message).help(help));
        };
        let kind = names::find(name).map(|setting| setting.kind);
        let needs_lists = matches!(kind, Some(Kind::Arguments | Kind::Paths));
        let mut axis = Axis::empty(&leaf.place, Some(names::key_of(name)), items.len())?;
        for item in items {
            if needs_lists && !matches!(item.data, Data::List(_)) {
                let message = format!("`{name}` is a list, so it varies as a list of lists");
                return Err(item
                    .place
                    .problem(message)
                    .help(r#"for example, [["a", "b"], ["c"]]"#));
            }
            let earlier = axis.choices.len();
            let index = axis.include(&leaf.with_node(item), reader)?;
            if index < earlier {
                let label = quoted(&axis.choice(index).label);
                let message = format!("the axis {} has the value {label} twice", quoted(name));
                let help = "to compare a cell with itself, name two empty groups";
                return Err(item.place.problem(message).help(help));
            }
        }
        Ok(axis)
    }

    fn empty(place: &Place, short_name: Option<&str>, value_count: usize) -> Result<Axis, Problem> {
        if value_count > MAX_CELLS {
            return Err(too_many_cells(place));
        }
        Ok(Axis {
            place: place.clone(),
            short_name: short_name.map(str::to_owned),
            choices: IndexMap::new(),
            pinned: None,
        })
    }

    pub(crate) fn choice(&self, index: usize) -> &Choice {
        &self.choices[index]
    }

    /// All that the scenario gives, whatever `--set` has left.
    pub(crate) fn choices(&self) -> impl ExactSizeIterator<Item = &Choice> {
        self.choices.values()
    }

    pub(crate) fn has_groups(&self) -> bool {
        self.short_name.is_none()
    }

    /// The values that `--set` has left.
    pub(crate) fn remaining(&self) -> Range<usize> {
        match self.pinned {
            Some(index) => index..index + 1,
            None => 0..self.choices.len(),
        }
    }

    /// Leaves only the value of a `--set` argument. A setting may be given one that was not listed.
    pub(crate) fn pin(&mut self, argument: &Entry, reader: &Reader) -> Result<(), Problem> {
        let index = if self.has_groups() {
            self.find(argument, reader)?
        } else {
            self.include(argument, reader)?
        };
        self.pinned = Some(index);
        Ok(())
    }

    /// The index of the value that a claim or `--set` names.
    pub(crate) fn find(&self, leaf: &Entry, reader: &Reader) -> Result<usize, Problem> {
        let (normal, shown) = if self.has_groups() {
            let name = leaf.node.scalar(&leaf.key)?;
            (name.to_owned(), name.to_owned())
        } else {
            let (name, assigned) = reader.assignment(leaf, Layer::Matrix)?;
            let shown = value::shown(&assigned.value, &name, &reader.redaction);
            (assigned.value.normal(), shown)
        };
        if let Some(index) = self.choices.get_index_of(&normal) {
            return Ok(index);
        }
        let message = format!(
            "the axis {} has no value {}",
            quoted(&leaf.key),
            quoted(&shown)
        );
        let labels = self.choices().map(|choice| choice.label.as_str());
        Err(leaf.node.place.problem(message).suggest(&shown, labels))
    }

    /// The index of the value that `leaf` gives a setting, which is added if it is new.
    fn include(&mut self, leaf: &Entry, reader: &Reader) -> Result<usize, Problem> {
        let (name, assigned) = reader.assignment(leaf, Layer::Matrix)?;
        let normal = assigned.value.normal();
        if let Some(index) = self.choices.get_index_of(&normal) {
            return Ok(index);
        }
        let shown = value::shown(&assigned.value, &name, &reader.redaction);
        self.add(&normal, &shown, Assignments::from([(name, assigned)]));
        Ok(self.choices.len() - 1)
    }

    fn add(&mut self, normal: &str, shown: &str, assignments: Assignments) {
        let label = if shown != normal {
            // Two hidden secrets would look the same.
            format!("{shown} #{}", self.choices.len() + 1)
        } else if shown.is_empty() {
            "(none)".to_owned()
        } else {
            shown.to_owned()
        };
        self.choices
            .insert(normal.to_owned(), Choice { label, assignments });
    }
}

pub(crate) fn too_many_cells(place: &Place) -> Problem {
    let message = format!("the matrix has more than {MAX_CELLS} cells");
    place
        .problem(message)
        .help("split the scenario into several")
}

fn not_a_group(axis: &Entry, group: &Entry) -> Problem {
    let dotted = format!("{}.{}", axis.key, group.key);
    if let Data::List(_) = group.node.data {
        return names::unknown(&dotted, &axis.place, &[]);
    }
    let message = format!("{} must be a group of settings", quoted(&dotted));
    group.place.problem(message).help(
        "name each group, as in `small = { cluster.heap = \"1g\" }`; `{}` is a group that changes \
         nothing",
    )
}
