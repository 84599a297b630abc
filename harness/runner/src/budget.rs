//! The clock of `--budget`.

use std::time::{Duration, Instant};

use gcbench_model::trial::Trial;
use gcbench_verdict::budget::{LEAST_ROUNDS, LEAST_TRIAL_MS};

use crate::error::{Error, Result};

/// For cleaning up and writing the reports.
const RESERVE: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    started: Instant,
    length: Duration,
}

impl Budget {
    pub(crate) fn from_now(length: Duration) -> Budget {
        Budget {
            started: Instant::now(),
            length,
        }
    }

    /// When the trials must have ended.
    pub(crate) fn deadline(self) -> Instant {
        self.started + self.length.saturating_sub(RESERVE)
    }

    pub(crate) fn left_ms(self) -> u64 {
        self.deadline()
            .saturating_duration_since(Instant::now())
            .as_millis() as u64
    }

    /// Refuses, before anything starts, what no machine could do.
    pub(crate) fn require_plausible(self, trials_in_a_row: usize) -> Result<()> {
        let least_ms = trials_in_a_row as u64 * LEAST_TRIAL_MS;
        if self.left_ms() >= least_ms {
            return Ok(());
        }
        Err(Error::Input(format!(
            "--budget is too short for {LEAST_ROUNDS} rounds, the fewest that give a verdict. They need at least {} on \
             any machine, and about {} for a job of a few seconds",
            as_flag(least_ms + RESERVE.as_millis() as u64),
            as_flag(least_ms * 8),
        )))
    }

    /// `needed_ms` is from now on.
    pub(crate) fn too_short(self, needed_ms: u64) -> Error {
        let in_all_ms = (self.started.elapsed() + RESERVE).as_millis() as u64 + needed_ms;
        Error::Input(format!(
            "--budget is too short for {LEAST_ROUNDS} rounds, the fewest that give a verdict. They need about --budget {}",
            as_flag(in_all_ms)
        ))
    }

    /// The time ran out in mid-trial. That is an error only if the first look was still to come.
    pub(crate) fn overrun(
        self,
        finished: &[Trial],
        trials_to_first_look: usize,
        jobs: u32,
    ) -> Result<()> {
        let missing = trials_to_first_look.saturating_sub(finished.len()) as u64;
        let mean_ms = finished
            .iter()
            .map(|trial| trial.elapsed_ms)
            .sum::<u64>()
            .checked_div(finished.len() as u64);
        match (missing, mean_ms) {
            (0, _) => Ok(()),
            (_, Some(mean_ms)) => Err(self.too_short(missing.div_ceil(jobs.into()) * mean_ms)),
            (_, None) => Err(Error::Input(format!(
                "--budget ran out before the first trial had ended. {LEAST_ROUNDS} rounds are {missing} trials, so \
                 they may need --budget {} or more",
                as_flag(self.length.as_millis() as u64 * missing.div_ceil(jobs.into()))
            ))),
        }
    }
}

/// Rounded up.
fn as_flag(ms: u64) -> String {
    if ms < 120_000 {
        format!("{}s", ms.div_ceil(5000) * 5)
    } else {
        format!("{}m", ms.div_ceil(60_000))
    }
}
