//! A standalone master and its workers for one runtime. They stay up from trial to trial; executors
//! never do.

use std::path::Path;
use std::time::Duration;

use futures_util::future::{join_all, select_all, try_join_all};
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::units::MIB;
use gcbench_model::{properties_file, settings};
use jiff::Timestamp;

use super::application::Application;
use super::daemon::Daemon;
use super::files::DAEMON_PROPERTIES_FILE;
use super::guard::Guard;
use super::hooks::Hooks;
use super::outcome::{self, Limit, Observed};
use super::properties::Properties;
use super::submit::{self, Target};
use super::toolchain::Toolchain;
use super::{archive, flag_check, printed};
use crate::backend::{Ending, Setup};
use crate::error::{Context, Error, Result};
use crate::job_files::JobFiles;
use crate::nodes::{Needs, Node};
use crate::progress::Event;
use gcbench_model::progress::Step;

/// A worker gives an executor ten seconds to end before it kills it.
const EXECUTORS_END_WITHIN: Duration = Duration::from_secs(20);

pub(super) struct Cluster {
    pub(super) toolchain: Toolchain,
    master: Daemon,
    workers: Vec<Daemon>,
    /// The most that the workers offer.
    room: settings::Cluster,
    has_archive: bool,
    tested_flags: Vec<String>,
    starts_with_whole_heap: bool,
}

impl Cluster {
    /// Checks all that can be checked of `cells`, and brings the daemons up.
    pub(super) async fn start(
        toolchain: Toolchain,
        needs: &Needs,
        cells: &[(CellIndex, &Cell)],
        setup: Setup<'_>,
    ) -> Result<Cluster> {
        (toolchain.observer)(Event::Step(Step::StartingDaemons));
        toolchain
            .write(&[(
                DAEMON_PROPERTIES_FILE,
                &properties_file::text(&toolchain.login()),
            )])
            .await?;
        let start_master = async {
            Daemon::follow(
                "master",
                toolchain.start(Node::Master, "master", &[]).await?,
            )
            .await
        };
        let (master, ()) =
            tokio::try_join!(start_master, flag_check::check(setup, &toolchain, cells))?;
        let url = master
            .master_url()
            .ok_or_else(|| Error::Environment("Spark's master gave no address".into()))?;
        let start_worker = async |index: u32| {
            let memory = format!("{}m", needs.cluster.heap_bytes / MIB);
            let arguments = [
                index.to_string(),
                needs.cluster.cores.to_string(),
                memory,
                url.clone(),
            ];
            Daemon::follow(
                "worker",
                toolchain
                    .start(Node::Worker(index), "worker", &arguments)
                    .await?,
            )
            .await
        };
        let workers = try_join_all((0..needs.cluster.executors).map(start_worker)).await?;
        let has_archive = archive::provide(&toolchain, &url).await?;
        Ok(Cluster {
            toolchain,
            master,
            workers,
            room: needs.cluster.clone(),
            has_archive,
            tested_flags: setup.plan.tested_flags(),
            starts_with_whole_heap: setup.plan.has_whole_initial_heap(None),
        })
    }

    /// Every Spark property that the cell's trials are launched with.
    pub(super) fn properties(&self, cell: &Cell, job: &JobFiles) -> Result<Properties> {
        let (settings, toolchain) = (&cell.settings, &self.toolchain);
        let target = Target {
            master_url: &self.master.master_url().unwrap_or_default(),
            java_release: toolchain.java_release,
            has_archive: self.has_archive,
            capabilities: toolchain.capabilities,
            tested_flags: &self.tested_flags,
            starts_with_whole_heap: self.starts_with_whole_heap,
        };
        let mut properties =
            submit::properties(settings, job, &target, &Hooks::new(toolchain, settings)?);
        properties.extend(toolchain.login());
        Guard::of(toolchain, settings, job)
            .iter()
            .for_each(|guard| guard.add_to(&mut properties));
        Ok(properties)
    }

    /// A search may add a cell whose executors are larger than any that the workers were made for.
    pub(super) fn has_room_for(&self, wanted: &settings::Cluster) -> bool {
        wanted.executors <= self.room.executors
            && wanted.cores <= self.room.cores
            && wanted.heap_bytes <= self.room.heap_bytes
    }

    pub(super) fn is_up(&self) -> bool {
        !self.master.has_ended() && !self.workers.iter().any(Daemon::has_ended)
    }

    /// Runs one application, and leaves its logs in `folder`.
    pub(super) async fn trial(
        &self,
        cell: &Cell,
        job: &JobFiles,
        folder: &Path,
        limit: Duration,
    ) -> Result<Ending> {
        let ending = self.run_application(cell, job, folder, limit).await;
        // That is the machine's failure, and must not count against the cell.
        if self.workers.iter().any(Daemon::saw_full_disk) || outcome::complains_of_full_disk(folder)
        {
            return Err(Error::Environment(
                "the disk that Spark works on ran full during a trial, which does not count. Free \
                 some space: the Docker runner works in the engine's storage, and the native one \
                 in GCBENCH_CACHE"
                    .into(),
            ));
        }
        ending
    }

    async fn run_application(
        &self,
        cell: &Cell,
        job: &JobFiles,
        folder: &Path,
        limit: Duration,
    ) -> Result<Ending> {
        let (settings, toolchain) = (&cell.settings, &self.toolchain);
        let worker_pids: Vec<u32> = self
            .workers
            .iter()
            .filter_map(|worker| worker.pid)
            .collect();
        let guard = Guard::of(toolchain, settings, job);
        let (limits, application) = tokio::try_join!(
            toolchain.nodes.limit(&settings.cluster, &worker_pids),
            Application::stage(toolchain, settings, job, guard.as_ref(), folder)
        )?;
        let properties = self.properties(cell, job)?;

        let workers = self.workers.iter();
        let hopeless = select_all(workers.map(|worker| Box::pin(worker.cannot_start_executors())));
        let stop = async {
            let _ = tokio::time::timeout(limit, hopeless).await;
        };

        let submitted = Timestamp::now();
        let exit_code = tokio::select! {
            exit_code = application.submit(&properties, stop) => exit_code?,
            _ = select_all(self.workers.iter().map(|worker| Box::pin(worker.sees_too_much_output()))) => {
                return Err(printed::too_much());
            }
            // Spark would wait for such executors until the trial's time ran out.
            () = self.master.refuses_an_application() => return Err(Error::Environment(format!(
                "the job could not start in the cell `{}`: its own code asks for larger executors \
                 than the scenario gives it. Take spark.executor.memory and spark.executor.cores \
                 out of the code",
                cell.name
            ))),
        };
        let ended = join_all(
            self.workers
                .iter()
                .map(|worker| worker.wait_for_executors(EXECUTORS_END_WITHIN)),
        )
        .await;
        let (counters, rejection) = tokio::try_join!(
            toolchain.nodes.counters_after_a_kill(),
            application.collect(exit_code)
        )?;
        let killed_at_limit = counters.is_some();
        if let Some(counters) = counters {
            // Spark logs only exit code 137, from which `analyze` could not name the cause.
            std::fs::write(folder.join("memory.events"), counters)
                .or_could_not(format_args!("write into {}", folder.display()))?;
        }
        let deaths = self.workers.iter().flat_map(Daemon::take_deaths).collect();
        let observed = Observed {
            exit_code,
            deaths,
            killed_at: killed_at_limit.then_some(Limit::ClusterMemory),
            ..Observed::default()
        };
        let ending = application.ending(&observed, rejection).await?;
        if !self.is_up() && !killed_at_limit {
            return Err(Error::Environment(
                "Spark's master or a worker ended during the trial".into(),
            ));
        }
        Ok(Ending {
            submitted,
            limits,
            properties,
            left_nothing: !ended.contains(&false),
            executors_could_not_start: outcome::executors_cannot_start(&observed.deaths),
            ..ending
        })
    }
}
