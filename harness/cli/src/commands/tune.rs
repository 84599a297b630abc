//! `gcbench tune`

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use gcbench_diagnosis::analysis::Analysis;
use gcbench_diagnosis::rivals;
use gcbench_diagnosis::{self as diagnosis, Logs};
use gcbench_model::claim::{Condition, Margin};
use gcbench_model::goal::{Aim, Goal};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::trial::Trial;
use gcbench_report::plain;
use gcbench_runner::Request;
use gcbench_store::{Destination, RunFolder};

use crate::summaries;
use gcbench_scenario::{self as scenario, Planned, Rivals};
use gcbench_verdict::tune::Advice;

use crate::bench::Bench;
use crate::command_line::flags;
use crate::exit::{Exit, Failure, Result};
use crate::experiment::{Experiment, Trials};
use crate::gate::Gate;
use crate::question::parse_cost;
use crate::scenarios::{self, Scenario};
use crate::{dry_run, output};

const EXAMPLES: &str = r"Examples:
  # How small can the heap be?
  gcbench tune job.toml --smallest-heap

  # Which settings cost the least, with no pause of 200 ms or more?
  gcbench tune job.toml --minimize memory_gib_s --require 'pause_max_ms < 200'";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("aim").required(true).args(["smallest_heap", "minimize"])))]
pub(crate) struct Arguments {
    /// Tune this scenario, which is a file or the name of a built-in one. Its sections must hold
    /// your current settings.
    scenario: PathBuf,
    /// Find the smallest executor heap at which the job finishes reliably and is no slower than
    /// --tolerance allows.
    #[arg(long)]
    smallest_heap: bool,
    /// Find the settings with the lowest value of this metric. The search covers the scenario's
    /// matrix or, without one, what a first trial suggests. The metric closest to a cluster's bill
    /// is memory_gib_s.
    #[arg(long, value_name = "METRIC", value_parser = parse_cost)]
    minimize: Option<Metric>,
    /// With --smallest-heap, accept a job that is this much slower (10% by default). With
    /// --minimize, recommend a change only if it gains this much (5% by default).
    #[arg(long)]
    tolerance: Option<String>,
    /// Require every trial of the winner to meet this condition.
    #[arg(long = "require", value_name = "CONDITION", value_parser = scenario::requirement)]
    required: Vec<Condition>,
    /// Override a setting of the scenario, or fix an axis of its matrix at one value.
    #[arg(long = "set", value_name = "NAME=VALUE")]
    overrides: Vec<String>,
    #[command(flatten)]
    trials: Trials,
}

impl Arguments {
    fn goal(&self) -> Result<Goal> {
        let aim = self.minimize.map_or(Aim::SmallestHeap, Aim::Minimize);
        let tolerance = match (&self.tolerance, aim) {
            (Some(text), _) => {
                gcbench_scenario::tolerance(text, aim.metric()).map_err(Failure::bad_input)?
            }
            (None, Aim::SmallestHeap) => Margin::Relative(0.1),
            (None, Aim::Minimize(metric)) if metric.scale() == Scale::Ratio => {
                Margin::Relative(0.05)
            }
            (None, Aim::Minimize(metric)) => Margin::Absolute(metric.resolution()),
        };
        Ok(Goal {
            aim,
            tolerance,
            required: self.required.clone(),
        })
    }

    fn experiment(&self, scenario: &Scenario, mut planned: Planned) -> Experiment {
        let name = &planned.plan.scenario;
        planned.plan.title = match self.minimize {
            None => format!("What is the smallest heap for {name}?"),
            Some(metric) => format!("Which settings give {name} the least {}?", metric.label()),
        };
        planned.plan.scenario += "-tune";
        let command = [
            flags("tune", [&scenario.origin]),
            Vec::from_iter(self.smallest_heap.then(|| "--smallest-heap".to_owned())),
            flags("--minimize", self.minimize),
            flags("--tolerance", &self.tolerance),
            flags(
                "--require",
                self.required.iter().map(|condition| &condition.text),
            ),
            flags("--set", &self.overrides),
        ];
        self.trials
            .experiment(planned, &scenario.folder, command.concat())
    }
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let (goal, trials) = (arguments.goal()?, &arguments.trials);
    let Ok([scenario]) = <[_; 1]>::try_from(scenarios::find(&arguments.scenario)?) else {
        return Err(Failure::bad_input(
            "tune takes one scenario, not a folder of them",
        ));
    };
    let scenario = scenario?.submitted_to(trials.master.as_deref());
    let overrides = trials.overrides(&arguments.overrides);
    let field = |rivals| {
        Ok::<_, Failure>(arguments.experiment(&scenario, scenario.field(&overrides, &rivals)?))
    };
    let mut experiment = field(if arguments.smallest_heap {
        Rivals::Changes(&rivals::smaller_heaps)
    } else {
        Rivals::Matrix
    })?;
    let has_no_rival = experiment.plan.cells.len() == 1;
    if has_no_rival && arguments.smallest_heap {
        return Err(Failure::bad_input(
            "cluster.heap is at Spark's minimum already",
        ));
    }
    if trials.dry_run {
        let rest = if has_no_rival {
            "A first trial would decide which other cells to try."
        } else {
            ""
        };
        return output::result(&format!("{}\n\n{rest}", dry_run::cells(&experiment.plan)))
            .map(|()| Exit::Done);
    }

    let gate = Gate::default();
    let bench = Bench::new(&gate)?;
    let folder = trials
        .destination(&experiment, false)
        .choose(trials.resume)?;
    if has_no_rival {
        let (analysis, machine_bytes) = first_trial(&bench, trials, &experiment, &folder)?;
        let advised = |current: &_| rivals::advised(current, goal.aim, &analysis);
        experiment = arguments.experiment(
            &scenario,
            scenario.field(&overrides, &Rivals::Changes(&advised))?,
        );
        // The user did not ask for these cells, so one that is too large must not get the search
        // refused.
        let cells = &mut experiment.plan.cells;
        cells.retain(|cell| {
            trials.is_remote() || cell.settings.cluster.total_memory_bytes() <= machine_bytes
        });
    }
    let request = Request {
        destination: Destination::Exactly(folder.clone()),
        schedule: &gcbench_verdict::schedules::Search(&goal),
        goal: Some(goal.clone()),
        patient: arguments.smallest_heap,
        ..trials.request(
            &experiment,
            false,
            trials
                .budget
                .map(|budget| budget.saturating_sub(bench.elapsed())),
        )
    };
    bench.run(&experiment, &request)?;
    match summaries::of_run(&folder)?.and_then(|summary| summary.tuning) {
        Some(tuning) if tuning.advice != Advice::None => {
            let file = folder
                .join(RunFolder::RECOMMENDED_FILE)
                .display()
                .to_string();
            output::result(&format!(
                "The lines to add to your properties file: {}",
                plain(&file)
            ))
            .map(|()| Exit::Done)
        }
        _ => Ok(Exit::Undecided),
    }
}

/// Runs the current settings once, in a run folder of its own inside `folder`, and diagnoses their
/// logs. With the memory of the machine that they ran on.
fn first_trial(
    bench: &Bench<'_>,
    trials: &Trials,
    experiment: &Experiment,
    folder: &Path,
) -> Result<(Analysis, u64)> {
    let path = RunFolder::first_trial_path(folder);
    let request = Request {
        destination: Destination::Exactly(path.clone()),
        resume: true,
        rounds: Some(1),
        jobs: Some(1),
        ..trials.request(experiment, false, trials.budget)
    };
    let (first, ended) = bench.measure(&request);
    ended?;
    let mut logs = Logs::default();
    for trial in first.iter().flat_map(RunFolder::trials) {
        let places = ["eventlog", "gc"].map(|name| path.join(Trial::dir(trial.number)).join(name));
        // A trial without logs has no findings, and the search will say what is wrong with it.
        let _ = gcbench_sources::scan(&places, |found| logs.add(found));
    }
    Ok((
        diagnosis::analyze(logs),
        first.map_or(u64::MAX, |first| first.run().machine.memory_bytes),
    ))
}
