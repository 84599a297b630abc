//! Runs trials with `spark-submit`: on clusters that gcbench starts, or on the user's own.

mod application;
mod archive;
mod cluster;
mod daemon;
mod driver;
mod hooks;
mod outcome;
mod received;
mod remote;
mod standalone;
mod submit;
mod toolchain;

use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::settings::{self, Runtime};

pub use self::remote::Remote;
pub(crate) use self::remote::RemoteRunner;
pub(crate) use self::standalone::Standalone;
use self::toolchain::Toolchain;
use crate::cache::Cache;
use crate::error::Result;
use crate::inputs::Inputs;
use crate::nodes::{Host, Needs};
use crate::progress::Observer;

/// What all the lanes of a run share.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) plan: &'a Plan,
    pub(crate) inputs: &'a Inputs,
    pub(crate) cache: &'a Cache,
    pub(crate) observer: &'a Observer,
}

/// A runtime and the Python packages added to it. Cells that agree in both share their nodes.
type Software<'a> = (&'a Runtime, &'a [String]);

fn software(cell: &Cell) -> Software<'_> {
    (&cell.settings.runtime, &cell.settings.workload.surroundings.packages)
}

impl<'a> Shared<'a> {
    fn cells(self, wanted: Software<'_>) -> Vec<(CellIndex, &'a Cell)> {
        self.plan.cells.iter().enumerate().filter(|(_, cell)| software(cell) == wanted).collect()
    }

    /// New nodes that hold the files of every job that runs on `wanted`.
    async fn open(self, wanted: Software<'_>, lane_cpus: Option<Vec<usize>>) -> Result<(Toolchain, Needs)> {
        let ((runtime, packages), cells) = (wanted, self.cells(wanted));
        let sizes = cells.iter().map(|(_, cell)| cell.settings.cluster.clone());
        let has_python = !packages.is_empty() || cells.iter().any(|(index, _)| self.inputs.of(*index).is_python());
        let needs = Needs {
            runtime: self.inputs.locate(runtime),
            python: has_python.then(|| packages.to_vec()),
            cluster: sizes.reduce(largest).expect("a runtime comes from a cell"),
            lane_cpus,
        };
        let toolchain = Toolchain::probe(self.host.open(&needs).await?, has_python, self.cache, self.observer).await?;
        application::send_files(&toolchain, &cells, self.inputs).await?;
        Ok((toolchain, needs))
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
