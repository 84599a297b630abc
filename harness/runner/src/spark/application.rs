//! One trial as its driver's node sees it, on any cluster: from staging the job's files to telling how it ended.

use std::collections::BTreeMap;
use std::path::Path;

use gcbench_logs::secret::{REDACTED, redact_arguments};
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::settings::Settings;
use gcbench_model::trial::Outcome;
use gcbench_model::units::jvm_size;

use super::hooks::{self, Hooks};
use super::outcome::{self, Observed};
use super::submit;
use super::toolchain::Toolchain;
use crate::error::{Error, Result};
use crate::folder::Launch;
use crate::inputs::{Inputs, JobFiles, Source};
use crate::nodes::Node;
use crate::trial_loop::Ending;

pub(super) const PROCESSES: Source =
    Source { file_name: "Processes.scala", text: include_str!("node/Processes.scala") };

const AGENT: [Source; 4] = [
    Source { file_name: "Output.scala", text: include_str!("node/Output.scala") },
    PROCESSES,
    Source { file_name: "SampledWorker.scala", text: include_str!("node/SampledWorker.scala") },
    Source { file_name: "StartUp.scala", text: include_str!("node/StartUp.scala") },
];

/// Compiles what needs it, and copies the jobs and gcbench's helpers to the nodes.
pub(super) async fn send_files(toolchain: &Toolchain, cells: &[(CellIndex, &Cell)], inputs: &Inputs) -> Result<()> {
    let mut files = Vec::new();
    for job in inputs.distinct(cells.iter().map(|(index, _)| *index)) {
        let app = match &job.sources[..] {
            [] => None,
            sources if job.is_compiled() => Some((toolchain.compile("the workload", sources).await?, job.app.clone())),
            sources => toolchain.send(&job.folder, sources).await.map(|()| None)?,
        };
        let staged = app.into_iter().chain(job.files.iter().map(|file| (file.path.clone(), file.name.clone())));
        files.extend(staged.map(|(path, name)| (path, format!("{}/{name}", job.folder))));
    }
    files.push((toolchain.compile("gcbench's helpers", &AGENT).await?, "agent.jar".to_owned()));
    toolchain.nodes.copy_in(files).await
}

pub(super) struct Application<'a> {
    toolchain: &'a Toolchain,
    settings: &'a Settings,
    job: &'a JobFiles,
    pub(super) hooks: Hooks<'a>,
    /// The trial's own, in the run folder.
    folder: &'a Path,
}

impl<'a> Application<'a> {
    /// Gives the driver new copies of the job's files, and runs `workload.prepare`.
    pub(super) async fn stage(
        toolchain: &'a Toolchain,
        settings: &'a Settings,
        job: &'a JobFiles,
        folder: &'a Path,
    ) -> Result<Self> {
        toolchain
            .run(Node::Driver, "stage", &[std::slice::from_ref(&job.folder), &job.output_folders].concat())
            .await?;
        let hooks = Hooks::new(toolchain, settings)?;
        if let Some(failure) = hooks.command("prepare", settings.workload.surroundings.prepare.as_deref()).await? {
            toolchain.nodes.copy_out("out", folder).await?;
            hooks.secrets.scrub_outputs(folder)?;
            return Err(Error::Environment(hooks.explain(&failure, "prepare", folder)));
        }
        Ok(Application { toolchain, settings, job, hooks, folder })
    }

    /// The driver's exit code, or `None` if `stop` came first.
    pub(super) async fn submit(
        &self,
        properties: &BTreeMap<String, String>,
        stop: impl Future<Output = ()>,
    ) -> Result<Option<i64>> {
        let arguments = submit::arguments(self.settings, self.job, properties, &self.hooks);
        let shown = redact_arguments(&arguments, |_| REDACTED.to_owned());
        let hide = |argument: &String| self.hooks.secrets.hide(argument);
        Launch { arguments: shown.iter().map(hide).collect() }.write(self.folder)?;
        self.hooks.run("submit", &arguments, stop).await
    }

    /// Runs `workload.verify` after a job that exited with 0, and then brings all logs into the trial's folder.
    /// Returns how that command failed, if it did.
    pub(super) async fn collect(&self, exit_code: Option<i64>) -> Result<Option<String>> {
        let rejection = self.hooks.command("verify", self.verify(exit_code)).await?;
        self.toolchain.run(Node::Driver, "collect", &[]).await?;
        self.toolchain.nodes.copy_out("out", self.folder).await.map(|()| rejection)
    }

    fn verify(&self, exit_code: Option<i64>) -> Option<&str> {
        self.settings.workload.surroundings.verify.as_deref().filter(|_| exit_code == Some(0))
    }

    /// The outcome and the answer, from the collected logs. Takes the secrets out of those.
    pub(super) async fn ending(&self, observed: &Observed, rejection: Option<String>) -> Result<Ending> {
        let (hooks, folder) = (&self.hooks, self.folder);
        // Read first, since a secret may be any word, even one of those that are looked for.
        let ending = outcome::classify(folder, observed);
        let printed_answer = outcome::answer(folder).map(|answer| hooks.secrets.hide(&answer));
        hooks.secrets.scrub_outputs(folder)?;
        let (outcome, detail) = match (ending, rejection) {
            ((Outcome::Ok, _), Some(failure)) => {
                (Outcome::Failed, Some(outcome::presentable(&hooks.explain(&failure, "verify", folder))))
            }
            ((outcome, detail), _) => (outcome, detail.map(|detail| hooks.secrets.hide(&detail))),
        };
        let is_verified = self.verify(observed.exit_code).is_some();
        let answer = if is_verified { Some(hooks::verified_answer(folder)?) } else { printed_answer };
        let output = if answer.is_none() && outcome == Outcome::Ok { hooks.output(folder).await? } else { None };
        Ok(Ending { outcome, detail, answer, output, ..Ending::default() })
    }
}

/// Tries each cell's JVM flags on bare `java`. Without `is_local`, the executors' heap need not fit this machine.
pub(super) async fn check_flags(
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
    inputs: &Inputs,
    is_local: bool,
) -> Result<()> {
    let mut tried = Vec::new();
    for (index, cell) in cells {
        let settings = &cell.settings;
        let listed = |name: &str| settings.conf.get(name).and_then(|options| shlex::split(options)).unwrap_or_default();
        let executor_flags = [listed("spark.executor.defaultJavaOptions"), settings.jvm.flags()].concat();
        let fits_anywhere = |flag: &String| !flag.starts_with("-Xm") && !flag.contains("PreTouch");
        let executor_flags = executor_flags.into_iter().filter(|flag| is_local || fits_anywhere(flag)).collect();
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
