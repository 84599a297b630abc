//! A standalone master and its workers for one runtime. They stay up from trial to trial; executors never do.

use std::path::Path;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use gcbench_logs::secret::{REDACTED, redact_arguments};
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::trial::Outcome;
use gcbench_model::units::{MIB, jvm_size};
use jiff::Timestamp;

use super::archive;
use super::daemon::Daemon;
use super::hooks::{self, Hooks};
use super::outcome::{self, Observed};
use super::submit;
use super::toolchain::Toolchain;
use crate::error::{Error, Result};
use crate::folder::Launch;
use crate::inputs::{Inputs, Source};
use crate::nodes::{Needs, Node};
use crate::progress::{Event, Observer};
use crate::trial_loop::Ending;

const AGENT: [Source; 3] = [
    Source { file_name: "Output.scala", text: include_str!("node/Output.scala") },
    Source { file_name: "SampledWorker.scala", text: include_str!("node/SampledWorker.scala") },
    Source { file_name: "StartUp.scala", text: include_str!("node/StartUp.scala") },
];

/// A worker gives an executor ten seconds to end before it kills it.
const EXECUTORS_END_WITHIN: Duration = Duration::from_secs(20);

pub(super) struct Cluster {
    pub(super) toolchain: Toolchain,
    master: Daemon,
    workers: Vec<Daemon>,
    has_archive: bool,
}

impl Cluster {
    /// Checks all that can be checked of `cells`, and brings the daemons up.
    pub(super) async fn start(
        toolchain: Toolchain,
        needs: &Needs,
        cells: &[(CellIndex, &Cell)],
        inputs: &Inputs,
        observer: &Observer,
    ) -> Result<Cluster> {
        let mut files = Vec::new();
        for job in inputs.distinct(cells.iter().map(|(index, _)| *index)) {
            let app = match &job.sources[..] {
                [] => None,
                sources if job.is_compiled() => {
                    Some((toolchain.compile("the workload", sources).await?, job.app.clone()))
                }
                sources => toolchain.send(&job.folder, sources).await.map(|()| None)?,
            };
            let staged = app.into_iter().chain(job.files.iter().map(|file| (file.path.clone(), file.name.clone())));
            files.extend(staged.map(|(path, name)| (path, format!("{}/{name}", job.folder))));
        }
        files.push((toolchain.compile("gcbench's helpers", &AGENT).await?, "agent.jar".to_owned()));
        observer(Event::Step("Starting Spark's master and workers"));
        toolchain.nodes.copy_in(files).await?;

        let start_master =
            async { Daemon::follow("master", toolchain.start(Node::Master, "master", &[]).await?).await };
        let (master, ()) = tokio::try_join!(start_master, check_flags(&toolchain, cells, inputs))?;
        let url = master.master_url().ok_or_else(|| Error::Environment("Spark's master gave no address".into()))?;
        let start_worker = async |index: u32| {
            let memory = format!("{}m", needs.cluster.heap_bytes / MIB);
            let arguments = [index.to_string(), needs.cluster.cores.to_string(), memory, url.clone()];
            Daemon::follow("worker", toolchain.start(Node::Worker(index), "worker", &arguments).await?).await
        };
        let workers = try_join_all((0..needs.cluster.executors).map(start_worker)).await?;
        let has_archive = archive::provide(&toolchain, &url).await?;
        Ok(Cluster { toolchain, master, workers, has_archive })
    }

    pub(super) fn is_up(&self) -> bool {
        !self.master.has_ended() && !self.workers.iter().any(Daemon::has_ended)
    }

    /// Runs one application, and leaves its logs in `folder`.
    pub(super) async fn trial(&self, index: CellIndex, cell: &Cell, inputs: &Inputs, folder: &Path) -> Result<Ending> {
        let ending = self.run_application(index, cell, inputs, folder).await;
        // That is the machine's failure, and must not count against the cell.
        if self.workers.iter().any(Daemon::saw_full_disk) || outcome::complains_of_full_disk(folder) {
            return Err(Error::Environment(
                "the disk that Spark works on ran full during a trial, which does not count. Free some space: the \
                 Docker runner works in the engine's storage, and the native one in GCBENCH_CACHE"
                    .into(),
            ));
        }
        ending
    }

    async fn run_application(&self, index: CellIndex, cell: &Cell, inputs: &Inputs, folder: &Path) -> Result<Ending> {
        let (settings, job, toolchain) = (&cell.settings, inputs.of(index), &self.toolchain);
        let worker_pids: Vec<u32> = self.workers.iter().filter_map(|worker| worker.pid).collect();
        let staged = [std::slice::from_ref(&job.folder), &job.output_folders].concat();
        let (limits, ()) = tokio::try_join!(
            toolchain.nodes.limit(&settings.cluster, &worker_pids),
            toolchain.run(Node::Driver, "stage", &staged)
        )?;
        let (hooks, surroundings) = (Hooks::new(toolchain, settings)?, &settings.workload.surroundings);
        if let Some(failure) = hooks.command("prepare", surroundings.prepare.as_deref()).await? {
            toolchain.nodes.copy_out("out", folder).await?;
            hooks.secrets.scrub_outputs(folder)?;
            return Err(Error::Environment(hooks.explain(&failure, "prepare", folder)));
        }
        // A class path of the user's would come first, and no longer fit the archive.
        let use_archive = self.has_archive && !settings.conf.contains_key("spark.driver.extraClassPath");
        let url = self.master.master_url().unwrap_or_default();
        let properties = submit::properties(settings, toolchain.java_release, &url, use_archive, &hooks);
        let arguments = submit::arguments(settings, job, &properties, &hooks);
        let shown = redact_arguments(&arguments, |_| REDACTED.to_owned());
        Launch { arguments: shown.iter().map(|argument| hooks.secrets.hide(argument)).collect() }.write(folder)?;

        let submitted = Timestamp::now();
        let exit_code = tokio::select! {
            exit_code = hooks.run("submit", &arguments) => exit_code?,
            // Spark would wait for such executors until the trial's time ran out.
            () = self.master.refuses_an_application() => return Err(Error::Environment(format!(
                "the job could not start in the cell `{}`: its own code asks for larger executors than the scenario \
                 gives it. Take spark.executor.memory and spark.executor.cores out of the code",
                cell.name
            ))),
        };
        let ended = join_all(self.workers.iter().map(|worker| worker.wait_for_executors(EXECUTORS_END_WITHIN))).await;
        let verify = surroundings.verify.as_deref().filter(|_| exit_code == Some(0));
        let rejection = hooks.command("verify", verify).await?;
        let (killed_at_limit, ()) = tokio::try_join!(toolchain.nodes.killed_at_limit(), async {
            toolchain.run(Node::Driver, "collect", &[]).await?;
            toolchain.nodes.copy_out("out", folder).await
        })?;
        let deaths = self.workers.iter().flat_map(Daemon::take_deaths).collect();
        // Read first, since a secret may be any word, even one of those that are looked for.
        let ending = outcome::classify(folder, &Observed { exit_code, deaths, killed_at_limit });
        let printed_answer = outcome::answer(folder).map(|answer| hooks.secrets.hide(&answer));
        hooks.secrets.scrub_outputs(folder)?;
        if !self.is_up() && !killed_at_limit {
            return Err(Error::Environment("Spark's master or a worker ended during the trial".into()));
        }
        let (outcome, detail) = match (ending, rejection) {
            ((Outcome::Ok, _), Some(failure)) => {
                (Outcome::Failed, Some(outcome::presentable(&hooks.explain(&failure, "verify", folder))))
            }
            ((outcome, detail), _) => (outcome, detail.map(|detail| hooks.secrets.hide(&detail))),
        };
        let answer = if verify.is_some() { Some(hooks::verified_answer(folder)?) } else { printed_answer };
        let output = if answer.is_none() && outcome == Outcome::Ok { hooks.output(folder).await? } else { None };
        let left_nothing = !ended.contains(&false);
        Ok(Ending { outcome, detail, answer, output, submitted, limits, properties, left_nothing })
    }
}

async fn check_flags(toolchain: &Toolchain, cells: &[(CellIndex, &Cell)], inputs: &Inputs) -> Result<()> {
    let mut tried = Vec::new();
    for (index, cell) in cells {
        let settings = &cell.settings;
        let listed = |name: &str| settings.conf.get(name).and_then(|options| shlex::split(options)).unwrap_or_default();
        let executor_flags = [listed("spark.executor.defaultJavaOptions"), settings.jvm.flags()].concat();
        let driver_flags = [listed("spark.driver.defaultJavaOptions"), listed(submit::DRIVER_OPTIONS)].concat();
        for (node, whose, heap_bytes, flags) in [
            (Node::Worker(0), "executors", settings.cluster.heap_bytes, executor_flags),
            (Node::Driver, "driver", settings.cluster.driver_heap_bytes, driver_flags),
        ] {
            let command: Vec<String> = [format!("-Xmx{}", jvm_size(heap_bytes))].into_iter().chain(flags).collect();
            if command.len() == 1 || tried.contains(&command) {
                continue;
            }
            if let Some(refusal) = toolchain.refusal(node, &inputs.of(*index).folder, &command).await? {
                return Err(Error::Input(format!(
                    "Java {} refuses the flags of the {whose} in the cell `{}`: {}\n{refusal}",
                    toolchain.versions.java,
                    cell.name,
                    redact_arguments(&command, |_| REDACTED.to_owned()).join(" "),
                )));
            }
            tried.push(command);
        }
    }
    Ok(())
}
