//! A run in words and tables, ready for any format.

use gcbench_model::trial::Outcome;
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{Summary, TrialSummary};
use serde::Serialize;

use super::claim::ClaimView;
use super::tables::{self, distinct};
use super::tuning::TuningView;
use crate::table::Table;
use crate::text::{counted, listed, shell_word};

pub(super) const INCOMPLETE: &str =
    "This run is incomplete, and shows only the trials that finished. --resume runs the rest.";

#[derive(Serialize)]
pub(super) struct RunView {
    pub(super) title: String,
    pub(super) scenario: String,
    pub(super) byline: String,
    /// Set for a run with trials left. Goes above the claims, since it qualifies them all.
    pub(super) incomplete: Option<&'static str>,
    pub(super) tuning: Option<TuningView>,
    pub(super) claims: Vec<ClaimView>,
    pub(super) warnings: Vec<String>,
    pub(super) failures: Vec<Failure>,
    pub(super) headline: Table,
    other_metrics: Vec<Table>,
    differing_settings: Vec<Table>,
    shared_settings: Option<Table>,
    differences: Option<Table>,
    trials: Table,
    phases: Option<Table>,
    facts: Vec<(&'static str, String)>,
    /// One line of shell.
    command: [String; 1],
}

/// The trials of one cell that failed in the same way.
#[derive(Serialize)]
pub(super) struct Failure {
    pub(super) what: String,
    pub(super) detail: Option<String>,
}

impl RunView {
    pub(super) fn new(summary: &Summary) -> RunView {
        let (differing_settings, shared_settings) = tables::settings(summary);
        RunView {
            title: title(summary),
            scenario: summary.scenario.clone(),
            byline: byline(summary),
            incomplete: (!summary.complete).then_some(INCOMPLETE),
            tuning: TuningView::of(summary),
            claims: summary.claims.iter().map(ClaimView::new).collect(),
            warnings: summary
                .warnings
                .iter()
                .cloned()
                .chain(oversubscribed(summary))
                .collect(),
            failures: failures(summary),
            headline: tables::headline(summary),
            other_metrics: tables::other_metrics(summary),
            differing_settings,
            shared_settings,
            differences: super::differences::table(&summary.differences),
            trials: tables::trials(summary),
            phases: tables::phases(summary),
            facts: facts(summary),
            command: [command_line(summary)],
        }
    }
}

pub(super) fn title(summary: &Summary) -> String {
    if summary.title.trim().is_empty() {
        &summary.scenario
    } else {
        &summary.title
    }
    .clone()
}

pub(super) fn command_line(summary: &Summary) -> String {
    let words = summary.command.iter().map(|word| shell_word(word));
    std::iter::once("gcbench".to_owned())
        .chain(words)
        .collect::<Vec<_>>()
        .join(" ")
}

pub(super) fn byline(summary: &Summary) -> String {
    let mut parts = vec![format!(
        "{} of {}",
        counted(summary.trials.len(), "trial"),
        counted(summary.cells.len(), "cell")
    )];
    parts.extend(distinct(
        summary
            .runtimes
            .iter()
            .map(|runtime| format!("Spark {}", runtime.spark)),
    ));
    parts.push(format!("{} runner", summary.runner.name()));
    parts.push(counted(summary.machine.cpus as usize, "CPU"));
    parts.push(summary.started.strftime("%Y-%m-%d").to_string());
    parts.join(" · ")
}

fn oversubscribed(summary: &Summary) -> Option<String> {
    let names: Vec<_> = summary
        .cells
        .iter()
        .filter(|cell| cell.oversubscribed)
        .map(|cell| cell.name.as_str())
        .collect();
    let which = match names.len() {
        0 => return None,
        count if count == summary.cells.len() => "every cell".to_owned(),
        _ => names.join("; "),
    };
    let cpus = counted(summary.machine.cpus as usize, "CPU");
    Some(format!(
        "Oversubscribed, with more task slots than the machine's {cpus}: {which}."
    ))
}

pub(super) fn failures(summary: &Summary) -> Vec<Failure> {
    let failed = || {
        summary
            .trials
            .iter()
            .filter(|trial| trial.outcome != Outcome::Ok)
    };
    let kind =
        |trial: &TrialSummary| (trial.cell_name.clone(), trial.outcome, trial.detail.clone());
    let failure = |key: (String, Outcome, Option<String>)| {
        let rounds: Vec<_> = failed()
            .filter(|trial| kind(trial) == key)
            .map(|trial| trial.round.to_string())
            .collect();
        let noun = if rounds.len() == 1 { "round" } else { "rounds" };
        let (cell, outcome, detail) = key;
        Failure {
            what: format!(
                "{cell} {} in {noun} {}",
                outcome.phrase(),
                rounds.join(", ")
            ),
            detail,
        }
    };
    distinct(failed().map(kind))
        .into_iter()
        .map(failure)
        .collect()
}

pub(super) fn facts(summary: &Summary) -> Vec<(&'static str, String)> {
    let machine = &summary.machine;
    let beside = |text: &Option<String>, lead: &str| {
        text.as_ref()
            .map(|text| format!(", {lead}{text}"))
            .unwrap_or_default()
    };
    let memory = Unit::Bytes.show(machine.memory_bytes as f64);
    let mut facts = vec![
        (
            "Machine",
            format!(
                "{}, {memory}{}",
                counted(machine.cpus as usize, "CPU"),
                beside(&machine.cpu_model, "")
            ),
        ),
        ("System", format!("{}, {}", machine.os, machine.arch)),
        (
            "Runner",
            format!("{}{}", summary.runner.name(), beside(&machine.engine, "")),
        ),
    ];
    facts.extend(summary.runtimes.iter().map(|runtime| {
        (
            "Runtime",
            format!(
                "Spark {}, Java {}{}",
                runtime.spark,
                runtime.java,
                beside(&runtime.python, "Python ")
            ),
        )
    }));
    let hosts = distinct(summary.trials.iter().flat_map(|trial| trial.hosts.clone()));
    facts.extend((!hosts.is_empty()).then(|| ("Executors' hosts", listed(&hosts, 20))));
    facts.extend([
        (
            "Started",
            summary.started.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        ),
        (
            "Time in trials",
            Unit::Millis.show(summary.elapsed_ms as f64),
        ),
        ("Seed", summary.seed.to_string()),
        ("gcbench", summary.gcbench_version.clone()),
    ]);
    facts
}
