//! A scenario with its matrix expanded and its claims bound to cells.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::claim::{Claim, Expect, Test};
use crate::metric::Metric;
use crate::scenario::DEFAULT_MARGIN;
use crate::settings::Settings;

/// An index into [`Plan::cells`].
pub type CellIndex = usize;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The scenario's file name, without `.toml`.
    pub scenario: String,
    pub title: String,
    pub cells: Vec<Cell>,
    /// One for each value of the axes that a written claim leaves open.
    pub claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Short and unique in the plan, as in `serialized` or `serialized, collector=g1`.
    pub name: String,
    /// Each axis and its value here, in normal form.
    pub axes: IndexMap<String, String>,
    pub settings: Settings,
    /// Cells of one group do the same job on the same data, so their answers must agree.
    pub answer_group: usize,
}

impl Plan {
    /// This plan with only the claims at these positions, and only their cells.
    pub fn narrowed(&self, positions: &[usize]) -> Plan {
        let mut claims: Vec<Claim> = positions.iter().map(|&position| self.claims[position].clone()).collect();
        let kept: BTreeSet<CellIndex> = claims.iter().flat_map(Claim::cells).collect();
        claims.iter_mut().for_each(|claim| claim.renumber(|cell| kept.range(..cell).count()));
        Plan { cells: kept.iter().map(|&cell| self.cells[cell].clone()).collect(), claims, ..self.clone() }
    }

    /// The baseline of the first claim against a copy of itself, on each metric that is claimed of it.
    pub fn against_itself(&self) -> Plan {
        let subject = self.claims.iter().find_map(|claim| claim.baseline).unwrap_or(0);
        let mut margins = IndexMap::new();
        for claim in self.claims.iter().filter(|claim| claim.baseline == Some(subject)) {
            if let Test::Effect { metric, by, .. } = claim.test {
                margins.entry(metric).or_insert(by);
            }
        }
        margins.entry(Metric::WallMs).or_insert(DEFAULT_MARGIN);
        let cell = &self.cells[subject];
        let copy = |(name, number): (String, u8)| {
            let axes = cell.axes.clone().into_iter().chain([("copy".to_owned(), number.to_string())]).collect();
            Cell { name, axes, ..cell.clone() }
        };
        let claim = |(metric, by): (Metric, _)| Claim {
            id: format!("noise:{metric}"),
            says: format!("The {} of {} is the same twice", metric.label(), cell.name),
            source: None,
            open_axes: IndexMap::new(),
            implicit: true,
            baseline: Some(0),
            candidate: 1,
            given: Vec::new(),
            test: Test::Effect { metric, expect: Expect::Same, by },
        };
        Plan {
            scenario: format!("{}-noise", self.scenario),
            title: format!("How much does {} differ from itself on this machine?", cell.name),
            cells: [(cell.name.clone(), 1), (format!("{} again", cell.name), 2)].map(copy).into(),
            claims: margins.into_iter().map(claim).collect(),
        }
    }
}
