//! Reads back from the logs whether a trial ran as planned, and whether the logs are whole.

use std::collections::BTreeSet;

use gcbench_logs::event::{Application, StageStatus};
use gcbench_logs::gc::GcLog;
use gcbench_logs::secret::{REDACTED, is_secret};

use super::{Intent, Span, TrialLogs};
use crate::production::is_same_value;
use crate::settings::Settings;
use crate::units::{MIB, Unit};

/// The JVM rounds its heap up to a region, and G1's are at most this large unless a flag asks for
/// more.
const HEAP_ALIGNMENT_BYTES: u64 = 32 * MIB;

/// The starts of properties that Spark turns into URIs, or fills in.
const REWRITTEN: [&str; 11] = [
    "spark.jars",
    "spark.files",
    "spark.archives",
    "spark.submit.pyFiles",
    "spark.yarn.dist.",
    "spark.kerberos.keytab",
    "spark.executorEnv.PYTHONPATH",
    "spark.sql.warehouse.dir",
    "spark.driver.port",
    "spark.app.name",
    "spark.ui.filters",
];

fn is_rewritten(name: &str) -> bool {
    REWRITTEN
        .iter()
        .any(|known| name == *known || known.ends_with('.') && name.starts_with(known))
}

pub(super) fn mismatches(intent: &Intent<'_>, logs: &TrialLogs) -> Vec<String> {
    let mut found: BTreeSet<String> = logs
        .gc
        .values()
        .flat_map(|log| of_jvm(intent, log))
        .collect();
    if let Some(application) = &logs.application {
        found.extend(of_properties(intent, application));
        found.extend(of_other_cells(intent, application));
        found.extend(of_executors(intent.settings, application));
    }
    found.into_iter().collect()
}

fn of_jvm(intent: &Intent<'_>, log: &GcLog) -> Vec<String> {
    let mut found = Vec::new();
    if let (Some(planned), Some(ran)) = (intent.settings.jvm.collector, log.collector)
        && planned != ran
    {
        found.push(format!("the executors ran {ran}, not {planned}"));
    }
    let planned = intent.settings.cluster.heap_bytes;
    let aligned = planned..=planned + HEAP_ALIGNMENT_BYTES.max(log.region_bytes.unwrap_or(0));
    if let Some(heap) = log.max_heap_bytes.filter(|heap| !aligned.contains(heap)) {
        found.push(format!(
            "the executors' heap was {}, not {}",
            bytes(heap),
            bytes(planned)
        ));
    }
    let overridden = intent.settings.jvm.options.iter().any(|option| {
        option.starts_with("-XX:ActiveProcessorCount=") || option == "-XX:-UseContainerSupport"
    });
    if let (Some(planned), Some(cpus), false) = (intent.cpus, log.cpus, overridden)
        && planned != cpus
    {
        found.push(format!("the executors found {cpus} CPUs, not {planned}"));
    }
    found
}

fn bytes(count: u64) -> String {
    Unit::Bytes.show(count as f64)
}

/// The job's own code can replace any property when it builds its session, and SQL settings at any
/// time.
fn of_properties(intent: &Intent<'_>, application: &Application) -> Vec<String> {
    // A log that was cut before its environment proves nothing either way.
    if application.properties.is_empty() {
        return Vec::new();
    }
    let names = intent
        .settings
        .spark_properties()
        .into_keys()
        .chain(["spark.master".to_owned()]);
    let mismatch = |name: String| {
        let planned = intent
            .properties
            .get(&name)
            .filter(|planned| !is_secret(&name, planned))?;
        let agrees = |seen: &&String| {
            let (seen, planned) = (seen.trim(), planned.trim());
            // Spark puts its module options before the user's.
            let extended = name.ends_with("JavaOptions") && seen.ends_with(planned);
            is_same_value(seen, planned) || seen.contains(REDACTED) || extended
        };
        let Some(at_start) = application.properties.get(&name) else {
            return Some(format!("Spark ran without {name}"));
        };
        let later = application
            .jobs
            .iter()
            .filter_map(|job| job.changed_properties.get(&name));
        let seen = [at_start]
            .into_iter()
            .chain(later)
            .find(|seen| !agrees(seen))?;
        Some(match name.as_str() {
            "spark.master" => format!("the job chose its own master, {seen}"),
            _ if name.ends_with("JavaOptions") => format!("the job replaced {name}"),
            _ => format!("{name} was {seen}, not {planned}"),
        })
    };
    names
        .filter(|name| !is_rewritten(name) && !intent.overridable.contains(name))
        .filter_map(mismatch)
        .collect()
}

/// A job whose code makes the very change that another cell tests is the same on both sides.
fn of_other_cells(intent: &Intent<'_>, application: &Application) -> Vec<String> {
    let others = intent
        .cells
        .iter()
        .filter(|cell| cell.settings.workload.job == intent.settings.workload.job);
    let tested = others
        .flat_map(|cell| &cell.settings.conf)
        .filter(|(name, _)| !intent.properties.contains_key(*name));
    let made = tested.filter(|(name, value)| {
        let later = application
            .jobs
            .iter()
            .filter_map(|job| job.changed_properties.get(*name));
        application
            .properties
            .get(*name)
            .into_iter()
            .chain(later)
            .any(|seen| is_same_value(seen, value))
    });
    let culprit = if intent.is_remote {
        "the job or spark-defaults.conf"
    } else {
        "the job itself"
    };
    made.map(|(name, value)| format!("{culprit} set {name} to {value}, as another cell does"))
        .collect()
}

fn of_executors(settings: &Settings, application: &Application) -> Vec<String> {
    let mut found = Vec::new();
    let executors = || {
        application
            .executors
            .iter()
            .filter(|executor| executor.id != "driver")
    };
    let (count, cores) = (settings.cluster.executors, settings.cluster.cores);
    if let Some(slots) = executors()
        .filter_map(|executor| executor.cores)
        .find(|slots| *slots != cores)
    {
        found.push(format!("an executor had {slots} task slots, not {cores}"));
    }
    let (added, removed) = (
        executors().count(),
        executors()
            .filter(|executor| executor.removed_at_ms.is_some())
            .count(),
    );
    if !application.jobs.is_empty() && (added < count as usize || added - removed > count as usize)
    {
        found.push(format!("the job had {added} executors, not {count}"));
    }
    found
}

pub(super) fn gaps(
    application: &Application,
    logs: &TrialLogs,
    span: &Span,
    expects_gc_logs: bool,
) -> Vec<String> {
    let mut gaps: Vec<String> = application
        .warnings
        .iter()
        .map(|fault| format!("in the event log, {fault}"))
        .collect();
    if application.ended_at_ms.is_none() {
        gaps.push("the event log has no end".to_owned());
    }
    // Spark drops events when its listener falls behind. A retried stage rightly has fewer.
    let was_retried = |id| {
        application
            .stages
            .iter()
            .any(|stage| stage.id == id && stage.attempt > 0)
    };
    let is_short = |stage: &&gcbench_logs::event::Stage| {
        stage.status == StageStatus::Complete
            && stage.tasks_completed < stage.task_count.into()
            && !was_retried(stage.id)
    };
    if let Some(stage) = application
        .stages
        .iter()
        .filter(|stage| span.has_stage(stage))
        .find(is_short)
    {
        gaps.push(format!("the event log lacks tasks of stage {}", stage.id));
    }
    let outlasts_span = |log: &GcLog| {
        let only_cut = log
            .warnings
            .iter()
            .all(|warning| warning.contains("its end is missing"));
        only_cut
            && span
                .offset_ms(log, log.last_at_ms)
                .is_some_and(|at_ms| at_ms > span.duration_ms())
    };
    for executor in span.executors(application) {
        let id = &executor.id;
        match logs.gc.get(id) {
            None if expects_gc_logs => gaps.push(format!("executor {id} left no GC log")),
            // A JVM may rightly stop in mid-line when it is lost, or killed after the span.
            Some(log) if executor.removed_at_ms.is_none() && !outlasts_span(log) => {
                gaps.extend(
                    log.warnings
                        .iter()
                        .map(|fault| format!("in the GC log of executor {id}, {fault}")),
                );
            }
            _ => {}
        }
    }
    gaps
}
