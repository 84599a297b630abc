//! index.html and index.md: the verdicts of a folder of runs.

use gcbench_verdict::summary::{ClaimCounts, ClaimResult, FiledSummary, ScenarioRuns};
use serde::Serialize;

use super::about::title;
use super::claim::{ClaimView, verdict_label};
use super::price::Price;
use super::run_entry::{RunEntry, run_name};
use crate::template;
use crate::text::counted;
use crate::tone::Tone;

/// Of a series. Its history lists them all.
const LATEST_RUNS: usize = 5;

pub fn index_html(runs: &[FiledSummary]) -> String {
    template::html(template::named("index.html.hbs"), &IndexView::new(runs))
}

pub fn index_markdown(runs: &[FiledSummary]) -> String {
    template::markdown(template::named("index.md.hbs"), &IndexView::new(runs))
}

#[derive(Serialize)]
struct IndexView {
    title: &'static str,
    counts: String,
    has_history: bool,
    scenarios: Vec<ScenarioView>,
}

#[derive(Serialize)]
struct ScenarioView {
    name: String,
    title: String,
    claims: Vec<ClaimEntry>,
    /// The scenario's main run comes first.
    runs: Vec<RunEntry>,
}

#[derive(Serialize)]
struct ClaimEntry {
    #[serde(flatten)]
    view: ClaimView,
    effect: String,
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
        let scenarios = ScenarioRuns::group(runs);
        IndexView {
            title: "Claims put to the test",
            counts: counts(&scenarios),
            has_history: scenarios.iter().any(ScenarioRuns::is_history),
            scenarios: scenarios.iter().map(ScenarioView::new).collect(),
        }
    }
}

impl ScenarioView {
    fn new(scenario: &ScenarioRuns) -> ScenarioView {
        let mut runs = scenario.all().to_vec();
        if scenario.is_history() {
            runs.truncate(LATEST_RUNS);
        }
        let main = scenario.main();
        let mut claims = Vec::new();
        for claim in &main.summary.claims {
            let mut elsewhere = Vec::new();
            for run in &runs[1..] {
                elsewhere.extend(Elsewhere::find(run, claim));
            }
            claims.push(ClaimEntry {
                view: ClaimView::new(claim),
                effect: effect(claim),
                note: note(main, claim),
                elsewhere,
            });
        }
        ScenarioView {
            name: main.summary.scenario.clone(),
            title: title(&main.summary),
            claims,
            runs: runs.into_iter().map(RunEntry::new).collect(),
        }
    }
}

impl Elsewhere {
    fn find(run: &FiledSummary, wanted: &ClaimResult) -> Option<Elsewhere> {
        let claim = run.summary.same_claim(wanted)?;
        let (verdict, tone) = verdict_label(claim);
        Some(Elsewhere {
            run: run_name(run),
            verdict,
            tone,
            effect: effect(claim),
            note: note(run, claim),
        })
    }
}

/// A claim with several verdicts has its note once, after the last.
fn note(run: &FiledSummary, claim: &ClaimResult) -> Option<String> {
    let note = run.notes.get(&claim.id)?;
    let last = run
        .summary
        .claims
        .iter()
        .rfind(|other| other.id == claim.id)?;
    std::ptr::eq(last, claim).then_some(note.clone())
}

fn effect(claim: &ClaimResult) -> String {
    match &claim.effect {
        Some(effect) if claim.verdict.is_sound() && effect.low.is_some() => {
            let price = Price::new(effect);
            format!("{}: {}", price.label, price.phrase())
        }
        _ => claim.reason.clone(),
    }
}

fn counts(scenarios: &[ScenarioRuns]) -> String {
    let counts = ClaimCounts::of(scenarios);
    let mut parts = Vec::new();
    for (count, kind) in [
        (counts.confirmed, "confirmed"),
        (counts.refuted, "refuted"),
        (counts.conditional, "true only under a condition"),
        (counts.undecided, "undecided"),
    ] {
        if count > 0 {
            parts.push(format!("{count} {kind}"));
        }
    }
    let claims = counted(counts.total(), "claim");
    let scenarios = counted(scenarios.len(), "scenario");
    if parts.is_empty() {
        format!("{claims} in {scenarios}.")
    } else {
        format!("{claims} in {scenarios}: {}.", parts.join(", "))
    }
}
