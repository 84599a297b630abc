//! Tests the conditions of `given` and `holds`, round by round.

use std::collections::BTreeSet;

use gcbench_logs::gc::Collector;
use gcbench_model::claim::{Claim, Condition, Operand, Side};
use gcbench_model::metric::Metric;
use gcbench_model::trial::{Outcome, Trial};
use gcbench_model::units::Unit;

use super::ledger::{ALL_ROUNDS, Ledger, ended_well};
use crate::summary::ConditionResult;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Value {
    Number(f64),
    Outcome(Outcome),
    Collector(Collector),
}

/// Why a condition could not be tested in a round.
#[derive(Debug, Clone, Copy)]
pub(super) enum Untested<'a> {
    /// The trial ended well and does not know the metric.
    Unknown(&'a Trial, Metric),
    TrialFailed(&'a Trial),
    NotRun,
}

/// One condition over the rounds.
pub(super) struct Tally<'a> {
    pub(super) condition: &'a Condition,
    /// The two operands, in each round in which both were known.
    tested: Vec<[Value; 2]>,
    untested: Vec<Untested<'a>>,
}

impl<'a> Tally<'a> {
    /// The premise, on which the figures of a failed trial have no bearing.
    pub(super) fn of_given(ledger: &Ledger<'a>, claim: &'a Claim, last_round: u32) -> Vec<Self> {
        claim
            .given
            .iter()
            .map(|condition| Tally::new(ledger, claim, condition, last_round, &|_| false))
            .collect()
    }

    /// A fact. The figures of a failed trial cover part of the job, so they count only if the claim
    /// is about that cell's outcome too: a crash after a second must not confirm `wall_ms < 10s`.
    pub(super) fn of_holds(
        ledger: &Ledger<'a>,
        claim: &Claim,
        holds: &'a [Condition],
    ) -> Vec<Self> {
        let expects_failure = |side: Side| {
            let names_outcome =
                |each: &Condition| [each.left, each.right].contains(&Operand::OutcomeOf(side));
            holds.iter().chain(&claim.given).any(names_outcome)
        };
        holds
            .iter()
            .map(|condition| Tally::new(ledger, claim, condition, ALL_ROUNDS, &expects_failure))
            .collect()
    }

    fn new(
        ledger: &Ledger<'a>,
        claim: &Claim,
        condition: &'a Condition,
        last_round: u32,
        reads_failed: &dyn Fn(Side) -> bool,
    ) -> Self {
        let mut rounds: Vec<u32> = ledger
            .trials_of(claim, last_round)
            .map(|trial| trial.round)
            .collect();
        rounds.sort_unstable();
        rounds.dedup();
        let mut tally = Tally {
            condition,
            tested: Vec::new(),
            untested: Vec::new(),
        };
        for round in rounds {
            let trial = |side| {
                claim
                    .cell(side)
                    .and_then(|cell| ledger.trial(cell, round))
                    .ok_or(Untested::NotRun)
            };
            let value = |operand| match operand {
                Operand::Number(number) => Ok(Value::Number(number)),
                Operand::Outcome(outcome) => Ok(Value::Outcome(outcome)),
                Operand::OutcomeOf(side) => Ok(Value::Outcome(trial(side)?.outcome)),
                Operand::Collector(collector) => Ok(Value::Collector(collector)),
                // A trial without a GC log is invalid or has failed, which the verdict says anyway.
                Operand::CollectorOf(side) => trial(side)?
                    .measurement
                    .collector
                    .map(Value::Collector)
                    .ok_or(Untested::NotRun),
                Operand::Metric(side, metric) => {
                    let trial = trial(side)?;
                    match trial.measurement.metrics.get(metric) {
                        Some(number) if ended_well(trial) || reads_failed(side) => {
                            Ok(Value::Number(number))
                        }
                        None if ended_well(trial) => Err(Untested::Unknown(trial, metric)),
                        _ => Err(Untested::TrialFailed(trial)),
                    }
                }
            };
            match (value(condition.left), value(condition.right)) {
                (Ok(left), Ok(right)) => tally.tested.push([left, right]),
                (left, right) => tally
                    .untested
                    .extend(left.err().into_iter().chain(right.err())),
            }
        }
        tally
    }

    pub(super) fn tested(&self) -> u32 {
        self.tested.len() as u32
    }

    /// The rounds in which it was false.
    pub(super) fn broken(&self) -> u32 {
        self.tested
            .iter()
            .filter(|[left, right]| !self.condition.operator.holds(left, right))
            .count() as u32
    }

    pub(super) fn unknown(&self) -> Option<(&'a Trial, Metric)> {
        self.untested.iter().find_map(|untested| match *untested {
            Untested::Unknown(trial, metric) => Some((trial, metric)),
            _ => None,
        })
    }

    pub(super) fn failed_trial(&self) -> Option<&'a Trial> {
        self.untested.iter().find_map(|untested| match *untested {
            Untested::TrialFailed(trial) => Some(trial),
            _ => None,
        })
    }

    /// The measured operands' values, as in `129 MiB to 131 MiB` or `3 against 7 to 9`.
    pub(super) fn seen(&self) -> Option<String> {
        let show = |(position, operand): (usize, Operand)| {
            let values = self.tested.iter().map(move |values| values[position]);
            match operand {
                Operand::Metric(_, metric) => show_range(metric.unit(), values),
                Operand::OutcomeOf(_) | Operand::CollectorOf(_) => Some(show_names(values)),
                Operand::Number(_) | Operand::Outcome(_) | Operand::Collector(_) => None,
            }
        };
        let operands = [self.condition.left, self.condition.right];
        let shown = operands
            .into_iter()
            .enumerate()
            .filter_map(show)
            .collect::<Vec<_>>()
            .join(" against ");
        (!self.tested.is_empty() && !shown.is_empty()).then_some(shown)
    }

    pub(super) fn result(&self) -> ConditionResult {
        ConditionResult {
            condition: self.condition.text.clone(),
            held: self.tested() - self.broken(),
            tested: self.tested(),
            seen: self.seen(),
        }
    }
}

fn show_names(values: impl Iterator<Item = Value>) -> String {
    let names = values.filter_map(|value| match value {
        Value::Outcome(outcome) => Some(outcome.name().to_owned()),
        Value::Collector(collector) => Some(collector.to_string()),
        Value::Number(_) => None,
    });
    names
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect::<Vec<_>>()
        .join(" or ")
}

fn show_range(unit: Unit, values: impl Iterator<Item = Value> + Clone) -> Option<String> {
    let numbers = values.filter_map(|value| match value {
        Value::Number(number) => Some(number),
        Value::Outcome(_) | Value::Collector(_) => None,
    });
    let (least, most) = (
        unit.show(numbers.clone().reduce(f64::min)?),
        unit.show(numbers.reduce(f64::max)?),
    );
    Some(if least == most {
        least
    } else {
        format!("{least} to {most}")
    })
}
