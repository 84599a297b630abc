//! Fits a run into a time budget. It looks only at how long trials take, never at a claim's
//! interval, and names the last round before that round starts, so the last look is as good as
//! planned.

use gcbench_model::schedule::Fit;
use gcbench_model::trial::Slot;
use gcbench_model::trial::Trial;

use crate::schedule::lanes;

/// No verdict comes sooner.
pub const LEAST_ROUNDS: u32 = 3;

/// For a round that takes longer than the earlier ones.
const MARGIN: f64 = 1.1;

/// `slots` is the whole of the round that is about to start.
pub fn fit(slots: &[Slot], finished: &[Trial], jobs: u32, left_ms: u64) -> Fit {
    let Some(round) = slots.first().map(|slot| slot.round) else {
        return Fit::Goes;
    };
    let round_ms = |pick: fn(u64, u64) -> u64| -> Option<f64> {
        // The latest trials say the most about a machine that drifts.
        let recent = |slot: &Slot| {
            finished
                .iter()
                .rev()
                .filter(|trial| trial.cell == slot.cell)
                .take(2)
                .map(|trial| trial.elapsed_ms)
                .reduce(pick)
        };
        let lane_ms = |lane: &Vec<Slot>| lane.iter().map(recent).sum::<Option<u64>>();
        Some(lanes(slots, &[], jobs, 0).iter().map(lane_ms).max()?? as f64)
    };
    let (Some(quick_ms), Some(slow_ms)) = (round_ms(u64::min), round_ms(u64::max)) else {
        return Fit::Goes;
    };
    let to_first_look = f64::from((LEAST_ROUNDS + 1).saturating_sub(round));
    // The first round also meets cold caches, so it must miss by far to refuse the budget.
    let doubt = if round == 2 { 1.5 } else { 1.0 };
    if to_first_look * quick_ms > doubt * left_ms as f64 {
        Fit::TooShort {
            needed_ms: (to_first_look * slow_ms * MARGIN) as u64,
        }
    } else if round >= LEAST_ROUNDS && 2.0 * slow_ms * MARGIN > left_ms as f64 {
        Fit::Last
    } else {
        Fit::Goes
    }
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
