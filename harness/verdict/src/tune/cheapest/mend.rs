//! A job that is killed at its container's limit has nothing to save, and no time to compare with.
//! The least memory for it is the least overhead with which it finishes.

use gcbench_model::goal::Aim;
use gcbench_model::memory::MIN_OVERHEAD_BYTES;
use gcbench_model::plan::CellIndex;
use gcbench_model::sizes::Sizes;

use super::basis;
use super::candidate::{self, Candidate};
use super::size::rounded_up;
use crate::explain::{Elimination, Limit, Part};
use crate::tune::confirmation::CURRENT;
use crate::tune::search::{Search, Stop};

/// The overhead may grow to 16 times its size. A job that needs more has a leak.
const MOST_DOUBLINGS: u32 = 4;

pub(crate) fn can_mend(search: &Search<'_>, fault: &Elimination) -> bool {
    fault.is_container_kill()
        && search.goal.aim == Aim::Cheapest
        && search.method().mends_a_killed_job
        && !search.has_local_master()
}

/// `fault` is that of the first trial, and stands if nothing helps.
pub(crate) fn mend(search: &mut Search<'_>, fault: Elimination) -> Result<CellIndex, Stop> {
    search.round = 1;
    search.is_mending = true;
    search.eliminated.insert(CURRENT, fault.clone());
    if let Some(candidate) = measure_with_room(search)?
        && let Some(winner) = confirm_or_grow(search, candidate)?
    {
        return Ok(winner);
    }
    Err(Stop::CurrentFails(fault))
}

/// Doubles the overhead until the job finishes with a filled heap.
fn measure_with_room(search: &mut Search<'_>) -> Result<Option<Candidate>, Stop> {
    let mut sizes = search.current_sizes();
    for _ in 0..MOST_DOUBLINGS {
        let overhead_bytes = &mut sizes.memory.overhead_bytes;
        *overhead_bytes = 2 * MIN_OVERHEAD_BYTES.max(*overhead_bytes);
        let cell = search.cell_with(Sizes {
            fills_heaps: true,
            ..sizes
        })?;
        search.advance(&[cell])?;
        let Some(failure) = search.failure(cell) else {
            search.eliminated.insert(cell, Elimination::OnlyMeasured);
            return Ok(Some(Candidate {
                executor: candidate::of_executor(search, cell),
                ..Candidate::unmeasured(sizes)
            }));
        };
        let may_need_more = failure.is_at_the_container_limit();
        search.eliminated.insert(cell, failure);
        if !may_need_more || search.is_out_of_time {
            break;
        }
    }
    Ok(None)
}

fn confirm_or_grow(
    search: &mut Search<'_>,
    mut candidate: Candidate,
) -> Result<Option<CellIndex>, Stop> {
    for _ in 0..search.method().most_confirmations {
        if search.is_out_of_time {
            break;
        }
        let cell = search.cell_with(with_enough_overhead(search, &candidate))?;
        let Some(objection) = run_fresh_trials(search, cell)? else {
            let has_enough =
                search.trials(cell).count() >= search.run.method.least_rounds() as usize;
            if has_enough || !search.is_out_of_time {
                search.limits = vec![limit(search, &candidate, cell)];
                return Ok(Some(cell));
            }
            break;
        };
        let may_need_more = objection.is_at_the_container_limit();
        search.eliminated.insert(cell, objection);
        if !may_need_more {
            break;
        }
        candidate.growth_factor *= search.sizing().overhead_growth_factor;
    }
    Ok(None)
}

/// A sample can miss a short peak, so the overhead is also well above the one that failed.
fn with_enough_overhead(search: &Search<'_>, candidate: &Candidate) -> Sizes {
    let mut sizes = candidate.sizes;
    let grown =
        |bytes: u64, factor: f64| rounded_up(bytes as f64 * factor * candidate.growth_factor);
    let failed_bytes = search.current_sizes().memory.overhead_bytes;
    let needed_bytes = match candidate.executor {
        Some(outside) => candidate.overhead_bytes(search, outside, sizes.memory.heap_bytes),
        None => grown(sizes.memory.overhead_bytes, 1.0),
    };
    sizes.memory.overhead_bytes =
        needed_bytes.max(grown(failed_bytes, search.sizing().overhead_factor));
    sizes
}

/// What speaks against the cell, once one of its trials has shown that.
fn run_fresh_trials(search: &mut Search<'_>, cell: CellIndex) -> Result<Option<Elimination>, Stop> {
    let rounds = search.run.rounds.unwrap_or(search.run.method.most_rounds());
    for _ in 0..rounds {
        search.advance(&[cell])?;
        if let Some(objection) = search.objection_to_winner(cell) {
            return Ok(Some(objection));
        }
        if search.is_out_of_time {
            break;
        }
    }
    Ok(None)
}

fn limit(search: &Search<'_>, candidate: &Candidate, winner: CellIndex) -> Limit {
    let (basis, _) = basis::of_overhead(candidate.executor, true);
    Limit {
        part: Part::Overhead,
        before: search.current_sizes().memory.overhead_bytes,
        after: search.sizes(winner).memory.overhead_bytes,
        basis,
    }
}
