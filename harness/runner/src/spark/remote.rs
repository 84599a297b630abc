//! Runs trials on the user's own cluster. The driver runs here, and a plugin brings the executors'
//! logs back to it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use gcbench_model::measure::AppliedLimits;
use gcbench_model::memory::MemoryLimit;
use gcbench_model::plan::CellIndex;
use gcbench_model::settings::Settings;
use gcbench_model::units::{Unit, jvm_size};
use jiff::Timestamp;

use super::application::{Application, PROCESSES};
use super::guard::Guard;
use super::hooks::Hooks;
use super::submit::{self, Properties, Target};
use super::toolchain::Toolchain;
use super::{Shared, Software, differences, flag_check, outcome, printed, received, software};
use crate::error::{Context, Error, Result};
use crate::inputs::Source;
use crate::nodes::Node;
use crate::trial_loop::{Ending, Prepared, Runner};

const COURIER: [Source; 2] = [
    PROCESSES,
    Source {
        file_name: "Courier.scala",
        text: include_str!("node/Courier.scala"),
    },
];
const CONNECT_WITHIN: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// A cluster that gcbench did not start.
#[derive(Debug, Clone)]
pub struct Remote {
    /// As `spark-submit --master` takes it.
    pub master: String,
    /// From the start of a trial's SparkContext until all of its executors must be there.
    pub wait: Duration,
}

/// Of the executors that an accepted application asked for.
enum Grant {
    Whole,
    Short(String),
}

pub(crate) struct RemoteRunner<'a> {
    shared: Shared<'a>,
    remote: &'a Remote,
    toolchains: BTreeMap<Software<'a>, Toolchain>,
    /// The cell and the scratch place of the trial that is going on, if it has one.
    to_drop: Option<(CellIndex, String)>,
}

impl<'a> RemoteRunner<'a> {
    pub(crate) fn new(shared: Shared<'a>, remote: &'a Remote) -> Self {
        RemoteRunner {
            shared,
            remote,
            toolchains: BTreeMap::new(),
            to_drop: None,
        }
    }

    fn toolchain(&self, index: CellIndex) -> &Toolchain {
        &self.toolchains[&software(&self.shared.plan.cells[index])]
    }

    fn guard(&self, index: CellIndex) -> Option<Guard> {
        Guard::of(
            self.toolchain(index),
            &self.shared.plan.cells[index].settings,
            self.shared.inputs.of(index),
            true,
        )
    }

    /// Every Spark property that the cell's trials are launched with.
    fn properties(&self, index: CellIndex) -> Result<Properties> {
        let (toolchain, settings) = (
            self.toolchain(index),
            &self.shared.plan.cells[index].settings,
        );
        let target = Target {
            master_url: &self.remote.master,
            java_release: toolchain.java_release,
            has_archive: false,
            is_remote: true,
            tested_flags: &self.shared.plan.tested_flags(),
        };
        let hooks = Hooks::new(toolchain, settings)?;
        let mut properties =
            submit::properties(settings, self.shared.inputs.of(index), &target, &hooks);
        submit::for_remote(&mut properties, settings, toolchain.nodes.root())?;
        self.guard(index)
            .iter()
            .for_each(|guard| guard.add_to(&mut properties));
        Ok(properties)
    }

    async fn run_application(
        &self,
        index: CellIndex,
        guard: Option<&Guard>,
        folder: &Path,
        limit: Duration,
    ) -> Result<Ending> {
        let (toolchain, settings) = (
            self.toolchain(index),
            &self.shared.plan.cells[index].settings,
        );
        let application = Application::stage(
            toolchain,
            settings,
            self.shared.inputs.of(index),
            guard,
            folder,
        )
        .await?;
        let (root, properties) = (toolchain.nodes.root(), self.properties(index)?);

        let (submitted, out, mut granted) = (
            Timestamp::now(),
            Path::new(root).join("out"),
            Ok(Grant::Whole),
        );
        // Time in the cluster's queue is not the job's.
        let stop = async {
            granted = self.remote.wait_for_executors(&out, settings).await;
            if matches!(granted, Ok(Grant::Whole)) {
                tokio::time::sleep(limit).await;
            }
        };
        let prints_too_much = async {
            while printed::total_bytes(&out) <= printed::MOST_BYTES {
                tokio::time::sleep(LOOK_EVERY).await;
            }
        };
        let exit_code = tokio::select! {
            exit_code = application.submit(&properties, stop) => exit_code?,
            () = prints_too_much => return Err(printed::too_much()),
        };
        let rejection = application.collect(exit_code).await?;
        let (observed, hosts) = received::unpack(folder, exit_code)?;
        let ending = application.ending(&observed, rejection).await?;
        let output = format!("Spark's output is in {}", folder.display());
        let refusal = match granted.map_err(|error| error.followed_by(&output))? {
            Grant::Whole => None,
            Grant::Short(why) => Some(why),
        };
        if outcome::complains_of_full_disk(folder) {
            return Err(Error::Environment(
                "a disk ran full during a trial, which does not count".into(),
            ));
        }
        let limits = AppliedLimits {
            cpus: None,
            memory: self.remote.memory_limit(),
        };
        Ok(Ending {
            submitted,
            limits,
            properties,
            hosts,
            refusal,
            ..ending
        })
    }

    async fn drop_scratch(&mut self) -> Result<()> {
        if let Some((index, scratch)) = &self.to_drop {
            let identity = submit::identity(&self.shared.plan.cells[*index].settings);
            let dropped = self
                .toolchain(*index)
                .run(
                    Node::Driver,
                    "drop_scratch",
                    &[vec![scratch.clone()], identity].concat(),
                )
                .await;
            let advice = format!("Delete {scratch} yourself.");
            self.to_drop = None;
            dropped.map_err(|error| error.followed_by(&advice))?;
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Runner for RemoteRunner<'_> {
    async fn prepare(&mut self) -> Result<Prepared> {
        self.remote.require_reachable().await?;
        let mut prepared = Prepared::default();
        prepared.notes.insert(
            "On a cluster, allocated_bytes is unknown, and gcbench sets no CPU or memory limit."
                .into(),
        );
        for wanted in self.shared.plan.cells.iter().map(software) {
            if !self.toolchains.contains_key(&wanted) {
                let (toolchain, _) = self.shared.open(wanted, None).await?;
                let courier = toolchain
                    .compile("the plugin that brings logs back", &COURIER)
                    .await?;
                toolchain
                    .nodes
                    .copy_in(vec![(courier, submit::COURIER_JAR.to_owned())])
                    .await?;
                flag_check::check(self.shared, &toolchain, &self.shared.cells(wanted), false)
                    .await?;
                prepared.notes.extend(toolchain.nodes.notes());
                prepared.runtimes.push(toolchain.versions.clone());
                self.toolchains.insert(wanted, toolchain);
            }
        }
        let (plan, baseline) = (self.shared.plan, self.shared.plan.baseline());
        prepared.differences = differences::of(
            plan,
            self.toolchain(baseline),
            &self.properties(baseline)?,
            true,
        )?;
        Ok(Prepared {
            memory_limit: self.remote.memory_limit(),
            ..prepared
        })
    }

    async fn trial(&mut self, index: CellIndex, folder: &Path, limit: Duration) -> Result<Ending> {
        let guard = self.guard(index);
        let own_scratch = guard
            .as_ref()
            .filter(|guard| guard.has_own_scratch())
            .and_then(Guard::used_scratch);
        self.to_drop = own_scratch.map(|scratch| (index, scratch.to_owned()));
        let ending = self
            .run_application(index, guard.as_ref(), folder, limit)
            .await?;
        self.drop_scratch().await.map(|()| ending)
    }

    async fn stop(&mut self) -> Result<()> {
        // A job that is still running would fill the scratch place again.
        if let Some((index, _)) = &self.to_drop {
            self.toolchain(*index).nodes.wait_for_commands().await;
        }
        let dropped = self.drop_scratch().await;
        self.shared.host.close_all().await.and(dropped)
    }
}

impl Remote {
    /// A standalone worker holds an executor to nothing but its heap.
    fn memory_limit(&self) -> MemoryLimit {
        if self.master.starts_with("spark://") {
            MemoryLimit::None
        } else {
            MemoryLimit::Container
        }
    }

    /// Spark itself would try a standalone master for a minute.
    async fn require_reachable(&self) -> Result<()> {
        let Some(addresses) = self.master.strip_prefix("spark://") else {
            return Ok(());
        };
        let attempts = addresses
            .split(',')
            .map(|address| Box::pin(tokio::net::TcpStream::connect(address)));
        let reached =
            tokio::time::timeout(CONNECT_WITHIN, futures_util::future::select_ok(attempts)).await;
        let action = format!("reach the master {}", self.master);
        reached
            .or_could_not(&action)?
            .map(drop)
            .or_could_not(&action)
    }

    /// `out` is where the driver and the plugin leave their files.
    async fn wait_for_executors(&self, out: &Path, settings: &Settings) -> Result<Grant> {
        let (cluster, marks) = (&settings.cluster, &out.join(received::FOLDER));
        let (mut deadline, mut has_asked) = (
            Instant::now() + Duration::from_millis(settings.workload.timeout_ms),
            false,
        );
        while Instant::now() < deadline {
            tokio::time::sleep(LOOK_EVERY).await;
            if received::executors(marks).len() >= cluster.executors as usize {
                return Ok(Grant::Whole);
            } else if !has_asked && marks.join("asked").exists() {
                (deadline, has_asked) = (Instant::now() + self.wait, true);
            }
        }
        if !has_asked {
            return Err(Error::Environment(
                "the job had not started Spark, with gcbench's plugin, by workload.timeout".into(),
            ));
        }
        // Spark begins its event log once the application has an id.
        let is_accepted = std::fs::read_dir(out.join("eventlog"))
            .is_ok_and(|mut entries| entries.next().is_some());
        let (master, wait) = (
            &self.master,
            Unit::Millis.show(self.wait.as_millis() as f64),
        );
        if !is_accepted {
            return Err(Error::Environment(format!(
                "the master {master} did not accept the application within {wait}; --cluster-wait gives it longer"
            )));
        }
        Ok(Grant::Short(format!(
            "within {wait} the cluster at {master} gave {} of the {} executors, each with {} cores and a heap of {}. It \
             lacks the room, or they cannot reach this machine (see spark.driver.host), or run another Spark than \
             the driver. --cluster-wait gives it longer",
            received::executors(marks).len(),
            cluster.executors,
            cluster.cores,
            jvm_size(cluster.heap_bytes),
        )))
    }
}
