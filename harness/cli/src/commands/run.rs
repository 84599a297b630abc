//! `gcbench run`

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gcbench_report::run::Suite;

use crate::command_line::flags;
use crate::exit::{Exit, Failure, Result};
use crate::experiment::{Experiment, Options};
use crate::output;
use crate::scenarios::{self, Scenario};

const EXAMPLES: &str = r"Examples:
  # Run a built-in scenario. `gcbench list` shows them all.
  gcbench run caching

  # Run your own scenario with another heap, for at most 20 minutes.
  gcbench run job.toml --set cluster.heap=2g --budget 20m";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Run these scenarios. Each is a file, a folder of files or the name of a built-in scenario.
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// Override a setting of the scenario, or fix an axis of its matrix at one value.
    #[arg(long = "set", value_name = "NAME=VALUE")]
    overrides: Vec<String>,
    /// Test only this claim, and run only the cells that it needs.
    #[arg(long = "claim", value_name = "ID")]
    claims: Vec<String>,
    #[command(flatten)]
    options: Options,
}

/// The scenarios of the command line, after planning.
#[derive(Default)]
struct Batch {
    experiments: Vec<Experiment>,
    /// The origin of each experiment, by the name of its scenario.
    origins: HashMap<String, String>,
    /// The scenarios in folders that could not be planned.
    refused: Vec<Suite>,
}

impl Batch {
    /// Two scenarios of one name would share a run folder.
    fn add(&mut self, origin: &str, experiment: Experiment) -> Result<()> {
        let name = experiment.plan.scenario.clone();
        if let Some(other) = self.origins.insert(name, origin.to_owned()) {
            return Err(Failure::bad_input(format!(
                "{other} and {origin} have the same name; run them apart"
            )));
        }
        self.experiments.push(experiment);
        Ok(())
    }

    fn refuse(&mut self, origin: String, failure: &Failure) {
        output::failure(failure);
        self.refused.push(Suite {
            scenario: origin,
            elapsed: Duration::ZERO,
            checks: Err(failure.to_string()),
        });
    }
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let options = &arguments.options;
    let batch = options.unless_refused("run", plan_all(arguments))?;
    options.conduct(&batch.experiments, batch.refused)
}

/// Every scenario is checked before the first one starts. A bad one in a folder is reported and
/// left out, and the rest still run.
fn plan_all(arguments: &Arguments) -> Result<Batch> {
    let mut batch = Batch::default();
    for argument in &arguments.scenarios {
        for found in scenarios::find(argument)? {
            let (origin, planned) = match found {
                Ok(scenario) => (scenario.origin.clone(), plan(arguments, scenario)),
                Err(failure) => (argument.display().to_string(), Err(failure)),
            };
            match planned {
                Ok(experiment) => batch.add(&origin, experiment)?,
                Err(failure) if argument.is_dir() => batch.refuse(origin, &failure),
                Err(failure) => return Err(failure),
            }
        }
    }
    Ok(batch)
}

fn plan(arguments: &Arguments, scenario: Scenario) -> Result<Experiment> {
    let (options, claims) = (&arguments.options, &arguments.claims);
    let scenario = scenario.submitted_to(options.trials.master.as_deref());
    let mut command = vec!["run".to_owned(), scenario.origin.clone()];
    command.extend(flags("--set", &arguments.overrides));
    command.extend(flags("--claim", claims));

    let overrides = options.trials.overrides(&arguments.overrides);
    let planned = scenario.plan(&overrides, claims)?;
    let mut experiment = options.experiment(planned, &scenario.folder, command)?;
    // The claims that --claim leaves out must not count as missing from this run.
    if let Some(reference) = &mut experiment.reference
        && !claims.is_empty()
    {
        let chosen = &experiment.plan.claims;
        reference
            .claims
            .retain(|earlier| chosen.iter().any(|claim| claim.id == earlier.id));
    }
    Ok(experiment)
}
