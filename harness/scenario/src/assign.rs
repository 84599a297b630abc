//! Values given to settings, by a section, the matrix or `--set`.

use gcbench_logs::secret::Redaction;
use indexmap::{IndexMap, IndexSet};

use super::document::{Data, Entry, leaves};
use super::error::{Place, Problem, quoted};
use super::value::scalar;
use super::{spark_keys, table};
use crate::workload::Declaration;
use gcbench_model::settings::Value;

/// A later one overrides an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layer {
    Section,
    Matrix,
    Override,
}

#[derive(Debug, Clone)]
pub(super) struct Assigned {
    pub(super) value: Value,
    pub(super) layer: Layer,
    pub(super) key_place: Place,
    pub(super) place: Place,
}

/// By the canonical name of the setting.
pub(super) type Assignments = IndexMap<String, Assigned>;

pub(super) fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn check_variable(name: &str, place: &Place) -> Result<(), Problem> {
    match name {
        _ if !is_variable(name) => {
            Err(place.problem(format!("{} is not the name of a variable", quoted(name))))
        }
        "PATH"
        | "JAVA_HOME"
        | "SPARK_HOME"
        | "SPARK_CONF_DIR"
        | "PYSPARK_PYTHON"
        | "PYSPARK_DRIVER_PYTHON" => Err(place
            .problem(format!("gcbench sets `{name}` itself"))
            .help("choose the runtime in [runtime]")),
        _ => Ok(()),
    }
}

pub(super) struct Reader<'w> {
    /// The workloads that the scenario names anywhere, those of `--set` first.
    workloads: Vec<&'w Declaration>,
    pub(super) warnings: IndexSet<String>,
    /// For the names of cells.
    pub(super) redaction: Redaction,
}

impl<'w> Reader<'w> {
    pub(super) fn new<'d>(
        workloads: &'w [Declaration],
        entries: impl IntoIterator<Item = &'d Entry>,
    ) -> Self {
        let leaves = leaves(entries);
        let values = leaves
            .iter()
            .filter(|leaf| leaf.key.ends_with("workload.name"))
            .flat_map(|leaf| leaf.node.items());
        let declared = values.filter_map(|node| match &node.data {
            Data::Scalar(name) => workloads
                .iter()
                .find(|workload| workload.name == name.trim()),
            _ => None,
        });
        Reader {
            workloads: declared.collect(),
            warnings: IndexSet::new(),
            redaction: Redaction::default(),
        }
    }

    /// The settings under `entries`, each of which may be given once.
    pub(super) fn group<'d>(
        &mut self,
        entries: impl IntoIterator<Item = &'d Entry>,
        layer: Layer,
    ) -> Result<Assignments, Problem> {
        let mut group = Assignments::new();
        for leaf in leaves(entries) {
            let (name, assigned) = self.assignment(&leaf, layer)?;
            if let Some(earlier) = group.insert(name.clone(), assigned) {
                let problem = leaf
                    .place
                    .problem(format!("{} is set twice", quoted(&name)))
                    .also(&earlier.key_place);
                return Err(
                    match table::find(&name).and_then(|setting| setting.spark_key) {
                        Some(spark_key) => problem.help(format!(
                            "`{spark_key}` and `{name}` are one setting: keep one"
                        )),
                        None => problem,
                    },
                );
            }
        }
        Ok(group)
    }

    pub(super) fn assignment(
        &mut self,
        leaf: &Entry,
        layer: Layer,
    ) -> Result<(String, Assigned), Problem> {
        let name = table::canonical(&leaf.key)
            .ok_or_else(|| table::unknown(&leaf.key, &leaf.place, &[]))?;
        let value = if let Some(setting) = table::find(name) {
            super::value::read(setting.kind, name, &leaf.node)?
        } else if let Some(param) = name.strip_prefix("params.") {
            Value::Text(self.normal_param(param, scalar(name, &leaf.node)?))
        } else if let Some(variable) = name.strip_prefix("env.") {
            check_variable(variable, &leaf.place)?;
            Value::Text(scalar(name, &leaf.node)?.to_owned())
        } else {
            Value::Text(spark_keys::read(
                name,
                scalar(name, &leaf.node)?,
                &leaf.place,
                &leaf.node.place,
            )?)
        };
        Ok((
            name.to_owned(),
            Assigned {
                value,
                layer,
                key_place: leaf.place.clone(),
                place: leaf.node.place.clone(),
            },
        ))
    }

    /// The settings that the scenario's workloads add.
    pub(super) fn param_names(&self) -> IndexSet<String> {
        self.workloads
            .iter()
            .flat_map(|workload| workload.params.keys())
            .map(|name| format!("params.{name}"))
            .collect()
    }

    /// Only the spelling is settled here: a parameter is checked in each cell, where its workload
    /// is known.
    fn normal_param(&self, name: &str, text: &str) -> String {
        let mut declared = self
            .workloads
            .iter()
            .filter_map(|workload| workload.params.get(name));
        declared
            .find_map(|param| param.read(name, text).ok())
            .map_or_else(|| text.to_owned(), |it| it.to_string())
    }
}
