//! How the baseline's trials are not the user's real job.

use gcbench_logs::secret::{REDACTED, REDACTION_PROPERTY};
use gcbench_model::plan::Plan;
use gcbench_model::production::Difference;
use gcbench_model::redact::hidden;
use gcbench_model::settings::{Job, Settings, Surroundings};

use super::hooks::Hooks;
use super::properties::Properties;
use super::python;
use super::toolchain::Toolchain;
use crate::error::Result;

/// Stands for the folder that the nodes share, whose name is new in every run.
const ROOT: &str = "$TRIAL/";

/// `launched` are the properties of the baseline's trials. No secret is left in the result.
pub(crate) fn of(
    plan: &Plan,
    toolchain: &Toolchain,
    launched: &Properties,
) -> Result<Vec<Difference>> {
    let settings = &plan.cells[plan.baseline()].settings;
    let (Some(production), Job::App { args, .. }) = (&plan.production, &settings.workload.job)
    else {
        return Ok(Vec::new());
    };
    let (hooks, around) = (
        Hooks::new(toolchain, settings)?,
        &settings.workload.surroundings,
    );
    let mut differences =
        production.version_differences(&toolchain.versions.spark, toolchain.java_release);
    differences.extend(of_python(toolchain, around));
    if toolchain.capabilities.isolates_files {
        differences.push(Difference::container(around.network.as_deref()));
    }
    for argument in args
        .iter()
        .filter(|argument| hooks.redirect(argument) != **argument)
    {
        differences.push(Difference::argument(argument, &hooks.redirect(argument)));
    }
    for output in &around.outputs {
        differences.push(Difference::writes(output));
    }
    differences.extend(production.differences(launched));
    differences.retain(|difference| !names_the_trials_python(difference, around));
    differences.retain(|difference| !is_a_claim_in_the_template(difference, settings));
    // What the job loses matters more than what gcbench adds.
    differences.sort_by_key(|difference| difference.production.is_none());

    let (redaction, root) = (
        settings.redaction(),
        format!("{}/", toolchain.drivers_root(settings)),
    );
    for difference in &mut differences {
        let name = difference.setting.as_str();
        let is_inherited = name
            .strip_prefix("spark.executorEnv.")
            .is_some_and(|it| around.inherit_env.iter().any(|own| own == it));
        for value in difference
            .production
            .iter_mut()
            .chain(&mut difference.trial)
        {
            let shown =
                hidden(name, value, &redaction, |_| REDACTED.to_owned()).replace(&root, ROOT);
            *value = if is_inherited {
                REDACTED.to_owned()
            } else {
                hooks.secrets.hide(&shown)
            };
        }
        if name == REDACTION_PROPERTY {
            difference.trial =
                Some("a pattern that also covers gcbench's rule for secrets".to_owned());
        }
    }
    Ok(differences)
}

/// The pods still have the claim that holds the scratch place, though no property names it.
fn is_a_claim_in_the_template(difference: &Difference, settings: &Settings) -> bool {
    difference.trial.is_none()
        && difference
            .setting
            .contains(".volumes.persistentVolumeClaim.")
        && settings.conf.contains_key(&difference.setting)
}

/// `None` where the job runs on its own interpreter, or on a copy of all of its environment.
fn of_python(toolchain: &Toolchain, around: &Surroundings) -> Option<Difference> {
    let version = toolchain.versions.python.as_ref()?;
    if !toolchain.capabilities.runs_executors {
        return None;
    }
    let Some(interpreter) = &toolchain.interpreter else {
        return Some(Difference::python(version));
    };
    let origin = around.requirements.as_ref().or(around.python.as_ref())?;
    python::only_has_packages(interpreter, toolchain.nodes.root())
        .then(|| Difference::python_with_packages(version, origin))
}

/// The trials get that Python in another way than by the property.
fn names_the_trials_python(difference: &Difference, around: &Surroundings) -> bool {
    let (Some(named), Some(python)) = (&difference.production, &around.python) else {
        return false;
    };
    let is_followed = python.ends_with(named.as_str()) || python.contains('#');
    difference.setting == "spark.pyspark.python" && is_followed
}
