//! Runs the trials that the schedule asks for, and records each one.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::future::try_join_all;
use gcbench_model::measure::{AppliedLimits, Intent, Span, TrialLogs};
use gcbench_model::memory::MemoryLimit;
use gcbench_model::phases::{Moments, Phases};
use gcbench_model::plan::CellIndex;
use gcbench_model::production::Difference;
use gcbench_model::run::{RunnerKind, RuntimeVersions};
use gcbench_model::trial::Slot;
use gcbench_model::trial::{Measurement, Outcome, Trial};
use gcbench_model::units::Unit;
use gcbench_verdict::budget::{self, Fit};
use gcbench_verdict::schedule;
use gcbench_verdict::tune;
use jiff::Timestamp;

use crate::budget::Budget;
use crate::error::{Context, Error, Result};
use crate::folder::RunFolder;
use crate::progress::{Event, Observer};

/// The most by which the time of day may part from the time that the machine was awake, in one
/// trial.
const MAX_CLOCK_JUMP: Duration = Duration::from_secs(1);
const TRIES_ON_A_JUMPING_CLOCK: usize = 3;

/// All that the loop knows of how Spark is run.
#[async_trait(?Send)]
pub(crate) trait Runner {
    /// Installs, checks and starts whatever the plan needs.
    async fn prepare(&mut self) -> Result<Prepared>;

    /// Runs the cell's job on fresh executors, and leaves its logs in `folder`. Stops it after
    /// `limit`.
    async fn trial(&mut self, cell: CellIndex, folder: &Path, limit: Duration) -> Result<Ending>;

    /// Removes all that was started, even if the call that started it was cancelled.
    async fn stop(&mut self) -> Result<()>;
}

#[derive(Debug, Default)]
pub(crate) struct Prepared {
    pub(crate) runtimes: Vec<RuntimeVersions>,
    pub(crate) notes: BTreeSet<String>,
    pub(crate) differences: Vec<Difference>,
    pub(crate) memory_limit: MemoryLimit,
}

#[derive(Debug, Default)]
pub(crate) struct Ending {
    pub(crate) outcome: Outcome,
    pub(crate) detail: Option<String>,
    pub(crate) answer: Option<String>,
    pub(crate) output: Option<String>,
    pub(crate) submitted: Timestamp,
    /// The Spark properties that the job was launched with.
    pub(crate) properties: BTreeMap<String, String>,
    pub(crate) limits: AppliedLimits,
    pub(crate) hosts: Vec<String>,
    /// Whether all of the trial's executors were seen to end.
    pub(crate) left_nothing: bool,
    /// Why the cluster, which took the application, did not grant its executors.
    pub(crate) refusal: Option<String>,
}

pub(crate) struct TrialLoop<'a> {
    /// Borrowed only between two awaits, so that lanes can share it.
    pub(crate) folder: RefCell<&'a mut RunFolder>,
    pub(crate) measure: &'a dyn Fn(&Intent<'_>, Outcome, &TrialLogs) -> Measurement,
    pub(crate) budget: Option<Budget>,
    pub(crate) observer: &'a Observer,
}

impl TrialLoop<'_> {
    /// `lanes` work side by side within a round, and wait for each other at its end.
    pub(crate) async fn run(&self, lanes: &mut [Box<dyn Runner + '_>]) -> Result<()> {
        self.folder.borrow().drop_unfinished()?;
        while let Some((queues, in_last_round)) = self.next_round(lanes.len() as u32)? {
            let work =
                async |(lane, (runner, queue)): (u32, (&mut Box<dyn Runner + '_>, Vec<Slot>))| {
                    for slot in queue {
                        let trial = Trial {
                            cell: slot.cell,
                            round: slot.round,
                            lane,
                            in_last_round,
                            ..Trial::default()
                        };
                        self.run_trial(&mut **runner, slot, trial).await?;
                    }
                    Ok::<(), Error>(())
                };
            try_join_all((0..).zip(lanes.iter_mut().zip(queues)).map(work)).await?;
        }
        Ok(())
    }

    /// What each lane has left to do in the round, and whether the budget makes it the last.
    fn next_round(&self, lanes: u32) -> Result<Option<(Vec<Vec<Slot>>, bool)>> {
        let folder = self.folder.borrow();
        let (slots, finished) = (
            schedule::round(folder.run(), folder.trials()),
            folder.trials(),
        );
        let Some(round) = slots.first().map(|slot| slot.round) else {
            return Ok(None);
        };
        let fit = |left_ms| match &folder.run().goal {
            Some(goal) => tune::fit(folder.run(), goal, &slots, finished, left_ms),
            None => budget::fit(&slots, finished, lanes, left_ms),
        };
        // A round that has results already keeps what it was declared to be.
        let is_last = match (
            finished.iter().find(|trial| trial.round == round),
            self.budget,
        ) {
            (Some(earlier), _) => earlier.in_last_round,
            (None, None) => false,
            (None, Some(time)) => match fit(time.left_ms()) {
                Fit::Goes => false,
                Fit::Last => true,
                Fit::TooShort { needed_ms } => return Err(time.too_short(needed_ms)),
            },
        };
        Ok(Some((
            schedule::lanes(&slots, finished, lanes, folder.run().seed),
            is_last,
        )))
    }

    /// Spark's logs hold the time of day, so a laptop's sleep would pass for a slow trial.
    async fn run_trial(&self, runner: &mut dyn Runner, slot: Slot, trial: Trial) -> Result<()> {
        for _ in 0..TRIES_ON_A_JUMPING_CLOCK {
            if self.try_trial(runner, slot, trial.clone()).await? {
                return Ok(());
            }
            (self.observer)(Event::Note(
                "The machine slept, or its clock was set, during a trial. It does not count.",
            ));
        }
        Err(Error::Environment(
            "this machine's clock keeps jumping, so no time on it can be trusted".into(),
        ))
    }

    /// False if the clock jumped, and nothing was recorded.
    async fn try_trial(
        &self,
        runner: &mut dyn Runner,
        slot: Slot,
        mut trial: Trial,
    ) -> Result<bool> {
        let (started, clock) = (Timestamp::now(), Instant::now());
        let ((number, trial_folder), timeout_ms, hopeless_ms) = {
            let folder = self.folder.borrow();
            (self.observer)(Event::TrialStarted {
                run: folder.run(),
                finished: folder.trials(),
                slot,
            });
            let timeout_ms = folder.run().plan.cells[slot.cell]
                .settings
                .workload
                .timeout_ms;
            let hopeless_ms = tune::time_limit_ms(folder.run(), folder.trials(), slot.cell);
            (
                folder.begin_trial()?,
                timeout_ms,
                hopeless_ms.filter(|ms| *ms < timeout_ms),
            )
        };
        let limit = Duration::from_millis(hopeless_ms.unwrap_or(timeout_ms));
        let mut ending = runner.trial(slot.cell, &trial_folder, limit).await?;
        if let (Outcome::Timeout, Some(ms)) = (ending.outcome, hopeless_ms) {
            ending.detail = Some(format!(
                "stopped after {}, when it could no longer win",
                Unit::Millis.show(ms as f64)
            ));
        }
        if let Some(refusal) = ending.refusal.take() {
            if !tune::is_larger_rival(self.folder.borrow().run(), slot.cell) {
                return Err(Error::Environment(format!(
                    "{refusal}\nSpark's output is in {}",
                    trial_folder.display()
                )));
            }
            (ending.outcome, ending.detail) = (
                Outcome::Failed,
                Some("the cluster did not grant its executors".into()),
            );
        }
        let collected = Timestamp::now();
        if (collected - clock.elapsed())
            .duration_since(started)
            .unsigned_abs()
            > MAX_CLOCK_JUMP
        {
            std::fs::remove_dir_all(&trial_folder)
                .or_could_not(format_args!("remove {}", trial_folder.display()))?;
            return Ok(false);
        }

        let mut folder = self.folder.borrow_mut();
        let cell = &folder.run().plan.cells[slot.cell];
        let logs = folder.read_logs(number);
        let ran_a_job = logs
            .application
            .as_ref()
            .is_some_and(|application| !application.jobs.is_empty());
        // Such a failure says nothing about the settings, so it must not count against them.
        // In a search it rules out a rival, since the current settings have shown that the job can
        // start.
        let is_rival = folder.run().goal.is_some() && slot.cell != tune::CURRENT;
        if !ran_a_job && !is_rival && matches!(ending.outcome, Outcome::Ok | Outcome::Failed) {
            if folder.logged_several_applications(number) {
                return Err(Error::Input(
                    "the job starts more than one SparkContext; gcbench measures only one".into(),
                ));
            }
            return Err(Error::Environment(format!(
                "the job could not start in the cell `{}`: {}\nSpark's output is in {}",
                cell.name,
                ending
                    .detail
                    .as_deref()
                    .unwrap_or("it ended without running any Spark job"),
                trial_folder.display(),
            )));
        }
        let cpus = ending.limits.cpus.map(|cpus| cpus.ceil() as u32);
        let cells = folder.run().plan.cells.iter().map(|cell| &cell.settings);
        let intent = Intent {
            reserved_bytes: ending.limits.memory.reserved_bytes(&cell.settings, cells),
            overridable: &folder.run().plan.overridable(),
            settings: &cell.settings,
            properties: &ending.properties,
            // In a search, a rival that is the same as the current settings only wastes its trials.
            cells: if folder.run().goal.is_some() {
                &[]
            } else {
                &folder.run().plan.cells
            },
            cpus,
            has_whole_gc_logs: folder.run().runner != RunnerKind::Cluster,
            reads_spark_defaults: folder.run().runner == RunnerKind::Cluster,
        };
        trial.measurement = (self.measure)(&intent, ending.outcome, &logs);
        trial
            .measurement
            .add_mismatches(ending.limits.mismatches(&folder.run().plan, slot.cell));
        if folder.run().jobs > 1 {
            // The other lanes are load too, but asked for.
            trial.measurement.noise.other_load_share = None;
        }
        let moments = Moments {
            started,
            submitted: ending.submitted,
            collected,
            read: Timestamp::now(),
        };
        let trial = Trial {
            number,
            started,
            elapsed_ms: clock.elapsed().as_millis() as u64,
            phases: Span::of(&cell.settings, &logs)
                .and_then(|span| Phases::of(&moments, &span, &logs)),
            outcome: ending.outcome,
            detail: ending.detail,
            answer: ending.answer,
            output: ending.output,
            hosts: ending.hosts,
            ..trial
        };
        folder.finish_trial(trial.clone())?;
        (self.observer)(Event::TrialEnded {
            run: folder.run(),
            finished: folder.trials(),
            trial: &trial,
        });
        Ok(true)
    }
}
