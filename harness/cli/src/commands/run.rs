//! `gcbench run`

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gcbench_report::run::Suite;

use crate::exit::{Exit, Failure, Result};
use crate::experiment::{Experiment, Options, flags};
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

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let (experiments, refused) = arguments
        .options
        .unless_refused("run", plan_all(arguments))?;
    arguments.options.conduct(&experiments, refused)
}

/// Every scenario is checked before the first one starts. A bad one in a folder is announced and
/// left out, which the exit code tells.
fn plan_all(arguments: &Arguments) -> Result<(Vec<Experiment>, Vec<Suite>)> {
    let (mut origins, mut experiments, mut refused) =
        (Vec::new(), Vec::<Experiment>::new(), Vec::new());
    for argument in &arguments.scenarios {
        for found in scenarios::find(argument)? {
            let scenario = found
                .as_ref()
                .map_or_else(|_| argument.display().to_string(), |it| it.origin.clone());
            let experiment = match found.and_then(|scenario| plan(arguments, scenario)) {
                Ok(experiment) => experiment,
                Err(failure) if argument.is_dir() => {
                    refused.push(Suite {
                        scenario,
                        elapsed: Duration::ZERO,
                        checks: Err(failure.to_string()),
                    });
                    output::failure(&failure);
                    continue;
                }
                Err(failure) => return Err(failure),
            };
            if let Some(twin) = experiments
                .iter()
                .position(|other| other.plan.scenario == experiment.plan.scenario)
            {
                let twin = &origins[twin];
                return Err(Failure::bad_input(format!(
                    "{twin} and {scenario} have the same name; run them apart"
                )));
            }
            origins.push(scenario);
            experiments.push(experiment);
        }
    }
    Ok((experiments, refused))
}

fn plan(arguments: &Arguments, scenario: Scenario) -> Result<Experiment> {
    let Arguments {
        overrides,
        claims,
        options,
        ..
    } = arguments;
    let scenario = scenario.submitted_to(options.trials.master.as_deref());
    let command = [
        flags("run", [&scenario.origin]),
        flags("--set", overrides),
        flags("--claim", claims),
    ]
    .concat();
    let planned = scenario.plan(&options.trials.overrides(overrides), claims)?;
    let mut experiment = options.experiment(planned, &scenario.folder, command)?;
    if let Some(reference) = experiment.reference.as_mut().filter(|_| !claims.is_empty()) {
        reference.claims.retain(|claim| {
            experiment
                .plan
                .claims
                .iter()
                .any(|chosen| chosen.id == claim.id)
        });
    }
    Ok(experiment)
}
