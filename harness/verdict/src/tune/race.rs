//! `--minimize`: every cell runs once, and then ever fewer of the best run again.

use gcbench_model::plan::CellIndex;

use super::CURRENT;
use super::confirm::{Ending, confirm};
use super::course::{Course, Halt, MOST_ATTEMPTS};

/// So far behind the best, a cell is out however few are left.
const HOPELESS_FACTOR: f64 = 1.5;

pub(super) fn search(course: &mut Course<'_>) -> Result<Option<CellIndex>, Halt> {
    for cell in ranking(course)?
        .into_iter()
        .take(MOST_ATTEMPTS)
        .take_while(|cell| *cell != CURRENT)
    {
        match confirm(course, cell)? {
            Ending::Confirmed => return Ok(Some(cell)),
            Ending::Disqualified if !course.is_out_of_time => {}
            // The next best would hardly do better.
            _ => break,
        }
    }
    Ok(None)
}

/// The cells without a fault, the best first.
fn ranking(course: &mut Course<'_>) -> Result<Vec<CellIndex>, Halt> {
    let mut field: Vec<CellIndex> = (0..course.run.plan.cells.len()).collect();
    let mut beaten = Vec::new();
    while field.len() > 1 && !course.is_out_of_time {
        course.play(&field)?;
        let objections: Vec<_> = field
            .iter()
            .filter_map(|&cell| Some((cell, course.objection(cell)?)))
            .collect();
        course.fates.extend(objections);
        let places = if course.round == 2 {
            field.len().div_ceil(5).max(3)
        } else {
            field.len().div_ceil(2)
        };
        field.retain(|cell| !course.fates.contains_key(cell));
        field.sort_by(|a, b| course.score(*a).total_cmp(&course.score(*b)));
        let Some(&best) = field.first() else { break };
        let bar = HOPELESS_FACTOR * course.score(best) + course.goal.aim.metric().resolution();
        let kept = field
            .iter()
            .take(places)
            .take_while(|cell| course.score(**cell) <= bar)
            .count();
        for cell in field.split_off(kept).into_iter().rev() {
            course.fates.insert(cell, "fell behind".to_owned());
            beaten.push(cell);
        }
    }
    Ok(field.into_iter().chain(beaten.into_iter().rev()).collect())
}
