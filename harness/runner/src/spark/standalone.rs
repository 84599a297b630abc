//! Runs trials on standalone Spark clusters that gcbench starts itself, on any kind of nodes.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use gcbench_model::plan::CellIndex;
use gcbench_model::trial::Outcome;

use super::cluster::Cluster;
use super::{Shared, Software, differences, software};
use crate::error::Result;
use crate::trial_loop::{Ending, Prepared, Runner};

pub(crate) struct Standalone<'a> {
    shared: Shared<'a>,
    lane_cpus: Option<Vec<usize>>,
    clusters: BTreeMap<Software<'a>, Cluster>,
}

impl<'a> Standalone<'a> {
    pub(crate) fn new(shared: Shared<'a>, lane_cpus: Option<Vec<usize>>) -> Self {
        Standalone {
            shared,
            lane_cpus,
            clusters: BTreeMap::new(),
        }
    }

    /// The cluster for `wanted`, started unless it is up.
    async fn cluster(&mut self, wanted: Software<'a>) -> Result<&Cluster> {
        if !self.clusters.get(&wanted).is_some_and(Cluster::is_up) {
            self.discard(wanted).await?;
            let (toolchain, needs) = self.shared.open(wanted, self.lane_cpus.clone()).await?;
            let cluster =
                Cluster::start(toolchain, &needs, &self.shared.cells(wanted), self.shared).await?;
            self.clusters.insert(wanted, cluster);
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

#[async_trait(?Send)]
impl Runner for Standalone<'_> {
    async fn prepare(&mut self) -> Result<Prepared> {
        let mut prepared = Prepared::default();
        let Shared { plan, inputs, .. } = self.shared;
        for (index, cell) in plan.cells.iter().enumerate() {
            let cluster = self.cluster(software(cell)).await?;
            let toolchain = &cluster.toolchain;
            if !prepared.runtimes.contains(&toolchain.versions) {
                prepared.runtimes.push(toolchain.versions.clone());
            }
            prepared.notes.extend(toolchain.nodes.notes());
            if index == plan.baseline() {
                prepared.differences = differences::of(
                    plan,
                    toolchain,
                    &cluster.properties(cell, inputs.of(index))?,
                    false,
                )?;
                prepared.memory_limit = toolchain.nodes.memory_limit();
            }
        }
        Ok(prepared)
    }

    async fn trial(&mut self, index: CellIndex, folder: &Path, limit: Duration) -> Result<Ending> {
        let (cell, inputs) = (&self.shared.plan.cells[index], self.shared.inputs);
        let ending = self
            .cluster(software(cell))
            .await?
            .trial(cell, inputs.of(index), folder, limit)
            .await?;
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
