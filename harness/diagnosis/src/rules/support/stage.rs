//! One stage attempt, as the rules see it.

use std::collections::BTreeMap;

use gcbench_logs::event::{Job, Stage, Task, TaskEnd};

use super::{Cache, Facts, Suspect, percent, ratio, total};
use crate::analysis::{Finding, Severity};

/// Less than this is noise, however short the application.
const MIN_COST_MS: f64 = 1000.0;

pub(crate) struct StageView<'a> {
    pub(crate) stage: &'a Stage,
    /// Those that succeeded or ran out of memory. The figures of the others say little.
    pub(crate) tasks: Vec<&'a Task>,
    pub(crate) pressure: Option<&'a Finding>,
    pub(crate) start_ms: i64,
    pub(crate) end_ms: i64,
    job: Option<&'a Job>,
}

impl<'a> StageView<'a> {
    pub(super) fn new(
        stage: &'a Stage,
        all: &[&'a Task],
        pressure: Option<&'a Finding>,
        job: Option<&'a Job>,
    ) -> Self {
        let start_ms = all
            .iter()
            .map(|task| task.launched_at_ms)
            .min()
            .or(stage.submitted_at_ms)
            .unwrap_or(0);
        let end_ms = stage
            .completed_at_ms
            .or(all.iter().map(|task| task.finished_at_ms).max())
            .unwrap_or(start_ms);
        let tasks = all
            .iter()
            .copied()
            .filter(|task| matches!(task.end, TaskEnd::Success | TaskEnd::OutOfMemory));
        Self {
            stage,
            tasks: tasks.collect(),
            pressure,
            start_ms,
            end_ms,
            job,
        }
    }

    pub(crate) fn name(&self) -> String {
        match self.stage.attempt {
            0 => format!("stage {}", self.stage.id),
            attempt => format!("stage {} (attempt {attempt})", self.stage.id),
        }
    }

    /// As in `GC took 25% of the run time of stage 3`.
    pub(crate) fn gc_clause(&self) -> String {
        let share = ratio(self.stage.totals.gc_time_ms, self.stage.totals.run_time_ms);
        format!(
            "GC took {} of the run time of {}",
            percent(share),
            self.name()
        )
    }

    /// The part of the stage's wall time that so much task time stands for.
    pub(crate) fn wall_part_ms(&self, task_ms: u64) -> f64 {
        ratio(task_ms, self.stage.totals.run_time_ms).min(1.0)
            * self.end_ms.saturating_sub(self.start_ms).max(0) as f64
    }

    /// The value that was in force for this stage's job.
    pub(crate) fn property(&self, facts: &Facts<'a>, name: &str) -> Option<&'a str> {
        self.job
            .and_then(|job| job.changed_properties.get(name))
            .map(|value| value.trim())
            .or(facts.property(name))
    }

    pub(crate) fn has_rdd(&self, class: &str) -> bool {
        self.stage.rdds.iter().any(|rdd| rdd.name == class)
    }

    /// The caches that held memory while it ran.
    pub(crate) fn caches<'f>(&self, facts: &'f Facts<'a>) -> impl Iterator<Item = &'f Cache<'a>> {
        facts
            .caches
            .iter()
            .filter(|cache| self.overlaps(cache.from_ms, cache.until_ms))
    }

    pub(crate) fn overlaps(&self, from_ms: i64, until_ms: Option<i64>) -> bool {
        from_ms < self.end_ms && until_ms.is_none_or(|until_ms| until_ms > self.start_ms)
    }

    pub(crate) fn by_executor(&self) -> BTreeMap<u32, Vec<&'a Task>> {
        let mut groups = BTreeMap::<u32, Vec<&Task>>::new();
        for task in &self.tasks {
            groups.entry(task.executor).or_default().push(task);
        }
        groups
    }

    /// How many tasks ran at once on average, on the executor that had the most GC time.
    pub(crate) fn concurrency(&self) -> Option<(u32, f64)> {
        let gc_ms = |tasks: &[&Task]| total(tasks.iter().map(|task| task.metrics.gc_time_ms));
        let (executor, tasks) = self
            .by_executor()
            .into_iter()
            .max_by_key(|(_, tasks)| gc_ms(tasks))?;
        let first_ms = tasks.iter().map(|task| task.launched_at_ms).min()?;
        let last_ms = tasks.iter().map(|task| task.finished_at_ms).max()?;
        let busy_ms = total(
            tasks
                .iter()
                .map(|task| task.finished_at_ms.abs_diff(task.launched_at_ms)),
        );
        Some((executor, ratio(busy_ms, last_ms.abs_diff(first_ms))))
    }

    /// A cause of this stage's GC pressure, with all of that at stake. `None` if there is none.
    pub(crate) fn cause(&self, facts: &Facts<'_>) -> Option<Suspect> {
        let pressure = self.pressure?;
        self.cost(facts, pressure.recoverable_ms.unwrap_or(0) as f64, true)
    }

    /// A fault that costs `stake_ms`. Unless it explains GC pressure, it is `None` if cheap and
    /// otherwise `info`.
    pub(crate) fn cost(
        &self,
        facts: &Facts<'_>,
        stake_ms: f64,
        explains_gc: bool,
    ) -> Option<Suspect> {
        let severity = facts.severity(stake_ms);
        let mut suspect = match self.pressure.filter(|_| explains_gc) {
            Some(pressure) => {
                Suspect::new(self.name(), severity.min(pressure.severity), stake_ms, true)
            }
            None if severity == Severity::Critical && stake_ms >= MIN_COST_MS => {
                let mut aside = Suspect::new(self.name(), Severity::Info, stake_ms, false);
                aside.disclaimer = match self.pressure {
                    Some(_) => {
                        " This is not a GC problem: the stage's GC pressure has some other cause."
                    }
                    None => " This is not a GC problem.",
                };
                aside
            }
            None => return None,
        };
        (suspect.finding.stage_id, suspect.finding.attempt) =
            (Some(self.stage.id), Some(self.stage.attempt));
        Some(suspect)
    }
}
