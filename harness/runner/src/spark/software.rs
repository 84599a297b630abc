//! Sorts cells by what must be installed for them, and equips nodes with it.

use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::settings::{Cluster, Runtime};
use gcbench_model::versions;

use super::toolchain::Toolchain;
use super::{application, guard};
use crate::backend::Setup;
use crate::error::Result;
use crate::nodes::{Needs, Nodes};
use crate::runtime;

/// Cells that agree in all of this share their nodes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Software {
    runtime: Runtime,
    python_packages: Vec<String>,
    is_guarded: bool,
    network: Option<String>,
}

impl Software {
    pub(crate) fn of(cell: &Cell) -> Software {
        let around = &cell.settings.workload.surroundings;
        Software {
            runtime: cell.settings.runtime.clone(),
            python_packages: around.packages.clone(),
            is_guarded: cell.settings.is_guarded(),
            network: around.network.clone(),
        }
    }

    /// Those that run on this software.
    pub(crate) fn cells<'a>(&self, plan: &'a Plan) -> Vec<(CellIndex, &'a Cell)> {
        let mut cells = Vec::new();
        for (index, cell) in plan.cells.iter().enumerate() {
            if Software::of(cell) == *self {
                cells.push((index, cell));
            }
        }
        cells
    }

    fn has_python(&self, setup: Setup<'_>) -> bool {
        let mut has_python = !self.python_packages.is_empty();
        for (index, _) in self.cells(setup.plan) {
            has_python |= setup.inputs.of(index).is_python();
        }
        has_python
    }

    /// What nodes must provide to run any of its cells.
    pub(crate) fn needs(&self, setup: Setup<'_>, lane_cpus: Option<Vec<usize>>) -> Needs {
        let runtime = setup.inputs.locate(&self.runtime);
        let spark = match &runtime {
            Runtime::Installed { spark, .. } => Some(spark.clone()),
            Runtime::Home { spark_home, .. } => runtime::spark_version(spark_home),
            Runtime::Image { .. } => None,
        };
        let for_this_spark = spark.as_deref().map_or(&[][..], versions::python_packages);
        let python = runtime::with_defaults(&self.python_packages, for_this_spark);
        Needs {
            runtime,
            python: self.has_python(setup).then_some(python),
            cluster: largest(&self.cells(setup.plan)),
            lane_cpus,
            writable: self.is_guarded.then_some(Vec::new()),
            network: self.network.clone(),
        }
    }

    /// Probes new nodes, and gives them the files of all its cells.
    pub(crate) async fn equip(&self, setup: Setup<'_>, nodes: Box<dyn Nodes>) -> Result<Toolchain> {
        let cells = self.cells(setup.plan);
        let has_python = self.has_python(setup);
        let toolchain = Toolchain::probe(nodes, has_python, setup.cache, setup.observer).await?;
        application::send_files(&toolchain, &cells, setup.inputs).await?;
        if self.is_guarded {
            guard::send(&toolchain, &cells, setup.inputs).await?;
        }
        Ok(toolchain)
    }
}

/// The most of each resource that any of `cells` asks for.
fn largest(cells: &[(CellIndex, &Cell)]) -> Cluster {
    let mut most = cells[0].1.settings.cluster.clone();
    for (_, cell) in cells {
        most = most.with_room_for(cell.settings.cluster.clone());
    }
    most
}
