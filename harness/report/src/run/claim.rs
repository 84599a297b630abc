//! The words for one claim, which are the same in every format.

use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::units::Unit;
use gcbench_verdict::summary::{Change, ClaimResult, ConditionResult, Effect, Verdict};
use serde::Serialize;

use crate::text::{capitalized, counted, shell_word};
use crate::tone::Tone;

#[derive(Serialize)]
pub(super) struct ClaimView {
    pub(super) id: String,
    pub(super) verdict: &'static str,
    pub(super) tone: Tone,
    pub(super) says: String,
    pub(super) source: Option<String>,
    /// The values of the axes that the claim leaves open.
    pub(super) place: Option<String>,
    pub(super) reason: String,
    pub(super) price: Vec<Price>,
    pub(super) conditions: Vec<Condition>,
    /// Whether the reader is told how to get the candidate, or only what was tested.
    pub(super) advised: bool,
    /// Options for `spark-submit`. Empty unless advised.
    pub(super) paste: Vec<String>,
    /// What else to do or know when pasting.
    pub(super) paste_notes: Vec<String>,
    /// The changes that `paste` does not make.
    pub(super) changes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Price {
    pub(super) label: String,
    pub(super) change: String,
    pub(super) interval: Option<String>,
    pub(super) values: String,
    pub(super) tone: Tone,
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
        let (verdict, tone) = verdict(claim);
        let axes: Vec<_> = claim
            .open_axes
            .iter()
            .map(|(axis, value)| format!("{axis} = {value}"))
            .collect();
        let advised =
            is_advised(claim) && !(claim.paste.is_empty() && claim.paste_notes.is_empty());
        let given = claim.given.iter().map(|result| condition("Given", result));
        let holds = claim.holds.iter().map(|result| condition("Holds", result));
        // The reason gives the claimed metric at the verdict's level; a looser interval beside it
        // could disagree.
        let price = claim
            .price
            .iter()
            .filter(|effect| Some(effect.metric) != claim.metric);
        let in_words = claim
            .changes
            .iter()
            .filter(|change| !advised || change.is_outside_spark());
        ClaimView {
            id: claim.id.clone(),
            verdict,
            tone,
            says: says(claim),
            source: claim.source.clone(),
            place: (!axes.is_empty()).then(|| axes.join(", ")),
            reason: claim.reason.clone(),
            price: price
                .map(|effect| Price::new(effect, is_sound(claim)))
                .collect(),
            conditions: given.chain(holds).collect(),
            advised,
            paste: if advised {
                conf_lines(claim)
            } else {
                Vec::new()
            },
            paste_notes: if advised {
                claim.paste_notes.clone()
            } else {
                Vec::new()
            },
            changes: in_words.map(tested).collect(),
        }
    }
}

fn verdict(claim: &ClaimResult) -> (&'static str, Tone) {
    match (claim.verdict, claim.implicit) {
        (Verdict::Confirmed, false) => ("Confirmed", Tone::Good),
        (Verdict::Confirmed, true) => ("No difference", Tone::Neutral),
        (Verdict::Refuted, false) => ("Refuted", Tone::Bad),
        (Verdict::Refuted, true) => ("Differs", Tone::Neutral),
        (Verdict::Inconclusive, false) => ("Inconclusive", Tone::Unsure),
        (Verdict::Inconclusive, true) => ("Undecided", Tone::Unsure),
        (Verdict::NotExercised, _) => ("Not exercised", Tone::Unsure),
        (Verdict::Invalid, _) => ("Invalid", Tone::Bad),
    }
}

/// A made-up claim asserts sameness, which would contradict "Differs" before it, so it is only
/// named.
fn says(claim: &ClaimResult) -> String {
    match (claim.implicit, claim.metric, &claim.baseline) {
        (true, Some(metric), Some(baseline)) => {
            format!(
                "{} with {}, against {baseline}",
                capitalized(metric.label()),
                claim.candidate
            )
        }
        _ => claim.says.clone(),
    }
}

/// Whether the figures compare what the claim meant to compare.
pub(super) fn is_sound(claim: &ClaimResult) -> bool {
    !matches!(claim.verdict, Verdict::NotExercised | Verdict::Invalid)
}

/// A confirmed claim may well say that its candidate does harm, and so may a fact.
fn is_advised(claim: &ClaimResult) -> bool {
    let more_is_better = matches!(claim.metric, Some(Metric::CachedShare | Metric::PoolBytes));
    let welcome = match claim.expect {
        Some(Expect::Lower | Expect::NoHigher) => !more_is_better,
        Some(Expect::Higher) => more_is_better,
        Some(Expect::Same) => true,
        None => false,
    };
    welcome && claim.verdict == Verdict::Confirmed && !claim.implicit && !claim.changes.is_empty()
}

pub(super) fn conf_lines(claim: &ClaimResult) -> Vec<String> {
    let line = |(at, (key, value)): (usize, (&String, &String))| {
        let more = if at + 1 < claim.paste.len() {
            " \\"
        } else {
            ""
        };
        match claim.paste_options.get(key) {
            Some(option) => format!("{option} {}{more}", shell_word(value)),
            None => format!("--conf {}{more}", shell_word(&format!("{key}={value}"))),
        }
    };
    claim.paste.iter().enumerate().map(line).collect()
}

/// A setting's value, where a blank would read as a slip.
pub(super) fn setting_value(value: Option<&String>) -> &str {
    match value.map(String::as_str) {
        None => "not set",
        Some("") => "empty",
        Some(value) => value,
    }
}

fn tested(
    Change {
        setting,
        baseline,
        candidate,
    }: &Change,
) -> String {
    format!(
        "{setting}: {} → {}",
        setting_value(baseline.as_ref()),
        setting_value(candidate.as_ref())
    )
}

fn condition(role: &'static str, result: &ConditionResult) -> Condition {
    let rounds = counted(result.tested as usize, "round");
    let count = match result.tested {
        0 => "could not be tested".to_owned(),
        tested if result.held >= tested => format!("held in {tested} of {rounds}"),
        tested => format!("failed in {} of {rounds}", tested - result.held),
    };
    let seen = result
        .seen
        .as_ref()
        .map(|seen| format!("; saw {seen}"))
        .unwrap_or_default();
    let broken = result.tested == 0 || result.held < result.tested;
    Condition {
        role,
        text: result.condition.clone(),
        result: count + &seen,
        broken,
    }
}

impl Price {
    pub(super) fn new(effect: &Effect, sound: bool) -> Price {
        let unit = effect.metric.unit();
        let signed = |value| {
            signed(
                shift(value, effect.scale),
                shift_unit(effect.metric, effect.scale),
            )
        };
        let bounds = effect.low.zip(effect.high);
        let (change, tone) =
            match bounds.map(|(low, high)| (shift(low, effect.scale), shift(high, effect.scale))) {
                None => ("too few rounds to tell".to_owned(), Tone::Neutral),
                Some((low, _)) if low > 0.0 => (format!("{} higher", size(effect)), Tone::Bad),
                Some((_, high)) if high < 0.0 => (format!("{} lower", size(effect)), Tone::Good),
                Some(_) => ("no clear change".to_owned(), Tone::Neutral),
            };
        Price {
            label: capitalized(effect.metric.label()),
            change,
            interval: bounds.map(|(low, high)| format!("{} to {}", signed(low), signed(high))),
            values: format!(
                "{} against {}",
                unit.show(effect.candidate),
                unit.show(effect.baseline)
            ),
            tone: if sound { tone } else { Tone::Neutral },
        }
    }

    /// All but the label, as in `12% lower (−20% to −3%), 5.3 s against 6 s`.
    pub(super) fn phrase(&self) -> String {
        let interval = self
            .interval
            .as_ref()
            .map(|interval| format!(" ({interval})"))
            .unwrap_or_default();
        format!("{}{interval}, {}", self.change, self.values)
    }
}

/// How far an estimate lies from no change: a share of the baseline for a ratio, or else in the
/// metric's unit.
pub(super) fn shift(estimate: f64, scale: Scale) -> f64 {
    match scale {
        Scale::Ratio => estimate - 1.0,
        Scale::Difference => estimate,
    }
}

pub(super) fn shift_unit(metric: Metric, scale: Scale) -> Unit {
    match scale {
        Scale::Ratio => Unit::Share,
        Scale::Difference => metric.unit(),
    }
}

fn size(effect: &Effect) -> String {
    magnitude(
        shift(effect.estimate, effect.scale),
        shift_unit(effect.metric, effect.scale),
    )
}

/// Whole percentages, except where rounding would say "none" or "all".
fn magnitude(shift: f64, unit: Unit) -> String {
    let percent = shift.abs() * 100.0;
    match unit {
        Unit::Share if (0.095..0.95).contains(&percent) || (-0.9995..-0.99).contains(&shift) => {
            format!("{percent:.1}%")
        }
        Unit::Share if percent >= 0.95 => format!("{percent:.0}%"),
        _ => unit.show(shift.abs()),
    }
}

pub(super) fn signed(shift: f64, unit: Unit) -> String {
    let sign = if shift < 0.0 {
        "−"
    } else if shift > 0.0 {
        "+"
    } else {
        ""
    };
    format!("{sign}{}", magnitude(shift, unit))
}

/// The shifts that would confirm a claim. An open end is infinite.
pub(super) fn claimed_range(expect: Expect, by: Margin) -> (f64, f64) {
    let (Margin::Relative(by) | Margin::Absolute(by)) = by;
    match expect {
        Expect::Lower => (f64::NEG_INFINITY, -by),
        Expect::Higher => (by, f64::INFINITY),
        Expect::NoHigher => (f64::NEG_INFINITY, by),
        Expect::Same => (-by, by),
    }
}
