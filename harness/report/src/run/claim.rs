//! The words for one claim, which are the same in every format.

use gcbench_model::claim::State;
use gcbench_model::kubernetes;
use gcbench_verdict::explain::PasteNote;
use gcbench_verdict::summary::{Change, ClaimResult, ConditionResult, Verdict};
use indexmap::IndexMap;
use serde::Serialize;

use super::price::Price;
use crate::text::{capitalized, counted, plain, shell_word};
use crate::tone::Tone;

#[derive(Serialize)]
pub(super) struct ClaimView {
    id: String,
    pub(super) verdict: &'static str,
    pub(super) tone: Tone,
    pub(super) says: String,
    source: Option<String>,
    pub(super) place: Option<String>,
    pub(super) state: Option<&'static str>,
    pub(super) reason: String,
    pub(super) price: Vec<Price>,
    pub(super) conditions: Vec<Condition>,
    /// Whether the reader is told how to get the candidate, or only what was tested.
    advised: bool,
    /// Options for `spark-submit`. Empty unless advised.
    pub(super) paste: Vec<String>,
    /// What else to do or know when pasting.
    pub(super) paste_notes: Vec<String>,
    /// Whether `paste` is for a `SparkApplication`.
    pub(super) is_a_patch: bool,
    /// The changes that `paste` does not make.
    pub(super) changes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Condition {
    pub(super) role: &'static str,
    pub(super) text: String,
    pub(super) result: String,
    pub(super) broken: bool,
}

impl ClaimView {
    pub(super) fn new(claim: &ClaimResult) -> ClaimView {
        let (verdict, tone) = verdict_label(claim);
        let has_something_to_paste = !claim.paste.is_empty() || !claim.paste_notes.is_empty();
        let mut view = ClaimView {
            id: claim.id.clone(),
            verdict,
            tone,
            says: says(claim),
            source: claim.source.clone(),
            place: place(&claim.open_axes),
            state: claim.state.map(state_words),
            reason: claim.reason.clone(),
            price: prices(claim),
            conditions: Vec::new(),
            advised: claim.favours_candidate() && has_something_to_paste,
            paste: Vec::new(),
            paste_notes: Vec::new(),
            is_a_patch: claim.patch.is_some(),
            changes: Vec::new(),
        };
        for result in &claim.given {
            view.conditions.push(Condition::new("Given", result));
        }
        for result in &claim.holds {
            view.conditions.push(Condition::new("Holds", result));
        }
        if view.advised {
            view.paste = conf_lines(claim);
            view.paste_notes = claim.paste_notes.clone();
        }
        for change in &claim.changes {
            if !view.advised || change.is_outside_spark() {
                view.changes.push(change_line(change));
            }
        }
        view
    }
}

fn state_words(state: State) -> &'static str {
    match state {
        State::Steady => "steady, after the JIT compiler has warmed up",
        State::Fresh => "fresh JVMs, as a short job has them",
        State::Any => "any, since the claim does not depend on the JIT compiler",
    }
}

/// The measured change in a few words, or else the reason for the verdict.
pub(super) fn effect_phrase(claim: &ClaimResult) -> String {
    match &claim.effect {
        Some(effect) if claim.verdict.is_sound() && effect.low.is_some() => {
            let price = Price::new(effect);
            format!("{}: {}", price.label, price.phrase())
        }
        _ => claim.reason.clone(),
    }
}

pub(super) fn verdict_label(claim: &ClaimResult) -> (&'static str, Tone) {
    match (claim.verdict, claim.implicit) {
        (Verdict::Confirmed, false) => ("Confirmed", Tone::Good),
        (Verdict::Confirmed, true) => ("No difference", Tone::Neutral),
        (Verdict::Refuted, false) => ("Refuted", Tone::Bad),
        (Verdict::Refuted, true) => ("Differs", Tone::Neutral),
        (Verdict::Inconclusive, false) => ("Inconclusive", Tone::Unsure),
        (Verdict::Inconclusive, true) => label_of_an_answer(claim),
        (Verdict::NotExercised, _) => ("Not exercised", Tone::Unsure),
        (Verdict::Invalid, _) => ("Invalid", Tone::Bad),
    }
}

/// A question needs no verdict on its tolerance to be answered.
fn label_of_an_answer(claim: &ClaimResult) -> (&'static str, Tone) {
    match claim.bound {
        Some(bound) if bound.decides => ("Bounded", Tone::Neutral),
        _ if claim.has_an_answer() => ("Differs", Tone::Neutral),
        _ => ("Undecided", Tone::Unsure),
    }
}

/// What a run says of a claim that is decided while trials go on.
pub fn early_verdict(claim: &ClaimResult) -> String {
    let (verdict, _) = verdict_label(claim);
    let place = place(&claim.open_axes).map_or(String::new(), |place| format!(" ({place})"));
    plain(&format!(
        "{verdict}: {}{place}. {}",
        says(claim),
        claim.reason
    ))
}

/// An implicit claim asserts sameness, which would contradict "Differs" before it, so it is only
/// named.
pub(super) fn says(claim: &ClaimResult) -> String {
    match (claim.metric, &claim.baseline) {
        (Some(metric), Some(baseline)) if claim.implicit => {
            let label = capitalized(metric.label());
            format!("{label} with {}, against {baseline}", claim.candidate)
        }
        _ => claim.says.clone(),
    }
}

/// The values of the axes that a claim leaves open. `None` if it leaves none.
pub(super) fn place(open_axes: &IndexMap<String, String>) -> Option<String> {
    let mut values = Vec::new();
    for (axis, value) in open_axes {
        values.push(format!("{axis} = {value}"));
    }
    (!values.is_empty()).then_some(values.join(", "))
}

fn prices(claim: &ClaimResult) -> Vec<Price> {
    let mut prices = Vec::new();
    for effect in &claim.price {
        // The reason gives the claimed metric at the verdict's level, and a looser interval beside
        // it could disagree.
        if Some(effect.metric) == claim.metric {
            continue;
        }
        let mut price = Price::new(effect);
        if !claim.verdict.is_sound() {
            price.tone = Tone::Neutral;
        }
        prices.push(price);
    }
    prices
}

/// Part of a `spark-submit` line, with one option to a line. Empty for a job that builds its own
/// session, which has no such line: a note gives its code. A `SparkApplication` gets its patch.
pub(super) fn conf_lines(claim: &ClaimResult) -> Vec<String> {
    if let Some(patch) = &claim.patch {
        return kubernetes::yaml(patch).lines().map(String::from).collect();
    }
    let in_builder = PasteNote::InBuilder(Vec::new()).code();
    if claim.paste_note_codes.iter().any(|code| code == in_builder) {
        return Vec::new();
    }
    let mut lines: Vec<String> = Vec::new();
    for (name, value) in &claim.paste {
        if let Some(previous) = lines.last_mut() {
            previous.push_str(" \\");
        }
        lines.push(match claim.paste_options.get(name) {
            Some(option) => format!("{option} {}", shell_word(value)),
            None => format!("--conf {}", shell_word(&format!("{name}={value}"))),
        });
    }
    lines
}

/// A setting's value, where a blank would look like a mistake.
pub(super) fn setting_value(value: Option<&String>) -> &str {
    match value.map(String::as_str) {
        None => "not set",
        Some("") => "empty",
        Some(value) => value,
    }
}

fn change_line(change: &Change) -> String {
    let baseline = setting_value(change.baseline.as_ref());
    let candidate = setting_value(change.candidate.as_ref());
    format!("{}: {baseline} → {candidate}", change.setting)
}

impl Condition {
    fn new(role: &'static str, result: &ConditionResult) -> Condition {
        let ConditionResult { held, tested, .. } = *result;
        let rounds = counted(tested as usize, "round");
        let needed = if result.half_suffices {
            tested.div_ceil(2)
        } else {
            tested
        };
        let mut words = if tested == 0 {
            "could not be tested".to_owned()
        } else if held < needed {
            format!("failed in {} of {rounds}", tested - held)
        } else if held < tested {
            format!("held in {held} of {rounds}, where half suffice")
        } else {
            format!("held in {tested} of {rounds}")
        };
        if let Some(seen) = &result.seen {
            words += &format!("; saw {seen}");
        }
        Condition {
            role,
            text: result.condition.clone(),
            result: words,
            broken: tested == 0 || held < needed,
        }
    }
}
