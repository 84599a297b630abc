//! The cells that `gcbench tune` searches: the current settings first, then their rivals.

use gcbench_model::changes::Changes;
use gcbench_model::changes::changed_options;
use gcbench_model::claim::{Condition, Operand};
use gcbench_model::jvm_flags::join_java_options;
use gcbench_model::metric::Metric;
use gcbench_model::plan::{Cell, Plan};
use gcbench_model::settings::{Cluster, Settings};
use indexmap::{IndexMap, IndexSet};

use super::assign::{Assignments, Layer, Reader};
use super::error::{Place, Problem};
use super::matrix::Matrix;
use super::{
    Budget, Layers, Parts, Planned, Request, ScenarioError, condition, document, question, resolve,
};

const CURRENT_NAME: &str = "current";

pub enum Rivals<'a> {
    /// The cells of the scenario's matrix, if it has one.
    Matrix,
    /// Those that cannot be, such as a collector that the JDK lacks, are left out.
    Changes(&'a dyn Fn(&Settings) -> Vec<Changes>),
}

/// The current settings are those of the sections, of `--set`, and of each axis that has only one
/// value.
pub fn field(request: &Request, rivals: &Rivals) -> Result<Planned, ScenarioError> {
    let request = &Request {
        text: request.text.trim_start_matches('\u{feff}'),
        ..*request
    };
    build(request, rivals).map_err(|problem| ScenarioError::new(&problem, request))
}

fn build(request: &Request, rivals: &Rivals) -> Result<Planned, Problem> {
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
    let mut warnings = std::mem::take(&mut reader.warnings);
    let layered = |middle: Assignments| {
        sections
            .clone()
            .into_iter()
            .chain(middle)
            .chain(overrides.clone())
            .collect()
    };
    let own: Assignments = layered(matrix.fixed_assignments().collect());
    let mut checked_keys = IndexSet::new();
    resolve::refuse_misspelt_keys(&own, &mut checked_keys)?;
    let current = resolve::settings(own.clone(), request, &mut warnings)?;

    let mut entrants = vec![(CURRENT_NAME.to_owned(), IndexMap::new(), current.clone())];
    match rivals {
        Rivals::Matrix => {
            for point in matrix.points()? {
                let name = matrix.cell_name(&point);
                let assignments = layered(matrix.assignments(&point).collect());
                resolve::refuse_misspelt_keys(&assignments, &mut checked_keys)?;
                let settings = resolve::settings(assignments, request, &mut warnings);
                entrants.push((
                    name.clone(),
                    matrix.labels(&point),
                    settings.map_err(|problem| problem.in_cell(&name))?,
                ));
            }
        }
        Rivals::Changes(of) => {
            warn_of_open_axes(&matrix, &mut warnings);
            entrants.extend(of(&current).into_iter().filter_map(|changes| {
                let assignments = own
                    .clone()
                    .into_iter()
                    .chain(assignments(&current, &changes, &mut reader).ok()?);
                let mut settings =
                    resolve::settings(assignments.collect(), request, &mut IndexSet::new()).ok()?;
                if own.contains_key("cluster.memory") {
                    keep_room_beside_heap(&current.cluster, &mut settings.cluster);
                }
                Some((name_of(&changes), changes.into_iter().collect(), settings))
            }));
        }
    }

    let (mut cells, mut answers, mut budget) =
        (Vec::<Cell>::new(), IndexSet::new(), Budget::default());
    for (mut name, axes, settings) in entrants {
        if cells.iter().all(|cell| cell.settings != settings) {
            if cells.iter().any(|cell| cell.name == name) {
                name = format!("{name} #{}", cells.len());
            }
            let answer_group = answers
                .insert_full(question(&settings, request.workloads))
                .0;
            cells.push(Cell {
                name,
                axes,
                settings,
                answer_group,
            });
            budget.spend(&cells.last(), &matrix.place())?;
        }
    }
    if answers.len() > 1 {
        warnings.insert(
            "some cells have other data or arguments, so the winner may simply do less work"
                .to_owned(),
        );
    }
    let name = request.name.to_owned();
    let plan = Plan {
        scenario: name.clone(),
        title: name,
        cells,
        claims: Vec::new(),
        production: None,
    };
    let (plan, warnings) = (
        parts.with_production(plan, of_site, &overrides),
        warnings.into_iter().collect(),
    );
    Ok(Planned {
        plan,
        base: parts.base.clone(),
        warnings,
        unclear_builds: None,
    })
}

/// Under a fixed limit a smaller heap would save nothing, and a larger one be killed.
fn keep_room_beside_heap(current: &Cluster, rival: &mut Cluster) {
    if let Some(room_bytes) = current.memory_bytes.checked_sub(current.heap_bytes) {
        rival.memory_bytes = rival.heap_bytes + room_bytes;
    }
}

fn warn_of_open_axes(matrix: &Matrix, warnings: &mut IndexSet<String>) {
    for (name, _) in matrix.axes.iter().filter(|(_, axis)| axis.live().len() > 1) {
        warnings.insert(format!(
            "the axis `{name}` is left out; `--set {name}=VALUE` makes one of its values current"
        ));
    }
}

fn name_of(changes: &Changes) -> String {
    let part = |(name, value): (&String, &String)| {
        format!(
            "{}={value}",
            name.split_once('.').map_or("", |(_, key)| key)
        )
    };
    changes.iter().map(part).collect::<Vec<_>>().join(", ")
}

fn assignments(
    current: &Settings,
    changes: &Changes,
    reader: &mut Reader,
) -> Result<Assignments, Problem> {
    let options = changed_options(
        &current.jvm.options,
        current.cluster.heap_bytes,
        changes,
        |_| true,
    );
    let mut changes = changes.clone();
    changes.remove("jvm.options");
    if options != current.jvm.options {
        // These replace the scenario's, in which the collector may have been named.
        let collector = gcbench_model::settings::collector_name(current.jvm.collector);
        changes
            .entry("jvm.collector".to_owned())
            .or_insert_with(|| collector.to_owned());
        changes.insert("jvm.options".to_owned(), join_java_options(&options));
    }
    let arguments: Vec<String> = changes
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    reader.group(&document::overrides(&arguments)?, Layer::Override)
}

/// A `--require`: a condition on metrics, which need not name their cell.
pub fn requirement(text: &str) -> Result<Condition, String> {
    let words = text.split_inclusive(|c: char| c.is_whitespace() || "<>=!".contains(c));
    let named = words.map(|word| {
        match word.starts_with(|c: char| c.is_ascii_lowercase()) && word.contains('_') {
            true if !word.contains('.') => format!("candidate.{word}"),
            _ => word.to_owned(),
        }
    });
    let condition = condition::parse(&named.collect::<String>(), &Place::Nowhere, false)
        .map_err(|it| it.sentence())?;
    let metrics = [condition.left, condition.right].map(|it| {
        if let Operand::Metric(_, metric) = it {
            Some(metric)
        } else {
            None
        }
    });
    match metrics
        .into_iter()
        .flatten()
        .find(|metric| [Metric::FullGcMaxMs, Metric::FullGcMedianMs].contains(metric))
    {
        _ if metrics == [None; 2] => {
            Err("it must test a metric, as in `pause_max_ms < 200`".to_owned())
        }
        // The best cells would be the ones that could not be tested.
        Some(metric) => Err(format!(
            "{metric} is unknown without a full GC; test pause_max_ms or full_gc_count"
        )),
        None => Ok(condition),
    }
}
