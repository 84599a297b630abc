//! index.html and index.md: the verdicts of a folder of runs.

use gcbench_verdict::summary::{ClaimResult, FiledSummary, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::claim::{ClaimView, Price, is_sound};
use super::history::is_history;
use super::tables::distinct;
use super::view::{byline, command_line, title};
use crate::template;
use crate::text::{capitalized, counted};
use crate::tone::Tone;

/// Of a series. Its history lists them all.
const LATEST_RUNS: usize = 5;
const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub fn index_html(runs: &[FiledSummary]) -> String {
    template::html(
        include_str!("../../templates/index.html.hbs"),
        &IndexView::new(runs),
    )
}

pub fn index_markdown(runs: &[FiledSummary]) -> String {
    template::markdown(
        include_str!("../../templates/index.md.hbs"),
        &IndexView::new(runs),
    )
}

#[derive(Serialize)]
struct IndexView {
    title: &'static str,
    tally: String,
    has_history: bool,
    scenarios: Vec<ScenarioView>,
}

#[derive(Serialize)]
struct ScenarioView {
    name: String,
    title: String,
    claims: Vec<ClaimEntry>,
    /// The one that speaks for the scenario comes first.
    runs: Vec<RunEntry>,
}

#[derive(Serialize)]
pub(super) struct RunEntry {
    name: String,
    /// Its folder, as part of a URL.
    link: String,
    byline: String,
    incomplete: bool,
    command: [String; 1],
}

#[derive(Serialize)]
struct ClaimEntry {
    #[serde(flatten)]
    view: ClaimView,
    effect: String,
    /// After the last verdict of a claim that has several.
    note: Option<String>,
    elsewhere: Vec<Elsewhere>,
}

/// The same claim in another run of the scenario.
#[derive(Serialize)]
struct Elsewhere {
    run: String,
    verdict: &'static str,
    tone: Tone,
    effect: String,
    note: Option<String>,
}

impl IndexView {
    fn new(runs: &[FiledSummary]) -> IndexView {
        let names = distinct(runs.iter().map(|run| run.summary.scenario.as_str()));
        let groups: Vec<_> = names
            .into_iter()
            .map(|name| FiledSummary::of_scenario(runs, name))
            .collect();
        IndexView {
            title: "Claims put to the test",
            tally: tally(&groups.iter().map(|group| group[0]).collect::<Vec<_>>()),
            has_history: groups.iter().any(|group| is_history(group)),
            scenarios: groups
                .iter()
                .map(|group| ScenarioView::new(group))
                .collect(),
        }
    }
}

impl ScenarioView {
    fn new(runs: &[&FiledSummary]) -> ScenarioView {
        let runs = if is_history(runs) {
            &runs[..runs.len().min(LATEST_RUNS)]
        } else {
            runs
        };
        let entry = |claim: &ClaimResult| ClaimEntry {
            view: ClaimView::new(claim),
            effect: effect(claim),
            note: note(runs[0], claim),
            elsewhere: runs[1..]
                .iter()
                .filter_map(|run| Elsewhere::find(run, claim))
                .collect(),
        };
        ScenarioView {
            name: runs[0].summary.scenario.clone(),
            title: title(&runs[0].summary),
            claims: runs[0].summary.claims.iter().map(entry).collect(),
            runs: runs.iter().map(|run| RunEntry::new(run)).collect(),
        }
    }
}

impl RunEntry {
    pub(super) fn new(run: &FiledSummary) -> RunEntry {
        let names: Vec<_> = run
            .folder
            .iter()
            .map(|name| utf8_percent_encode(name, ESCAPED_IN_LINKS).to_string())
            .collect();
        RunEntry {
            name: variant(run).to_owned(),
            link: names.join("/"),
            byline: byline(&run.summary),
            incomplete: !run.summary.complete,
            command: [command_line(&run.summary)],
        }
    }
}

impl Elsewhere {
    fn find(run: &FiledSummary, wanted: &ClaimResult) -> Option<Elsewhere> {
        let claim = run.summary.same_claim(wanted)?;
        let ClaimView { verdict, tone, .. } = ClaimView::new(claim);
        Some(Elsewhere {
            run: variant(run).to_owned(),
            verdict,
            tone,
            effect: effect(claim),
            note: note(run, claim),
        })
    }
}

fn variant(run: &FiledSummary) -> &str {
    run.folder.last().map_or("", String::as_str)
}

fn note(run: &FiledSummary, claim: &ClaimResult) -> Option<String> {
    let last = run
        .summary
        .claims
        .iter()
        .rfind(|other| other.id == claim.id)?;
    run.notes
        .get(&claim.id)
        .filter(|_| std::ptr::eq(last, claim))
        .cloned()
}

fn effect(claim: &ClaimResult) -> String {
    match &claim.effect {
        Some(effect) if is_sound(claim) && effect.low.is_some() => {
            format!(
                "{}: {}",
                capitalized(effect.metric.label()),
                Price::new(effect, true).phrase()
            )
        }
        _ => claim.reason.clone(),
    }
}

/// Counts claims, not verdicts: one that holds on only one side of its matrix is neither true nor
/// false.
fn tally(runs: &[&FiledSummary]) -> String {
    const KINDS: [&str; 4] = [
        "confirmed",
        "refuted",
        "true only under a condition",
        "undecided",
    ];
    let mut counts = [0; KINDS.len()];
    for run in runs {
        let claims = || run.summary.claims.iter().filter(|claim| !claim.implicit);
        for id in distinct(claims().map(|claim| claim.id.as_str())) {
            let verdicts = distinct(
                claims()
                    .filter(|claim| claim.id == id)
                    .map(|claim| claim.verdict),
            );
            let kind = match verdicts[..] {
                [Verdict::Confirmed] => 0,
                [Verdict::Refuted] => 1,
                _ if verdicts.contains(&Verdict::Confirmed)
                    && verdicts.contains(&Verdict::Refuted) =>
                {
                    2
                }
                _ => 3,
            };
            counts[kind] += 1;
        }
    }
    let parts = counts.iter().zip(KINDS).filter(|(count, _)| **count > 0);
    let parts: Vec<_> = parts
        .map(|(count, kind)| format!("{count} {kind}"))
        .collect();
    let whole = format!(
        "{} in {}",
        counted(counts.iter().sum(), "claim"),
        counted(runs.len(), "scenario")
    );
    if parts.is_empty() {
        format!("{whole}.")
    } else {
        format!("{whole}: {}.", parts.join(", "))
    }
}
