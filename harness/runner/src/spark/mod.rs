//! Runs trials with `spark-submit`: on clusters that gcbench starts, or on the user's own.

mod application;
mod archive;
mod cluster;
mod daemon;
mod differences;
mod driver;
mod flag_check;
mod guard;
mod hooks;
mod outcome;
mod printed;
mod received;
mod remote;
mod standalone;
mod submit;
mod toolchain;

use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::settings::{self, Runtime};
use gcbench_model::versions;

pub use self::remote::Remote;
pub(crate) use self::remote::RemoteRunner;
pub(crate) use self::standalone::Standalone;
use self::toolchain::Toolchain;
use crate::cache::Cache;
use crate::error::Result;
use crate::inputs::Inputs;
use crate::nodes::{Host, Needs};
use crate::progress::Observer;
use crate::runtime;

/// What all the lanes of a run share.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) plan: &'a Plan,
    pub(crate) inputs: &'a Inputs,
    pub(crate) cache: &'a Cache,
    pub(crate) observer: &'a Observer,
}

/// Cells that agree in all of this share their nodes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Software<'a> {
    runtime: &'a Runtime,
    python_packages: &'a [String],
    is_guarded: bool,
    network: Option<&'a str>,
}

fn software(cell: &Cell) -> Software<'_> {
    let around = &cell.settings.workload.surroundings;
    Software {
        runtime: &cell.settings.runtime,
        python_packages: &around.packages,
        is_guarded: cell.settings.is_guarded(),
        network: around.network.as_deref(),
    }
}

impl<'a> Shared<'a> {
    fn cells(self, wanted: Software<'_>) -> Vec<(CellIndex, &'a Cell)> {
        self.plan
            .cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| software(cell) == wanted)
            .collect()
    }

    /// New nodes that hold the files of every job that runs on `wanted`.
    async fn open(
        self,
        wanted: Software<'_>,
        lane_cpus: Option<Vec<usize>>,
    ) -> Result<(Toolchain, Needs)> {
        let cells = self.cells(wanted);
        let sizes = cells.iter().map(|(_, cell)| cell.settings.cluster.clone());
        let has_python = !wanted.python_packages.is_empty()
            || cells
                .iter()
                .any(|(index, _)| self.inputs.of(*index).is_python());
        let runtime = self.inputs.locate(wanted.runtime);
        let spark = match &runtime {
            Runtime::Installed { spark, .. } => Some(spark.clone()),
            Runtime::Home { spark_home, .. } => runtime::spark_version(spark_home),
            Runtime::Image { .. } => None,
        };
        let for_this_spark = spark.as_deref().map_or(&[][..], versions::python_packages);
        let needs = Needs {
            runtime,
            python: has_python
                .then(|| runtime::with_defaults(wanted.python_packages, for_this_spark)),
            cluster: sizes.reduce(largest).expect("a runtime comes from a cell"),
            lane_cpus,
            writable: wanted
                .is_guarded
                .then(|| guard::scratch_folders(&cells, self.host.kind()))
                .transpose()?,
            network: wanted.network.map(String::from),
        };
        let toolchain = Toolchain::probe(
            self.host.open(&needs).await?,
            has_python,
            self.cache,
            self.observer,
        )
        .await?;
        application::send_files(&toolchain, &cells, self.inputs).await?;
        if wanted.is_guarded {
            guard::send(&toolchain, &cells, self.inputs).await?;
        }
        Ok((toolchain, needs))
    }
}

fn largest(a: settings::Cluster, b: settings::Cluster) -> settings::Cluster {
    a.with_room_for(b)
}
