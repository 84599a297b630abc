//! Keeps a run within `--budget`, and says what a budget that is too short would have to be.

use std::time::Duration;

use gcbench_model::schedule::FirstVerdict;
use gcbench_model::trial::Trial;

use crate::clock::Clock;
use crate::error::{Error, Result};

/// For cleaning up and writing the reports.
const RESERVE: Duration = Duration::from_secs(3);

/// No JVM, however quick its machine, starts Spark and runs a job in less.
const LEAST_TRIAL: Duration = Duration::from_secs(2);

/// A trial of a job that itself takes a few seconds.
const SMALL_TRIAL: Duration = Duration::from_secs(16);

#[derive(Clone, Copy)]
pub(crate) struct Budget<'a> {
    pub(crate) length: Duration,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) first_verdict: FirstVerdict,
    pub(crate) lanes: u32,
}

impl Budget<'_> {
    /// Until the trials must have ended.
    pub(crate) fn left(self) -> Duration {
        self.length.saturating_sub(RESERVE + self.clock.elapsed())
    }

    fn missing_trials(self, finished: &[Trial]) -> u32 {
        self.first_verdict.trials.saturating_sub(finished.len()) as u32
    }

    /// Refuses, before anything starts, what no machine could do.
    pub(crate) fn require_plausible(self, finished: &[Trial]) -> Result<()> {
        let in_a_row = self.missing_trials(finished).div_ceil(self.lanes);
        if self.left() >= LEAST_TRIAL * in_a_row {
            return Ok(());
        }
        Err(self.refusal(&format!(
            "at least {} on any machine, and about {} for a job of a few seconds",
            as_flag(LEAST_TRIAL * in_a_row + RESERVE),
            as_flag(SMALL_TRIAL * in_a_row),
        )))
    }

    /// `needed` is from now on.
    pub(crate) fn too_short(self, needed: Duration) -> Error {
        let in_all = self.clock.elapsed() + RESERVE + needed;
        self.refusal(&format!("about --budget {}", as_flag(in_all)))
    }

    fn refusal(self, needed: &str) -> Error {
        Error::Budget(format!(
            "--budget is too short for {} rounds, the fewest that give a verdict. They need \
             {needed}",
            self.first_verdict.rounds
        ))
    }

    /// The time ran out in mid-trial. That is an error only if the first look was still to come.
    pub(crate) fn overrun(self, finished: &[Trial]) -> Result<()> {
        let missing = self.missing_trials(finished);
        if missing == 0 {
            return Ok(());
        }
        let in_a_row = missing.div_ceil(self.lanes);
        if finished.is_empty() {
            return Err(Error::Budget(format!(
                "--budget ran out before the first trial had ended. {} rounds are {missing} \
                 trials, so they may need --budget {} or more",
                self.first_verdict.rounds,
                as_flag(self.length * in_a_row)
            )));
        }
        let total_ms: u64 = finished.iter().map(|trial| trial.elapsed_ms).sum();
        let mean = Duration::from_millis(total_ms / finished.len() as u64);
        Err(self.too_short(mean * in_a_row))
    }
}

/// Rounded up.
fn as_flag(time: Duration) -> String {
    let ms = time.as_millis();
    if ms < 120_000 {
        format!("{}s", ms.div_ceil(5000) * 5)
    } else {
        format!("{}m", ms.div_ceil(60_000))
    }
}
