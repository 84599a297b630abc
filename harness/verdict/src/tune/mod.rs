//! The search of `gcbench tune`, and the fresh trials that confirm its winner. Like the schedule,
//! it is a pure function of the run and its finished trials. docs/tune.md explains it for users.

mod conf;
mod confirm;
mod course;
mod heap;
mod race;
mod result;

use gcbench_model::goal::{Aim, Goal};
use gcbench_model::metric::Metric;
use gcbench_model::plan::CellIndex;
use gcbench_model::run::Run;
use gcbench_model::trial::Slot;
use gcbench_model::trial::{Outcome, Trial};

pub use self::conf::recommended_conf;
use self::course::{Course, Halt};
pub use self::result::{Advice, Searched, Tuning, add_to_summary, reported};
use crate::budget::{self, LEAST_ROUNDS};
use gcbench_model::schedule::Fit;

/// The cell with the user's own settings.
pub const CURRENT: CellIndex = 0;

/// The fewest with which a search can recommend a change: the current settings, one rival, and
/// their comparison.
pub const LEAST_TRIALS: usize = 2 + 2 * LEAST_ROUNDS as usize;

/// All that is left of the current round.
pub(crate) fn round(run: &Run, goal: &Goal, trials: &[Trial]) -> Vec<Slot> {
    match Course::follow(run, goal, trials).1 {
        Err(Halt::Due(slots)) => slots,
        _ => Vec::new(),
    }
}

/// As [`budget::fit`]. The last round of the search is the one that leaves time to confirm its
/// winner.
pub fn fit(run: &Run, goal: &Goal, slots: &[Slot], finished: &[Trial], left_ms: u64) -> Fit {
    const ROUNDS_TO_CONFIRM: u64 = 6;
    let total_ms: u64 = finished.iter().map(|trial| trial.elapsed_ms).sum();
    let Some(trial_ms) = total_ms.checked_div(finished.len() as u64) else {
        return Fit::Goes;
    };
    let time_ms = |trials: u64| trials.div_ceil(run.jobs.into()) * trial_ms;
    if let Some(fresh) = Course::follow(run, goal, finished).0.fresh {
        let own: Vec<Slot> = slots.iter().map(|slot| fresh.own(*slot)).collect();
        // If this round were to end the comparison, the next winner would need its rounds too.
        let leaves_too_little = left_ms < u64::from(1 + LEAST_ROUNDS) * time_ms(2);
        return match budget::fit(&own, &fresh.trials, run.jobs, left_ms) {
            Fit::Goes if leaves_too_little && own.iter().all(|slot| slot.round >= LEAST_ROUNDS) => {
                Fit::Last
            }
            fit => fit,
        };
    }
    let (now, next) = (slots.len() as u64, (slots.len() as u64).div_ceil(4).max(2));
    match left_ms.checked_sub(time_ms(now) + u64::from(LEAST_ROUNDS) * time_ms(2)) {
        None => Fit::TooShort {
            needed_ms: time_ms(now) + ROUNDS_TO_CONFIRM * time_ms(2),
        },
        Some(_) if left_ms < time_ms(now) + time_ms(next) + ROUNDS_TO_CONFIRM * time_ms(2) => {
            Fit::Last
        }
        Some(_) => Fit::Goes,
    }
}

/// When to stop a trial that can no longer win, such as one that thrashes on too small a heap.
pub fn time_limit_ms(run: &Run, finished: &[Trial], cell: CellIndex) -> Option<u64> {
    let goal = run.goal.as_ref().filter(|_| cell != CURRENT)?;
    let current = || {
        finished
            .iter()
            .filter(|trial| trial.cell == CURRENT && trial.outcome == Outcome::Ok)
    };
    let longest_ms = current().map(|trial| trial.elapsed_ms).max()? as f64;
    let is_breached = current().any(|trial| {
        goal.required
            .iter()
            .any(|it| course::holds(it, trial) == Some(false))
    });
    let billed = |cell: CellIndex| {
        let cluster = &run.plan.cells[cell].settings.cluster;
        f64::from(cluster.executors) * cluster.memory_bytes as f64
    };
    let allowed_ms = match goal.aim {
        Aim::SmallestHeap => goal.loosened(longest_ms, 1.0),
        // The only cell that meets a condition may rightly be far slower than the current one.
        _ if is_breached => return None,
        Aim::Minimize(Metric::WallMs) => longest_ms,
        // A trial's start takes no less time for having more memory.
        Aim::Minimize(Metric::MemoryGibS) => longest_ms * (billed(CURRENT) / billed(cell)).max(1.0),
        Aim::Minimize(_) => return None,
    };
    Some((2.0 * allowed_ms) as u64)
}

/// Whether the cell is one of a search, and asks a cluster for more than the current settings do.
pub fn is_larger_rival(run: &Run, cell: CellIndex) -> bool {
    let [current, rival] = [CURRENT, cell].map(|cell| &run.plan.cells[cell].settings.cluster);
    let is_larger = rival.executors > current.executors
        || rival.cores > current.cores
        || rival.memory_bytes > current.memory_bytes;
    run.goal.is_some() && is_larger
}
