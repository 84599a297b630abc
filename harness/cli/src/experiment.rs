//! What `run`, `ab` and `tune` share: their options, and the way from a plan to an exit code.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use gcbench_logs::secret::REDACTED;
use gcbench_model::measure;
use gcbench_model::plan::Plan;
use gcbench_model::run::RunnerKind;
use gcbench_model::units::parse_duration_ms;
use gcbench_report::run::Suite;
use gcbench_runner::{Remote, Request};
use gcbench_scenario::Planned;
use gcbench_store::Destination;
use gcbench_verdict::judge::MOST_PLANNED_ROUNDS;
use gcbench_verdict::summary::Summary;

use crate::access::Access;
use crate::bench::Bench;
use crate::command_line::{flags, insert_options};
use crate::exit::{Exit, Failure, Result};
use crate::gate::Gate;
use crate::{built_in, dry_run, output};

const MAX_ROUNDS: i64 = 1000;

/// Where, how often and for how long.
#[derive(Args)]
pub(crate) struct Trials {
    /// Choose where Spark runs.
    #[arg(long, value_enum, default_value_t = RunnerChoice::Auto)]
    runner: RunnerChoice,
    /// Submit the trials to the cluster at this address. Write spark://HOST:PORT, yarn or
    /// k8s://URL.
    #[arg(long, value_name = "URL", required_if_eq("runner", "cluster"), value_parser = parse_master)]
    pub(crate) master: Option<String>,
    /// Wait this long for the cluster to grant the executors of a trial.
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = parse_duration, requires = "master")]
    cluster_wait: Duration,
    /// Store the run in this folder. With several scenarios, each gets a folder inside it. The
    /// default is results/SCENARIO/TIME.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run exactly N rounds and judge once at the end, instead of stopping as soon as the claims
    /// are decided.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_ROUNDS))]
    rounds: Option<u32>,
    /// Shuffle the trials with this seed. The default is a random one.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Finish within this time, with the verdicts that it allows. The time needs a unit, such as m
    /// or h.
    #[arg(long, value_name = "TIME", value_parser = parse_duration, conflicts_with = "rounds")]
    pub(crate) budget: Option<Duration>,
    /// Run N trials side by side, each on CPUs of its own. The default is 1.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,
    /// Print each cell and its settings, without starting or downloading anything.
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Continue after the finished trials of the run in --out, or of the scenario's latest run.
    #[arg(long)]
    pub(crate) resume: bool,
    #[command(flatten)]
    pub(crate) access: Access,
}

#[derive(Args)]
pub(crate) struct Options {
    #[command(flatten)]
    pub(crate) trials: Trials,
    /// Compare the baseline with itself, to find the smallest tolerance that the noise of this
    /// machine allows.
    #[arg(long, conflicts_with_all = ["check", "against", "junit"])]
    pub(crate) noise: bool,
    #[command(flatten)]
    pub(crate) gate: Gate,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RunnerChoice {
    /// Use the cluster if --master is given, Docker if an engine answers, and otherwise native.
    Auto,
    /// Run Spark in containers, with CPU and memory limits.
    Docker,
    /// Run Spark as processes on this machine.
    Native,
    /// Run on your own standalone, YARN or Kubernetes cluster, at --master.
    Cluster,
}

fn parse_master(text: &str) -> std::result::Result<String, &'static str> {
    match text == "yarn" || text.starts_with("spark://") || text.starts_with("k8s://") {
        // Spark fills this in, which would look as if the job had chosen a master of its own.
        true if text.starts_with("k8s://") && text.matches("://").count() == 1 => {
            Ok(text.replacen("://", "://https://", 1))
        }
        true => Ok(text.to_owned()),
        false => {
            Err("write spark://HOST:PORT, yarn or k8s://URL. For this machine, use --runner native")
        }
    }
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

impl Trials {
    pub(crate) fn is_remote(&self) -> bool {
        self.master.is_some()
    }

    /// The user's `--set` arguments, after the settings that these options stand for.
    pub(crate) fn overrides(&self, given: &[String]) -> Vec<String> {
        [&self.access.settings(), given].concat()
    }

    /// `command` has the arguments that decide what is measured, but for these options.
    pub(crate) fn experiment(
        &self,
        mut planned: Planned,
        folder: &Path,
        mut command: Vec<String>,
    ) -> Experiment {
        planned
            .warnings
            .iter()
            .for_each(|warning| output::warning(warning));
        self.access.add_outputs(&mut planned.plan);
        let own = [
            self.access.words(),
            flags("--master", &self.master),
            flags("--rounds", self.rounds),
            flags("--jobs", self.jobs),
            flags(
                "--budget",
                self.budget.map(|budget| format!("{}s", budget.as_secs())),
            ),
        ];
        insert_options(&mut command, own.concat());
        Experiment {
            reference: None,
            command: planned
                .plan
                .redaction()
                .arguments(&command, |_| REDACTED.to_owned()),
            plan: planned.plan,
            folder: folder.join(planned.base),
            scenario_text: None,
        }
    }

    pub(crate) fn destination(&self, experiment: &Experiment, has_company: bool) -> Destination {
        let name = &experiment.plan.scenario;
        match &self.out {
            None => Destination::Inside(Path::new("results").join(name)),
            Some(out) if has_company => Destination::Exactly(out.join(name)),
            Some(out) => Destination::Exactly(out.clone()),
        }
    }

    pub(crate) fn request<'a>(
        &self,
        experiment: &'a Experiment,
        has_company: bool,
        budget: Option<Duration>,
    ) -> Request<'a> {
        Request {
            plan: &experiment.plan,
            schedule: &gcbench_verdict::schedules::Claims,
            goal: None,
            scenario_folder: &experiment.folder,
            built_ins: built_in::workloads(),
            destination: self.destination(experiment, has_company),
            resume: self.resume,
            runner: match self.runner {
                RunnerChoice::Auto => self.is_remote().then_some(RunnerKind::Cluster),
                RunnerChoice::Docker => Some(RunnerKind::Docker),
                RunnerChoice::Native => Some(RunnerKind::Native),
                RunnerChoice::Cluster => Some(RunnerKind::Cluster),
            },
            remote: self.master.clone().map(|master| Remote {
                master,
                wait: self.cluster_wait,
            }),
            seed: self.seed,
            rounds: self.rounds,
            patient: false,
            jobs: self.jobs,
            budget,
            command: experiment.command.clone(),
            measure: &measure::measure,
        }
    }
}

impl Options {
    pub(crate) fn experiment(
        &self,
        planned: Planned,
        folder: &Path,
        command: Vec<String>,
    ) -> Result<Experiment> {
        match &planned.unclear_builds {
            Some(why) if self.gate.is_on() => return Err(Failure::bad_input(why)),
            Some(why) => output::warning(why),
            None => {}
        }
        let mut experiment = self.trials.experiment(planned, folder, command);
        experiment.reference = self.gate.reference(&experiment.plan)?;
        // A gate takes more rounds, and makes a claim of the question of `ab`.
        if self.gate.is_on() {
            insert_options(&mut experiment.command, vec!["--check".to_owned()]);
        }
        if self.noise {
            experiment.plan = experiment.plan.against_itself();
            insert_options(&mut experiment.command, vec!["--noise".to_owned()]);
        }
        Ok(experiment)
    }

    /// The spread of three rounds says too little about a machine.
    fn rounds(&self) -> Option<u32> {
        self.trials
            .rounds
            .or((self.noise && self.trials.budget.is_none()).then_some(MOST_PLANNED_ROUNDS))
    }

    /// Bad input goes into the JUnit file too, where the last run's results would otherwise stay.
    pub(crate) fn unless_refused<T>(&self, name: &str, planned: Result<T>) -> Result<T> {
        if let (Err(failure), false) = (&planned, self.trials.dry_run) {
            let suite = Suite {
                scenario: name.to_owned(),
                elapsed: Duration::ZERO,
                checks: Err(failure.to_string()),
            };
            if let Err(failure) = self.gate.write_junit(&[suite]) {
                output::failure(&failure);
            }
        }
        planned
    }

    /// `suites` has the scenarios that could not even be planned.
    pub(crate) fn conduct(
        &self,
        experiments: &[Experiment],
        mut suites: Vec<Suite>,
    ) -> Result<Exit> {
        let mut exit = if suites.is_empty() {
            Exit::Done
        } else {
            Exit::BadInput
        };
        let (rounds, patient) = (self.rounds(), self.gate.is_on());
        if self.trials.dry_run {
            let plans: Vec<_> = experiments
                .iter()
                .map(|it| dry_run::describe(&it.plan, rounds, patient))
                .collect();
            return output::result(&plans.join("\n")).map(|()| exit);
        }
        let bench = Bench::new(&self.gate)?;
        self.gate.write_junit(&suites)?;
        for (index, experiment) in experiments.iter().enumerate() {
            // Each scenario gets its cells' share of the time that is left.
            let cells_left: usize = experiments[index..]
                .iter()
                .map(|it| it.plan.cells.len())
                .sum();
            let share = experiment.plan.cells.len() as f64 / cells_left as f64;
            let budget = self
                .trials
                .budget
                .map(|budget| budget.saturating_sub(bench.elapsed()).mul_f64(share));
            let began = Instant::now();
            let request = self
                .trials
                .request(experiment, experiments.len() > 1, budget);
            let checks = bench.run(
                experiment,
                &Request {
                    rounds,
                    patient,
                    ..request
                },
            );
            // One scenario's failure does not cost the others their night.
            let (own_exit, checks) = match checks {
                Ok(checks) => (self.gate.exit(&checks), Ok(checks)),
                Err(failure) => {
                    let error = failure.to_string();
                    (output::failure(&failure), Err(error))
                }
            };
            suites.push(Suite {
                scenario: experiment.plan.scenario.clone(),
                elapsed: began.elapsed(),
                checks,
            });
            self.gate.write_junit(&suites)?;
            exit = exit.worst(own_exit);
            if exit == Exit::Interrupted {
                break;
            }
        }
        Ok(exit)
    }
}
