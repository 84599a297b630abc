//! Follows a claimed effect through its rounds, to the one that settles it.

use gcbench_model::claim::{Claim, Expect, Margin, Test};
use gcbench_model::metric::{Metric, Scale};

use super::failures::Failures;
use super::ledger::{ALL_ROUNDS, Ledger};
use super::looks::{Look, MOST_ROUNDS_ADVISED, Region};
use super::{Ruling, flaws, wording};
use crate::stats::{Interval, Sample};
use crate::summary::Verdict;

pub(super) struct Comparison<'a> {
    pub(super) ledger: &'a Ledger<'a>,
    pub(super) claim: &'a Claim,
    pub(super) metric: Metric,
    pub(super) expect: Expect,
    pub(super) by: Margin,
}

/// How far a claim has come.
#[derive(Debug, Clone, Copy)]
pub(super) struct Progress {
    /// The round that settled it, or else the last whole one.
    pub(super) round: u32,
    /// The look of that round, or else the next.
    pub(super) look: Look,
    pub(super) settled: bool,
}

/// A verdict and the figures behind it.
pub(super) struct Finding {
    pub(super) ruling: Ruling,
    pub(super) progress: Progress,
    pub(super) sample: Option<Sample>,
    pub(super) interval: Option<Interval>,
    pub(super) rounds_to_settle: Option<u32>,
}

impl<'a> Comparison<'a> {
    /// `None` for a fact.
    pub(super) fn new(ledger: &'a Ledger<'a>, claim: &'a Claim) -> Option<Self> {
        let Test::Effect { metric, expect, by } = claim.test else {
            return None;
        };
        Some(Comparison {
            ledger,
            claim,
            metric,
            expect,
            by,
        })
    }

    /// Whether a round settles the claim depends on no later round, so a settled claim stays
    /// settled.
    pub(super) fn progress(&self) -> Progress {
        let done = self.ledger.whole_rounds(self.claim);
        let looks = self.ledger.looks(self.claim);
        let last = looks[looks.len() - 1];
        let look_from = |round: u32| {
            looks
                .iter()
                .copied()
                .find(|look| look.round >= round)
                .unwrap_or(last)
        };
        let settles =
            |&round: &u32| round == last.round || self.ends_early(round, look_from(round));
        match (looks[0].round..=done).find(settles) {
            Some(round) => Progress {
                round,
                look: look_from(round),
                settled: true,
            },
            None => Progress {
                round: done,
                look: look_from(done + 1),
                settled: false,
            },
        }
    }

    fn ends_early(&self, round: u32, look: Look) -> bool {
        if flaws::find(self.ledger, self.claim, round).is_some() {
            return true;
        }
        let may_give_up = round == look.round && look.is_late();
        if let Some(failures) = self.failures(round) {
            return failures.is_settled() || may_give_up;
        }
        let is_over = |sample: Sample| {
            self.verdict(&sample, look) != Verdict::Inconclusive
                || may_give_up && self.region().is_hopeless(&sample)
        };
        round == look.round && self.sample(round).is_some_and(is_over)
    }

    fn region(&self) -> Region {
        Region::claimed(self.expect, self.by)
    }

    fn failures(&self, last_round: u32) -> Option<Failures> {
        Failures::find(
            self.ledger,
            self.claim,
            self.metric,
            self.expect,
            last_round,
        )
    }

    fn sample(&self, last_round: u32) -> Option<Sample> {
        let pairs = self.ledger.pairs(self.claim, self.metric, last_round);
        Sample::new(
            self.metric,
            self.by.scale(),
            self.region().ratio_cap(),
            &pairs,
        )
    }

    fn verdict(&self, sample: &Sample, look: Look) -> Verdict {
        if has_no_ratio(sample) {
            return Verdict::NotExercised;
        }
        if self.rises_from_zero(sample) {
            return if self.expect == Expect::Higher {
                Verdict::Confirmed
            } else {
                Verdict::Refuted
            };
        }
        look.interval(sample)
            .map_or(Verdict::Inconclusive, |interval| {
                self.region().verdict(interval)
            })
    }

    /// An interval has nothing to hold on to there: a ratio to zero has no size, and a count's
    /// steps are as large as the rise. If both sides were alike, three such rounds would come less
    /// than once in 64 times.
    fn rises_from_zero(&self, sample: &Sample) -> bool {
        const LEAST_ROUNDS: u32 = 3;
        let least_rise = if let Margin::Absolute(amount) = self.by {
            amount
        } else {
            0.0
        };
        let always_rises = sample.least_candidate > 0.0 && sample.least_candidate >= least_rise;
        self.ledger.method.counts_rises_from_zero
            && sample.rounds >= LEAST_ROUNDS
            && sample.means.baseline == 0.0
            && always_rises
    }

    pub(super) fn finding(&self) -> Finding {
        let progress = self.progress();
        let sample = self.sample(progress.round);
        let interval = sample
            .filter(|sample| !has_no_ratio(sample))
            .and_then(|sample| progress.look.interval(&sample));
        let figures = sample.map(|sample| wording::figures(self, &sample, interval));
        let undecided = |reason| Ruling {
            verdict: Verdict::Inconclusive,
            reason,
        };
        let mut rounds_to_settle = None;
        let ruling = match (self.failures(ALL_ROUNDS), sample) {
            (Some(failures), _) if progress.settled => failures.ruling(self.ledger, self.claim),
            (None, Some(sample)) if progress.settled => {
                let verdict = self.verdict(&sample, progress.look);
                let meaning = match (verdict, interval) {
                    (Verdict::NotExercised, _) => {
                        Some("Two zeros have no ratio: give the job more work, or the claim an absolute `by`.".into())
                    }
                    _ if self.rises_from_zero(&sample) => Some("It rose from exactly zero in every round.".into()),
                    (_, None) => Some("One round gives no interval: leave out --rounds to get a verdict.".into()),
                    (Verdict::Inconclusive, Some(_)) => {
                        rounds_to_settle = self.region().rounds_to_settle(&sample);
                        Some(self.advice(rounds_to_settle))
                    }
                    (_, Some(interval)) => wording::meaning(self, verdict, interval),
                };
                Ruling {
                    verdict,
                    reason: wording::sentences([figures, wording::cap(&sample), meaning]),
                }
            }
            (failures, _) => {
                let failures = failures.map(|failures| failures.account(self.ledger, self.claim));
                let cut_short = wording::cut_short(progress.round, progress.look.round);
                undecided(wording::sentences([figures, failures, Some(cut_short)]))
            }
        };
        Finding {
            ruling,
            progress,
            sample: sample.filter(|it| !has_no_ratio(it)),
            interval,
            rounds_to_settle,
        }
    }

    fn advice(&self, rounds_to_settle: Option<u32>) -> String {
        let question = wording::open_question(self);
        match rounds_to_settle {
            Some(rounds) => format!("{question}; --rounds {rounds} would be likely to settle it."),
            None => format!(
                "{question}, and even {MOST_ROUNDS_ADVISED} rounds would be unlikely to settle it."
            ),
        }
    }
}

pub(super) fn has_no_ratio(sample: &Sample) -> bool {
    sample.scale == Scale::Ratio && sample.is_all_zero()
}
