//! The way into this crate: a blocking interface that hears Ctrl-C and cleans up after itself.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gcbench_model::goal::Goal;
use gcbench_model::measure::{Intent, TrialLogs};
use gcbench_model::method::Method;
use gcbench_model::plan::Plan;
use gcbench_model::run::{FORMAT, Machine, Run, RunnerKind};
use gcbench_model::settings::Runtime;
use gcbench_model::trial::{Measurement, Outcome};
use gcbench_verdict::schedule;
use gcbench_verdict::tune;
use jiff::Timestamp;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::budget::Budget;
use crate::cache::Cache;
use crate::destination::{Destination, Reserved, require_same};
use crate::error::{Context, Error, Result};
use crate::folder::RunFolder;
use crate::inputs::{BuiltIn, Inputs};
use crate::lanes;
use crate::leftovers;
use crate::nodes::Host;
use crate::nodes::docker::{DockerHost, Engine};
use crate::nodes::native::{NativeHost, this_machine};
use crate::preflight;
use crate::progress::{Event, Observer};
use crate::runtime::maven;
use crate::secrets;
use crate::spark::{Remote, RemoteRunner, Shared, Standalone};
use crate::trial_loop::{Prepared, Runner, TrialLoop};

const INTERRUPTED_EXIT_CODE: i32 = 130;
const CHECK_HOST_EVERY: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Request<'a> {
    pub plan: &'a Plan,
    /// Makes the run a search of the plan's cells.
    pub goal: Option<Goal>,
    /// For the cluster runner.
    pub remote: Option<Remote>,
    /// What the plan's relative paths start from.
    pub scenario_folder: &'a Path,
    pub built_ins: &'a [BuiltIn],
    pub destination: Destination,
    pub resume: bool,
    /// These four are chosen, or taken from the resumed run, if `None`.
    pub runner: Option<RunnerKind>,
    pub seed: Option<u64>,
    pub rounds: Option<u32>,
    pub jobs: Option<u32>,
    /// For [`Run::patient`]. A resumed run keeps its own.
    pub patient: bool,
    /// For all of this call, installs and clean-up included.
    pub budget: Option<Duration>,
    /// For [`Run::command`], without the runner and the seed.
    pub command: Vec<String>,
    pub measure: &'a dyn Fn(&Intent<'_>, Outcome, &TrialLogs) -> Measurement,
}

/// What this machine can run.
#[derive(Debug)]
pub struct Inspection {
    pub machine: Machine,
    /// The engine's address and its machine, or why there is none.
    pub engine: Result<(String, Machine)>,
    pub cache: PathBuf,
    /// The free space there, or why gcbench cannot write to it.
    pub cache_free_bytes: Result<u64>,
    pub installed: Vec<String>,
    pub has_bash: bool,
}

pub struct Session {
    /// `None` only while it is dropped.
    tokio: Option<tokio::runtime::Runtime>,
    interrupted: CancellationToken,
    cache: Cache,
    observer: Observer,
}

impl Session {
    /// From here on, the first Ctrl-C or SIGTERM stops a run in good order, and a second ends the
    /// process.
    pub fn new(observer: Observer) -> Result<Session> {
        let tokio = tokio::runtime::Runtime::new().or_could_not("start threads")?;
        let interrupted = CancellationToken::new();
        let listen = async {
            Ok::<_, std::io::Error>([
                signal(SignalKind::interrupt())?,
                signal(SignalKind::terminate())?,
            ])
        };
        let [mut interrupt, mut terminate] =
            tokio.block_on(listen).or_could_not("listen for signals")?;
        let token = interrupted.clone();
        tokio.spawn(async move {
            loop {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
                if token.is_cancelled() {
                    // Whatever is still running is tethered to this process, and ends with it.
                    std::process::exit(INTERRUPTED_EXIT_CODE);
                }
                token.cancel();
            }
        });
        Ok(Session {
            tokio: Some(tokio),
            interrupted,
            cache: Cache::locate()?,
            observer,
        })
    }

    fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.tokio.as_ref().expect("not dropped yet").block_on(work)
    }

    pub fn inspect(&self) -> Inspection {
        Inspection {
            machine: this_machine(),
            engine: self
                .block_on(Engine::connect())
                .map(|engine| (engine.address, engine.machine)),
            cache: self.cache.path().to_owned(),
            cache_free_bytes: self.cache.free_bytes(),
            installed: crate::runtime::list(&self.cache),
            has_bash: std::process::Command::new("bash")
                .args(["-c", ":"])
                .status()
                .is_ok_and(|end| end.success()),
        }
    }

    /// Removes the containers, processes and files of dead runs that used this cache, and names
    /// each.
    pub fn clean(&self, dry_run: bool) -> Vec<Result<String>> {
        let swept = self
            .interrupted
            .run_until_cancelled(leftovers::sweep(&self.cache, dry_run));
        self.block_on(swept)
            .unwrap_or_else(|| vec![Err(Error::Interrupted)])
    }

    /// The run folder, if the run got as far as having one, and how the run ended.
    pub fn run(&self, request: &Request<'_>) -> (Option<RunFolder>, Result<()>) {
        let mut folder = None;
        let result = self.block_on(self.run_into(request, &mut folder));
        (folder, result)
    }

    async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.interrupted
            .run_until_cancelled(work)
            .await
            .unwrap_or(Err(Error::Interrupted))
    }

    async fn run_into(&self, request: &Request<'_>, opened: &mut Option<RunFolder>) -> Result<()> {
        let budget = request.budget.map(Budget::from_now);
        let resumed = if request.resume {
            request.destination.to_resume()?
        } else {
            None
        };
        let path = resumed
            .clone()
            .unwrap_or_else(|| request.destination.for_new_run());
        if path.is_file() {
            RunFolder::require_unused(&path)?;
        }
        // Before any install, so that a second run into the same folder does not learn of the first
        // minutes later.
        let reserved = Reserved::at(path)?;
        let stored = resumed.as_deref().map(RunFolder::open).transpose()?;
        if stored.is_none() {
            RunFolder::require_unused(&reserved.path)?;
        }
        preflight::check(
            request.plan,
            request.scenario_folder,
            request.remote.is_some(),
        )?;
        // What cannot be removed is for `clean` to report.
        self.interrupted
            .run_until_cancelled(leftovers::sweep(&self.cache, false))
            .await;
        let earlier = stored.as_ref().map(RunFolder::run);
        let inputs = self.unless_interrupted(self.inputs(request)).await?;
        let kind = request.runner.or(earlier.map(|run| run.runner));
        let host = self.unless_interrupted(self.host(kind, request)).await?;
        let mut run = describe(request, earlier, &*host, &inputs);
        if let Some(stored) = &stored {
            require_same(stored.run(), &run, stored.path())?;
        }
        if let Some(stored) = stored
            .as_ref()
            .filter(|stored| schedule::next(stored.run(), stored.trials()).is_none())
        {
            *opened = Some(RunFolder::open(stored.path())?);
            return Ok(());
        }

        if let Some(path) = stored
            .as_ref()
            .filter(|stored| stored.has_dropped_its_logs())
            .map(RunFolder::path)
        {
            return Err(Error::Input(format!(
                "cannot resume {}: its raw logs were dropped",
                path.display()
            )));
        }

        let shares = match request.remote {
            None => lanes::divide(request.plan, host.machine(), &host.cpu_ids(), run.jobs)?,
            Some(_) if run.jobs == 1 => vec![None],
            Some(_) => {
                return Err(Error::Input(
                    "--jobs cannot divide a cluster that is not gcbench's own".into(),
                ));
            }
        };
        let to_first_look = if run.goal.is_some() {
            tune::LEAST_TRIALS
        } else {
            schedule::bounds(request.plan, run.rounds, run.patient).0
        };
        let jobs = shares.len() as u32;
        let done = stored.as_ref().map_or(0, |stored| stored.trials().len());
        if let Some(budget) = budget {
            budget.require_plausible(to_first_look.saturating_sub(done).div_ceil(shares.len()))?;
        }
        let (cache, observer) = (&self.cache, &self.observer);
        let shared = Shared {
            host: &*host,
            plan: request.plan,
            inputs: &inputs,
            cache,
            observer,
        };
        let mut lanes: Vec<Box<dyn Runner>> = match &request.remote {
            Some(remote) => vec![Box::new(RemoteRunner::new(shared, remote))],
            None => shares
                .into_iter()
                .map(|cpus| Box::new(Standalone::new(shared, cpus)) as _)
                .collect(),
        };
        let work = async {
            let mut prepared = Prepared::default();
            for lane in &mut lanes {
                prepared = lane.prepare().await?;
            }
            (run.runtimes, run.notes) = (prepared.runtimes, prepared.notes.into_iter().collect());
            (run.differences, run.memory_limit) =
                (prepared.differences, Some(prepared.memory_limit));
            let folder = opened.insert(match stored {
                Some(stored) => require_same(stored.run(), &run, stored.path()).map(|()| stored)?,
                None => RunFolder::create(&reserved.path, run)?,
            });
            observer(Event::Opened {
                folder: folder.path(),
                run: folder.run(),
                finished: folder.trials(),
            });
            TrialLoop {
                folder: RefCell::new(folder),
                measure: request.measure,
                budget,
                observer,
            }
            .run(&mut lanes)
            .await
        };
        let work = self.unless_interrupted(while_it_answers(&*host, work));
        let result = match budget {
            None => work.await,
            Some(budget) => match tokio::time::timeout_at(budget.deadline().into(), work).await {
                Ok(result) => result,
                Err(_) => {
                    observer(Event::Note(
                        "--budget ran out during a trial, which was stopped and does not count.",
                    ));
                    budget.overrun(
                        opened.as_ref().map_or(&[], RunFolder::trials),
                        to_first_look,
                        jobs,
                    )
                }
            },
        };
        observer(Event::Step("Cleaning up"));
        let mut stopped = Ok(());
        for lane in &mut lanes {
            stopped = stopped.and(lane.stop().await);
        }
        if let (Err(_), Ok(scratch)) = (&stopped, cache.scratch()) {
            scratch.keep();
        }
        if let (Err(_), Err(second)) = (&result, &stopped) {
            observer(Event::Note(&second.to_string()));
        }
        let is_empty = |folder: &mut RunFolder| resumed.is_none() && folder.trials().is_empty();
        if let (Err(Error::StoppedWrite(_)), true) =
            (&result, opened.as_mut().is_some_and(is_empty))
        {
            opened.take().map(RunFolder::discard).transpose()?;
        }
        result.and(stopped)
    }

    async fn inputs(&self, request: &Request<'_>) -> Result<Inputs> {
        let mut packages = Vec::new();
        for cell in &request.plan.cells {
            secrets::inherited(&cell.settings)?;
            packages.push(
                maven::jars(
                    &cell.settings,
                    request.scenario_folder,
                    &self.cache,
                    &self.observer,
                )
                .await?,
            );
        }
        Inputs::gather(
            request.plan,
            request.scenario_folder,
            request.built_ins,
            &packages,
        )
    }

    async fn host(&self, kind: Option<RunnerKind>, request: &Request<'_>) -> Result<Box<dyn Host>> {
        let (cache, observer) = (self.cache.clone(), self.observer.clone());
        let needs_docker = request
            .plan
            .cells
            .iter()
            .any(|cell| matches!(cell.settings.runtime, Runtime::Image { .. }));
        match (kind, &request.remote) {
            (Some(RunnerKind::Cluster), Some(remote)) => {
                return Ok(Box::new(
                    NativeHost::new(cache, observer).submitting_to(&remote.master),
                ));
            }
            (Some(RunnerKind::Cluster), None) | (_, Some(_)) => {
                return Err(Error::Input(
                    "--master and the cluster runner go together".into(),
                ));
            }
            (Some(RunnerKind::Native), None) => {
                return Ok(Box::new(NativeHost::new(cache, observer)));
            }
            _ => {}
        }
        match Engine::connect().await {
            Ok(engine) => Ok(Box::new(DockerHost::new(engine, cache, observer))),
            Err(error) if kind.is_some() || needs_docker => Err(error),
            Err(error) => {
                observer(Event::Note(&format!(
                    "Using the native runner, since gcbench {error}"
                )));
                Ok(Box::new(NativeHost::new(cache, observer)))
            }
        }
    }
}

/// Without this, an engine that hangs would look like a job that never ends.
async fn while_it_answers(host: &dyn Host, work: impl Future<Output = Result<()>>) -> Result<()> {
    let falls_silent = async {
        loop {
            tokio::time::sleep(CHECK_HOST_EVERY).await;
            host.answers().await?;
        }
    };
    match tokio::select! { ended = work => ended, silent = falls_silent => return silent } {
        // A host that has gone is the cause of whatever else failed.
        Err(Error::Environment(symptom)) => {
            host.answers().await.and(Err(Error::Environment(symptom)))
        }
        ended => ended,
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // An interrupted install may still be waiting for a lock or unpacking.
        if let Some(tokio) = self.tokio.take() {
            tokio.shutdown_background();
        }
    }
}

/// The run as it would be recorded now. Until the runtimes are probed, they are taken from the
/// earlier run.
fn describe(request: &Request<'_>, earlier: Option<&Run>, host: &dyn Host, inputs: &Inputs) -> Run {
    let started = earlier.map_or_else(Timestamp::now, |run| run.started);
    let seed = request
        .seed
        .or(earlier.map(|run| run.seed))
        .unwrap_or_else(|| rand::random::<u32>().into());
    let chosen = ["--runner", host.kind().name(), "--seed", &seed.to_string()].map(String::from);
    let (own, for_spark) = request.command.split_at(
        request
            .command
            .iter()
            .take_while(|word| *word != "--")
            .count(),
    );
    Run {
        format: FORMAT,
        gcbench_version: env!("CARGO_PKG_VERSION").to_owned(),
        started,
        runner: host.kind(),
        seed,
        rounds: request.rounds.or(earlier.and_then(|run| run.rounds)),
        patient: earlier.map_or(request.patient, |run| run.patient),
        jobs: request.jobs.or(earlier.map(|run| run.jobs)).unwrap_or(1),
        command: [own, &chosen, for_spark].concat(),
        machine: host.machine().clone(),
        runtimes: earlier.map(|run| run.runtimes.clone()).unwrap_or_default(),
        inputs: inputs.digests.clone(),
        notes: Vec::new(),
        goal: request.goal.clone(),
        method: earlier.map_or_else(Method::current, |run| run.method.clone()),
        memory_limit: None,
        differences: Vec::new(),
        plan: request.plan.redacted(),
    }
}
