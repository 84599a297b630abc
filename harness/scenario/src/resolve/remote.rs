//! The settings that work only on a cluster of the user's.

use std::collections::BTreeMap;

use gcbench_model::dynamic_allocation::ENABLED as DYNAMIC_ALLOCATION;
use gcbench_model::kubernetes::{NON_JVM_OVERHEAD_FACTOR, is_kubernetes};
use gcbench_model::memory::KUBERNETES_FACTOR;
use gcbench_model::settings::{Job, PYTHON_APP, SQL_APP, Workload};
use gcbench_model::submit_options::DEPLOY_MODE;
use gcbench_model::uri::is_on_the_cluster;

use super::given::Given;
use crate::problem::Problem;
use crate::python;
use crate::text::quoted;

const APP: &str = "workload.app";

/// Refuses what this run's master cannot do, and adds what that master would.
pub(super) fn resolve(
    given: &Given,
    workload: &Workload,
    conf: &mut BTreeMap<String, String>,
) -> Result<(), Problem> {
    require_a_reachable_app(given)?;
    if given.text(DYNAMIC_ALLOCATION).as_deref() == Some("true") && given.request.master.is_none() {
        let message = format!("`{DYNAMIC_ALLOCATION}` needs your own cluster");
        let help = "give --master. This machine runs a fixed number of executors";
        return Err(given.place(DYNAMIC_ALLOCATION).problem(message).help(help));
    }
    match given.text(DEPLOY_MODE).as_deref() {
        Some("cluster") => {
            require_a_job_for_a_pod(given, workload)?;
            if matches!(&workload.job, Job::App { app, .. } if app.extension() == Some("py".as_ref()))
            {
                conf.entry(KUBERNETES_FACTOR.to_owned())
                    .or_insert(NON_JVM_OVERHEAD_FACTOR.to_owned());
            }
        }
        // That is how a trial runs anyway.
        None | Some("client") => drop(conf.remove(DEPLOY_MODE)),
        Some(_) => {
            let message = format!("`{DEPLOY_MODE}` must be client or cluster");
            return Err(given.place(DEPLOY_MODE).problem(message));
        }
    }
    Ok(())
}

fn require_a_reachable_app(given: &Given) -> Result<(), Problem> {
    let app = given.text(APP).unwrap_or_default();
    let is_in_an_image = app.starts_with("local:") && given.has("runtime.image");
    if !is_on_the_cluster(&app) || is_in_an_image || given.request.master.is_some() {
        return Ok(());
    }
    let message = format!(
        "gcbench runs a copy of the job, so its jar or script must be local, and {} is not",
        quoted(&app)
    );
    let help = "give a copy with `--set workload.app=FILE`, or run the trials with --master";
    Err(given.place(APP).problem(message).help(help))
}

fn require_a_job_for_a_pod(given: &Given, workload: &Workload) -> Result<(), Problem> {
    let refuse = |message: &str| {
        let help = format!("`--set {DEPLOY_MODE}=client` runs the driver on this machine");
        Err(given.place(DEPLOY_MODE).problem(message).help(help))
    };
    if !given.request.master.is_some_and(is_kubernetes) {
        return refuse("gcbench has a cluster mode only on Kubernetes, at --master k8s://URL");
    }
    let around = &workload.surroundings;
    let is_a_launcher = matches!(given.text(APP).as_deref(), Some(SQL_APP | PYTHON_APP));
    if is_a_launcher || !around.builder.is_empty() {
        return refuse("Spark has no cluster mode for a job that `spark-sql` or `python` starts");
    }
    let has_a_chosen_python = around.python.is_some() && given.is_chosen(python::PYTHON);
    if has_a_chosen_python || around.requirements.is_some() || !around.packages.is_empty() {
        return refuse(
            "in cluster mode the job has the Python of its image, which gcbench cannot change",
        );
    }
    Ok(())
}
