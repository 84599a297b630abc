//! `gcbench ab`

use std::path::Path;

use clap::Args;
use gcbench_logs::secret::{LEAST_SECRET_BYTES, redact_arguments};
use gcbench_model::plan::Plan;
use gcbench_report::plain;
use gcbench_scenario::{Ab, Draft, Files};

use crate::batch::{self, Batch};
use crate::command_line::flags;
use crate::exit::Exit;
use crate::experiment::Experiment;
use crate::failure::{Failure, Result};
use crate::options::question::Question;
use crate::options::run::RunOptions;
use crate::scenarios::Scenario;
use crate::{output, site, text_file};

const EXAMPLES: &str = r"Examples:
  # Is the job faster with the parallel collector?
  gcbench ab --candidate jvm.collector=parallel -- \
    spark-submit --class com.acme.Report report.jar data/

  # Fail if the new build is more than 15% slower than the released one.
  gcbench ab --check --tolerance 15% --baseline workload.app=released.jar -- \
    spark-submit --class com.acme.Report report.jar data/";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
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
    /// Give the job this environment variable. With only a NAME, the job gets the value from your
    /// environment, and gcbench keeps that value secret.
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Copy this file or folder for the job. Use it for what the job reads but its arguments do not
    /// name.
    #[arg(long = "input", value_name = "PATH")]
    inputs: Vec<String>,
    /// Install this conda-forge package for the job's Python. Write NAME or NAME=VERSION.
    #[arg(long = "python-package", value_name = "PACKAGE")]
    packages: Vec<String>,
    /// Run this shell command before each trial, to reset any state.
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<String>,
    /// Run this shell command after each trial. It must print the same for both sides.
    #[arg(long, value_name = "COMMAND")]
    verify: Option<String>,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    options: RunOptions,
    /// Put your spark-submit line after --, unchanged.
    #[arg(last = true, required = true, value_name = "SPARK-SUBMIT ARGUMENTS")]
    line: Vec<String>,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    batch::run("ab", &arguments.options, plan(arguments).map(Batch::of))
}

fn plan(arguments: &Arguments) -> Result<Experiment> {
    let options = &arguments.options;
    // A bad tolerance is refused here, where the message can name the option and not a scenario.
    arguments.question.margin()?;
    let draft = draft_scenario(arguments)?;
    refuse_to_store_inherited_values(arguments, &draft)?;
    let scenario = Scenario::drafted(&draft);
    let planned = scenario.plan(&[], &[])?;
    if !options.noise && has_equal_sides(&planned.plan) {
        return Err(Failure::bad_input(
            "the baseline and the candidate come to the same settings. --dry-run --noise shows \
             them, and --noise compares a side with itself",
        ));
    }
    for note in &draft.notes {
        output::status(&plain(&gcbench_report::scenario::note(note)));
    }
    let mut experiment = options.experiment(planned, &scenario.folder, command(arguments))?;
    experiment.scenario_text = Some(draft.stored_text);
    Ok(experiment)
}

/// Writes the scenario that the command line stands for.
fn draft_scenario(arguments: &Arguments) -> Result<Draft> {
    let (question, options) = (&arguments.question, &arguments.options);
    let here = std::env::current_dir()
        .map_err(|error| Failure::bad_input(format!("cannot read this folder: {error}")))?;
    let mut shared = options.trials.overrides(&arguments.shared);
    if let Some(command) = &arguments.prepare {
        shared.push(format!("workload.prepare={command}"));
    }
    if let Some(command) = &arguments.verify {
        shared.push(format!("workload.verify={command}"));
    }
    let ab = Ab {
        line: &arguments.line,
        shared: &shared,
        sides: [&arguments.baseline, &arguments.candidate],
        env: &arguments.env,
        paths: &arguments.inputs,
        packages: &arguments.packages,
        metric: question.metric,
        tolerance: &question.tolerance,
        is_gate: options.gate.is_on(),
        master: options.trials.master.as_deref(),
        outputs: &options.trials.access.outputs,
        site: &site::find,
        folder: &here.to_string_lossy(),
    };
    let files = Files {
        exists: &Path::exists,
        matching: &matching_files,
        read: &read_file,
    };
    ab.draft(&files).map_err(Failure::bad_input)
}

fn matching_files(pattern: &str) -> Vec<String> {
    let mut files = Vec::new();
    if let Ok(paths) = glob::glob(pattern) {
        for path in paths.flatten() {
            files.push(path.display().to_string());
        }
    }
    files
}

fn read_file(path: &str) -> std::result::Result<String, String> {
    text_file::read(Path::new(path))
}

fn has_equal_sides(plan: &Plan) -> bool {
    let first = &plan.cells[0].settings;
    plan.cells.iter().all(|cell| cell.settings == *first)
}

/// `--env NAME` promises to keep a value secret. If the shell has also expanded that value into
/// the command, nothing there marks it as a secret, and the run folder would store it.
fn refuse_to_store_inherited_values(arguments: &Arguments, draft: &Draft) -> Result<()> {
    let redacted = redact_arguments(&command(arguments), |_| String::new());
    let stored = redacted.join(" ") + &draft.stored_text;
    for name in &arguments.env {
        if !name.contains('=')
            && let Ok(value) = std::env::var(name)
            && value.len() >= LEAST_SECRET_BYTES
            && stored.contains(&value)
        {
            return Err(Failure::bad_input(format!(
                "the value of {name} stands in the command too, where it would be stored. Have \
                 the job read it from its environment or, if it is no secret, write \
                 --env {name}=\"${name}\""
            )));
        }
    }
    Ok(())
}

/// The arguments that decide what is measured.
fn command(arguments: &Arguments) -> Vec<String> {
    let words = [
        vec!["ab".to_owned()],
        flags("--baseline", &arguments.baseline),
        flags("--candidate", &arguments.candidate),
        flags("--set", &arguments.shared),
        flags("--env", &arguments.env),
        flags("--input", &arguments.inputs),
        flags("--python-package", &arguments.packages),
        flags("--prepare", &arguments.prepare),
        flags("--verify", &arguments.verify),
        flags("--metric", [arguments.question.metric]),
        flags("--tolerance", [&arguments.question.tolerance]),
        vec!["--".to_owned()],
        arguments.line.clone(),
    ];
    words.concat()
}
