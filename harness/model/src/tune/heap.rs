//! `--smallest-heap`: a bisection over the cells, whose heaps shrink from the current one's.

use super::CURRENT;
use super::confirm::{Ending, confirm};
use super::course::{Course, Halt, MOST_ATTEMPTS};
use crate::plan::CellIndex;
use crate::trial::Outcome;

const MOST_PROBES: usize = 3;
/// One trial that is so far past the tolerance needs no second.
const CLEARLY_SLOWER: f64 = 1.25;

pub(super) fn search(course: &mut Course<'_>) -> Result<Option<CellIndex>, Halt> {
    let (mut passing, mut failing) = (CURRENT, course.run.plan.cells.len());
    while failing - passing > 1 && !course.is_out_of_time {
        let middle = passing.midpoint(failing);
        match probe(course, middle)? {
            None => passing = middle,
            Some(fate) => {
                course.fates.insert(middle, fate);
                failing = middle;
            }
        }
    }
    // Right above a heap that fails, a job fails now and then.
    let is_at_a_cliff = course.trials(passing + 1).any(|trial| trial.outcome != Outcome::Ok);
    let mut cell = if is_at_a_cliff && passing > 1 { passing - 1 } else { passing };
    for attempt in 1..=MOST_ATTEMPTS {
        if cell == CURRENT {
            break;
        }
        match confirm(course, cell)? {
            Ending::Confirmed => return Ok(Some(cell)),
            Ending::Void => break,
            _ if course.is_out_of_time => break,
            _ => cell = if attempt == 1 { cell - 1 } else { cell / 2 },
        }
    }
    Ok(None)
}

/// Why the heap is too small, if it is. It must keep well within the tolerance, or no fresh trials could confirm it.
fn probe(course: &mut Course<'_>, cell: CellIndex) -> Result<Option<String>, Halt> {
    for probe in 1..=MOST_PROBES {
        let cells = if probe == 1 && course.round > 1 { &[cell][..] } else { &[CURRENT, cell] };
        course.play(cells)?;
        let (own, current) = (course.score(cell), course.score(CURRENT));
        if let Some(objection) = course.objection(cell) {
            return Ok(Some(objection));
        } else if own <= course.goal.loosened(current, 0.5) {
            return Ok(None);
        } else if own > CLEARLY_SLOWER * course.goal.loosened(current, 1.0) || course.is_out_of_time {
            break;
        }
    }
    let is_slower = course.score(cell) > course.goal.loosened(course.score(CURRENT), 1.0);
    Ok(Some(if is_slower { "was too slow" } else { "was too near the tolerance to be confirmed" }.to_owned()))
}
