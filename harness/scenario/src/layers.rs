//! A scenario's settings, in layers: the site's, the sections', the matrix's and those of `--set`.
//! A later layer overrides an earlier one.

use gcbench_logs::secret::{REDACTION_PROPERTY, Redaction};
use gcbench_model::plan::Plan;
use gcbench_model::production::Production;

use crate::assign::{Assignments, Layer, Reader};
use crate::document::{self, Entry};
use crate::matrix::Matrix;
use crate::parts::Parts;
use crate::problem::{Place, Problem};
use crate::request::Request;
use crate::site::PROPERTIES_FILE;
use crate::site_layer;

pub(crate) struct Layers<'a> {
    pub(crate) reader: Reader<'a>,
    /// As `--set` has pinned it.
    pub(crate) matrix: Matrix,
    /// The rest of `--set`.
    pub(crate) overrides: Assignments,
    /// With the site's beneath them.
    sections: Assignments,
    /// What the site tells of the real job.
    of_site: Production,
}

impl<'a> Layers<'a> {
    pub(crate) fn read(
        document: &[Entry],
        parts: &Parts,
        request: &Request<'a>,
    ) -> Result<Self, Problem> {
        let arguments = document::overrides(request.overrides)?;
        let reader = Reader::new(request.workloads, arguments.iter().chain(document));
        let sections = reader.group(parts.sections.iter().copied(), Layer::Section)?;
        let mut matrix = Matrix::read(parts.matrix, &reader)?;
        let overrides = matrix.pin(&arguments, &reader)?;
        let mut layers = Layers {
            reader,
            matrix,
            overrides,
            sections,
            of_site: Production::default(),
        };

        if !layers.is_built_in() && lacks_site(parts, request) {
            let given = layers.around(Assignments::new());
            let site = site_layer::read(&given, parts, request)?;
            layers.add_site(site.entries)?;
            layers.of_site = site.production;
        }
        // Only now is the user's pattern for secrets known, which the names of the cells must heed.
        if let Some(pattern) = layers.around(Assignments::new()).get(REDACTION_PROPERTY) {
            layers.reader.redaction =
                Redaction::new(Some(&pattern.value.normal())).unwrap_or_default();
            layers.matrix = Matrix::read(parts.matrix, &layers.reader)?;
            layers.matrix.pin(&arguments, &layers.reader)?;
        }
        Ok(layers)
    }

    fn is_built_in(&self) -> bool {
        let is_named = self.sections.contains_key("workload.name")
            || self.overrides.contains_key("workload.name");
        let is_replaced = self.overrides.contains_key("workload.app");
        (is_named && !is_replaced) || self.matrix.sets("workload.name")
    }

    fn add_site(&mut self, entries: Vec<Entry>) -> Result<(), Problem> {
        for entry in entries {
            if self.sections.contains_key(&entry.key) {
                continue;
            }
            match self.reader.assignment(&entry, Layer::Section) {
                Ok((name, assigned)) => self.sections.insert(name, assigned),
                Err(problem) => {
                    return Err(problem.help("that comes from your spark-defaults.conf"));
                }
            };
        }
        Ok(())
    }

    /// All that is assigned in a cell to which the matrix gives `of_matrix`.
    pub(crate) fn around(&self, of_matrix: Assignments) -> Assignments {
        let mut assignments = self.sections.clone();
        assignments.extend(of_matrix);
        assignments.extend(self.overrides.clone());
        assignments
    }

    /// What the site adds has no place in the file.
    pub(crate) fn is_from_site(&self, name: &str) -> bool {
        self.sections
            .get(name)
            .is_some_and(|assigned| assigned.place == Place::Nowhere)
    }

    /// The job as it really runs, if `plan` runs a job of the user's.
    pub(crate) fn production(&self, parts: &Parts, plan: &Plan) -> Option<Production> {
        if parts.production.is_some() {
            return parts.production.clone();
        }
        let baseline = plan.cells.get(plan.baseline())?;
        site_layer::assume_production(self.of_site.clone(), &baseline.settings, &self.overrides)
    }
}

/// `[production]` marks a scenario that has its site's settings already, but for those of a
/// cluster. A job with a properties file gets none from its site.
fn lacks_site(parts: &Parts, request: &Request) -> bool {
    let Some(production) = &parts.production else {
        return true;
    };
    let options = production.options.as_deref().unwrap_or_default();
    request.master.is_some() && !options.iter().any(|option| option == PROPERTIES_FILE)
}
