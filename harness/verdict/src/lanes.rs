//! Which share of the machine each trial gets under `--jobs`.

use std::collections::BTreeSet;

use gcbench_model::trial::{Slot, Trial};

use crate::shuffle::shuffled;

/// Divides what is left of a round among `jobs` lanes, keeping its order. Each cell moves on by one
/// lane in every round, so that none keeps the same CPUs. Once each has been in every lane the
/// cells are shuffled again, so that none keeps its neighbours.
pub fn lanes(slots: &[Slot], finished: &[Trial], jobs: u32, seed: u64) -> Vec<Vec<Slot>> {
    let mut lanes = vec![Vec::new(); jobs as usize];
    let Some(&Slot { round, .. }) = slots.first() else {
        return lanes;
    };

    // The cells that have run already count too, so that a resumed round keeps its lanes.
    let mut cells = BTreeSet::new();
    for slot in slots {
        cells.insert(slot.cell);
    }
    for trial in finished {
        if trial.round == round {
            cells.insert(trial.cell);
        }
    }

    let ranks = shuffled(cells.len(), !seed, (round - 1) / jobs);
    for slot in slots {
        let position = cells.range(..slot.cell).count();
        let lane = (ranks[position] + round as usize) % jobs as usize;
        lanes[lane].push(*slot);
    }
    lanes
}
