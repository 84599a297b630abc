//! A cell's collector, which `jvm.collector` or a flag among `jvm.options` can choose.

use gcbench_logs::gc::Collector;
use gcbench_model::jvm_flags::{self, EXECUTOR_DEFAULT_OPTIONS};
use gcbench_model::settings::{Job, Jvm, Runtime, collector_name};

use super::given::Given;
use crate::assign::Layer;
use crate::java_options::{selects_collector, steers_collector};
use crate::problem::Problem;

const COLLECTOR: &str = "jvm.collector";
const OPTIONS: &str = "jvm.options";

pub(super) fn resolve(given: &Given, runtime: &Runtime, job: &Job) -> Result<Jvm, Problem> {
    let mut jvm = Jvm::read(|name| given.value(name));
    let flagged = jvm
        .options
        .iter()
        .find_map(|option| jvm_flags::collector_selected_by(option));
    jvm.options.retain(|option| !selects_collector(option));

    let mut chosen_by = COLLECTOR;
    if flagged.is_some() && flag_decides(given, jvm.collector, flagged)? {
        jvm.collector = flagged;
        chosen_by = OPTIONS;
    } else if !given.has(COLLECTOR) && !jvm.options.iter().any(|it| steers_collector(it)) {
        jvm.collector = Some(default_collector(given, runtime, job));
    }
    if let Some(collector) = jvm.collector
        && let Some(jdk) = runtime.jdk()
        && let Some(needed) = other_jdk_for(collector, jdk)
    {
        let message = format!("`{chosen_by}` asks for {collector}, which JDK {jdk} does not have");
        let help = format!("set `runtime.jdk` to {needed}");
        return Err(given.clash(chosen_by, "runtime.jdk", message).help(help));
    }
    Ok(jvm)
}

/// Where the two disagree, the matrix and `--set` beat a section.
fn flag_decides(
    given: &Given,
    named: Option<Collector>,
    flagged: Option<Collector>,
) -> Result<bool, Problem> {
    match (given.layer(COLLECTOR), given.layer(OPTIONS)) {
        (None, _) => Ok(true),
        _ if named == flagged => Ok(false),
        (Some(Layer::Matrix | Layer::Override), Some(Layer::Section)) => Ok(false),
        (Some(Layer::Section), Some(Layer::Matrix | Layer::Override)) => Ok(true),
        _ => {
            let [named, flagged] = [named, flagged].map(collector_name);
            let message = format!("`{COLLECTOR}` is {named}, but `{OPTIONS}` turns on {flagged}");
            let problem = given.clash(COLLECTOR, OPTIONS, message);
            Err(problem.help("take the flag out of the options"))
        }
    }
}

/// What the executors would run if nobody chose. The built-in workloads have G1 on any JDK.
fn default_collector(given: &Given, runtime: &Runtime, job: &Job) -> Collector {
    let defaults = jvm_flags::words(&given.text(EXECUTOR_DEFAULT_OPTIONS).unwrap_or_default());
    if let Some(collector) = jvm_flags::chosen_collector(&defaults) {
        return collector;
    }
    match (job, runtime.jdk()) {
        (Job::App { .. }, Some(jdk)) => jvm_flags::default_collector(jdk),
        _ => Collector::G1,
    }
}

/// The JDKs that have `collector`, if `jdk` is not among them.
fn other_jdk_for(collector: Collector, jdk: u32) -> Option<&'static str> {
    match collector {
        Collector::Zgc | Collector::Shenandoah if jdk < 11 => Some("11 or later"),
        Collector::Cms if jdk >= 14 => Some("13 or earlier"),
        _ => None,
    }
}
