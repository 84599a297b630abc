//! Turns the text of a scenario into a [`Plan`]. docs/scenarios.md describes the format.

mod ab;
mod assign;
pub mod baseline;
mod bind;
mod builds;
mod claims;
mod condition;
mod copies;
mod document;
mod error;
mod field;
mod group;
mod java_options;
mod mask;
mod matrix;
pub mod named_paths;
pub mod production;
mod resolve;
#[cfg(test)]
mod schema;
mod site;
mod spark_keys;
mod submit_line;
mod table;
mod value;
pub mod workload;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gcbench_logs::secret::{REDACTION_PROPERTY, Redaction};
use gcbench_model::claim::Claim;
use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::production::Production;
use gcbench_model::settings::{Job, Settings};
use gcbench_model::units::Unit;
use indexmap::{IndexMap, IndexSet};

pub use self::ab::{Ab, Draft};
use self::assign::{Assignments, Layer, Reader};
pub use self::claims::tolerance;
use self::document::{Entry, Node};
pub use self::error::ScenarioError;
use self::error::{Place, Problem, quoted};
pub use self::field::{Rivals, field, requirement};
use self::matrix::Matrix;
pub use self::named_paths::Files;
pub use self::site::FindSite;
use crate::workload::Declaration;
use gcbench_model::site::Site;

/// The most cells in a matrix.
pub const MAX_CELLS: usize = 1000;
/// The size of the largest scenario file.
pub const MAX_FILE_BYTES: usize = 1 << 20;
/// The deepest nesting of tables and lists. Each part of a dotted key is a level.
pub const MAX_NESTING: usize = 32;
/// The longest key, with the names of the tables around it.
pub const MAX_KEY_BYTES: usize = 512;
/// The most that a scenario may expand to, in JSON, with settings repeated for each cell and claims
/// for each verdict.
pub const MAX_PLAN_BYTES: usize = 16 << 20;

pub struct Request<'a> {
    /// Becomes [`Plan::scenario`].
    pub name: &'a str,
    /// The path shown in errors.
    pub origin: &'a str,
    pub text: &'a str,
    /// Each `--set NAME=VALUE`.
    pub overrides: &'a [String],
    /// Each `--claim ID`.
    pub claims: &'a [String],
    pub workloads: &'a [Declaration],
    /// Asked about `workload.app`, `workload.files` and `runtime.spark_home`, as they are written
    /// but for `base`.
    pub exists: &'a dyn Fn(&Path) -> bool,
    /// Asked only for a job of the user's, in a scenario without `[production]`.
    pub site: FindSite<'a>,
    /// The user's own cluster, if the trials go there.
    pub master: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// For a scenario alone, on a machine that has every file and no Spark.
    pub fn of_text(text: &'a str) -> Request<'a> {
        let (name, origin, exists, site) = ("", "", &|_: &Path| true, &Site::none);
        Request {
            name,
            origin,
            text,
            overrides: &[],
            claims: &[],
            workloads: &[],
            exists,
            site,
            master: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Planned {
    pub plan: Plan,
    /// What the plan's relative paths start from, itself relative to the scenario's folder.
    pub base: PathBuf,
    pub warnings: Vec<String>,
    /// Why a claim compares two apps, but perhaps not two whole builds. A gate refuses that.
    pub unclear_builds: Option<String>,
}

/// Checks a scenario, expands its matrix and binds its claims to cells.
pub fn plan(request: &Request) -> Result<Planned, ScenarioError> {
    let request = &Request {
        text: request.text.trim_start_matches('\u{feff}'),
        ..*request
    };
    build(request).map_err(|problem| ScenarioError::new(&problem, request))
}

/// The top level of a scenario.
#[derive(Default)]
struct Parts<'d> {
    title: Option<String>,
    base: PathBuf,
    sections: Vec<&'d Entry>,
    matrix: &'d [Entry],
    claims: &'d [Node],
    production: Option<Production>,
}

/// A scenario's settings. A later layer overrides an earlier one.
struct Layers<'w> {
    reader: Reader<'w>,
    /// With the site's beneath them.
    sections: Assignments,
    /// As `--set` has pinned it.
    matrix: Matrix,
    /// The rest of `--set`.
    overrides: Assignments,
    /// What the site tells of the real job.
    of_site: Production,
}

impl<'d> Parts<'d> {
    fn of(document: &'d [Entry]) -> Result<Self, Problem> {
        let mut parts = Parts::default();
        for entry in document {
            match entry.key.as_str() {
                "title" => parts.title = Some(entry.node.scalar("title")?.to_owned()),
                "base" => parts.base = entry.node.scalar("base")?.into(),
                "matrix" => parts.matrix = entry.node.table("matrix")?,
                production::SECTION => {
                    parts.production = Some(production::read(entry.node.table(&entry.key)?)?)
                }
                "claim" => parts.claims = entry.node.items(),
                key if table::in_a_section(key) => parts.sections.push(entry),
                key => {
                    let problem = entry
                        .place
                        .problem(format!("unknown section or key {}", quoted(key)));
                    return Err(match table::home_of(key) {
                        Some(home) => problem.help(home),
                        None => problem.suggest(
                            key,
                            table::sections().chain([
                                "title",
                                "base",
                                "matrix",
                                "claim",
                                production::SECTION,
                            ]),
                        ),
                    });
                }
            }
        }
        Ok(parts)
    }

    fn layers<'w>(&self, document: &[Entry], request: &Request<'w>) -> Result<Layers<'w>, Problem> {
        let arguments = document::overrides(request.overrides)?;
        let mut reader = Reader::new(request.workloads, arguments.iter().chain(document));
        let mut sections = reader.group(self.sections.iter().copied(), Layer::Section)?;
        let mut matrix = Matrix::read(self.matrix, &mut reader)?;
        let overrides = matrix.pin(&arguments, &mut reader)?;
        let is_built_in = [&sections, &overrides]
            .iter()
            .any(|layer| layer.contains_key("workload.name"))
            && !overrides.contains_key("workload.app")
            || matrix.sets("workload.name");
        // `[production]` marks a scenario that has its site's settings already, but for those of a
        // cluster.
        let needs_site = |it: &Production| {
            request.master.is_some()
                && !it
                    .options
                    .iter()
                    .flatten()
                    .any(|it| it == "--properties-file")
        };
        let of_site =
            match is_built_in || self.production.as_ref().is_some_and(|it| !needs_site(it)) {
                true => Production::default(),
                false => production::add_site(
                    &mut sections,
                    &overrides,
                    &self.base,
                    self.production.is_some(),
                    request,
                    &mut reader,
                )?,
            };
        // Only now is the user's pattern for secrets known, which the names of the cells must heed.
        if let Some(pattern) = overrides
            .get(REDACTION_PROPERTY)
            .or(sections.get(REDACTION_PROPERTY))
        {
            reader.redaction = Redaction::new(Some(&pattern.value.normal())).unwrap_or_default();
            matrix = Matrix::read(self.matrix, &mut reader)?;
            matrix.pin(&arguments, &mut reader)?;
        }
        Ok(Layers {
            reader,
            sections,
            matrix,
            overrides,
            of_site,
        })
    }

    /// Tells `plan` what the real job is.
    fn with_production(
        &self,
        mut plan: Plan,
        of_site: Production,
        overrides: &Assignments,
    ) -> Plan {
        let assumed = || {
            production::assume(
                of_site,
                &plan.cells.get(plan.baseline())?.settings,
                overrides,
            )
        };
        plan.production = self.production.clone().or_else(assumed);
        plan
    }
}

fn build(request: &Request) -> Result<Planned, Problem> {
    let document = document::parse(request.text)?;
    let parts = Parts::of(&document)?;
    let request = &Request {
        exists: &|path| (request.exists)(&parts.base.join(path)),
        ..*request
    };
    let Layers {
        mut reader,
        sections,
        matrix,
        overrides,
        of_site,
    } = parts.layers(&document, request)?;
    let points = matrix.points()?;

    let mut budget = Budget::default();
    let written = claims::read(parts.claims, &matrix, &mut reader)?;
    let mut warnings = reader.warnings;
    let mut claims = bind::claims(
        &written,
        &matrix,
        &points,
        request.claims,
        &mut budget,
        &mut warnings,
    )?;
    let needed: Vec<CellIndex> = match request.claims {
        [] => (0..points.len()).collect(),
        _ => claims
            .iter()
            .flat_map(Claim::cells)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
    };

    let mut cells = IndexMap::new();
    let mut answers = IndexSet::new();
    let mut names = IndexSet::new();
    let mut checked_keys = IndexSet::new();
    for index in needed {
        let point = &points[index];
        let name = matrix.cell_name(point);
        let assignments: Assignments = sections
            .clone()
            .into_iter()
            .chain(matrix.assignments(point))
            .chain(overrides.clone())
            .collect();
        resolve::refuse_misspelt_keys(&assignments, &mut checked_keys)?;
        let settings =
            resolve::settings(assignments, request, &mut warnings).map_err(|problem| {
                if points.len() > 1 {
                    problem.in_cell(&name)
                } else {
                    problem
                }
            })?;
        if !names.insert(name.clone()) {
            let problem = matrix
                .place()
                .problem(format!("two cells would be called {}", quoted(&name)));
            return Err(problem.help("take the commas out of the names of the groups"));
        }
        let answer_group = answers
            .insert_full(question(&settings, request.workloads))
            .0;
        let cell = Cell {
            name,
            axes: matrix.labels(point),
            settings,
            answer_group,
        };
        budget.spend(&cell, &matrix.place())?;
        cells.insert(index, cell);
    }

    // `ab` has settled the builds of its own scenario.
    let is_from_a_line = parts
        .production
        .as_ref()
        .is_some_and(|production| production.options.is_some());
    let mut unclear_builds = None;
    for claim in &mut claims {
        if let Some(baseline) = claim.baseline {
            // What the site adds has no place in the file, and belongs to no build.
            let is_the_sites = |name: &str| {
                sections
                    .get(name)
                    .is_some_and(|assigned| assigned.place == Place::Nowhere)
            };
            let is_shared = |name: &str| !matrix.sets(name) && !is_the_sites(name);
            let sides = [baseline, claim.candidate].map(|cell| &cells[&cell].settings);
            unclear_builds = unclear_builds
                .or(builds::shared_part(&claim.id, sides, &is_shared).filter(|_| !is_from_a_line));
        }
        if let Some(baseline) = claim.baseline
            && cells[&baseline].settings == cells[&claim.candidate].settings
            && let Some(name) =
                matrix.erased_difference(&points[baseline], &points[claim.candidate], &overrides)
        {
            let id = quoted(&claim.id);
            warnings.insert(format!(
                "`--set {name}` gives both sides of the claim {id} the same settings"
            ));
        }
        claim.renumber(|index| {
            cells
                .get_index_of(&index)
                .expect("the cells of every claim are kept")
        });
    }
    let title = parts
        .title
        .clone()
        .unwrap_or_else(|| request.name.to_owned());
    let cells = cells.into_values().collect();
    let plan = Plan {
        scenario: request.name.to_owned(),
        title,
        cells,
        claims,
        production: None,
    };
    let plan = parts.with_production(plan, of_site, &overrides);
    Ok(Planned {
        plan,
        base: parts.base.clone(),
        warnings: warnings.into_iter().collect(),
        unclear_builds,
    })
}

/// All that decides a job's answer. Its code is no part of it, since two builds of a job must
/// agree.
fn question(settings: &Settings, workloads: &[Declaration]) -> String {
    const CODE: [&str; 4] = ["jar", "py", "egg", "whl"];
    match &settings.workload.job {
        Job::App { args, files, .. } => {
            let is_code = |file: &&PathBuf| {
                file.extension()
                    .is_some_and(|it| CODE.iter().any(|code| it == *code))
            };
            let data: Vec<_> = files.iter().filter(|file| !is_code(file)).collect();
            format!("{:?}", (args, data, &settings.workload.surroundings.env))
        }
        Job::BuiltIn { name } => {
            let declared = workloads
                .iter()
                .filter(|workload| workload.name == *name)
                .flat_map(|it| &it.params);
            let data = declared
                .filter(|(_, param)| !param.lever)
                .map(|(name, _)| settings.params.get(name));
            format!("{name:?} {:?}", data.collect::<Vec<_>>())
        }
    }
}

/// Stops a small file from expanding to a plan that fills the memory.
#[derive(Default)]
struct Budget {
    spent_bytes: usize,
}

impl Budget {
    fn spend(&mut self, part: &impl serde::Serialize, place: &Place) -> Result<(), Problem> {
        self.spent_bytes += serde_json::to_vec(part).map_or(0, |json| json.len());
        if self.spent_bytes <= MAX_PLAN_BYTES {
            return Ok(());
        }
        let limit = Unit::Bytes.show(MAX_PLAN_BYTES as f64);
        Err(place
            .problem(format!("the scenario expands to more than {limit}"))
            .help("split it into several"))
    }
}
