//! Puts a run's verdicts, cells and trials together as its summary.

use std::collections::BTreeMap;

use gcbench_model::metric::Metric;
use gcbench_model::noise;
use gcbench_model::phases::Phases;
use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::run::{FORMAT, Run, RunnerKind};
use gcbench_model::trial::{Outcome, Trial};
use indexmap::IndexMap;

use crate::judge;
use crate::paste;
use crate::schedule;
use crate::summary::{CellSummary, Change, Spread, Summary, TrialSummary};

/// `spreads` has an entry for each cell.
pub fn summarize(run: &Run, trials: &[Trial], spreads: Vec<BTreeMap<Metric, Spread>>) -> Summary {
    let cells = &run.plan.cells;
    let mut claims = judge::judge(run, trials);
    for (result, claim) in claims.iter_mut().zip(&run.plan.claims) {
        if let Some(baseline) = claim.baseline {
            let (baseline, candidate) =
                (&cells[baseline].settings, &cells[claim.candidate].settings);
            result.changes = changes(&baseline.normal_form(), &candidate.normal_form());
            let paste = paste::between(run, baseline, candidate);
            (result.paste, result.paste_options, result.paste_notes) =
                (paste.properties, paste.options, paste.notes);
        }
    }
    Summary {
        format: FORMAT,
        scenario: run.plan.scenario.clone(),
        title: run.plan.title.clone(),
        runner: run.runner,
        gcbench_version: run.gcbench_version.clone(),
        started: run.started,
        elapsed_ms: trials.iter().map(|trial| trial.elapsed_ms).sum(),
        seed: run.seed,
        complete: schedule::next(run, trials).is_none(),
        command: run.command.clone(),
        machine: run.machine.clone(),
        runtimes: run.runtimes.clone(),
        warnings: warnings(run, trials),
        differences: run.differences.clone(),
        comparison: None,
        tuning: None,
        claims,
        cells: cells
            .iter()
            .zip(spreads)
            .enumerate()
            .map(|(at, (cell, spread))| of_cell(run, trials, at, cell, spread))
            .collect(),
        trials: trials
            .iter()
            .map(|trial| of_trial(&run.plan, trial))
            .collect(),
    }
}

pub(crate) fn of_trial(plan: &Plan, trial: &Trial) -> TrialSummary {
    TrialSummary {
        cell: plan.cells[trial.cell].axes.clone(),
        cell_name: plan.cells[trial.cell].name.clone(),
        round: trial.round,
        outcome: trial.outcome,
        detail: trial.detail.clone(),
        dir: Trial::dir(trial.number),
        metrics: trial.measurement.metrics.clone(),
        phases: trial.phases,
        noise: trial.measurement.noise,
        hosts: trial.hosts.clone(),
    }
}

/// A cluster need not give back all that gcbench's own runners do.
fn uncollected(run: &Run, trials: &[Trial]) -> Vec<String> {
    let good = || {
        trials
            .iter()
            .filter(|trial| run.runner == RunnerKind::Cluster && trial.outcome == Outcome::Ok)
    };
    let warning = |(metric, what, figures): (Metric, &str, &str)| {
        let count = good()
            .filter(|trial| trial.measurement.metrics.get(metric).is_none())
            .count();
        (count > 0).then(|| {
            format!(
                "In {count} of {} trials the {what} of an executor did not come back whole, or its clock was off, so \
                 {figures} unknown there. The trial's folder `received` has what came.",
                good().count()
            )
        })
    };
    let kinds = [
        (Metric::PauseTotalMs, "GC log", "the GC figures are"),
        (Metric::CpuMs, "samples", "CPU time and peak memory are"),
    ];
    kinds.into_iter().filter_map(warning).collect()
}

fn warnings(run: &Run, trials: &[Trial]) -> Vec<String> {
    let unbudgeted: Vec<Trial> = trials
        .iter()
        .map(|trial| Trial {
            in_last_round: false,
            ..trial.clone()
        })
        .collect();
    let last_round = trials
        .iter()
        .find(|trial| trial.in_last_round)
        .map(|trial| trial.round);
    let budget = last_round.filter(|_| schedule::next(run, &unbudgeted).is_some()).map(|round| {
        format!("--budget made round {round} the last, and its verdicts final. A longer one gives narrower intervals.")
    });
    let notes = run
        .notes
        .iter()
        .cloned()
        .chain(budget)
        .chain(unclaimed_faults(run, trials))
        .chain(uncollected(run, trials));
    let noise = noise::warnings(&run.plan, trials);
    notes.chain(noise.iter().map(ToString::to_string)).collect()
}

fn of_cell(
    run: &Run,
    trials: &[Trial],
    index: CellIndex,
    cell: &Cell,
    metrics: BTreeMap<Metric, Spread>,
) -> CellSummary {
    let own = || trials.iter().filter(|trial| trial.cell == index);
    let mut outcomes = BTreeMap::new();
    own().for_each(|trial| *outcomes.entry(trial.outcome).or_default() += 1);
    CellSummary {
        name: cell.name.clone(),
        cell: cell.axes.clone(),
        settings: cell.settings.normal_form(),
        collector: own().find_map(|trial| trial.measurement.collector),
        oversubscribed: run.runner != RunnerKind::Cluster
            && cell.settings.cluster.executors * cell.settings.cluster.cores * run.jobs
                > run.machine.cpus,
        outcomes,
        metrics,
        phases: Phases::mean(&own().filter_map(|trial| trial.phases).collect::<Vec<_>>()),
    }
}

pub(crate) fn changes(
    before: &IndexMap<String, String>,
    after: &IndexMap<String, String>,
) -> Vec<Change> {
    let names = after
        .keys()
        .chain(before.keys().filter(|name| !after.contains_key(*name)));
    names
        .map(|name| Change {
            setting: name.clone(),
            baseline: before.get(name).cloned(),
            candidate: after.get(name).cloned(),
        })
        .filter(|change| change.baseline != change.candidate)
        .collect()
}

/// A verdict tells of the faults of its own cells. These cells have none to do so.
fn unclaimed_faults(run: &Run, trials: &[Trial]) -> impl Iterator<Item = String> {
    let is_claimed = |index| {
        run.plan
            .claims
            .iter()
            .any(|claim| claim.cells().any(|cell| cell == index))
    };
    run.plan
        .cells
        .iter()
        .enumerate()
        .filter(move |(index, _)| !is_claimed(*index))
        .filter_map(|(index, cell)| {
            let fault = trials
                .iter()
                .filter(|trial| trial.cell == index)
                .find_map(|trial| {
                    let gap = trial
                        .measurement
                        .gaps
                        .first()
                        .filter(|_| trial.outcome == Outcome::Ok);
                    trial.measurement.mismatches.first().or(gap)
                })?;
            Some(format!(
                "Do not rely on the figures of {}: {fault}.",
                cell.name
            ))
        })
}
