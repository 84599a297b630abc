//! What several rules need to know about a case, worked out once.

use std::collections::HashMap;

use gcbench_logs::event::{Application, Executor, Job};
use gcbench_model::units::{GIB, MIB, parse_number, parse_size};

use super::{Cache, JvmView, StageView, caches};
use crate::analysis::{Finding, Severity};
use crate::case::Case;

pub(crate) const DEFAULT_FRACTION: f64 = 0.6;
const RESERVED_BYTES: u64 = 300 * MIB;
const MIN_STAGE_RUN_TIME_MS: u64 = 10_000;
const CRITICAL_SHARE: f64 = 0.02;
const WARNING_SHARE: f64 = 0.005;

pub(crate) struct Facts<'a> {
    pub(crate) application: Option<&'a Application>,
    /// Those that ran long enough to judge.
    pub(crate) stages: Vec<StageView<'a>>,
    pub(crate) jvms: Vec<JvmView<'a>>,
    pub(crate) caches: Vec<Cache<'a>>,
    pub(crate) duration_ms: Option<f64>,
    /// Each executor's.
    pub(crate) heap_bytes: u64,
    pub(super) gravest_pressure: Option<Severity>,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(case: &'a Case<'a>) -> Self {
        let application = case.application;
        let pressure: HashMap<(u32, u32), &Finding> = case
            .pressure
            .iter()
            .filter_map(|found| Some(((found.stage_id?, found.attempt?), found)))
            .collect();
        let jobs = application
            .into_iter()
            .flat_map(|application| application.jobs.iter().rev());
        let jobs: HashMap<u32, &Job> = jobs
            .flat_map(|job| job.stage_ids.iter().map(move |id| (*id, job)))
            .collect();
        let long = case
            .stages
            .iter()
            .filter(|(stage, _)| stage.totals.run_time_ms >= MIN_STAGE_RUN_TIME_MS);
        let stages = long.map(|(stage, tasks)| {
            let pressure = pressure.get(&(stage.id, stage.attempt)).copied();
            StageView::new(stage, tasks, pressure, jobs.get(&stage.id).copied())
        });
        let mut facts = Self {
            application,
            stages: stages.collect(),
            jvms: case
                .jvms
                .iter()
                .map(|jvm| JvmView::new(jvm, application))
                .collect(),
            caches: caches::find(case),
            duration_ms: application.and_then(duration_ms),
            heap_bytes: 0,
            gravest_pressure: case.pressure.iter().map(|found| found.severity).max(),
        };
        facts.heap_bytes = facts.find_heap_bytes().max(1);
        facts
    }

    fn find_heap_bytes(&self) -> u64 {
        let is_local = self
            .property("spark.master")
            .is_some_and(|name| name == "local" || name.starts_with("local["));
        let setting = self.property(if is_local {
            "spark.driver.memory"
        } else {
            "spark.executor.memory"
        });
        // A bare number is MiB.
        let set = setting.and_then(|text| {
            parse_size(&format!("{text}m"))
                .or_else(|_| parse_size(text))
                .ok()
        });
        let logged = self
            .jvms
            .iter()
            .filter(|jvm| jvm.executor.is_some())
            .find_map(|jvm| jvm.log.max_heap_bytes);
        // A JVM that spark-submit did not start has a heap that no property tells.
        let pool_bytes = self
            .workers()
            .map(|worker| worker.max_on_heap_bytes.unwrap_or(worker.max_memory_bytes))
            .max();
        let implied = pool_bytes.filter(|bytes| is_local && *bytes > 0);
        let implied = implied
            .map(|bytes| ((bytes as f64 / self.fraction()) as u64).saturating_add(RESERVED_BYTES));
        set.or(logged).or(implied).unwrap_or(GIB)
    }

    pub(crate) fn property(&self, name: &str) -> Option<&'a str> {
        self.application?
            .properties
            .get(name)
            .map(|value| value.trim())
    }

    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.property(name)
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn spark_at_least(&self, major: u32, minor: u32) -> bool {
        let version = self
            .application
            .and_then(|application| application.spark_version.as_deref());
        let mut numbers = version
            .unwrap_or_default()
            .split('.')
            .map_while(|number| number.parse::<u32>().ok());
        numbers
            .next()
            .zip(numbers.next())
            .is_some_and(|found| found >= (major, minor))
    }

    pub(crate) fn fraction(&self) -> f64 {
        let set = self
            .property("spark.memory.fraction")
            .and_then(parse_number);
        set.filter(|fraction| *fraction > 0.0 && *fraction <= 1.0)
            .unwrap_or(DEFAULT_FRACTION)
    }

    /// What storage and execution would share at this fraction.
    pub(crate) fn pool_bytes(&self, fraction: f64) -> u64 {
        (self.heap_bytes.saturating_sub(RESERVED_BYTES) as f64 * fraction) as u64
    }

    pub(crate) fn executor(&self, index: u32) -> Option<&'a Executor> {
        self.application?.executors.get(index as usize)
    }

    /// The executors that ran tasks.
    fn workers(&self) -> impl Iterator<Item = &'a Executor> {
        self.application
            .into_iter()
            .flat_map(|found| &found.executors)
            .filter(|executor| executor.total_tasks > 0)
    }

    /// The most on-heap storage memory that a heartbeat saw in use on any executor, at any time.
    pub(crate) fn sampled_storage_bytes(&self) -> Option<u64> {
        self.workers()
            .filter_map(|executor| executor.peak_on_heap_storage_bytes)
            .max()
    }

    pub(crate) fn pressured_stages(&self) -> impl Iterator<Item = &StageView<'a>> {
        self.stages.iter().filter(|stage| stage.pressure.is_some())
    }

    pub(crate) fn severity(&self, stake_ms: f64) -> Severity {
        severity(stake_ms, self.duration_ms)
    }
}

pub(super) fn severity(stake_ms: f64, duration_ms: Option<f64>) -> Severity {
    match duration_ms.filter(|ms| *ms > 0.0).map(|ms| stake_ms / ms) {
        Some(CRITICAL_SHARE..) => Severity::Critical,
        Some(WARNING_SHARE..) => Severity::Warning,
        _ => Severity::Info,
    }
}

fn duration_ms(application: &Application) -> Option<f64> {
    let first_stage_ms = || {
        application
            .stages
            .iter()
            .filter_map(|stage| stage.submitted_at_ms)
            .min()
    };
    let start_ms = application.started_at_ms.or_else(first_stage_ms)?;
    Some(
        application
            .ended_at_ms
            .or(application.last_event_at_ms)?
            .saturating_sub(start_ms) as f64,
    )
}
