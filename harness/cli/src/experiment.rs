//! What `run` and `ab` share: their options, and the way from a plan to an exit code.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use gcbench_logs::secret::{REDACTED, redact_arguments};
use gcbench_model::gate::{self, Check, Standing};
use gcbench_model::measure;
use gcbench_model::plan::Plan;
use gcbench_model::run::RunnerKind;
use gcbench_model::scenario::Planned;
use gcbench_model::summary::Summary;
use gcbench_model::units::parse_duration_ms;
use gcbench_model::verdict::MOST_PLANNED_ROUNDS;
use gcbench_report::run::Suite;
use gcbench_runner::{Destination, Request, RunFolder, Session};

use crate::exit::{Exit, Failure, Result};
use crate::gate::Gate;
use crate::progress::Progress;
use crate::{built_in, dry_run, output, results};

const MAX_ROUNDS: i64 = 1000;

#[derive(Args)]
pub(crate) struct Options {
    /// Where Spark runs
    #[arg(long, value_enum, default_value_t = RunnerChoice::Auto)]
    runner: RunnerChoice,
    /// The run folder, or with several scenarios the folder of them [default: results/SCENARIO/TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run exactly N rounds and look once, instead of stopping as soon as the claims are decided
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_ROUNDS))]
    rounds: Option<u32>,
    /// Seed the order of the trials [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// End within this time, as in 20m, with the verdicts that it allows
    #[arg(long, value_name = "TIME", value_parser = parse_duration, conflicts_with = "rounds")]
    budget: Option<Duration>,
    /// Run N trials side by side, each on CPUs of its own [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// Print each cell and its settings; start and download nothing
    #[arg(long)]
    dry_run: bool,
    /// Go on from the finished trials of --out, or of the scenario's latest run
    #[arg(long)]
    resume: bool,
    /// Compare the baseline with itself, to find the smallest tolerance that this machine can hold
    #[arg(long, conflicts_with_all = ["check", "against", "junit"])]
    pub(crate) noise: bool,
    #[command(flatten)]
    pub(crate) gate: Gate,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RunnerChoice {
    /// Docker if an engine answers, and otherwise native
    Auto,
    /// In containers, with CPU and memory limits
    Docker,
    /// As processes on this machine
    Native,
}

pub(crate) fn parse_duration(text: &str) -> std::result::Result<Duration, String> {
    const A_CENTURY_MS: f64 = 36_500.0 * 86_400_000.0;
    let ms = parse_duration_ms(text).map_err(|error| error.to_string())?;
    Ok(Duration::from_millis(ms.min(A_CENTURY_MS) as u64))
}

/// A plan that is ready to run.
pub(crate) struct Experiment {
    pub(crate) plan: Plan,
    /// What its relative paths start from.
    folder: PathBuf,
    command: Vec<String>,
    /// The run that `--against` names.
    pub(crate) reference: Option<Summary>,
    /// A scenario that exists in no file, for the run folder to keep.
    pub(crate) scenario_text: Option<String>,
}

/// `flag` before each of `values`.
pub(crate) fn flags<T: ToString>(flag: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().flat_map(|value| [flag.to_owned(), value.to_string()]).collect()
}

impl Options {
    /// `command` has the arguments that decide what is measured, but for these options.
    pub(crate) fn experiment(&self, planned: Planned, folder: &Path, mut command: Vec<String>) -> Result<Experiment> {
        planned.warnings.iter().for_each(|warning| output::warning(warning));
        let own = [
            flags("--rounds", self.rounds),
            flags("--jobs", self.jobs),
            flags("--budget", self.budget.map(|budget| format!("{}s", budget.as_secs()))),
            Vec::from_iter(self.noise.then(|| "--noise".to_owned())),
        ];
        let end = command.iter().take_while(|word| *word != "--").count();
        command.splice(end..end, own.concat());
        Ok(Experiment {
            reference: self.gate.reference(&planned.plan)?,
            plan: if self.noise { planned.plan.against_itself() } else { planned.plan },
            folder: folder.join(planned.base),
            command: redact_arguments(&command, |_| REDACTED.to_owned()),
            scenario_text: None,
        })
    }

    /// The spread of three rounds says too little about a machine.
    fn rounds(&self) -> Option<u32> {
        self.rounds.or((self.noise && self.budget.is_none()).then_some(MOST_PLANNED_ROUNDS))
    }

    /// Bad input goes into the JUnit file too, where the last run's results would otherwise stay.
    pub(crate) fn unless_refused<T>(&self, name: &str, planned: Result<T>) -> Result<T> {
        if let (Err(failure), false) = (&planned, self.dry_run) {
            let suite = Suite { scenario: name.to_owned(), elapsed: Duration::ZERO, checks: Err(failure.to_string()) };
            self.gate.write_junit(&[suite]).map_err(Failure::announce).ok();
        }
        planned
    }

    /// `suites` has the scenarios that could not even be planned.
    pub(crate) fn conduct(&self, experiments: &[Experiment], mut suites: Vec<Suite>) -> Result<Exit> {
        let mut exit = if suites.is_empty() { Exit::Done } else { Exit::BadInput };
        if self.dry_run {
            let plans: Vec<String> = experiments.iter().map(|it| dry_run::describe(&it.plan, self.rounds())).collect();
            return output::result(&plans.join("\n")).map(|()| exit);
        }
        let (started, progress) = (Instant::now(), Arc::new(Progress::default()));
        let bench = Bench { session: Session::new(progress.observer())?, progress, gate: &self.gate };
        self.gate.write_junit(&suites)?;
        for (index, experiment) in experiments.iter().enumerate() {
            // Each scenario gets its cells' share of the time that is left.
            let cells_left: usize = experiments[index..].iter().map(|it| it.plan.cells.len()).sum();
            let share = experiment.plan.cells.len() as f64 / cells_left as f64;
            let budget = self.budget.map(|budget| budget.saturating_sub(started.elapsed()).mul_f64(share));
            let began = Instant::now();
            let checks = bench.run(experiment, &self.request(experiment, experiments.len() > 1, budget));
            // One scenario's failure does not cost the others their night.
            let (own_exit, checks) = match checks {
                Ok(checks) => (self.gate.exit(&checks), Ok(checks)),
                Err(failure) => {
                    let error = failure.to_string();
                    (failure.announce(), Err(error))
                }
            };
            suites.push(Suite { scenario: experiment.plan.scenario.clone(), elapsed: began.elapsed(), checks });
            self.gate.write_junit(&suites)?;
            exit = exit.worst(own_exit);
            if exit == Exit::Interrupted {
                break;
            }
        }
        Ok(exit)
    }

    fn request<'a>(&self, experiment: &'a Experiment, has_company: bool, budget: Option<Duration>) -> Request<'a> {
        let name = &experiment.plan.scenario;
        Request {
            plan: &experiment.plan,
            scenario_folder: &experiment.folder,
            built_ins: &built_in::WORKLOADS,
            destination: match &self.out {
                None => Destination::Inside(Path::new("results").join(name)),
                Some(out) if has_company => Destination::Exactly(out.join(name)),
                Some(out) => Destination::Exactly(out.clone()),
            },
            resume: self.resume,
            runner: match self.runner {
                RunnerChoice::Auto => None,
                RunnerChoice::Docker => Some(RunnerKind::Docker),
                RunnerChoice::Native => Some(RunnerKind::Native),
            },
            seed: self.seed,
            rounds: self.rounds(),
            jobs: self.jobs,
            budget,
            command: experiment.command.clone(),
            measure: &measure::measure,
        }
    }
}

struct Bench<'a> {
    session: Session,
    progress: Arc<Progress>,
    gate: &'a Gate,
}

impl Bench<'_> {
    /// Measures, and prints the report. There are checks only for a gate.
    fn run(&self, experiment: &Experiment, request: &Request<'_>) -> Result<Vec<Check>> {
        let started = Instant::now();
        // A gate may have to measure twice.
        let budget = request.budget.map(|budget| if self.gate.is_on() { budget / 2 } else { budget });
        let (folder, ended) = self.measure(&Request { budget, ..request.clone() });
        if let Some((folder, text)) = folder.as_ref().zip(experiment.scenario_text.as_ref()) {
            folder.write_derived("scenario.toml", text.as_bytes())?;
        }
        let Some(folder) = folder.filter(|folder| !folder.trials().is_empty()) else {
            return ended.map(|()| Vec::new());
        };
        let path = folder.path().display();
        let advice = format!("The finished trials are in {path}. To go on, repeat the command with --resume.");
        let budget = request.budget.map(|budget| budget.saturating_sub(started.elapsed()));
        let concluded = self.conclude(experiment, &folder, ended, &Request { budget, ..request.clone() });
        concluded.map_err(|failure| failure.followed_by(&advice))
    }

    /// Reports on the trials that finished, however the run `ended`. `request` has what is left of the budget.
    fn conclude(
        &self,
        experiment: &Experiment,
        folder: &RunFolder,
        mut ended: Result<()>,
        request: &Request<'_>,
    ) -> Result<Vec<Check>> {
        let checks = |summary: &Summary| match self.gate.is_on() {
            true => gate::checks(summary, experiment.reference.as_ref()),
            false => Vec::new(),
        };
        let mut summary = match results::rebuild(folder) {
            Ok(summary) => summary,
            // A full disk stops the run and then its report, and the first tells more.
            Err(failure) => return ended.and(Err(failure)),
        };
        let suspects = checks(&summary).into_iter().filter(|check| check.standing == Standing::Suspect);
        let suspects: Vec<usize> = suspects.filter_map(|check| check.position).collect();
        if ended.is_ok() && !suspects.is_empty() {
            ended = self.recheck(folder, &Request { plan: &request.plan.narrowed(&suspects), ..request.clone() });
            summary = results::rebuild(folder)?;
        }
        results::print(folder, &summary)?;
        ended.map(|()| checks(&summary))
    }

    fn recheck(&self, first: &RunFolder, request: &Request<'_>) -> Result<()> {
        output::status("The gate would fail, so fresh trials try that again.");
        let run = first.run();
        let (folder, ended) = self.measure(&Request {
            destination: Destination::Exactly(first.recheck_path()),
            resume: true,
            runner: Some(run.runner),
            seed: Some(run.seed.wrapping_add(1)),
            rounds: run.rounds,
            jobs: Some(run.jobs),
            ..request.clone()
        });
        folder.filter(|folder| !folder.trials().is_empty()).as_ref().map(results::rebuild).transpose()?;
        ended
    }

    fn measure(&self, request: &Request<'_>) -> (Option<RunFolder>, Result<()>) {
        let (folder, ended) = self.session.run(request);
        self.progress.clear();
        let explained = |failure: Failure| match self.gate.is_on() && failure.to_string().contains("--budget") {
            true => failure.followed_by("A gate needs twice that, since it keeps half for fresh trials."),
            false => failure,
        };
        (folder, ended.map_err(Failure::from).map_err(explained))
    }
}
