//! Fits a run into a time budget. It looks only at how long trials take, never at a claim's
//! interval, and names the last round before that round starts, so the last look is as good as
//! planned.

use gcbench_model::method::Method;
use gcbench_model::schedule::Fit;
use gcbench_model::trial::{Slot, Trial};

use crate::lanes::lanes;

/// `slots` is the whole of the round that is about to start.
pub fn fit(method: &Method, slots: &[Slot], finished: &[Trial], jobs: u32, left_ms: u64) -> Fit {
    let Some(&Slot { round, .. }) = slots.first() else {
        return Fit::Goes;
    };
    let Some(time) = round_time(slots, finished, jobs) else {
        return Fit::Goes;
    };
    let quick_ms = time.quick_ms as f64;
    let slow_ms = time.slow_ms as f64;
    let left_ms = left_ms as f64;

    let first_look = method.least_rounds();
    let rounds_to_first_look = f64::from((first_look + 1).saturating_sub(round));
    let allowed_ms = if round == 2 {
        method.budget_margin_of_first_round * left_ms
    } else {
        left_ms
    };
    if rounds_to_first_look * quick_ms > allowed_ms {
        let needed_ms = (rounds_to_first_look * slow_ms * method.budget_margin) as u64;
        return Fit::TooShort { needed_ms };
    }
    let two_rounds_ms = 2.0 * slow_ms * method.budget_margin;
    if round >= first_look && two_rounds_ms > left_ms {
        Fit::Last
    } else {
        Fit::Goes
    }
}

/// How long something is likely to take, at best and at worst.
#[derive(Default)]
struct Estimate {
    quick_ms: u64,
    slow_ms: u64,
}

/// That of the slowest lane. A lane with a cell that has never run tells nothing.
fn round_time(slots: &[Slot], finished: &[Trial], jobs: u32) -> Option<Estimate> {
    let mut longest = None;
    for lane in lanes(slots, &[], jobs, 0) {
        if let Some(time) = lane_time(&lane, finished) {
            let longest: &mut Estimate = longest.get_or_insert_default();
            longest.quick_ms = longest.quick_ms.max(time.quick_ms);
            longest.slow_ms = longest.slow_ms.max(time.slow_ms);
        }
    }
    longest
}

fn lane_time(lane: &[Slot], finished: &[Trial]) -> Option<Estimate> {
    let mut time = Estimate::default();
    for slot in lane {
        // The last two trials say the most about a machine that drifts.
        let mut latest = finished
            .iter()
            .rev()
            .filter(|trial| trial.cell == slot.cell);
        let last = latest.next()?;
        let one_before = latest.next().unwrap_or(last);
        time.quick_ms += last.elapsed_ms.min(one_before.elapsed_ms);
        time.slow_ms += last.elapsed_ms.max(one_before.elapsed_ms);
    }
    Some(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit_at(round: u32, jobs: u32, left_s: u64) -> Fit {
        let trial = |index: u32| Trial {
            cell: index as usize % 2,
            elapsed_ms: 10_000,
            ..Trial::default()
        };
        let finished: Vec<Trial> = (0..2 * (round - 1)).map(trial).collect();
        fit(
            &Method::current(),
            &[0, 1].map(|cell| Slot { cell, round }),
            &finished,
            jobs,
            left_s * 1000,
        )
    }

    #[test]
    fn a_round_is_the_last_when_no_other_would_fit() {
        assert_eq!(
            [fit_at(4, 1, 45), fit_at(4, 1, 43), fit_at(3, 1, 21)],
            [Fit::Goes, Fit::Last, Fit::Last]
        );
        assert_eq!(
            fit_at(4, 2, 43),
            Fit::Goes,
            "side by side a round takes half as long"
        );
    }

    #[test]
    fn a_budget_is_too_short_only_once_that_is_known() {
        assert_eq!([fit_at(1, 1, 1), fit_at(2, 1, 30)], [Fit::Goes; 2]);
        assert_eq!(fit_at(2, 1, 20), Fit::TooShort { needed_ms: 44_000 });
        assert_eq!(fit_at(3, 1, 19), Fit::TooShort { needed_ms: 22_000 });
    }
}
