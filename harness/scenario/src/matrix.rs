//! The axes of a scenario, and the cells that they span.

use std::collections::HashMap;

use gcbench_logs::secret::{REDACTED, holds_secret};
use gcbench_model::settings::Kind;
use indexmap::IndexMap;

use super::assign::{Assigned, Assignments, Layer, Reader};
use super::document::{Data, Entry, Node, leaves};
use super::error::{Place, Problem, quoted};
use super::{MAX_CELLS, table};

/// A cell, as the index of its value on each axis.
pub(super) type Point = Vec<usize>;

#[derive(Default)]
pub(super) struct Matrix {
    pub(super) axes: IndexMap<String, Axis>,
}

pub(super) struct Axis {
    place: Place,
    /// What stands before a value in the name of a cell. `None` for an axis of named groups.
    short_name: Option<String>,
    /// By a group's name, or by the normal form of a setting's value.
    values: IndexMap<String, Choice>,
    pinned: Option<usize>,
}

struct Choice {
    /// Unique on its axis, and free of secrets.
    label: String,
    assignments: Assignments,
}

impl Axis {
    pub(super) fn label(&self, index: usize) -> &str {
        &self.values[index].label
    }

    pub(super) fn has_groups(&self) -> bool {
        self.short_name.is_none()
    }

    pub(super) fn varies(&self) -> bool {
        self.values.len() > 1
    }

    /// The values that `--set` has left.
    pub(super) fn live(&self) -> std::ops::Range<usize> {
        self.pinned
            .map_or(0..self.values.len(), |index| index..index + 1)
    }

    fn add(&mut self, normal: String, shown: String, assignments: Assignments) -> usize {
        let label = match shown {
            _ if shown != normal => format!("{shown} #{}", self.values.len() + 1),
            _ if shown.is_empty() => "(none)".to_owned(),
            _ => shown,
        };
        self.values
            .insert_full(normal, Choice { label, assignments })
            .0
    }

    /// The index of the value that `leaf` gives a setting, and whether it had to be added.
    fn include(&mut self, leaf: &Entry, reader: &mut Reader) -> Result<(usize, bool), Problem> {
        let (name, assigned) = reader.assignment(leaf, Layer::Matrix)?;
        let (normal, shown) = (
            assigned.value.normal(),
            super::value::shown(&assigned.value, &name, &reader.redaction),
        );
        Ok(match self.values.get_index_of(&normal) {
            Some(index) => (index, false),
            None => (self.add(normal, shown, [(name, assigned)].into()), true),
        })
    }

    /// The index of the value that a claim or `--set` names.
    pub(super) fn find(&self, leaf: &Entry, reader: &mut Reader) -> Result<usize, Problem> {
        let (normal, shown) = if self.short_name.is_some() {
            let (name, assigned) = reader.assignment(leaf, Layer::Matrix)?;
            (
                assigned.value.normal(),
                super::value::shown(&assigned.value, &name, &reader.redaction),
            )
        } else {
            let name = leaf.node.scalar(&leaf.key)?;
            (name.to_owned(), name.to_owned())
        };
        self.values.get_index_of(&normal).ok_or_else(|| {
            let message = format!(
                "the axis {} has no value {}",
                quoted(&leaf.key),
                quoted(&shown)
            );
            leaf.node
                .place
                .problem(message)
                .suggest(&shown, self.values.values().map(|it| it.label.as_str()))
        })
    }
}

impl Matrix {
    pub(super) fn read(entries: &[Entry], reader: &mut Reader) -> Result<Matrix, Problem> {
        let mut matrix = Matrix::default();
        for entry in entries {
            match &entry.node.data {
                Data::Table {
                    entries: groups, ..
                } if !table::is_reserved(&entry.key) => {
                    matrix.add(&entry.key, named_axis(entry, groups, reader)?)?;
                }
                Data::Table {
                    entries: groups, ..
                } if groups.iter().any(|group| {
                    matches!(
                        group.node.data,
                        Data::Table {
                            in_braces: true,
                            ..
                        }
                    )
                }) =>
                {
                    let message = format!(
                        "an axis of named groups cannot be called {}",
                        quoted(&entry.key)
                    );
                    let help = "that is how the names of settings start: choose another name, such as `variant`";
                    return Err(entry.place.problem(message).help(help));
                }
                _ => {
                    for leaf in leaves([entry]) {
                        let name = table::canonical(&leaf.key)
                            .ok_or_else(|| table::unknown(&leaf.key, &leaf.place, &[]))?;
                        matrix.add(name, list_axis(name, &leaf, reader)?)?;
                    }
                }
            }
        }
        matrix.check_overlap()?;
        matrix.lengthen_ambiguous_names();
        Ok(matrix)
    }

    fn add(&mut self, name: &str, axis: Axis) -> Result<(), Problem> {
        if axis.values.is_empty() {
            return Err(axis
                .place
                .problem(format!("the axis {} has no values", quoted(name))));
        }
        if let Some(earlier) = self.axes.get(name) {
            return Err(axis
                .place
                .problem(format!("two axes set {}", quoted(name)))
                .also(&earlier.place));
        }
        self.axes.insert(name.to_owned(), axis);
        Ok(())
    }

    fn check_overlap(&self) -> Result<(), Problem> {
        let mut setters: HashMap<&str, (&str, &Place)> = HashMap::new();
        for (axis_name, axis) in &self.axes {
            for (name, assigned) in axis.values.values().flat_map(|choice| &choice.assignments) {
                let (first, place) = *setters
                    .entry(name)
                    .or_insert((axis_name, &assigned.key_place));
                if first != axis_name {
                    let (first, second, name) = (quoted(first), quoted(axis_name), quoted(name));
                    let problem = assigned
                        .key_place
                        .problem(format!("two axes set {name}: {first} and {second}"));
                    return Err(problem
                        .also(place)
                        .help("one would undo the other: merge them into one axis"));
                }
            }
        }
        Ok(())
    }

    fn lengthen_ambiguous_names(&mut self) {
        let mut uses: HashMap<Option<String>, usize> = HashMap::new();
        for axis in self.axes.values() {
            *uses.entry(axis.short_name.clone()).or_default() += 1;
        }
        for (name, axis) in &mut self.axes {
            if axis.short_name.is_some() && uses[&axis.short_name] > 1 {
                axis.short_name = Some(name.clone());
            }
        }
    }

    /// The position of the axis that `written` refers to.
    pub(super) fn position(&self, written: &str) -> Option<usize> {
        self.axes
            .get_index_of(table::canonical(written).unwrap_or(written))
    }

    /// Pins each axis that an argument names, and returns the other arguments. The last word on a
    /// name counts.
    pub(super) fn pin(
        &mut self,
        arguments: &[Entry],
        reader: &mut Reader,
    ) -> Result<Assignments, Problem> {
        let mut overrides = Assignments::new();
        for argument in arguments {
            if let Some(position) = self.position(&argument.key) {
                let axis = &mut self.axes[position];
                axis.pinned = Some(match axis.short_name {
                    Some(_) => axis.include(argument, reader)?.0,
                    None => axis.find(argument, reader)?,
                });
            } else if table::canonical(&argument.key).is_some() {
                overrides.extend([reader.assignment(argument, Layer::Override)?]);
            } else {
                let params = reader.param_names();
                let others: Vec<&str> = self
                    .axes
                    .keys()
                    .chain(&params)
                    .map(String::as_str)
                    .collect();
                return Err(table::unknown(&argument.key, &argument.place, &others));
            }
        }
        Ok(overrides)
    }

    /// Every cell, with the last axis changing fastest.
    pub(super) fn points(&self) -> Result<Vec<Point>, Problem> {
        let mut count = 1;
        for axis in self.axes.values() {
            count *= axis.live().len();
            if count > MAX_CELLS {
                return Err(too_many_cells(&axis.place));
            }
        }
        let point = |mut number: usize| {
            let mut stride = count;
            let index = |axis: &Axis| {
                number %= stride;
                stride /= axis.live().len();
                axis.live().start + number / stride
            };
            self.axes.values().map(index).collect()
        };
        Ok((0..count).map(point).collect())
    }

    /// The position of `point` in [`Matrix::points`], unless `--set` has removed it.
    pub(super) fn number(&self, point: &[usize]) -> Option<usize> {
        self.axes
            .values()
            .zip(point)
            .try_fold(0, |number, (axis, index)| {
                axis.live()
                    .contains(index)
                    .then(|| number * axis.live().len() + index - axis.live().start)
            })
    }

    /// Whether any value of any axis gives the setting `name`.
    pub(super) fn sets(&self, name: &str) -> bool {
        self.axes
            .values()
            .flat_map(|axis| axis.values.values())
            .any(|choice| choice.assignments.contains_key(name))
    }

    pub(super) fn place(&self) -> Place {
        self.axes
            .first()
            .map_or(Place::Nowhere, |(_, axis)| axis.place.clone())
    }

    pub(super) fn assignments(&self, point: &[usize]) -> impl Iterator<Item = (String, Assigned)> {
        self.axes
            .values()
            .zip(point)
            .flat_map(|(axis, index)| axis.values[*index].assignments.clone())
    }

    /// Those of the axes that have only one value left.
    pub(super) fn fixed_assignments(&self) -> impl Iterator<Item = (String, Assigned)> {
        let fixed = self.axes.values().filter(|axis| axis.live().len() == 1);
        fixed.flat_map(|axis| axis.values[axis.live().start].assignments.clone())
    }

    pub(super) fn labels(&self, point: &[usize]) -> IndexMap<String, String> {
        self.axes
            .iter()
            .zip(point)
            .map(|((name, axis), index)| (name.clone(), axis.label(*index).to_owned()))
            .collect()
    }

    /// The names of its groups, then the values of its settings.
    pub(super) fn cell_name(&self, point: &[usize]) -> String {
        let mut values: Vec<_> = self.axes.values().zip(point).collect();
        values.sort_by_key(|(axis, _)| axis.short_name.is_some());
        let part = |(axis, index): (&Axis, &usize)| match &axis.short_name {
            Some(name) => format!("{name}={}", axis.label(*index)),
            None => axis.label(*index).to_owned(),
        };
        if values.is_empty() {
            "default".to_owned()
        } else {
            values.into_iter().map(part).collect::<Vec<_>>().join(", ")
        }
    }

    /// A setting among `overrides` in which the two cells would otherwise differ.
    pub(super) fn erased_difference<'o>(
        &self,
        a: &[usize],
        b: &[usize],
        overrides: &'o Assignments,
    ) -> Option<&'o str> {
        let [a, b] = [a, b].map(|point| self.assignments(point).collect::<Assignments>());
        let differs =
            |name: &&String| a.get(*name).map(|it| &it.value) != b.get(*name).map(|it| &it.value);
        overrides.keys().find(differs).map(String::as_str)
    }
}

fn too_many_cells(place: &Place) -> Problem {
    place
        .problem(format!("the matrix has more than {MAX_CELLS} cells"))
        .help("split the scenario into several")
}

fn empty_axis(
    entry: &Entry,
    short_name: Option<&str>,
    value_count: usize,
) -> Result<Axis, Problem> {
    if value_count > MAX_CELLS {
        return Err(too_many_cells(&entry.place));
    }
    let short_name = short_name.map(str::to_owned);
    Ok(Axis {
        place: entry.place.clone(),
        short_name,
        values: IndexMap::new(),
        pinned: None,
    })
}

fn named_axis(entry: &Entry, groups: &[Entry], reader: &mut Reader) -> Result<Axis, Problem> {
    let mut axis = empty_axis(entry, None, groups.len())?;
    for group in groups {
        let Data::Table { entries, .. } = &group.node.data else {
            let dotted = format!("{}.{}", entry.key, group.key);
            return Err(match group.node.data {
                Data::List(_) => table::unknown(&dotted, &entry.place, &[]),
                _ => group.place.problem(format!("{} must be a group of settings", quoted(&dotted))).help(
                    "name each group, as in `small = { cluster.heap = \"1g\" }`; `{}` is a group that changes nothing",
                ),
            });
        };
        let shown = if holds_secret(&group.key) {
            REDACTED
        } else {
            &group.key
        };
        axis.add(
            group.key.clone(),
            shown.to_owned(),
            reader.group(entries, Layer::Matrix)?,
        );
    }
    Ok(axis)
}

fn list_axis(name: &str, leaf: &Entry, reader: &mut Reader) -> Result<Axis, Problem> {
    let Data::List(items) = &leaf.node.data else {
        let problem = leaf.node.place.problem(format!(
            "the axis {} must be a list of values",
            quoted(name)
        ));
        return Err(problem.help(
            "put its values in brackets; an axis of named groups cannot be called after a section",
        ));
    };
    let needs_lists = table::find(name)
        .is_some_and(|setting| matches!(setting.kind, Kind::Arguments | Kind::Paths));
    let mut axis = empty_axis(leaf, name.split_once('.').map(|(_, key)| key), items.len())?;
    for item in items {
        if needs_lists
            && !matches!(
                item,
                Node {
                    data: Data::List(_),
                    ..
                }
            )
        {
            let problem = item.place.problem(format!(
                "`{name}` is a list, so it varies as a list of lists"
            ));
            return Err(problem.help("for example, [[\"a\", \"b\"], [\"c\"]]"));
        }
        let value = Entry {
            key: name.to_owned(),
            place: leaf.place.clone(),
            node: item.clone(),
        };
        if let (index, false) = axis.include(&value, reader)? {
            let message = format!(
                "the axis {} has the value {} twice",
                quoted(name),
                quoted(axis.label(index))
            );
            return Err(item
                .place
                .problem(message)
                .help("to compare a cell with itself, name two empty groups"));
        }
    }
    Ok(axis)
}
