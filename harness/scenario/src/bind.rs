//! Binds claims to cells: one claim for each value of the axes that a written claim leaves open.

use gcbench_model::claim::DEFAULT_MARGIN;
use gcbench_model::claim::{Claim, Expect, Test};
use gcbench_model::metric::Metric;
use indexmap::{IndexMap, IndexSet};

use super::Budget;
use super::claims::{Selector, Sides, Written};
use super::error::{Place, Problem, quoted};
use super::matrix::{Matrix, Point};

/// The claims that `wanted` names, or all of them. Their cells are positions in `points`.
pub(super) fn claims(
    written: &IndexMap<String, Written>,
    matrix: &Matrix,
    points: &[Point],
    wanted: &[String],
    budget: &mut Budget,
    warnings: &mut IndexSet<String>,
) -> Result<Vec<Claim>, Problem> {
    let mut claims = if written.is_empty() {
        implicit(matrix, points, budget)?
    } else {
        Vec::new()
    };
    let ids: IndexSet<&str> = written
        .keys()
        .chain(claims.iter().map(|claim| &claim.id))
        .map(String::as_str)
        .collect();
    if let Some(index) = wanted.iter().position(|id| !ids.contains(id.as_str())) {
        let problem = Place::Claim(index).problem(format!(
            "the scenario has no claim {}",
            quoted(&wanted[index])
        ));
        return Err(problem.suggest(&wanted[index], ids));
    }
    claims.retain(|claim| wanted.is_empty() || wanted.contains(&claim.id));
    for (id, claim) in written {
        claim
            .sides
            .iter()
            .try_for_each(|sides| check_sides_differ(id, &claim.place, sides, matrix))?;
        let asked_by = wanted.iter().position(|wanted| wanted == id);
        if asked_by.is_none() && !wanted.is_empty() {
            continue;
        }
        let mut bound = Vec::new();
        for sides in &claim.sides {
            bound.extend(bind(id, claim, sides, matrix, points, budget)?);
        }
        if bound.is_empty() {
            let cause = format!(
                "the claim {} needs a cell that `--set` has removed",
                quoted(id)
            );
            match asked_by {
                Some(index) => return Err(Place::Claim(index).problem(cause).also(&claim.place)),
                None => warnings.insert(format!("{cause}, so it is left out")),
            };
        }
        claims.extend(bound);
    }
    Ok(claims)
}

fn check_sides_differ(
    id: &str,
    place: &Place,
    sides: &Sides,
    matrix: &Matrix,
) -> Result<(), Problem> {
    let Some(baseline) = &sides.baseline else {
        return Ok(());
    };
    let differs = |axis: &usize| {
        baseline.get(axis) != sides.candidate.get(axis) && matrix.axes[*axis].varies()
    };
    if baseline.keys().chain(sides.candidate.keys()).any(differs) {
        return Ok(());
    }
    let problem = place.problem(format!(
        "the baseline and the candidate of {} are the same cell",
        quoted(id)
    ));
    Err(problem.help("give them different values of an axis"))
}

fn bind(
    id: &str,
    claim: &Written,
    sides: &Sides,
    matrix: &Matrix,
    points: &[Point],
    budget: &mut Budget,
) -> Result<Vec<Claim>, Problem> {
    let is_fixed = |axis: &usize| {
        sides.candidate.contains_key(axis)
            && sides
                .baseline
                .as_ref()
                .is_none_or(|baseline| baseline.contains_key(axis))
    };
    let mut bound = Vec::new();
    // Each point supplies the values of the open axes, once: where it agrees with the candidate on
    // the fixed ones.
    let supplies = |point: &&Point| {
        sides
            .candidate
            .iter()
            .all(|(axis, value)| !is_fixed(axis) || point[*axis] == *value)
    };
    for point in points.iter().filter(supplies) {
        let cell = |side: &Selector| {
            let point: Point = point
                .iter()
                .enumerate()
                .map(|(axis, open)| *side.get(&axis).unwrap_or(open))
                .collect();
            matrix.number(&point)
        };
        let Some(candidate) = cell(&sides.candidate) else {
            continue;
        };
        let baseline = match sides.baseline.as_ref().map(cell) {
            None => None,
            Some(Some(baseline)) if baseline != candidate => Some(baseline),
            Some(_) => continue,
        };
        let name = |cell: usize| matrix.cell_name(&points[cell]);
        let mut place = point.clone();
        if let Some((axis, value)) = sides.listed.filter(|(axis, _)| is_fixed(axis)) {
            place[axis] = value;
        }
        let is_open = |axis: &usize| {
            !is_fixed(axis) || sides.listed.is_some_and(|(listed, _)| listed == *axis)
        };
        let open = matrix
            .labels(&place)
            .into_iter()
            .enumerate()
            .filter(|(axis, _)| is_open(axis));
        let instance = Claim {
            id: id.to_owned(),
            says: claim
                .says
                .clone()
                .unwrap_or_else(|| sentence(&claim.test, baseline.map(name), &name(candidate))),
            source: claim.source.clone(),
            open_axes: open.map(|(_, label)| label).collect(),
            implicit: claim.only_asks,
            baseline,
            candidate,
            given: claim.given.clone(),
            test: claim.test.clone(),
        };
        budget.spend(&instance, &claim.place)?;
        bound.push(instance);
    }
    Ok(bound)
}

fn implicit(matrix: &Matrix, points: &[Point], budget: &mut Budget) -> Result<Vec<Claim>, Problem> {
    let mut claims = Vec::new();
    for (candidate, point) in points.iter().enumerate().skip(1) {
        let name = matrix.cell_name(point);
        for metric in [Metric::WallMs, Metric::PauseTotalMs] {
            let test = Test::Effect {
                metric,
                expect: Expect::Same,
                by: DEFAULT_MARGIN,
            };
            let claim = Claim {
                id: format!("{metric}:{name}"),
                says: sentence(&test, Some(matrix.cell_name(&points[0])), &name),
                source: None,
                open_axes: IndexMap::new(),
                implicit: true,
                baseline: Some(0),
                candidate,
                given: Vec::new(),
                test,
            };
            budget.spend(&claim, &matrix.place())?;
            claims.push(claim);
        }
    }
    Ok(claims)
}

/// What a claim without `says` says.
fn sentence(test: &Test, baseline: Option<String>, candidate: &str) -> String {
    match test {
        Test::Fact { holds } => {
            let conditions: Vec<&str> = holds
                .iter()
                .map(|condition| condition.text.as_str())
                .collect();
            format!(
                "In every trial of {candidate}, {}",
                conditions.join(" and ")
            )
        }
        Test::Effect { metric, expect, by } => {
            let by = by.show(*metric);
            let relation = match expect {
                Expect::Lower => format!("at least {by} lower than"),
                Expect::Higher => format!("at least {by} higher than"),
                Expect::NoHigher => format!("at most {by} higher than"),
                Expect::Same => format!("within {by} of"),
            };
            format!(
                "The {} of {candidate} is {relation} that of {}",
                metric.label(),
                baseline.unwrap_or_default()
            )
        }
    }
}
