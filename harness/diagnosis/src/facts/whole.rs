//! What several rules need to know about an application or a lone GC log, worked out once.

use std::collections::HashMap;

use gcbench_logs::event::{Application, Executor};
use gcbench_logs::gc::GcLog;
use gcbench_model::units::{GIB, MIB, parse_number};

use super::caches::{self, Cache};
use super::jvm::JvmFacts;
use super::stage::StageFacts;
use crate::analysis::{Finding, LEAST_RUN_MS, Severity};
use crate::pairing::MatchedLog;
use crate::setup;
use crate::stages::Attempt;

pub(crate) const DEFAULT_FRACTION: f64 = 0.6;
const RESERVED_BYTES: u64 = 300 * MIB;

#[derive(Default)]
pub(crate) struct Facts<'a> {
    /// `None` for a lone GC log.
    pub(crate) application: Option<&'a Application>,
    /// Those that ran long enough to judge.
    pub(crate) stages: Vec<StageFacts<'a>>,
    pub(crate) jvms: Vec<JvmFacts<'a>>,
    pub(crate) caches: Vec<Cache<'a>>,
    /// The application's.
    pub(crate) duration_ms: Option<f64>,
    /// Each executor's.
    pub(crate) heap_bytes: u64,
    /// The severity of the gravest `high-gc` finding.
    pub(crate) gravest_pressure: Option<Severity>,
}

impl<'a> Facts<'a> {
    pub(crate) fn of_gc_log(log: &'a GcLog) -> Self {
        Facts {
            jvms: vec![JvmFacts::new(log, None, None)],
            heap_bytes: GIB,
            ..Facts::default()
        }
    }

    pub(crate) fn of_application(
        application: &'a Application,
        attempts: &[Attempt<'a>],
        logs: &[MatchedLog<'a>],
        high_gc: &'a [Finding],
    ) -> Self {
        let mut facts = Facts {
            application: Some(application),
            stages: long_stages(application, attempts, high_gc),
            caches: caches::find(application, attempts),
            duration_ms: duration_ms(application),
            gravest_pressure: high_gc.iter().map(|finding| finding.severity).max(),
            ..Facts::default()
        };
        for matched in logs {
            let executor = matched.executor.and_then(|index| facts.executor(index));
            let jvm = JvmFacts::new(matched.log, executor, matched.epoch_offset_ms);
            facts.jvms.push(jvm);
        }
        facts.heap_bytes = facts.known_heap_bytes().unwrap_or(GIB).max(1);
        facts
    }

    fn known_heap_bytes(&self) -> Option<u64> {
        let is_local = self.property("spark.master").is_some_and(setup::is_local);
        let name = if is_local {
            "spark.driver.memory"
        } else {
            "spark.executor.memory"
        };
        if let Some(bytes) = self.property(name).and_then(setup::heap_bytes) {
            return Some(bytes);
        }
        for jvm in &self.jvms {
            if jvm.executor.is_some() && jvm.log.max_heap_bytes.is_some() {
                return jvm.log.max_heap_bytes;
            }
        }
        // A JVM that spark-submit did not start has a heap that only its pool tells.
        let mut pool_bytes = 0;
        for worker in self.workers() {
            let bytes = worker.max_on_heap_bytes.unwrap_or(worker.max_memory_bytes);
            pool_bytes = pool_bytes.max(bytes);
        }
        let usable_bytes = (pool_bytes as f64 / self.fraction()) as u64;
        (is_local && pool_bytes > 0).then_some(usable_bytes.saturating_add(RESERVED_BYTES))
    }

    pub(crate) fn property(&self, name: &str) -> Option<&'a str> {
        Some(self.application?.properties.get(name)?.trim())
    }

    /// The value that was in force for this stage's job.
    pub(crate) fn stage_property(&self, stage: &StageFacts<'a>, name: &str) -> Option<&'a str> {
        stage.changed_property(name).or(self.property(name))
    }

    pub(crate) fn is_on(&self, name: &str) -> bool {
        self.property(name).is_some_and(is_true)
    }

    /// `None` if the property is not set.
    pub(crate) fn is_on_in(&self, stage: &StageFacts<'a>, name: &str) -> Option<bool> {
        self.stage_property(stage, name).map(is_true)
    }

    pub(crate) fn spark_at_least(&self, major: u32, minor: u32) -> bool {
        self.spark_version() >= Some((major, minor))
    }

    fn spark_version(&self) -> Option<(u32, u32)> {
        let mut parts = self.application?.spark_version.as_deref()?.split('.');
        Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
    }

    /// `spark.memory.fraction`
    pub(crate) fn fraction(&self) -> f64 {
        let value = self.property("spark.memory.fraction");
        match value.and_then(parse_number) {
            Some(fraction) if fraction > 0.0 && fraction <= 1.0 => fraction,
            _ => DEFAULT_FRACTION,
        }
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
        let executors = match self.application {
            Some(application) => application.executors.as_slice(),
            None => &[],
        };
        executors.iter().filter(|it| it.total_tasks > 0)
    }

    /// The most on-heap storage memory that a heartbeat saw in use on any executor, at any time.
    pub(crate) fn sampled_storage_bytes(&self) -> Option<u64> {
        let mut most = None;
        for worker in self.workers() {
            most = most.max(worker.peak_on_heap_storage_bytes);
        }
        most
    }

    /// The caches that held memory while the stage ran.
    pub(crate) fn caches_during(&self, stage: &StageFacts<'_>) -> Vec<&Cache<'a>> {
        let mut caches = Vec::new();
        for cache in &self.caches {
            if stage.overlaps(cache.from_ms, cache.until_ms) {
                caches.push(cache);
            }
        }
        caches
    }
}

fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true")
}

fn long_stages<'a>(
    application: &'a Application,
    attempts: &[Attempt<'a>],
    high_gc: &'a [Finding],
) -> Vec<StageFacts<'a>> {
    let mut pressures = HashMap::new();
    for finding in high_gc {
        if let Some(key) = finding.stage_id.zip(finding.attempt) {
            pressures.insert(key, finding);
        }
    }
    // A later job lists a stage again but skips it.
    let mut first_jobs = HashMap::new();
    for job in &application.jobs {
        for stage_id in &job.stage_ids {
            first_jobs.entry(*stage_id).or_insert(job);
        }
    }
    let mut stages = Vec::new();
    for attempt in attempts {
        if attempt.stage.totals.run_time_ms >= LEAST_RUN_MS {
            let pressure = pressures.get(&attempt.key()).copied();
            let job = first_jobs.get(&attempt.stage.id).copied();
            stages.push(StageFacts::new(attempt, pressure, job));
        }
    }
    stages
}

fn duration_ms(application: &Application) -> Option<f64> {
    let submissions = application
        .stages
        .iter()
        .filter_map(|it| it.submitted_at_ms);
    let start_ms = application.started_at_ms.or(submissions.min())?;
    let end_ms = application.ended_at_ms.or(application.last_event_at_ms)?;
    Some(end_ms.saturating_sub(start_ms) as f64)
}
