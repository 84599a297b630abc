//! Gives a standalone cluster its containers, and sees that none outlives the run.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use gcbench_model::run::RunnerKind;

use super::containers::Containers;
use super::engine::Engine;
use super::image;
use super::nodes::{CAPABILITIES, DockerNodes};
use crate::backend::{Backend, Description, Ending, Lane, Prepared, Setup, TrialOrder};
use crate::cache::Cache;
use crate::error::{Context, Error, Result};
use crate::nodes::{Needs, Nodes, affinity};
use crate::spark::standalone::Standalone;

pub(crate) struct DockerBackend {
    engine: Engine,
    cache: Cache,
    opened: RefCell<Vec<Rc<Containers>>>,
    standalone: Standalone,
}

impl DockerBackend {
    pub(crate) fn new(engine: Engine, cache: &Cache) -> DockerBackend {
        DockerBackend {
            engine,
            cache: cache.clone(),
            opened: RefCell::default(),
            standalone: Standalone::default(),
        }
    }

    async fn open(&self, setup: Setup<'_>, needs: &Needs) -> Result<Box<dyn Nodes>> {
        let engine = &self.engine;
        if needs.lane_cpus.is_some() && !engine.has_cpu_sets {
            return Err(Error::Input(format!(
                "{} cannot give a container CPUs of its own: leave out --jobs",
                engine.name()
            )));
        }
        let image = image::provide(engine, setup, needs).await?;
        let scratch = self.cache.scratch()?;
        scratch
            .note_engine(&engine.address)
            .or_could_not("write to the cache")?;
        let owner = scratch.id().to_owned();
        let containers = Rc::new(Containers::new(engine.docker.clone(), image.clone(), owner));
        // Before any is started, so that `stop` finds them even if this call is cancelled.
        self.opened.borrow_mut().push(Rc::clone(&containers));
        let nodes = DockerNodes::start(engine, containers, image, scratch.path(), needs).await?;
        Ok(Box::new(nodes))
    }

    async fn remove_containers(&self) -> Result<()> {
        let opened = self.opened.take();
        if self.engine.is_lost.get() && !opened.is_empty() {
            return Err(Error::Environment(
                "The run's containers end by themselves once the engine is back. `gcbench clean` \
                 removes any that stay."
                    .into(),
            ));
        }
        let mut removed = Ok(());
        for containers in opened {
            removed = removed.and(containers.remove().await);
        }
        removed
    }
}

#[async_trait(?Send)]
impl Backend for DockerBackend {
    fn description(&self) -> Description {
        let mut cpu_ids = Vec::from_iter(0..self.engine.machine.cpus as usize);
        // An engine that is not on this machine does not tell its cores.
        if cpu_ids == affinity::allowed() {
            cpu_ids = affinity::by_core(cpu_ids);
        }
        Description {
            kind: RunnerKind::Docker,
            machine: self.engine.machine.clone(),
            cpu_ids,
            capabilities: CAPABILITIES,
        }
    }

    async fn prepare(&self, setup: Setup<'_>, lanes: &[Lane]) -> Result<Prepared> {
        let open = async |needs: &Needs| self.open(setup, needs).await;
        self.standalone.prepare(setup, lanes, &open).await
    }

    async fn trial(&self, setup: Setup<'_>, order: TrialOrder<'_>) -> Result<Ending> {
        let open = async |needs: &Needs| self.open(setup, needs).await;
        self.standalone.trial(setup, order, &open).await
    }

    async fn check_alive(&self) -> Result<()> {
        self.engine.answers(self.cache.scratch()?.id()).await
    }

    async fn stop(&self, _: Setup<'_>) -> Result<()> {
        let removed = self.remove_containers().await;
        self.standalone.forget_clusters();
        removed
    }
}
