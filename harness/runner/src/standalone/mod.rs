//! Runs trials on standalone Spark clusters that gcbench starts itself, on any kind of nodes.

mod archive;
mod cluster;
mod daemon;
mod driver;
mod hooks;
mod outcome;
mod submit;
mod toolchain;

use std::collections::BTreeMap;
use std::path::Path;

use async_trait::async_trait;
use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::settings::{self, Runtime};
use gcbench_model::trial::Outcome;

use self::cluster::Cluster;
use self::toolchain::Toolchain;
use crate::cache::Cache;
use crate::error::Result;
use crate::inputs::Inputs;
use crate::nodes::{Host, Needs};
use crate::progress::Observer;
use crate::trial_loop::{Ending, Prepared, Runner};

/// What all the lanes of a run share.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) plan: &'a Plan,
    pub(crate) inputs: &'a Inputs,
    pub(crate) cache: &'a Cache,
    pub(crate) observer: &'a Observer,
}

pub(crate) struct Standalone<'a> {
    shared: Shared<'a>,
    lane_cpus: Option<Vec<usize>>,
    clusters: BTreeMap<Software<'a>, Cluster>,
}

/// A runtime and the Python packages added to it. Cells that agree in both share a cluster.
type Software<'a> = (&'a Runtime, &'a [String]);

fn software(cell: &Cell) -> Software<'_> {
    (&cell.settings.runtime, &cell.settings.workload.surroundings.packages)
}

impl<'a> Standalone<'a> {
    pub(crate) fn new(shared: Shared<'a>, lane_cpus: Option<Vec<usize>>) -> Self {
        Standalone { shared, lane_cpus, clusters: BTreeMap::new() }
    }

    /// The cluster for `wanted`, started unless it is up.
    async fn cluster(&mut self, wanted: Software<'a>) -> Result<&Cluster> {
        let Shared { host, plan, inputs, cache, observer } = self.shared;
        if !self.clusters.get(&wanted).is_some_and(Cluster::is_up) {
            self.discard(wanted).await?;
            let (runtime, packages) = wanted;
            let cells: Vec<(CellIndex, &Cell)> =
                plan.cells.iter().enumerate().filter(|(_, cell)| software(cell) == wanted).collect();
            let sizes = cells.iter().map(|(_, cell)| cell.settings.cluster.clone());
            let has_python = !packages.is_empty() || cells.iter().any(|(index, _)| inputs.of(*index).is_python());
            let needs = Needs {
                runtime: inputs.locate(runtime),
                python: has_python.then(|| packages.to_vec()),
                cluster: sizes.reduce(largest).expect("a runtime comes from a cell"),
                lane_cpus: self.lane_cpus.clone(),
            };
            let nodes = host.open(&needs).await?;
            let toolchain = Toolchain::probe(nodes, has_python, cache, observer).await?;
            self.clusters.insert(wanted, Cluster::start(toolchain, &needs, &cells, inputs, observer).await?);
        }
        Ok(&self.clusters[&wanted])
    }

    async fn discard(&mut self, software: Software<'a>) -> Result<()> {
        match self.clusters.remove(&software) {
            Some(cluster) => cluster.toolchain.nodes.close().await,
            None => Ok(()),
        }
    }
}

fn largest(a: settings::Cluster, b: settings::Cluster) -> settings::Cluster {
    settings::Cluster {
        executors: a.executors.max(b.executors),
        cores: a.cores.max(b.cores),
        cpus: a.cpus.max(b.cpus),
        heap_bytes: a.heap_bytes.max(b.heap_bytes),
        memory_bytes: a.memory_bytes.max(b.memory_bytes),
        driver_heap_bytes: a.driver_heap_bytes.max(b.driver_heap_bytes),
    }
}

#[async_trait(?Send)]
impl Runner for Standalone<'_> {
    async fn prepare(&mut self) -> Result<Prepared> {
        let mut prepared = Prepared::default();
        for cell in &self.shared.plan.cells {
            let toolchain = &self.cluster(software(cell)).await?.toolchain;
            if !prepared.runtimes.contains(&toolchain.versions) {
                prepared.runtimes.push(toolchain.versions.clone());
            }
            prepared.notes.extend(toolchain.nodes.notes());
        }
        Ok(prepared)
    }

    async fn trial(&mut self, index: CellIndex, folder: &Path) -> Result<Ending> {
        let (cell, inputs) = (&self.shared.plan.cells[index], self.shared.inputs);
        let ending = self.cluster(software(cell)).await?.trial(index, cell, inputs, folder).await?;
        // A failure can leave processes or counters behind, which the next trial must not meet.
        if ending.outcome != Outcome::Ok || !ending.left_nothing {
            self.discard(software(cell)).await?;
        }
        Ok(ending)
    }

    async fn stop(&mut self) -> Result<()> {
        let closed = self.shared.host.close_all().await;
        self.clusters.clear();
        closed
    }
}
