//! One trial as its driver's node sees it, on any cluster: from staging the job's files to telling
//! how it ended.

use std::path::Path;
use std::time::Instant;

use gcbench_logs::secret::REDACTED;
use gcbench_model::output::OutputSummary;
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::profile::is_profiled;
use gcbench_model::properties_file;
use gcbench_model::settings::Settings;
use gcbench_model::trial::Outcome;

use super::files::{IGNORED_COLUMNS_FILE, PROFILER_JAR, PROPERTIES_FILE, TOOL_PROPERTIES_FILE};
use super::guard::Guard;
use super::hooks::Hooks;
use super::launcher;
use super::outcome::{self, Observed};
use super::properties::Properties;
use super::submit;
use super::toolchain::Toolchain;
use super::{driver, printed, programs, streams, written};
use crate::backend::Ending;
use crate::error::{Error, Result};
use crate::inputs::Inputs;
use crate::job_files::JobFiles;
use crate::nodes::Node;
use crate::runtime::python;
use gcbench_model::progress::Program;

/// Compiles what needs it, and copies the jobs and gcbench's helpers to the nodes.
pub(crate) async fn send_files(
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
    inputs: &Inputs,
) -> Result<()> {
    let jobs = inputs.distinct(cells.iter().map(|(index, _)| *index));
    let sizes = || jobs.iter().map(|job| job.bytes);
    // The nodes keep every job's files, and one trial's copy of them.
    toolchain
        .require_room(sizes().sum(), sizes().max().unwrap_or(0))
        .await?;
    let mut files = Vec::new();
    for job in jobs {
        let mut app = None;
        if !job.sources.is_empty() {
            let sources = [&job.sources[..], &[programs::repeater(job.is_python())]].concat();
            if job.is_python() {
                toolchain.send(&job.folder, &sources).await?;
            } else {
                let jar = toolchain.compile(Program::Workload, &sources).await?;
                app = Some((jar, job.app.clone()));
            }
        }
        if !job.data.is_empty() {
            toolchain.send(&job.folder, &job.data).await?;
        }
        let staged = app.into_iter().chain(
            job.files
                .iter()
                .map(|file| (file.path.clone(), file.name.clone())),
        );
        files.extend(staged.map(|(path, name)| (path, format!("{}/{name}", job.folder))));
    }
    let helpers = toolchain
        .compile(Program::Helpers, &programs::helpers())
        .await?;
    streams::send(toolchain, &helpers).await?;
    files.push((helpers, "agent.jar".to_owned()));
    if cells.iter().any(|(_, cell)| is_profiled(&cell.settings)) {
        let sources = programs::profiler();
        let profiler = toolchain.compile(Program::Profiler, &sources).await?;
        files.push((profiler, PROFILER_JAR.to_owned()));
    }
    toolchain.nodes.copy_in(files).await
}

pub(crate) struct Application<'a> {
    toolchain: &'a Toolchain,
    settings: &'a Settings,
    job: &'a JobFiles,
    pub(crate) hooks: Hooks<'a>,
    guard: Option<&'a Guard>,
    /// The trial's own, in the run folder.
    folder: &'a Path,
}

impl<'a> Application<'a> {
    /// Gives the driver new copies of the job's files, and runs `workload.prepare`.
    pub(crate) async fn stage(
        toolchain: &'a Toolchain,
        settings: &'a Settings,
        job: &'a JobFiles,
        guard: Option<&'a Guard>,
        folder: &'a Path,
    ) -> Result<Self> {
        let hooks = Hooks::new(toolchain, settings)?;
        let folders = [std::slice::from_ref(&job.folder), &job.output_folders].concat();
        tokio::try_join!(
            toolchain.run(Node::Driver, "stage", &folders),
            hooks.send_env(guard)
        )?;
        let prepare = settings.workload.surroundings.prepare.as_deref();
        if let Some(failure) = hooks.command("prepare", prepare, guard).await? {
            toolchain.nodes.copy_out("out", folder).await?;
            printed::cap(folder)?;
            hooks.secrets.scrub(folder, &printed::streams(folder))?;
            return Err(Error::Environment(
                hooks.explain(&failure, "prepare", folder),
            ));
        }
        Ok(Application {
            toolchain,
            settings,
            job,
            hooks,
            guard,
            folder,
        })
    }

    /// The driver's exit code, or `None` if `stop` came first.
    pub(crate) async fn submit(
        &self,
        properties: &Properties,
        stop: impl Future<Output = ()>,
    ) -> Result<Option<i64>> {
        let (for_job, for_tools) = (
            properties_file::text(properties),
            self.tool_properties(properties),
        );
        let mut ignored_columns = String::new();
        for column in &self.settings.workload.surroundings.ignore_columns {
            ignored_columns += &format!("{column}\0");
        }
        let mut files = vec![
            (IGNORED_COLUMNS_FILE, ignored_columns.as_str()),
            (PROPERTIES_FILE, for_job.as_str()),
            (TOOL_PROPERTIES_FILE, &for_tools),
        ];
        let for_guard = self.guard.map(Guard::file);
        files.extend(for_guard.iter().map(|(name, text)| (*name, text.as_str())));
        let for_launcher = launcher::files(self.settings, self.job, &self.hooks);
        files.extend(
            for_launcher
                .iter()
                .map(|(name, text)| (name.as_str(), text.as_str())),
        );
        self.toolchain.write(&files).await?;

        let arguments = submit::arguments(self.settings, self.job, &self.hooks);
        let whole = [submit::conf_arguments(properties), arguments.clone()].concat();
        let mut shown = self
            .settings
            .redaction()
            .arguments(&whole, |_| REDACTED.to_owned());
        for argument in &mut shown {
            *argument = self.hooks.secrets.hide(argument);
        }
        gcbench_store::write_launch(self.folder, &shown)?;
        // A built-in workload has no settings for a cluster, so it takes them from the site as it
        // starts.
        let action = if !self.job.sources.is_empty() {
            "submit_with_defaults"
        } else if self.settings.has_driver_pod() {
            "submit_to_pod"
        } else {
            "submit"
        };
        driver::run(
            self.toolchain,
            &[vec![action.to_owned()], arguments].concat(),
            stop,
        )
        .await
    }

    /// What it takes to reach a cluster's scratch place: the job's file systems, and its logins.
    fn tool_properties(&self, properties: &Properties) -> String {
        const NEEDED: [&str; 4] = [
            "spark.hadoop.",
            "spark.kerberos.",
            "spark.jars",
            "spark.driver.extraClassPath",
        ];
        let is_needed = |name: &str| {
            self.guard.is_some_and(Guard::has_own_scratch)
                && NEEDED.iter().any(|it| name.starts_with(it))
        };
        properties_file::text(properties.iter().filter(|(name, _)| is_needed(name)))
    }

    /// Runs `workload.verify` after a job that exited with 0, and then brings all logs into the
    /// trial's folder. Returns how that command failed, if it did.
    pub(crate) async fn collect(&self, exit_code: Option<i64>) -> Result<Option<String>> {
        let rejection = self
            .hooks
            .command("verify", self.verify(exit_code), self.guard)
            .await?;
        self.toolchain.nodes.end_strays().await?;
        self.toolchain.run(Node::Driver, "collect", &[]).await?;
        self.toolchain
            .nodes
            .copy_out("out", self.folder)
            .await
            .map(|()| rejection)
    }

    fn with_advice(&self, detail: String) -> String {
        match python::how_to_supply(&detail, &self.settings.workload.surroundings) {
            Some(advice) => format!("{}. {advice}", detail.trim_end_matches('.')),
            None => detail,
        }
    }

    fn verify(&self, exit_code: Option<i64>) -> Option<&str> {
        self.settings
            .workload
            .surroundings
            .verify
            .as_deref()
            .filter(|_| exit_code == Some(0))
    }

    /// The outcome and the answer, from the collected logs. Shortens those, and takes the secrets
    /// out of them.
    pub(crate) async fn ending(
        &self,
        observed: &Observed,
        rejection: Option<String>,
    ) -> Result<Ending> {
        let (hooks, folder) = (&self.hooks, self.folder);
        let whole = printed::Whole::read(folder)?;
        printed::cap(folder)?;
        // Read first, since a secret may be any word, even one of those that are looked for.
        let ending = outcome::classify(folder, observed);
        let stopped = self
            .guard
            .and_then(|guard| guard.stopped_write(folder, ending.0));
        hooks.secrets.scrub(folder, &printed::streams(folder))?;
        if let Some(message) = stopped {
            return Err(Error::StoppedWrite(hooks.secrets.hide(&message)));
        }
        streams::require_no_real_checkpoint(folder, &hooks.secrets)?;
        let (outcome, detail) = match (ending, rejection) {
            ((Outcome::Ok, _), Some(failure)) => (
                Outcome::Failed,
                Some(outcome::presentable(
                    &hooks.explain(&failure, "verify", folder),
                )),
            ),
            ((outcome, detail), _) => (outcome, detail.map(|detail| hooks.secrets.hide(&detail))),
        };
        let detail = detail.map(|detail| self.with_advice(detail));
        let answer = match self.verify(observed.exit_code) {
            Some(_) => Some(whole.verified_answer(folder)?),
            None => whole.answer().map(|answer| hooks.secrets.hide(&answer)),
        };
        let mut ending = Ending {
            outcome,
            detail,
            answer,
            ..Ending::default()
        };
        if ending.answer.is_none() && outcome == Outcome::Ok && !streams::was_endless(folder) {
            let started = Instant::now();
            let summary = self.summarize_output(&whole).await?;
            ending.comparing = started.elapsed();
            ending.output = written::digest_of(&summary);
            ending.output_summary = Some(summary);
        }
        Ok(ending)
    }

    /// Of the files that the job wrote, or else of what it printed.
    async fn summarize_output(&self, whole: &printed::Whole) -> Result<OutputSummary> {
        let scratch = self.guard.and_then(Guard::used_scratch);
        let mut arguments = vec![scratch.unwrap_or_default().to_owned()];
        arguments.extend(submit::identity(self.settings));
        let mut summary =
            written::of_files(self.toolchain, &arguments, &self.hooks.secrets).await?;
        if summary.tables.is_empty() && summary.unreadable.is_none() {
            summary
                .tables
                .extend(written::of_printed(whole, self.folder));
        }
        Ok(summary)
    }
}
