//! What all the GC logs of an application show of its tasks.

use std::collections::{BTreeMap, HashMap};

use gcbench_logs::event::{Application, Task, TaskEnd};

use super::executor::{self, Loss, StageKey};
use crate::analysis::PauseTimeline;
use crate::pairing::MatchedLog;

/// The end of a resubmitted task only repeats its first end.
pub(crate) fn has_run(task: &Task) -> bool {
    task.end != TaskEnd::Resubmitted
}

#[derive(Default)]
pub(crate) struct Losses {
    by_stage: BTreeMap<StageKey, Loss>,
    by_executor: HashMap<u32, BTreeMap<StageKey, Loss>>,
    whole_run_ms: HashMap<u32, f64>,
}

impl Losses {
    /// Also gives a timeline for each executor whose log is on the application's clock.
    pub(crate) fn of(
        application: &Application,
        logs: &[MatchedLog<'_>],
        origin_ms: i64,
    ) -> (Losses, Vec<PauseTimeline>) {
        let mut executors = BTreeMap::new();
        for matched in logs {
            if let (Some(index), Some(offset_ms)) = (matched.executor, matched.epoch_offset_ms) {
                executors.insert(index, (matched.log, offset_ms, Vec::new()));
            }
        }
        for task in &application.tasks {
            if has_run(task)
                && let Some((_, _, tasks)) = executors.get_mut(&task.executor)
            {
                tasks.push(task);
            }
        }

        let mut losses = Losses::default();
        let mut timelines = Vec::new();
        for (index, (log, offset_ms, tasks)) in executors {
            let id = &application.executors[index as usize].id;
            let (timeline, by_stage) = executor::place(id, log, offset_ms, origin_ms, tasks);
            let mut whole_run_ms = 0.0;
            for (key, loss) in &by_stage {
                losses.by_stage.entry(*key).or_default().add(loss);
                whole_run_ms += loss.lost_ms;
            }
            losses.whole_run_ms.insert(index, whole_run_ms);
            losses.by_executor.insert(index, by_stage);
            timelines.push(timeline);
        }
        (losses, timelines)
    }

    /// `None` unless the logs cover all its tasks, since a sum over some would pass for a low
    /// total.
    pub(crate) fn of_stage(&self, key: StageKey, tasks: &[&Task]) -> Option<&Loss> {
        let loss = self.by_stage.get(&key)?;
        let tasks_run = tasks.iter().filter(|task| has_run(task)).count();
        (loss.covered_tasks == tasks_run).then_some(loss)
    }

    pub(crate) fn on_executor(&self, executor: u32, key: StageKey) -> Option<&Loss> {
        self.by_executor.get(&executor)?.get(&key)
    }

    /// Over the executor's whole run.
    pub(crate) fn executor_lost_ms(&self, executor: u32) -> Option<f64> {
        self.whole_run_ms.get(&executor).copied()
    }
}
