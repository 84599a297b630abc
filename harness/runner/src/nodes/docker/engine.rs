//! A Docker engine, and the machine that it runs on.

use std::cell::Cell;
use std::time::Duration;

use bollard::Docker;
use gcbench_model::run::Machine;

use super::{address, containers};
use crate::error::{Context, Error, Result};
use crate::nodes::native::this_machine;
use crate::runtime::Platform;

const ANSWER_WITHIN: Duration = Duration::from_secs(10);

/// Longer, since a trial may have all of the engine's CPUs.
const ANSWER_UNDER_LOAD_WITHIN: Duration = Duration::from_secs(30);

/// Building an image sends a gigabyte before the first answer.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(900);

pub(crate) struct Engine {
    pub(super) docker: Docker,
    pub(crate) machine: Machine,
    pub(super) platform: Platform,
    pub(super) address: String,
    pub(super) is_lost: Cell<bool>,
}

impl Engine {
    pub(crate) async fn connect() -> Result<Engine> {
        Engine::at(address::find()?).await
    }

    pub(crate) async fn at(address: String) -> Result<Engine> {
        let action = format!("reach a Docker engine at {address}");
        let ask = async {
            let docker = Docker::connect_with_host(&address)?.with_timeout(REQUEST_TIMEOUT).negotiate_version().await?;
            docker.info().await.map(|info| (docker, info))
        };
        let (docker, info) =
            tokio::time::timeout(ANSWER_WITHIN, ask).await.or_could_not(&action)?.or_could_not(&action)?;
        let arch = info.architecture.unwrap_or_default();
        let platform = match (info.os_type.as_deref(), arch.as_str()) {
            (Some("linux"), "x86_64" | "amd64") => Platform::Linux64,
            (Some("linux"), "aarch64" | "arm64") => Platform::LinuxAarch64,
            _ => return Err(Error::Environment(format!("the engine at {address} runs no Linux on x86-64 or Arm64"))),
        };
        let machine = Machine {
            os: info.operating_system.unwrap_or_default(),
            arch,
            // The engine does not tell its processor, but one behind a local socket runs on ours.
            cpu_model: address.starts_with("unix://").then(this_machine).and_then(|machine| machine.cpu_model),
            cpus: info.ncpu.unwrap_or(1) as u32,
            memory_bytes: info.mem_total.unwrap_or_default() as u64,
            engine: Some(format!("Docker {}", info.server_version.unwrap_or_default())),
        };
        Ok(Engine { docker, machine, platform, address, is_lost: Cell::new(false) })
    }

    /// Asks for containers, since an engine that hangs often still answers a ping.
    pub(super) async fn answers(&self, owner: &str) -> Result<()> {
        let listed = tokio::time::timeout(ANSWER_UNDER_LOAD_WITHIN, containers::owned_by(&self.docker, owner)).await;
        self.is_lost.set(!matches!(listed, Ok(Ok(_))));
        let (address, limit_s) = (&self.address, ANSWER_UNDER_LOAD_WITHIN.as_secs());
        match listed {
            Ok(listed) => listed.map(drop).or_could_not(format_args!("reach the Docker engine at {address} any more")),
            Err(_) => {
                Err(Error::Environment(format!("the Docker engine at {address} hangs: no answer in {limit_s} s")))
            }
        }
    }

    /// Returns their names.
    pub(crate) async fn remove_containers_of(&self, owner: &str, dry_run: bool) -> Result<Vec<String>> {
        let remove = async {
            let found = containers::owned_by(&self.docker, owner).await?;
            for (id, _) in found.iter().filter(|_| !dry_run) {
                containers::remove(&self.docker, id).await?;
            }
            Ok::<_, bollard::errors::Error>(found.into_iter().map(|(_, name)| name).collect())
        };
        let action = "remove a dead run's containers";
        tokio::time::timeout(containers::REMOVE_WITHIN, remove).await.or_could_not(action)?.or_could_not(action)
    }
}
