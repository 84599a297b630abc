//! What verdicts mean for a build, and how much noise a gate can bear.

use gcbench_model::claim::{Claim, Expect, Margin};
use gcbench_model::gate::{Standing, add_recheck, checks};
use gcbench_model::metric::Metric;
use gcbench_model::summarize::summarize;
use gcbench_model::summary::Summary;
use gcbench_model::verdict::judge;

use crate::fixtures::*;

const SAME: &[f64] = &[1000.0];
const SLOWER: &[f64] = &[2000.0];
const UNSTEADY: &[f64] = &[900.0, 1700.0];

fn gate(by: Margin, new: &[f64]) -> Summary {
    let run = run(2, vec![effect(Metric::WallMs, Expect::NoHigher, by)]);
    summarize(&run, &play(&run, cycle(Metric::WallMs, SAME, new)), vec![Default::default(); 2])
}

fn standing(first: &[f64], second: Option<&[f64]>, reference: Option<&Summary>) -> Vec<Standing> {
    let mut summary = gate(QUARTER, first);
    second.inspect(|second| add_recheck(&mut summary, &gate(QUARTER, second)));
    checks(&summary, reference).iter().map(|check| check.standing).collect()
}

#[test]
fn a_gate_fails_only_when_fresh_trials_fail_too() {
    for (first, second, expected) in [
        (SAME, None, Standing::Passed),
        (UNSTEADY, None, Standing::Undecided),
        (SLOWER, None, Standing::Suspect),
        (SLOWER, Some(SLOWER), Standing::Failed),
        (SLOWER, Some(UNSTEADY), Standing::Undecided),
        (SLOWER, Some(SAME), Standing::Undecided),
    ] {
        assert_eq!(standing(first, second, None), [expected], "{first:?} {second:?}");
    }
}

#[test]
fn an_interrupted_recheck_is_still_owed() {
    let mut summary = gate(QUARTER, SLOWER);
    add_recheck(&mut summary, &Summary { complete: false, ..gate(QUARTER, UNSTEADY) });
    assert_eq!(checks(&summary, None)[0].standing, Standing::Suspect);
}

#[test]
fn against_a_run_each_of_its_decided_verdicts_must_stand() {
    let refuted = gate(QUARTER, SLOWER);
    assert_eq!(standing(SLOWER, None, Some(&refuted)), [Standing::Passed]);
    assert_eq!(standing(SAME, Some(SAME), Some(&refuted)), [Standing::Failed]);
    assert_eq!(standing(UNSTEADY, None, Some(&refuted)), [Standing::Undecided]);
    assert_eq!(standing(SLOWER, None, Some(&gate(QUARTER, UNSTEADY))), []);
    assert_eq!(standing(SLOWER, None, Some(&gate(Margin::Relative(0.5), SLOWER))), [Standing::Undecided]);
}

#[test]
fn a_narrowed_plan_keeps_its_claims_on_their_cells() {
    let plan = run(4, vec![faster(), Claim { baseline: Some(3), ..faster() }]).plan.narrowed(&[1]);
    let names = plan.claims[0].cells().map(|cell| plan.cells[cell].name.as_str());
    assert!(names.eq(["fourth", "new"]) && plan.cells.len() == 2);
}

#[test]
fn a_noisier_machine_needs_a_wider_tolerance_and_holds_it() {
    let least = |new: &[f64]| {
        let mut run = run(2, vec![faster()]);
        (run.plan, run.rounds) = (run.plan.against_itself(), Some(10));
        match judge(&run, &play(&run, cycle(Metric::WallMs, SAME, new)))[0].least_tolerance {
            Some(Margin::Relative(share)) => share,
            other => panic!("{other:?}"),
        }
    };
    let (calm, noisy) = ([980.0, 1020.0], [870.0, 1150.0]);
    assert!(least(&calm) < 0.05 && least(&noisy) > 0.15, "{} {}", least(&calm), least(&noisy));
    let passes = |share| checks(&gate(Margin::Relative(share), &noisy), None)[0].standing == Standing::Passed;
    assert!(passes(least(&noisy)) && !passes(least(&calm)));
}
