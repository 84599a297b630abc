//! `gcbench ab`

use clap::Args;
use gcbench_model::metric::Metric;
use gcbench_model::plan::Plan;
use gcbench_scenario::{Comparison, Requirement, asks_for_dynamic_allocation};

use crate::batch::{self, Batch};
use crate::command_line::flags;
use crate::exit::Exit;
use crate::experiment::Experiment;
use crate::failure::{Failure, Result};
use crate::options::job::{self, JobOptions};
use crate::options::question::Question;
use crate::options::run::RunOptions;
use crate::scaling::{self, Source};
use crate::scenarios::Scenario;

const NO_MORE_CORES: &str = "core_s <= +10%";

const EXAMPLES: &str = r"Examples:
  # Is the job faster with the parallel collector?
  gcbench ab --candidate jvm.collector=parallel -- \
    spark-submit --class com.acme.Report report.jar data/

  # Is it at most 10% slower with a compressed cache?
  gcbench ab --safe --candidate spark.rdd.compress=true -- spark-submit job.py

  # Is it cheaper with a smaller heap, and at most 10% slower?
  gcbench ab --metric memory_gib_s --require 'wall_ms <= +10%' \
    --candidate cluster.heap=1g -- spark-submit job.py

  # Fail if the new build is more than 15% slower than the released one.
  gcbench ab --check --tolerance 15% --baseline workload.app=released.jar -- \
    spark-submit --class com.acme.Report report.jar data/";

#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("line", |line| line.required(true)))]
pub(crate) struct Arguments {
    /// Change these settings for the baseline. By default it runs your line as it is.
    #[arg(long, value_name = "NAME=VALUE", num_args = 1..)]
    baseline: Vec<String>,
    /// Change these settings for the candidate. To give it another build of the job, set
    /// workload.app to that file.
    #[arg(long, value_name = "NAME=VALUE", num_args = 1..)]
    #[arg(required_unless_present_any = ["baseline", "noise"])]
    candidate: Vec<String>,
    /// Change this setting for both sides.
    #[arg(long = "set", value_name = "NAME=VALUE")]
    shared: Vec<String>,
    #[command(flatten)]
    job: JobOptions,
    #[command(flatten)]
    question: Question,
    /// Ask only whether the candidate is safe: no worse than the tolerance allows. Use it for a
    /// setting that you want for another reason.
    #[arg(long, conflicts_with = "noise")]
    safe: bool,
    /// Choose the candidate only if it meets this condition. 'pause_max_ms < 200' must hold in each
    /// of its trials. With a sign, as in 'wall_ms <= +10%', it is a bound against the baseline.
    #[arg(long = "require", value_name = "CONDITION")]
    required: Vec<Requirement>,
    #[command(flatten)]
    options: RunOptions,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    batch::run("ab", &arguments.options, plan(arguments).map(Batch::of))
}

fn plan(arguments: &Arguments) -> Result<Experiment> {
    let options = &arguments.options;
    // A bad tolerance is refused here, where the message can name the option and not a scenario.
    let (metric, required) = criteria(arguments);
    arguments.question.margin(metric)?;
    let comparison = Comparison {
        sides: [&arguments.baseline, &arguments.candidate],
        metric,
        tolerance: &arguments.question.tolerance,
        claims_safety: arguments.safe || options.gate.is_on(),
        required: &required,
    };
    let draft = arguments.job.draft(
        &options.trials,
        &arguments.shared,
        Some(comparison),
        &command(arguments),
    )?;
    let scenario = Scenario::drafted(&draft).submitted_to(options.trials.master.as_deref());
    let planned = scenario.plan(&[], &[])?;
    if !options.noise && has_equal_sides(&planned.plan) {
        return Err(Failure::bad_input(
            "the baseline and the candidate come to the same settings. --dry-run --noise shows \
             them, and --noise compares a side with itself",
        ));
    }
    job::print_notes(&draft);
    let mut experiment = options.experiment(planned, &scenario.folder, command(arguments))?;
    experiment.scenario_text = scenario.stored_text;
    scaling::fit_to_machine(
        &mut experiment,
        Source::Sides,
        &options.trials,
        &arguments.shared,
    )?;
    Ok(experiment)
}

/// The metric that decides, and what the candidate must meet besides. A job that chooses its own
/// number of executors can buy any speed, so it is judged by what it held.
fn criteria(arguments: &Arguments) -> (Metric, Vec<Requirement>) {
    let mut required = arguments.required.clone();
    let settings = [&arguments.shared, &arguments.baseline, &arguments.candidate];
    let is_dynamic = settings
        .into_iter()
        .flatten()
        .any(|it| asks_for_dynamic_allocation(it));
    let metric = match arguments.question.metric {
        Some(metric) => metric,
        None if is_dynamic => {
            required.push(NO_MORE_CORES.parse().expect("a constant"));
            Metric::MemoryGibS
        }
        None => Metric::WallMs,
    };
    (metric, required)
}

fn has_equal_sides(plan: &Plan) -> bool {
    let first = &plan.cells[0].settings;
    plan.cells.iter().all(|cell| cell.settings == *first)
}

/// The arguments that decide what is measured.
fn command(arguments: &Arguments) -> Vec<String> {
    let (metric, required) = criteria(arguments);
    let words = [
        vec!["ab".to_owned()],
        flags("--baseline", &arguments.baseline),
        flags("--candidate", &arguments.candidate),
        flags("--set", &arguments.shared),
        flags("--metric", [metric]),
        flags("--tolerance", [&arguments.question.tolerance]),
        Vec::from_iter(arguments.safe.then(|| "--safe".to_owned())),
        flags("--require", required.iter().map(Requirement::text)),
        arguments.job.words(),
    ];
    words.concat()
}
