//! Which trial comes next: a pure function of the run and its finished trials, so a resumed run
//! goes on unchanged.

use std::collections::BTreeSet;

use gcbench_model::plan::{CellIndex, Plan};
use gcbench_model::run::Run;
use gcbench_model::trial::{Slot, Trial};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::judge::{Ledger, RoundsNeeded, rounds_needed};

/// The trials still to run, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Remaining {
    /// If every open claim is settled at its next look. Only a failed trial or premise can end a
    /// run sooner.
    pub least: Vec<Slot>,
    /// If none is settled before the last look.
    pub most: Vec<Slot>,
}

/// `None` when the run is complete.
pub fn next(run: &Run, trials: &[Trial]) -> Option<Slot> {
    round(run, trials).first().copied()
}

/// All that is left of the current round, in order. No result within a round changes it.
pub fn round(run: &Run, trials: &[Trial]) -> Vec<Slot> {
    if let Some(goal) = &run.goal {
        return crate::tune::round(run, goal, trials);
    }
    let ledger = Ledger::of(run, trials);
    let last_rounds = last_rounds(&ledger, |needed| needed.most);
    unfinished_rounds(&ledger, run.seed, &last_rounds)
        .next()
        .unwrap_or_default()
}

/// Deals what is left of a round to `jobs` lanes, keeping its order. Each cell moves on by one lane
/// in every round, so that none keeps the same CPUs. After each full turn the cells are dealt anew,
/// so that none keeps its neighbours.
pub fn lanes(slots: &[Slot], finished: &[Trial], jobs: u32, seed: u64) -> Vec<Vec<Slot>> {
    let mut lanes = vec![Vec::new(); jobs as usize];
    let Some(round) = slots.first().map(|slot| slot.round) else {
        return lanes;
    };
    let done = finished
        .iter()
        .filter(|trial| trial.round == round)
        .map(|trial| trial.cell);
    let cells: BTreeSet<CellIndex> = slots.iter().map(|slot| slot.cell).chain(done).collect();
    let ranks = shuffled(cells.len(), !seed, (round - 1) / jobs);
    for slot in slots {
        lanes[(ranks[cells.range(..slot.cell).count()] + round as usize) % jobs as usize]
            .push(*slot);
    }
    lanes
}

/// Not for a search, whose course its results decide.
pub fn remaining(run: &Run, trials: &[Trial]) -> Remaining {
    let ledger = Ledger::of(run, trials);
    let slots = |bound| {
        unfinished_rounds(&ledger, run.seed, &last_rounds(&ledger, bound))
            .flatten()
            .collect()
    };
    Remaining {
        least: slots(|needed| needed.least),
        most: slots(|needed| needed.most),
    }
}

/// The least and the most trials of a run that has not started. See [`Run::rounds`] and
/// [`Run::patient`].
pub fn bounds(plan: &Plan, rounds: Option<u32>, patient: bool) -> (usize, usize) {
    let ledger = Ledger::new(plan, rounds, patient, &[]);
    let trials = |bound| {
        last_rounds(&ledger, bound)
            .into_iter()
            .map(|rounds| rounds as usize)
            .sum()
    };
    (trials(|needed| needed.least), trials(|needed| needed.most))
}

/// The last round of each cell. A settled claim is never reopened, so a cell runs in every round up
/// to its last.
fn last_rounds(ledger: &Ledger, bound: fn(RoundsNeeded) -> u32) -> Vec<u32> {
    let mut last_rounds = vec![ledger.least_rounds(); ledger.plan.cells.len()];
    for claim in &ledger.plan.claims {
        let needed = bound(rounds_needed(ledger, claim));
        for cell in claim.cells() {
            if let Some(last) = last_rounds.get_mut(cell) {
                *last = needed.max(*last);
            }
        }
    }
    last_rounds
}

fn unfinished_rounds(
    ledger: &Ledger,
    seed: u64,
    last_rounds: &[u32],
) -> impl Iterator<Item = Vec<Slot>> {
    let is_due = |cell: CellIndex, round: u32| {
        round <= last_rounds[cell] && ledger.trial(cell, round).is_none()
    };
    (1..=last_rounds.iter().copied().max().unwrap_or(0))
        .filter(move |&round| (0..last_rounds.len()).any(|cell| is_due(cell, round)))
        .map(move |round| {
            let due = shuffled(last_rounds.len(), seed, round)
                .into_iter()
                .filter(|&cell| is_due(cell, round));
            due.map(|cell| Slot { cell, round }).collect()
        })
}

/// Sorts by raw ChaCha output, which is fixed for good; `rand` may change its shuffle in any
/// release.
pub(crate) fn shuffled(cells: usize, seed: u64, round: u32) -> Vec<CellIndex> {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..12].copy_from_slice(&round.to_le_bytes());
    let mut random = ChaCha8Rng::from_seed(key);
    let mut draws: Vec<_> = (0..cells).map(|cell| (random.next_u64(), cell)).collect();
    draws.sort_unstable();
    draws.into_iter().map(|(_, cell)| cell).collect()
}
