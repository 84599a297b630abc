//! Follows a claimed effect through its rounds, to the one that settles it.

use gcbench_model::claim::{Claim, Expect, Margin, Test};
use gcbench_model::method::Look;

use super::decision::Decision;
use super::evidence::{ALL_ROUNDS, Evidence};
use super::failures::Failures;
use super::range::ClaimedRange;
use super::{flaws, looks};
use crate::effect::Verdict;
use crate::explain::{Claimed, Measured, Reason};
use crate::stats::{Interval, Sample};

/// Bounds on the last round in which a claim needs its cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RoundsNeeded {
    pub(crate) least: u32,
    pub(crate) most: u32,
}

pub(crate) fn rounds_needed(evidence: &Evidence, claim: &Claim) -> RoundsNeeded {
    let Test::Effect { metric, expect, by } = claim.test else {
        let rounds = evidence.least_rounds();
        return RoundsNeeded {
            least: rounds,
            most: rounds,
        };
    };
    let claimed = Claimed { metric, expect, by };
    let progress = EffectTest {
        evidence,
        claim,
        claimed,
    }
    .progress();
    if progress.is_settled {
        RoundsNeeded {
            least: progress.round,
            most: progress.round,
        }
    } else {
        RoundsNeeded {
            least: progress.look.round,
            most: progress.last_look.round,
        }
    }
}

pub(super) struct EffectTest<'a> {
    pub(super) evidence: &'a Evidence<'a>,
    pub(super) claim: &'a Claim,
    pub(super) claimed: Claimed,
}

/// How far a claim has come.
#[derive(Debug, Clone, Copy)]
pub(super) struct Progress {
    /// The round that settled it, or else the last whole one.
    pub(super) round: u32,
    /// The look of that round, or else the next.
    pub(super) look: Look,
    last_look: Look,
    pub(super) is_settled: bool,
}

/// A verdict and the figures behind it.
pub(super) struct EffectResult {
    pub(super) decision: Decision,
    pub(super) progress: Progress,
    pub(super) sample: Option<Sample>,
    pub(super) interval: Option<Interval>,
    pub(super) rounds_to_settle: Option<u32>,
}

impl EffectTest<'_> {
    /// Whether a round settles the claim depends on no later round, so a settled claim stays
    /// settled.
    fn progress(&self) -> Progress {
        let rounds_done = self.evidence.whole_rounds(self.claim);
        let looks = self.evidence.looks(self.claim);
        let last_look = looks[looks.len() - 1];
        let mut next_look = 0;
        for round in looks[0].round..=rounds_done {
            let look = looks[next_look];
            if round == last_look.round || self.ends_early(round, look) {
                return Progress {
                    round,
                    look,
                    last_look,
                    is_settled: true,
                };
            }
            if round == look.round {
                next_look += 1;
            }
        }
        Progress {
            round: rounds_done,
            look: looks[next_look],
            last_look,
            is_settled: false,
        }
    }

    /// `look` is that of `round`, or else the next.
    fn ends_early(&self, round: u32, look: Look) -> bool {
        if flaws::gravest(self.evidence, self.claim, round).is_some() {
            return true;
        }
        let is_at_look = round == look.round;
        let may_give_up = is_at_look && !look.early;
        if let Some(failures) = self.failures(round) {
            return failures.is_settled() || may_give_up;
        }
        if !is_at_look {
            return false;
        }
        let Some(sample) = self.sample(round) else {
            return false;
        };
        if self.verdict(&sample, look) != Verdict::Inconclusive {
            return true;
        }
        may_give_up && looks::is_hopeless(self.evidence.method, self.range(), &sample)
    }

    fn range(&self) -> ClaimedRange {
        ClaimedRange::new(self.claimed.expect, self.claimed.by)
    }

    fn failures(&self, last_round: u32) -> Option<Failures> {
        Failures::find(self.evidence, self.claim, self.claimed, last_round)
    }

    fn sample(&self, last_round: u32) -> Option<Sample> {
        let Claimed { metric, by, .. } = self.claimed;
        let pairs = self.evidence.pairs(self.claim, metric, last_round);
        let cap = self.range().ratio_cap(self.evidence.method);
        Sample::new(self.evidence.method, metric, by.scale(), cap, &pairs)
    }

    fn interval(&self, sample: &Sample, look: Look) -> Option<Interval> {
        if sample.has_no_ratio() {
            return None;
        }
        looks::interval(self.evidence.method, look, sample)
    }

    fn verdict(&self, sample: &Sample, look: Look) -> Verdict {
        if sample.has_no_ratio() {
            return Verdict::NotExercised;
        }
        if self.rises_from_zero(sample) {
            return match self.claimed.expect {
                Expect::Higher => Verdict::Confirmed,
                Expect::Lower | Expect::NoHigher | Expect::Same => Verdict::Refuted,
            };
        }
        match self.interval(sample, look) {
            Some(interval) => self.range().verdict(interval),
            None => Verdict::Inconclusive,
        }
    }

    /// An interval is of no use there: a ratio to zero has no size, and a count's steps are as
    /// large as the rise.
    fn rises_from_zero(&self, sample: &Sample) -> bool {
        let method = self.evidence.method;
        let least_rise = match self.claimed.by {
            Margin::Absolute(amount) => amount,
            Margin::Relative(_) => 0.0,
        };
        let always_rises = sample.least_candidate > 0.0 && sample.least_candidate >= least_rise;
        method.counts_rises_from_zero
            && sample.rounds >= method.rounds_to_rise_from_zero
            && sample.means.baseline == 0.0
            && always_rises
    }

    pub(super) fn result(&self) -> EffectResult {
        let progress = self.progress();
        let sample = self.sample(progress.round);
        let interval = sample.and_then(|sample| self.interval(&sample, progress.look));
        let failures = self.failures(ALL_ROUNDS);
        let mut rounds_to_settle = None;

        let decision = if progress.is_settled
            && let Some(failures) = failures
        {
            failures.decision(self.evidence, self.claim)
        } else if progress.is_settled
            && let Some(sample) = sample
        {
            let verdict = self.verdict(&sample, progress.look);
            if verdict == Verdict::Inconclusive && interval.is_some() {
                rounds_to_settle =
                    looks::rounds_to_settle(self.evidence.method, self.range(), &sample);
            }
            let mut reasons = vec![self.figures(&sample, interval)];
            if let Some(cap) = sample.capped_at {
                reasons.push(Reason::RatiosCapped { cap });
            }
            reasons.extend(self.meaning(verdict, &sample, interval, rounds_to_settle));
            Decision { verdict, reasons }
        } else {
            let mut reasons = Vec::new();
            if let Some(sample) = sample {
                reasons.push(self.figures(&sample, interval));
            }
            if let Some(failures) = failures {
                reasons.push(failures.outcomes(self.evidence, self.claim));
            }
            reasons.push(Reason::CutShort {
                rounds_done: progress.round,
                round_due: progress.look.round,
            });
            Decision {
                verdict: Verdict::Inconclusive,
                reasons,
            }
        };
        EffectResult {
            decision,
            progress,
            sample: sample.filter(|sample| !sample.has_no_ratio()),
            interval,
            rounds_to_settle,
        }
    }

    fn figures(&self, sample: &Sample, interval: Option<Interval>) -> Reason {
        let candidate = self.evidence.name(self.claim.candidate);
        let baseline = self
            .evidence
            .name(self.claim.baseline.unwrap_or(self.claim.candidate));
        if sample.has_no_ratio() {
            return Reason::BothZero {
                metric: sample.metric,
                baseline,
                candidate,
                rounds: sample.rounds,
            };
        }
        Reason::Measured(Measured {
            baseline,
            candidate,
            effect: sample.effect(interval),
            rounds: sample.rounds,
            is_understated: sample.is_understated(),
        })
    }

    /// What a settled claim's figures mean, where they do not say it themselves.
    fn meaning(
        &self,
        verdict: Verdict,
        sample: &Sample,
        interval: Option<Interval>,
        rounds_to_settle: Option<u32>,
    ) -> Option<Reason> {
        if sample.has_no_ratio() {
            return Some(Reason::NoRatio);
        }
        if self.rises_from_zero(sample) {
            return Some(Reason::RoseFromZero);
        }
        let Some(interval) = interval else {
            return Some(Reason::OneRound);
        };
        let claimed = self.claimed;
        match verdict {
            Verdict::Confirmed => self.meaning_of_confirmed(),
            Verdict::Refuted => self.meaning_of_refuted(interval),
            _ => Some(match rounds_to_settle {
                Some(rounds) => Reason::NeedsMoreRounds { claimed, rounds },
                None => Reason::UnlikelyToSettle {
                    claimed,
                    rounds: looks::MOST_ROUNDS_ADVISED,
                },
            }),
        }
    }

    fn meaning_of_confirmed(&self) -> Option<Reason> {
        if self.claim.implicit {
            return Some(Reason::NoDifference(self.claimed));
        }
        match self.claimed.expect {
            Expect::NoHigher | Expect::Same => Some(Reason::WithinTolerance(self.claimed)),
            Expect::Lower | Expect::Higher => None,
        }
    }

    fn meaning_of_refuted(&self, interval: Interval) -> Option<Reason> {
        if self.claim.implicit {
            return None;
        }
        let claimed = self.claimed;
        let is_lower = interval.high < 0.0;
        let is_higher = interval.low > 0.0;
        Some(match claimed.expect {
            Expect::NoHigher | Expect::Same => Reason::BeyondTolerance(claimed),
            Expect::Lower if is_higher => Reason::EffectReversed,
            Expect::Higher if is_lower => Reason::EffectReversed,
            _ if is_lower || is_higher => Reason::EffectSmaller(claimed),
            _ if ClaimedRange::new(Expect::Same, claimed.by).contains(interval) => {
                Reason::EffectAbsent(claimed)
            }
            _ => Reason::EffectRuledOut(claimed),
        })
    }
}
