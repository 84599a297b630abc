//! The axes of a scenario, and the cells that they span.

use std::collections::HashMap;

use gcbench_model::settings::Value;
use indexmap::IndexMap;

use crate::assign::{Assignments, Layer, Reader};
use crate::axis::{Axis, too_many_cells};
use crate::document::{Data, Entry, leaves};
use crate::limits::MAX_CELLS;
use crate::names;
use crate::problem::{Place, Problem};
use crate::text::quoted;

/// A cell, as the index of its value on each axis.
pub(crate) type Point = Vec<usize>;

#[derive(Default)]
pub(crate) struct Matrix {
    pub(crate) axes: IndexMap<String, Axis>,
}

impl Matrix {
    pub(crate) fn read(entries: &[Entry], reader: &Reader) -> Result<Matrix, Problem> {
        let mut matrix = Matrix::default();
        for entry in entries {
            if let Data::Table {
                entries: groups, ..
            } = &entry.node.data
            {
                if !names::is_reserved(&entry.key) {
                    matrix.add(&entry.key, Axis::of_groups(entry, groups, reader)?)?;
                    continue;
                }
                refuse_groups(entry, groups)?;
            }
            for leaf in leaves([entry]) {
                let name = names::require(&leaf.key, &leaf.place)?;
                matrix.add(name, Axis::of_values(name, &leaf, reader)?)?;
            }
        }
        matrix.refuse_overlap()?;
        matrix.lengthen_ambiguous_names();
        Ok(matrix)
    }

    fn add(&mut self, name: &str, axis: Axis) -> Result<(), Problem> {
        if axis.remaining().is_empty() {
            return Err(axis
                .place
                .problem(format!("the axis {} has no values", quoted(name))));
        }
        if let Some(earlier) = self.axes.get(name) {
            let problem = axis.place.problem(format!("two axes set {}", quoted(name)));
            return Err(problem.also(&earlier.place));
        }
        self.axes.insert(name.to_owned(), axis);
        Ok(())
    }

    fn refuse_overlap(&self) -> Result<(), Problem> {
        let mut first_setters: HashMap<&str, (&str, &Place)> = HashMap::new();
        for (axis_name, axis) in &self.axes {
            for (name, assigned) in axis.choices().flat_map(|choice| &choice.assignments) {
                let place = &assigned.key_place;
                let (first_axis, first_place) =
                    *first_setters.entry(name).or_insert((axis_name, place));
                if first_axis != axis_name {
                    let [name, first, second] = [name, first_axis, axis_name].map(quoted);
                    let problem =
                        place.problem(format!("two axes set {name}: {first} and {second}"));
                    let help = "one would undo the other: merge them into one axis";
                    return Err(problem.also(first_place).help(help));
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
            if !axis.has_groups() && uses[&axis.short_name] > 1 {
                axis.short_name = Some(name.clone());
            }
        }
    }

    /// The position of the axis that `written` refers to.
    pub(crate) fn position(&self, written: &str) -> Option<usize> {
        self.axes
            .get_index_of(names::canonical(written).unwrap_or(written))
    }

    /// Pins each axis that an argument names, and returns the other arguments. The last word on a
    /// name counts.
    pub(crate) fn pin(
        &mut self,
        arguments: &[Entry],
        reader: &Reader,
    ) -> Result<Assignments, Problem> {
        let mut overrides = Assignments::new();
        for argument in arguments {
            if let Some(position) = self.position(&argument.key) {
                self.axes[position].pin(argument, reader)?;
            } else if names::canonical(&argument.key).is_some() {
                let (name, assigned) = reader.assignment(argument, Layer::Override)?;
                overrides.insert(name, assigned);
            } else {
                let params = reader.param_names();
                let others = Vec::from_iter(self.axes.keys().chain(&params).map(String::as_str));
                return Err(names::unknown(&argument.key, &argument.place, &others));
            }
        }
        Ok(overrides)
    }

    /// Every cell, with the last axis changing fastest.
    pub(crate) fn points(&self) -> Result<Vec<Point>, Problem> {
        let mut count = 1;
        for axis in self.axes.values() {
            count *= axis.remaining().len();
            if count > MAX_CELLS {
                return Err(too_many_cells(&axis.place));
            }
        }
        let mut points = Vec::new();
        for number in 0..count {
            points.push(self.point(number));
        }
        Ok(points)
    }

    /// The reverse of [`Matrix::number`].
    fn point(&self, mut number: usize) -> Point {
        let mut point = Point::new();
        for axis in self.axes.values().rev() {
            let remaining = axis.remaining();
            point.push(remaining.start + number % remaining.len());
            number /= remaining.len();
        }
        point.reverse();
        point
    }

    /// The position of `point` in [`Matrix::points`], unless `--set` has removed it.
    pub(crate) fn number(&self, point: &[usize]) -> Option<usize> {
        let mut number = 0;
        for (axis, index) in self.axes.values().zip(point) {
            let remaining = axis.remaining();
            if !remaining.contains(index) {
                return None;
            }
            number = number * remaining.len() + index - remaining.start;
        }
        Some(number)
    }

    /// Whether any value of any axis gives the setting `name`.
    pub(crate) fn sets(&self, name: &str) -> bool {
        let mut choices = self.axes.values().flat_map(Axis::choices);
        choices.any(|choice| choice.assignments.contains_key(name))
    }

    pub(crate) fn place(&self) -> Place {
        match self.axes.first() {
            Some((_, axis)) => axis.place.clone(),
            None => Place::Nowhere,
        }
    }

    pub(crate) fn assignments(&self, point: &[usize]) -> Assignments {
        let mut assignments = Assignments::new();
        for (axis, &index) in self.axes.values().zip(point) {
            assignments.extend(axis.choice(index).assignments.clone());
        }
        assignments
    }

    /// Those of the axes that have only one value left.
    pub(crate) fn fixed_assignments(&self) -> Assignments {
        let mut assignments = Assignments::new();
        for axis in self.axes.values() {
            if axis.remaining().len() == 1 {
                assignments.extend(axis.choice(axis.remaining().start).assignments.clone());
            }
        }
        assignments
    }

    pub(crate) fn labels(&self, point: &[usize]) -> IndexMap<String, String> {
        let mut labels = IndexMap::new();
        for ((name, axis), &index) in self.axes.iter().zip(point) {
            labels.insert(name.clone(), axis.choice(index).label.clone());
        }
        labels
    }

    /// The names of its groups, then the values of its settings.
    pub(crate) fn cell_name(&self, point: &[usize]) -> String {
        if self.axes.is_empty() {
            return "default".to_owned();
        }
        let mut groups = Vec::new();
        let mut values = Vec::new();
        for (axis, &index) in self.axes.values().zip(point) {
            let label = &axis.choice(index).label;
            match &axis.short_name {
                Some(name) => values.push(format!("{name}={label}")),
                None => groups.push(label.clone()),
            }
        }
        [groups, values].concat().join(", ")
    }

    /// A setting among `overrides` in which the two cells would otherwise differ.
    pub(crate) fn erased_difference<'o>(
        &self,
        one: &[usize],
        other: &[usize],
        overrides: &'o Assignments,
    ) -> Option<&'o String> {
        let one = self.assignments(one);
        let other = self.assignments(other);
        overrides
            .keys()
            .find(|name| value_of(&one, name) != value_of(&other, name))
    }
}

fn value_of<'a>(assignments: &'a Assignments, name: &str) -> Option<&'a Value> {
    Some(&assignments.get(name)?.value)
}

/// Below the name of a section, a table in braces can only have been meant as a group.
fn refuse_groups(entry: &Entry, below: &[Entry]) -> Result<(), Problem> {
    for inner in below {
        if let Data::Table {
            in_braces: true, ..
        } = inner.node.data
        {
            let message = format!(
                "an axis of named groups cannot be called {}",
                quoted(&entry.key)
            );
            let help = "that is how the names of settings start: choose another name, such as \
                        `variant`";
            return Err(entry.place.problem(message).help(help));
        }
    }
    Ok(())
}
