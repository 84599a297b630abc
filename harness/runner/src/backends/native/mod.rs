//! A standalone Spark cluster of plain processes on this machine.

use async_trait::async_trait;
use gcbench_model::memory::MemoryLimit;
use gcbench_model::note::Note;
use gcbench_model::run::{Machine, RunnerKind};

use crate::backend::{
    Backend, Capabilities, Description, Ending, Lane, Prepared, Setup, TrialOrder,
};
use crate::error::Result;
use crate::nodes::{LocalMachine, Needs, affinity, this_machine};
use crate::spark::standalone::Standalone;

const CAPABILITIES: Capabilities = Capabilities {
    runs_executors: true,
    limits_cpus: cfg!(target_os = "linux"),
    limits_memory: MemoryLimit::None,
    isolates_files: false,
    isolates_network: false,
};

pub(super) struct NativeBackend {
    machine: Machine,
    local: LocalMachine,
    standalone: Standalone,
}

impl NativeBackend {
    pub(super) fn new() -> NativeBackend {
        let machine = this_machine();
        NativeBackend {
            local: LocalMachine::new(&machine, CAPABILITIES),
            machine,
            standalone: Standalone::default(),
        }
    }
}

#[async_trait(?Send)]
impl Backend for NativeBackend {
    fn description(&self) -> Description {
        Description {
            kind: RunnerKind::Native,
            machine: self.machine.clone(),
            cpu_ids: affinity::by_core(affinity::allowed()),
            capabilities: CAPABILITIES,
        }
    }

    async fn prepare(&self, setup: Setup<'_>, lanes: &[Lane]) -> Result<Prepared> {
        let open = async |needs: &Needs| self.local.open(setup, needs).await;
        let mut prepared = self.standalone.prepare(setup, lanes, &open).await?;
        prepared.notes.insert(if CAPABILITIES.limits_cpus {
            Note::NoMemoryLimit
        } else {
            Note::NoLimits
        });
        Ok(prepared)
    }

    async fn trial(&self, setup: Setup<'_>, order: TrialOrder<'_>) -> Result<Ending> {
        let open = async |needs: &Needs| self.local.open(setup, needs).await;
        self.standalone.trial(setup, order, &open).await
    }

    async fn stop(&self, _: Setup<'_>) -> Result<()> {
        let closed = self.local.close_all().await;
        self.standalone.forget_clusters();
        closed
    }
}
