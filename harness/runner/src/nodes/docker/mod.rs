//! Nodes that are containers. The master's has no network but loopback, unless the user names one.
//! The others join it, so nothing is published and no DNS is needed. Each container idles while
//! Spark's processes run in it as execs.

mod address;
mod archive;
mod containers;
mod engine;
mod image;

use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bollard::Docker;
use bollard::container::LogOutput;
use bollard::exec::StartExecResults;
use bollard::models::{ContainerUpdateBody, ExecConfig, HostConfig};
use bollard::query_parameters::{
    DownloadFromContainerOptionsBuilder, UploadToContainerOptionsBuilder,
};
pub(crate) use engine::Engine;
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use gcbench_model::measure::AppliedLimits;
use gcbench_model::memory::MemoryLimit;
use gcbench_model::run::{Machine, RunnerKind};
use gcbench_model::settings::Cluster;
use gcbench_model::units::MIB;
use tokio_util::io::StreamReader;

use self::containers::{Containers, ROOT};
use super::{Host, Input, Needs, Node, Nodes, Process, affinity, script, tethered};
use crate::cache::Cache;
use crate::error::{Context, Error, Result};
use crate::progress::Observer;

/// Spark's worker daemon shares the executor's container, and must not eat into `cluster.memory`.
const WORKER_DAEMON_BYTES: u64 = 128 * MIB;

/// Prints the container's out-of-memory counters, under cgroup v1 or v2.
const OOM_COUNTERS: &str =
    "cat /sys/fs/cgroup/memory/memory.oom_control /sys/fs/cgroup/memory.events";

/// Prints its memory limit likewise.
const MEMORY_LIMIT: &str =
    "cat /sys/fs/cgroup/memory/memory.limit_in_bytes /sys/fs/cgroup/memory.max";

/// Kills the processes whose parents have ended, which the containers' first process has adopted;
/// then their children.
const END_ORPHANS: &str = r#"for _ in {1..20}; do
  found=
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" && read -r state parent _ <<<"${line##*) }" || continue
    if [ "$parent" = 1 ] && [ "$state" != Z ]; then kill -KILL "${line%% *}" && found=1; fi
  done 2>/dev/null
  [ -n "$found" ] || break
  sleep 0.02
done"#;

pub(crate) struct DockerHost {
    engine: Engine,
    cache: Cache,
    observer: Observer,
    opened: RefCell<Vec<Rc<Containers>>>,
}

impl DockerHost {
    pub(crate) fn new(engine: Engine, cache: Cache, observer: Observer) -> Self {
        DockerHost {
            engine,
            cache,
            observer,
            opened: RefCell::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Limits {
    nano_cpus: i64,
    memory_bytes: i64,
}

impl Limits {
    fn of(cluster: &Cluster, machine_cpus: u32) -> Limits {
        Limits {
            // The engine refuses more CPUs than it has.
            nano_cpus: (cluster.cpus.min(machine_cpus.into()) * 1e9) as i64,
            memory_bytes: (cluster.memory_bytes + WORKER_DAEMON_BYTES) as i64,
        }
    }
}

#[async_trait(?Send)]
impl Host for DockerHost {
    fn kind(&self) -> RunnerKind {
        RunnerKind::Docker
    }

    fn machine(&self) -> &Machine {
        &self.engine.machine
    }

    fn cpu_ids(&self) -> Vec<usize> {
        // An engine that is not on this machine does not tell its cores.
        let all: Vec<usize> = (0..self.engine.machine.cpus as usize).collect();
        if affinity::allowed() == all {
            affinity::by_core(all)
        } else {
            all
        }
    }

    async fn open(&self, needs: &Needs) -> Result<Box<dyn Nodes>> {
        if needs.lane_cpus.is_some() && !self.engine.has_cpu_sets {
            return Err(Error::Input(format!(
                "{} cannot give a container CPUs of its own: leave out --jobs",
                self.engine.name()
            )));
        }
        let image = self.image(needs).await?;
        let scratch = self.cache.scratch()?;
        scratch
            .note_engine(&self.engine.address)
            .or_could_not("write to the cache")?;
        let containers = Rc::new(Containers::new(
            self.engine.docker.clone(),
            image.clone(),
            scratch.id().to_owned(),
        ));
        self.opened.borrow_mut().push(Rc::clone(&containers));

        let listed = |cpus: &Vec<usize>| {
            cpus.iter()
                .map(usize::to_string)
                .collect::<Vec<_>>()
                .join(",")
        };
        let in_lane = HostConfig {
            cpuset_cpus: needs.lane_cpus.as_ref().map(listed),
            ..HostConfig::default()
        };
        let network = needs.network.clone().unwrap_or_else(|| "none".to_owned());
        let shares_loopback = network == "host";
        let master = containers
            .start(
                "master",
                HostConfig {
                    network_mode: Some(network),
                    ..in_lane.clone()
                },
            )
            .await?
            .id;
        let joined = HostConfig {
            network_mode: Some(format!("container:{master}")),
            // So that the sampler can tell the run's own load from the rest.
            pid_mode: Some(format!("container:{master}")),
            volumes_from: Some(vec![master.clone()]),
            ..in_lane
        };
        let limits = Limits::of(&needs.cluster, self.engine.machine.cpus);
        let limited = HostConfig {
            nano_cpus: Some(limits.nano_cpus),
            memory: Some(limits.memory_bytes),
            memory_swap: Some(limits.memory_bytes),
            ..joined.clone()
        };
        let start_worker = async |index| {
            containers
                .start(&format!("worker-{index}"), limited.clone())
                .await
        };
        let (driver, workers) = tokio::try_join!(
            containers.start("driver", joined),
            try_join_all((0..needs.cluster.executors).map(start_worker))
        )
        .map_err(|error| self.engine.explain_limits(error))?;
        let warnings = workers
            .first()
            .into_iter()
            .flat_map(|worker| &worker.warnings);
        let notes = warnings
            .map(|warning| format!("The engine dropped a limit on the executors: {warning}"))
            .collect();
        let mut nodes = DockerNodes {
            docker: self.engine.docker.clone(),
            scratch: scratch.path().to_owned(),
            machine_cpus: self.engine.machine.cpus,
            image,
            master,
            driver: driver.id,
            workers: workers.into_iter().map(|worker| worker.id).collect(),
            limits: Cell::new(limits),
            notes,
            has_memory_limit: false,
            shares_loopback,
            containers,
        };
        // A rootless engine may accept a limit, and show it, without passing it to the kernel.
        let is_ours = |bytes: i64| bytes.abs_diff(limits.memory_bytes) < MIB;
        nodes.has_memory_limit = nodes
            .ask_worker(0, MEMORY_LIMIT)
            .await?
            .lines()
            .flat_map(str::parse)
            .any(is_ours);
        if !nodes.has_memory_limit {
            nodes.notes.push(
                "This engine does not enforce cluster.memory, so no claim about that is tested."
                    .into(),
            );
        }
        Ok(Box::new(nodes))
    }

    async fn answers(&self) -> Result<()> {
        self.engine.answers(self.cache.scratch()?.id()).await
    }

    async fn close_all(&self) -> Result<()> {
        let (opened, mut result) = (self.opened.take(), Ok(()));
        if self.engine.is_lost.get() && !opened.is_empty() {
            return Err(Error::Environment(
                "The run's containers end by themselves once the engine is back. `gcbench clean` removes any that stay."
                    .into(),
            ));
        }
        for containers in opened {
            result = result.and(containers.remove().await);
        }
        result
    }
}

struct DockerNodes {
    docker: Docker,
    containers: Rc<Containers>,
    scratch: PathBuf,
    machine_cpus: u32,
    image: String,
    master: String,
    driver: String,
    workers: Vec<String>,
    limits: Cell<Limits>,
    has_memory_limit: bool,
    shares_loopback: bool,
    notes: Vec<String>,
}

impl DockerNodes {
    async fn ask_worker(&self, index: u32, command: &str) -> Result<String> {
        Ok(self
            .spawn(Node::Worker(index), tethered(script(command, [""; 0])))
            .await?
            .finish()
            .await?
            .output)
    }
}

#[async_trait(?Send)]
impl Nodes for DockerNodes {
    fn root(&self) -> &str {
        ROOT
    }

    fn origin(&self) -> &str {
        &self.image
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    async fn spawn(&self, node: Node, command: Vec<String>) -> Result<Process> {
        let container = match node {
            Node::Master => &self.master,
            Node::Driver => &self.driver,
            Node::Worker(index) => &self.workers[index as usize],
        };
        let config = ExecConfig {
            cmd: Some(command),
            attach_stdin: Some(true),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..ExecConfig::default()
        };
        let action = "start a process in a container";
        let id = self
            .docker
            .create_exec(container, config)
            .await
            .or_could_not(action)?
            .id;
        let StartExecResults::Attached { output, input } = self
            .docker
            .start_exec(&id, None)
            .await
            .or_could_not(action)?
        else {
            return Err(Error::Environment(
                "the engine would not attach to a process".into(),
            ));
        };
        let docker = self.docker.clone();
        let exit_code = Box::pin(async move {
            loop {
                let state = docker
                    .inspect_exec(&id)
                    .await
                    .or_could_not("ask the engine how a process ended")?;
                if state.running != Some(true) {
                    return Ok(state.exit_code.unwrap_or(-1));
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        });
        let output = StreamReader::new(
            output
                .map_ok(LogOutput::into_bytes)
                .map_err(io::Error::other),
        );
        Ok(Process {
            input: Input(input),
            output: Box::pin(output),
            exit_code,
            pid: None,
        })
    }

    fn shares_loopback(&self) -> bool {
        self.shares_loopback
    }

    fn shares_files(&self) -> bool {
        false
    }

    async fn end_strays(&self) -> Result<()> {
        self.spawn(Node::Driver, tethered(script(END_ORPHANS, [""; 0])))
            .await?
            .finish()
            .await
            .map(drop)
    }

    fn memory_limit(&self) -> MemoryLimit {
        if self.has_memory_limit {
            MemoryLimit::ClusterMemory
        } else {
            MemoryLimit::None
        }
    }

    async fn limit(&self, cluster: &Cluster, _: &[u32]) -> Result<AppliedLimits> {
        let limits = Limits::of(cluster, self.machine_cpus);
        if self.limits.get() != limits {
            let update = ContainerUpdateBody {
                nano_cpus: Some(limits.nano_cpus),
                memory: Some(limits.memory_bytes),
                memory_swap: Some(limits.memory_bytes),
                ..ContainerUpdateBody::default()
            };
            let updates = self
                .workers
                .iter()
                .map(|worker| self.docker.update_container(worker, update.clone()));
            try_join_all(updates)
                .await
                .or_could_not("limit the workers' CPUs and memory")?;
            self.limits.set(limits);
        }
        Ok(AppliedLimits {
            cpus: Some(cluster.cpus.min(self.machine_cpus.into())),
            memory: self.memory_limit(),
        })
    }

    async fn killed_at_limit(&self) -> Result<bool> {
        let killed = async |index| -> Result<bool> {
            let counters = self.ask_worker(index, OOM_COUNTERS).await?;
            Ok(counters
                .lines()
                .filter_map(|line| line.strip_prefix("oom_kill "))
                .any(|count| count != "0"))
        };
        Ok(try_join_all((0..self.workers.len() as u32).map(killed))
            .await?
            .contains(&true))
    }

    async fn copy_in(&self, files: Vec<(PathBuf, String)>) -> Result<()> {
        let fill = move |archive: &mut archive::Builder| {
            files
                .iter()
                .try_for_each(|(from, name)| match from.is_dir() {
                    true => archive.append_dir_all(name, from),
                    false => archive.append_path_with_name(from, name),
                })
        };
        let action = "copy the job's files into the containers";
        let archive = archive::pack(self.scratch.clone(), fill)
            .await
            .or_could_not(action)?;
        let options = UploadToContainerOptionsBuilder::new().path(ROOT).build();
        let upload = self.docker.upload_to_container(
            &self.master,
            Some(options),
            bollard::body_try_stream(archive),
        );
        upload.await.or_could_not(action)
    }

    async fn copy_out(&self, folder: &str, to: &Path) -> Result<()> {
        let options = DownloadFromContainerOptionsBuilder::new()
            .path(&format!("{ROOT}/{folder}/."))
            .build();
        let download = self
            .docker
            .download_from_container(&self.master, Some(options));
        archive::unpack(&self.scratch, download, to.to_owned())
            .await
            .or_could_not("copy the logs out of the containers")
    }

    async fn close(&self) -> Result<()> {
        self.containers.remove().await
    }
}
