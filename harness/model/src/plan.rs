//! A scenario with its matrix expanded and its claims bound to cells.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::claim::DEFAULT_MARGIN;
use crate::claim::{Claim, Expect, Test};
use crate::jvm_flags;
use crate::metric::Metric;
use crate::production::{Production, is_same_value};
use crate::settings::Settings;

/// The names of the two cells of an A/B.
pub const SIDES: [&str; 2] = ["baseline", "candidate"];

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
    /// For a job of the user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub production: Option<Production>,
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
    /// The cell that stands for the job as it is: the baseline of the first claim that has one, or
    /// else the first.
    pub fn baseline(&self) -> CellIndex {
        self.claims
            .iter()
            .find_map(|claim| claim.baseline)
            .unwrap_or(0)
    }

    /// The properties that every cell has as the real job does. If its code replaces one, it does
    /// so in production too.
    pub fn overridable(&self) -> Vec<String> {
        let Some(production) = &self.production else {
            return Vec::new();
        };
        let is_shared = |name: &String| {
            let real = production.conf.get(name).map_or("", String::as_str);
            self.cells.iter().all(|cell| {
                cell.settings
                    .conf
                    .get(name)
                    .is_some_and(|own| is_same_value(own, real))
            })
        };
        production
            .inherited
            .iter()
            .filter(|name| is_shared(name))
            .cloned()
            .collect()
    }

    /// The JVM flags that some cells have, and others lack.
    pub fn tested_flags(&self) -> Vec<String> {
        let flags_of = |cell: &Cell| -> BTreeSet<String> {
            let properties = cell.settings.spark_properties();
            let options = properties
                .iter()
                .filter(|(name, _)| name.ends_with("JavaOptions"));
            options
                .flat_map(|(_, text)| jvm_flags::words(text))
                .collect()
        };
        let cells: Vec<BTreeSet<String>> = self.cells.iter().map(flags_of).collect();
        let all: BTreeSet<&String> = cells.iter().flatten().collect();
        all.into_iter()
            .filter(|flag| cells.iter().any(|cell| !cell.contains(*flag)))
            .cloned()
            .collect()
    }

    /// This plan with only the claims at these positions, and only their cells.
    pub fn narrowed(&self, positions: &[usize]) -> Plan {
        let mut claims: Vec<Claim> = positions
            .iter()
            .map(|&position| self.claims[position].clone())
            .collect();
        let kept: BTreeSet<CellIndex> = claims.iter().flat_map(Claim::cells).collect();
        claims
            .iter_mut()
            .for_each(|claim| claim.renumber(|cell| kept.range(..cell).count()));
        Plan {
            cells: kept.iter().map(|&cell| self.cells[cell].clone()).collect(),
            claims,
            ..self.clone()
        }
    }

    /// The baseline of the first claim against a copy of itself, on each metric that is claimed of
    /// it.
    pub fn against_itself(&self) -> Plan {
        let subject = self.baseline();
        let mut margins = IndexMap::new();
        for claim in self
            .claims
            .iter()
            .filter(|claim| claim.baseline == Some(subject))
        {
            if let Test::Effect { metric, by, .. } = claim.test {
                margins.entry(metric).or_insert(by);
            }
        }
        margins.entry(Metric::WallMs).or_insert(DEFAULT_MARGIN);
        let cell = &self.cells[subject];
        let copy = |(name, number): (String, u8)| {
            let axes = cell
                .axes
                .clone()
                .into_iter()
                .chain([("copy".to_owned(), number.to_string())])
                .collect();
            Cell {
                name,
                axes,
                ..cell.clone()
            }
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
            test: Test::Effect {
                metric,
                expect: Expect::Same,
                by,
            },
        };
        Plan {
            scenario: format!("{}-noise", self.scenario),
            title: format!(
                "How much does {} differ from itself on this machine?",
                cell.name
            ),
            cells: [(cell.name.clone(), 1), (format!("{} again", cell.name), 2)]
                .map(copy)
                .into(),
            claims: margins.into_iter().map(claim).collect(),
            production: self.production.clone(),
        }
    }
}
