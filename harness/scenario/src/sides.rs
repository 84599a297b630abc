//! Which cells the `baseline` and the `candidate` of a written claim stand for.

use std::collections::{BTreeMap, HashSet};

use crate::assign::Reader;
use crate::document::{Data, Entry, leaves};
use crate::matrix::Matrix;
use crate::problem::{Place, Problem};
use crate::text::quoted;

/// The index of the value on each axis that a side names, by the axis's position.
pub(crate) type Selector = BTreeMap<usize, usize>;

pub(crate) struct Sides {
    pub(crate) baseline: Option<Selector>,
    pub(crate) candidate: Selector,
    /// The axis and the value that tell these sides from the claim's others.
    pub(crate) listed: Option<(usize, usize)>,
}

impl Sides {
    /// Several if a side lists groups. `place` is that of the claim.
    pub(crate) fn pair(
        baseline: Option<Selection>,
        candidate: Selection,
        place: &Place,
    ) -> Result<Vec<Sides>, Problem> {
        let count = match (
            baseline.as_ref().and_then(Selection::count),
            candidate.count(),
        ) {
            (Some(baselines), Some(candidates)) if baselines != candidates => {
                let message =
                    format!("this claim lists {baselines} baselines and {candidates} candidates");
                let help = "two lists are paired in order, so make them as long";
                return Err(place.problem(message).help(help));
            }
            (baselines, candidates) => baselines.or(candidates).unwrap_or(1),
        };
        let mut pairs = Vec::new();
        for at in 0..count {
            let mut sides = Sides {
                baseline: None,
                candidate: candidate.selector(at),
                listed: candidate.listed(at),
            };
            if let Some(baseline) = &baseline {
                sides.baseline = Some(baseline.selector(at));
                sides.listed = sides.listed.or(baseline.listed(at));
            }
            pairs.push(sides);
        }
        Ok(pairs)
    }

    /// Whether every side names a value of the axis. The claim leaves the others open.
    pub(crate) fn fixes(&self, axis: usize) -> bool {
        match &self.baseline {
            Some(baseline) if !baseline.contains_key(&axis) => false,
            _ => self.candidate.contains_key(&axis),
        }
    }

    pub(crate) fn can_differ(&self, matrix: &Matrix) -> bool {
        let Some(baseline) = &self.baseline else {
            return true;
        };
        for axis in baseline.keys().chain(self.candidate.keys()) {
            if baseline.get(axis) != self.candidate.get(axis)
                && matrix.axes[*axis].choices().len() > 1
            {
                return true;
            }
        }
        false
    }
}

/// One side as it is written. A list stands for a selector with each of its values.
#[derive(Default)]
pub(crate) struct Selection {
    fixed: Selector,
    /// An axis, and values on it.
    list: Option<(usize, Vec<usize>)>,
}

impl Selection {
    pub(crate) fn read(
        side: &Entry,
        matrix: &Matrix,
        reader: &Reader,
    ) -> Result<Selection, Problem> {
        let key = &side.key;
        let help = "name an axis and its value: { axis = \"value\" }";
        let entries = side.node.table(key).map_err(|problem| problem.help(help))?;
        let mut selection = Selection::default();
        for leaf in leaves(entries) {
            let Some(position) = matrix.position(&leaf.key) else {
                let message = format!("the matrix has no axis {}", quoted(&leaf.key));
                let axes = matrix.axes.keys().map(String::as_str);
                return Err(leaf.place.problem(message).suggest(&leaf.key, axes));
            };
            if selection.selector(0).contains_key(&position) {
                let message = format!("`{key}` names the axis {} twice", quoted(&leaf.key));
                return Err(leaf.place.problem(message));
            }
            let axis = &matrix.axes[position];
            // On other axes a list could be one value, as that of `workload.args` is.
            if axis.has_groups() && matches!(leaf.node.data, Data::List(_)) {
                let mut values = Vec::new();
                for item in leaf.node.items() {
                    values.push(axis.find(&leaf.with_node(item), reader)?);
                }
                let repeats = HashSet::<&usize>::from_iter(&values).len() < values.len();
                if values.is_empty() || repeats || selection.list.is_some() {
                    let message = format!("`{key}` may have one list, of groups that all differ");
                    return Err(leaf.node.place.problem(message));
                }
                selection.list = Some((position, values));
            } else {
                selection.fixed.insert(position, axis.find(&leaf, reader)?);
            }
        }
        Ok(selection)
    }

    fn count(&self) -> Option<usize> {
        let (_, values) = self.list.as_ref()?;
        Some(values.len())
    }

    fn listed(&self, at: usize) -> Option<(usize, usize)> {
        let (axis, values) = self.list.as_ref()?;
        Some((*axis, values[at]))
    }

    fn selector(&self, at: usize) -> Selector {
        let mut selector = self.fixed.clone();
        selector.extend(self.listed(at));
        selector
    }
}
