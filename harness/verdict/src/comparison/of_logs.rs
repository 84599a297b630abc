//! The comparison of applications that ran at other times, and so come in no pairs.

use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::run::FORMAT;
use indexmap::{IndexMap, IndexSet};

use super::{Choice, Comparison, Group, Observation, choose, effects, sides, stages};
use crate::judge::{LAST_CONFIDENCE, PRICE_CONFIDENCE};
use crate::stats::unpaired;
use crate::summarize::changes;
use crate::summary::{Change, Effect};

pub fn of_logs(groups: &[Group; 2], metric: Metric, tolerance: Margin) -> Comparison {
    let deciding = effect(groups, metric, tolerance.scale(), LAST_CONFIDENCE);
    let stages = stages::shifts(groups);
    let are_strangers = !stages.is_empty()
        && stages
            .iter()
            .all(|it| it.baseline.is_none() || it.candidate.is_none());
    let answers: IndexSet<_> = all(groups)
        .filter(|it| it.ended_well)
        .filter_map(|it| it.answer.as_ref())
        .collect();
    let outputs = groups[0].repeated_output().zip(groups[1].repeated_output());
    let obstacle = if let Some(fault) =
        all(groups).find_map(|observation| observation.fault.as_ref())
    {
        Some(format!("The figures cannot be relied on: {fault}."))
    } else if all(groups).any(|observation| !observation.ended_well) {
        Some("Some applications failed or have no end, and those that finished are not a fair sample.".to_owned())
    } else if answers.len() > 1 || outputs.is_some_and(|(before, after)| before != after) {
        Some("The applications gave different answers.".to_owned())
    } else if are_strangers {
        Some("No stage of one side does what a stage of the other does, so these look like different jobs.".to_owned())
    } else {
        None
    };
    let (label, within) = (metric.label(), tolerance.show(metric));
    let (choice, reason) = match (obstacle, &deciding) {
        (Some(obstacle), _) => (Choice::Undecided, obstacle),
        (None, None) => (
            Choice::Undecided,
            format!("These logs do not give the {label} of both sides."),
        ),
        (None, Some(Effect { low: None, .. })) => {
            let reason = "A single log cannot tell a difference from noise. A verdict needs two on each side, \
                          and is rarely reached with fewer than five.";
            (Choice::Undecided, reason.to_owned())
        }
        (None, Some(effect)) => {
            let choice = choose(effect, Expect::Same, tolerance);
            let reason = match choice {
                Choice::Either => {
                    format!("The whole interval of the {label} lies within {within}.")
                }
                Choice::Undecided => format!(
                    "The interval of the {label} allows no change, and one beyond {within}."
                ),
                Choice::Baseline => {
                    format!("The whole interval of the {label} lies above no change.")
                }
                Choice::Candidate => {
                    format!("The whole interval of the {label} lies below no change.")
                }
            };
            (choice, reason)
        }
    };
    let [baseline, candidate] = sides(groups);
    let all_answered = all(groups).all(|observation| observation.answer.is_some());
    Comparison {
        format: FORMAT,
        choice,
        reason,
        metric,
        tolerance,
        baseline,
        candidate,
        effects: effects(metric, deciding, |other| {
            effect(groups, other, other.scale(), PRICE_CONFIDENCE)
        }),
        proof: (all_answered && answers.len() == 1)
            .then(|| "All applications gave the same answer.".to_owned()),
        changes: changed_settings(groups),
        stages,
        warnings: warnings(groups),
    }
}

fn all(groups: &[Group; 2]) -> impl Iterator<Item = &Observation> {
    groups.iter().flat_map(|group| &group.observations)
}

fn effect(groups: &[Group; 2], metric: Metric, scale: Scale, confidence: f64) -> Option<Effect> {
    let figures = |group: &Group| {
        group
            .finished()
            .map(|it| it.metrics.get(metric))
            .collect::<Option<Vec<f64>>>()
    };
    let (before, after) = (figures(&groups[0])?, figures(&groups[1])?);
    // A zero has no logarithm.
    let has_ratio = before.iter().chain(&after).all(|figure| *figure > 0.0);
    unpaired(metric, scale, [&before, &after], confidence)
        .filter(|_| has_ratio || scale == Scale::Difference)
}

/// A setting that varies within a side does not tell the sides apart.
fn changed_settings(groups: &[Group; 2]) -> Vec<Change> {
    let from_scenarios = all(groups).all(|observation| observation.settings.is_some());
    let mut varying = IndexSet::new();
    let [before, after] = groups.each_ref().map(|group| {
        let mut each = group.observations.iter().map(|it| match &it.settings {
            Some(settings) if from_scenarios => settings,
            _ => &it.properties,
        });
        let first: IndexMap<String, String> = each.next().cloned().unwrap_or_default();
        varying.extend(
            each.flat_map(|other| changes(&first, other))
                .map(|change| change.setting),
        );
        first
    });
    changes(&before, &after)
        .into_iter()
        .filter(|change| !varying.contains(&change.setting))
        .collect()
}

fn warnings(groups: &[Group; 2]) -> Vec<String> {
    let mut warnings = Vec::new();
    if !are_interleaved(groups) {
        warnings.push(
            "The two sides did not take turns, so any change in the machine, its load or the data counts as their \
             difference. gcbench ab runs them interleaved."
                .to_owned(),
        );
    }
    let machines: IndexSet<&str> = all(groups)
        .filter_map(|observation| observation.machine.as_deref())
        .collect();
    if machines.len() > 1 {
        warnings.push(format!(
            "They ran in different places: {}.",
            Vec::from_iter(machines).join(", and ")
        ));
    }
    warnings
        .into_iter()
        .chain(
            groups
                .iter()
                .flat_map(|group| group.warnings.iter().cloned()),
        )
        .collect()
}

/// Whether they ran in two rounds or more, with one of each side in every round.
fn are_interleaved(groups: &[Group; 2]) -> bool {
    let starts = [0, 1].into_iter().flat_map(|side| {
        groups[side]
            .observations
            .iter()
            .map(move |it| (it.started_ms, side))
    });
    let mut starts: Vec<(i64, usize)> = starts.collect();
    starts.sort_unstable();
    starts.len() >= 4 && starts.chunks_exact(2).all(|round| round[0].1 != round[1].1)
}
