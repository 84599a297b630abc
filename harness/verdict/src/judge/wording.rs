//! The sentences of a verdict's reason.

use gcbench_model::claim::{Claim, Expect, Margin};
use gcbench_model::metric::{Metric, Scale};
use gcbench_model::plan::CellIndex;
use gcbench_model::trial::{Outcome, Trial};
use gcbench_model::units::Unit;

use super::conditions::Tally;
use super::effect::{Comparison, has_no_ratio};
use super::ledger::{ALL_ROUNDS, Ledger};
use super::looks::Region;
use crate::stats::{Interval, Sample};
use crate::summary::Verdict;

pub(super) fn sentences(sentences: impl IntoIterator<Item = Option<String>>) -> String {
    sentences
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

/// "serialized in round 2"
pub(super) fn trial(ledger: &Ledger, trial: &Trial) -> String {
    format!("{} in round {}", ledger.name(trial.cell), trial.round)
}

fn rounds(count: u32) -> String {
    format!("{count} round{}", if count == 1 { "" } else { "s" })
}

/// "2 of 3 trials", "all 3 trials"
fn some_of(some: u32, all: u32, noun: &str) -> String {
    match (some == all, all) {
        (true, 1) => format!("the only {noun}"),
        (true, 2) => format!("both {noun}s"),
        (true, _) => format!("all {all} {noun}s"),
        (false, _) => format!("{some} of {all} {noun}s"),
    }
}

/// "ran out of time in 2 of 3 trials", to follow "the job".
pub(super) fn outcomes(ledger: &Ledger, claim: &Claim, cell: CellIndex) -> String {
    let trials = ledger.trials(cell, ALL_ROUNDS);
    let counted = |phrase: &str, counts: &dyn Fn(&Trial) -> bool| {
        let count = trials.iter().filter(|trial| counts(trial)).count() as u32;
        (count > 0).then(|| {
            format!(
                "{phrase} in {}",
                some_of(count, trials.len() as u32, "trial")
            )
        })
    };
    let clause = |outcome: Outcome| counted(outcome.phrase(), &|trial| trial.outcome == outcome);
    let mut failures: Vec<_> = Outcome::ALL
        .into_iter()
        .filter(|&it| it != Outcome::Ok)
        .filter_map(clause)
        .collect();
    for (metric, phrase) in [
        (
            Metric::FailedJobs,
            "had a Spark job fail, though it exited with 0,",
        ),
        (Metric::LostExecutors, "lost an executor"),
    ] {
        failures.extend(counted(phrase, &|trial| {
            ledger.hidden_failure(claim, trial, ALL_ROUNDS) == Some(metric)
        }));
    }
    match failures.is_empty() {
        true => clause(Outcome::Ok).unwrap_or_else(|| "has not run".to_owned()),
        false => failures.join(" and "),
    }
}

pub(super) fn held(tally: &Tally) -> String {
    condition(tally, "held", tally.tested())
}

pub(super) fn broken(tally: &Tally) -> String {
    condition(tally, "was false", tally.broken())
}

fn condition(tally: &Tally, verb: &str, count: u32) -> String {
    let seen = tally
        .seen()
        .map(|seen| format!(" (seen: {seen})"))
        .unwrap_or_default();
    format!(
        "{} {verb} in {}{seen}",
        tally.condition.text,
        some_of(count, tally.tested(), "round")
    )
}

pub(super) fn cut_short(done: u32, needed: u32) -> String {
    let when = if done == 0 {
        "before its first round ended".to_owned()
    } else {
        format!("after {}", rounds(done))
    };
    format!(
        "The run was cut short {when}, and no verdict is due before round {needed}; --resume goes on."
    )
}

/// "Wall time was 40% lower with a than with b (interval 30% to 49% lower): 6 s against 10 s, in 5
/// rounds."
pub(super) fn figures(
    comparison: &Comparison,
    sample: &Sample,
    interval: Option<Interval>,
) -> String {
    let Comparison {
        ledger,
        claim,
        metric,
        ..
    } = comparison;
    let candidate = ledger.name(claim.candidate);
    let baseline = ledger.name(claim.baseline.unwrap_or(claim.candidate));
    let mut letters = metric.label().chars();
    let label: String = letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .collect();
    let was = if label.ends_with('s') { "were" } else { "was" };
    let show = |figure| metric.unit().show(figure);
    let rounds = rounds(sample.rounds);
    if has_no_ratio(sample) {
        return format!(
            "{label} {was} {} with both {candidate} and {baseline}, in {rounds}.",
            show(0.0)
        );
    }
    let at_least = if is_understated(sample) {
        "at least "
    } else {
        ""
    };
    let compared = match Change::new(sample, sample.shift) {
        _ if sample.shift == 0.0 => format!("the same with {candidate} as with"),
        Change {
            size,
            way: Way::TimesAsHigh,
        } => format!("{at_least}{size} times as high with {candidate} as with"),
        change => format!("{at_least}{} with {candidate} than with", change.show()),
    };
    let interval = interval
        .map(|interval| format!(" (interval {})", span(sample, interval)))
        .unwrap_or_default();
    let (own, other) = (show(sample.means.candidate), show(sample.means.baseline));
    format!("{label} {was} {compared} {baseline}{interval}: {own} against {other}, in {rounds}.")
}

/// Whether the cap on ratios has left the estimate short of what the cells' own means show.
fn is_understated(sample: &Sample) -> bool {
    if sample.capped_at.is_none() {
        return false;
    }
    let predicted = sample.means.baseline * sample.on_scale(sample.shift);
    if sample.shift < 0.0 {
        sample.means.candidate <= predicted
    } else {
        sample.means.candidate >= predicted
    }
}

pub(super) fn cap(sample: &Sample) -> Option<String> {
    let cap = Unit::Count.show(sample.capped_at?);
    Some(format!("Ratios beyond {cap} to 1 count as {cap} to 1."))
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Lower,
    Higher,
    TimesAsHigh,
}

struct Change {
    size: String,
    way: Way,
}

impl Change {
    fn new(sample: &Sample, shift: f64) -> Change {
        let way = if shift < 0.0 { Way::Lower } else { Way::Higher };
        match (sample.scale, sample.on_scale(shift)) {
            (Scale::Difference, difference) => Change {
                size: amount(sample.metric.unit(), difference.abs()),
                way,
            },
            (Scale::Ratio, 1e6..) => Change {
                size: "over a million".to_owned(),
                way: Way::TimesAsHigh,
            },
            (Scale::Ratio, ratio @ 2.0..) => Change {
                size: Unit::Count.show(ratio),
                way: Way::TimesAsHigh,
            },
            (Scale::Ratio, ..0.001) => Change {
                size: "over 99.9%".to_owned(),
                way,
            },
            (Scale::Ratio, ratio) => {
                let percent = 100.0 * (ratio - 1.0).abs();
                let steps = if (10.0..98.0).contains(&percent) {
                    1.0
                } else {
                    10.0
                };
                Change {
                    size: format!("{}%", (percent * steps).round() / steps),
                    way,
                }
            }
        }
    }

    fn show(&self) -> String {
        let way = match self.way {
            Way::Lower => "lower",
            Way::Higher => "higher",
            Way::TimesAsHigh => "times as high",
        };
        format!("{} {way}", self.size)
    }
}

/// A difference of shares is in points, so that it cannot be read as a ratio.
fn amount(unit: Unit, difference: f64) -> String {
    match unit {
        Unit::Share => format!("{} points", Unit::Count.show(100.0 * difference)),
        Unit::Factor => Unit::Count.show(difference),
        _ => unit.show(difference),
    }
}

/// "84% to 97% lower", "3% lower to 12% higher"
fn span(sample: &Sample, interval: Interval) -> String {
    let (low, high) = (
        Change::new(sample, interval.low),
        Change::new(sample, interval.high),
    );
    match (low.way, high.way) {
        // The cap hides how far the effect goes, so only the near end is a bound.
        _ if is_understated(sample) && interval.high < 0.0 => format!("from {}", high.show()),
        _ if is_understated(sample) && interval.low > 0.0 => format!("from {}", low.show()),
        (Way::Lower, Way::Lower) => format!("{} to {}", high.size, low.show()),
        (from, to) if from == to => format!("{} to {}", low.size, high.show()),
        _ => format!("{} to {}", low.show(), high.show()),
    }
}

fn margin(comparison: &Comparison) -> String {
    match comparison.by {
        Margin::Relative(share) => Unit::Share.show(share),
        Margin::Absolute(difference) => amount(comparison.metric.unit(), difference),
    }
}

/// What a deciding interval means, where the figures do not say it themselves.
pub(super) fn meaning(
    comparison: &Comparison,
    verdict: Verdict,
    interval: Interval,
) -> Option<String> {
    let by = margin(comparison);
    let confirmed = verdict == Verdict::Confirmed;
    let (claimed, reversed) = match comparison.expect {
        _ if comparison.claim.implicit => {
            return confirmed.then(|| format!("The two are within {by} of each other."));
        }
        Expect::NoHigher | Expect::Same => {
            return Some(format!(
                "That is {} the tolerance of {by}.",
                if confirmed { "within" } else { "beyond" }
            ));
        }
        _ if confirmed => return None,
        Expect::Lower => (interval.high < 0.0, interval.low > 0.0),
        Expect::Higher => (interval.low > 0.0, interval.high < 0.0),
    };
    Some(if reversed {
        "The effect is reversed.".to_owned()
    } else if claimed {
        format!("The effect is real, but smaller than the claimed {by}.")
    } else if Region::claimed(Expect::Same, comparison.by).verdict(interval) == Verdict::Confirmed {
        format!(
            "The effect is absent: no difference shows, and any that hides in the noise is under {by}."
        )
    } else {
        format!("That rules out the claimed {by}, but does not show which way any difference goes.")
    })
}

/// What an interval across the line leaves open, without a full stop.
pub(super) fn open_question(comparison: &Comparison) -> String {
    let by = margin(comparison);
    match comparison.expect {
        Expect::Lower => format!("That leaves open whether it is at least {by} lower"),
        Expect::Higher => format!("That leaves open whether it is at least {by} higher"),
        Expect::NoHigher => format!("That leaves open whether it is more than {by} higher"),
        Expect::Same => format!("That leaves open whether the two are within {by} of each other"),
    }
}
