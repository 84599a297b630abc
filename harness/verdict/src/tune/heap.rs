//! `--smallest-heap`: a search of the cells, whose heaps shrink from the current one's.

use gcbench_model::plan::CellIndex;
use gcbench_model::trial::Outcome;

use super::CURRENT;
use super::confirm::{Ending, confirm};
use super::course::{Course, Halt, MOST_ATTEMPTS};

const LEAST_PROBES: usize = 3;
const MOST_PROBES: usize = 6;
/// Noise seldom takes one trial so far past the tolerance.
const CLEARLY_SLOWER: f64 = 1.25;

/// Runs a heap, and tells why it is too small if it is.
type Test = fn(&mut Course<'_>, CellIndex) -> Result<Option<String>, Halt>;

pub(super) fn search(course: &mut Course<'_>) -> Result<Option<CellIndex>, Halt> {
    let cells = course.run.plan.cells.len();
    let cliff = bisect(course, CURRENT, cells, glance)? + 1;
    let passing = climb(course, cliff)?;
    // Right above a heap that fails, a job fails now and then.
    let is_at_a_cliff = course
        .trials(passing + 1)
        .any(|trial| trial.outcome != Outcome::Ok);
    let mut cell = passing;
    if is_at_a_cliff && passing > 1 {
        course
            .fates
            .insert(passing, "was too near a heap that failed".to_owned());
        cell -= 1;
    }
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

/// Near the tolerance, noise misleads. From below, that costs a step or two; in a bisection, half
/// of the range.
fn climb(course: &mut Course<'_>, cliff: CellIndex) -> Result<CellIndex, Halt> {
    let mut failing = cliff;
    loop {
        let cell = failing.saturating_sub((cliff - failing).max(1));
        if cell == CURRENT || course.is_out_of_time || passes(course, cell, probe)? {
            return bisect(course, cell, failing, probe);
        }
        failing = cell;
    }
}

fn bisect(
    course: &mut Course<'_>,
    mut passing: CellIndex,
    mut failing: CellIndex,
    test: Test,
) -> Result<CellIndex, Halt> {
    while failing - passing > 1 && !course.is_out_of_time {
        let middle = passing.midpoint(failing);
        if passes(course, middle, test)? {
            passing = middle;
        } else {
            failing = middle;
        }
    }
    Ok(passing)
}

fn passes(course: &mut Course<'_>, cell: CellIndex, test: Test) -> Result<bool, Halt> {
    let Some(fate) = test(course, cell)? else {
        return Ok(true);
    };
    course.fates.insert(cell, fate);
    Ok(false)
}

/// Rules out only what is plainly too small.
fn glance(course: &mut Course<'_>, cell: CellIndex) -> Result<Option<String>, Halt> {
    let both = [CURRENT, cell];
    course.play(if course.round > 1 { &both[1..] } else { &both })?;
    if too_small(course, cell).is_none()
        && overshoot(course, cell, 1.0) > CLEARLY_SLOWER
        && !course.is_out_of_time
    {
        course.play(&both)?;
    }
    let too_slow =
        || (overshoot(course, cell, 1.0) > CLEARLY_SLOWER).then(|| "was too slow".to_owned());
    Ok(too_small(course, cell).or_else(too_slow))
}

/// A heap must keep well within the tolerance, or no fresh trials could confirm it.
fn probe(course: &mut Course<'_>, cell: CellIndex) -> Result<Option<String>, Halt> {
    loop {
        course.play(&[CURRENT, cell])?;
        let (probes, past_the_line) = (course.trials(cell).count(), overshoot(course, cell, 1.0));
        if let Some(objection) = too_small(course, cell) {
            return Ok(Some(objection));
        } else if (probes >= LEAST_PROBES || course.is_out_of_time)
            && overshoot(course, cell, 0.5) <= 1.0
        {
            return Ok(None);
        } else if probes >= MOST_PROBES
            || course.is_out_of_time
            || past_the_line.powi(probes as i32) > CLEARLY_SLOWER
        {
            let fate = if past_the_line > 1.0 {
                "was too slow"
            } else {
                "was too near the tolerance to be confirmed"
            };
            return Ok(Some(fate.to_owned()));
        }
    }
}

/// A condition that the current heap breaks too, such as a cap on memory, may be met only further
/// down.
fn too_small(course: &Course<'_>, cell: CellIndex) -> Option<String> {
    if course.breach(CURRENT).is_some() {
        course.failure(cell)
    } else {
        course.objection(cell)
    }
}

/// The heap's time, over what this `share` of the tolerance allows.
fn overshoot(course: &Course<'_>, cell: CellIndex, share: f64) -> f64 {
    course.score(cell) / course.goal.loosened(course.score(CURRENT), share)
}
