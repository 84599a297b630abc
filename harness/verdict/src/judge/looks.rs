//! When an effect is looked at, and what an interval decides. docs/method.md gives the error rates.

use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::Scale;
use gcbench_model::units::Unit;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::stats::{Interval, RATIO_CAP, Sample, critical_t};
use crate::summary::Verdict;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub(super) round: u32,
    pub(super) confidence: f64,
    early: bool,
}

/// These spend less than 5% in all. The rest is the allowance for long tails, which a t interval
/// does not expect.
const LOOKS: [Look; 3] = [
    Look {
        round: 3,
        confidence: 0.99,
        early: true,
    },
    Look {
        round: 5,
        confidence: 0.99,
        early: true,
    },
    Look {
        round: MOST_PLANNED_ROUNDS,
        confidence: LAST_CONFIDENCE,
        early: false,
    },
];
pub(crate) const LAST_CONFIDENCE: f64 = 0.977;
pub const MOST_PLANNED_ROUNDS: u32 = 10;

/// A patient claim has more looks, so each spends less: least of all the tenth round's, which can
/// still miss a tail.
const PATIENT_LOOKS: [Look; 6] = [
    LOOKS[0],
    LOOKS[1],
    Look {
        round: MOST_PLANNED_ROUNDS,
        confidence: 0.995,
        early: false,
    },
    Look {
        round: 15,
        confidence: PATIENT_CONFIDENCE,
        early: false,
    },
    Look {
        round: 20,
        confidence: PATIENT_CONFIDENCE,
        early: false,
    },
    Look {
        round: MOST_PATIENT_ROUNDS,
        confidence: PATIENT_CONFIDENCE,
        early: false,
    },
];
const PATIENT_CONFIDENCE: f64 = 0.99;
const MOST_PATIENT_ROUNDS: u32 = 30;

/// A few rounds often miss the occasional slow trial, and then agree closely on the wrong figure.
/// So at an early look the interval of a time reaches at least this share beyond the estimate.
const EARLY_REACH: f64 = 0.25;

/// Never empty. A budget's `last_round` moves the last look forward, in place of all that would
/// have come from then on.
pub(super) fn planned(
    fixed_rounds: Option<u32>,
    last_round: Option<u32>,
    is_patient: bool,
) -> Vec<Look> {
    let looks = if is_patient {
        &PATIENT_LOOKS[..]
    } else {
        &LOOKS
    };
    let last = |round, confidence| Look {
        round,
        confidence,
        early: false,
    };
    match (fixed_rounds, last_round) {
        (Some(round), _) => vec![last(round, LAST_CONFIDENCE)],
        (None, Some(round)) if looks.iter().any(|look| look.round >= round) => {
            let confidence = if round > MOST_PLANNED_ROUNDS {
                PATIENT_CONFIDENCE
            } else {
                LAST_CONFIDENCE
            };
            looks
                .iter()
                .copied()
                .filter(|look| look.round < round)
                .chain([last(round, confidence)])
                .collect()
        }
        (None, _) => looks.to_vec(),
    }
}

impl Look {
    /// Whether a claim that has little to gain from further rounds may end here.
    pub(super) fn is_late(self) -> bool {
        !self.early
    }

    pub(super) fn interval(self, sample: &Sample) -> Option<Interval> {
        let least_reach = match sample.scale {
            _ if !self.early || sample.metric.unit() != Unit::Millis => 0.0,
            Scale::Ratio => EARLY_REACH.ln_1p(),
            Scale::Difference => EARLY_REACH * sample.means.baseline.max(sample.means.candidate),
        };
        sample.interval(self.confidence, least_reach)
    }
}

/// What a claim asks of the shift: that it lies strictly between two lines, of which one may be
/// infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Region {
    from: f64,
    to: f64,
}

impl Region {
    pub(crate) fn claimed(expect: Expect, by: Margin) -> Region {
        let (lower, higher) = match by {
            Margin::Relative(share) => ((1.0 - share).max(0.0).ln(), share.ln_1p()),
            Margin::Absolute(amount) => (-amount, amount),
        };
        let (from, to) = match expect {
            Expect::Lower => (f64::NEG_INFINITY, lower),
            Expect::Higher => (higher, f64::INFINITY),
            Expect::NoHigher => (f64::NEG_INFINITY, higher),
            Expect::Same => (lower, higher),
        };
        Region { from, to }
    }

    pub(crate) fn verdict(self, interval: Interval) -> Verdict {
        if self.from < interval.low && interval.high < self.to {
            Verdict::Confirmed
        } else if interval.high < self.from || self.to < interval.low {
            Verdict::Refuted
        } else {
            Verdict::Inconclusive
        }
    }

    fn lines(self) -> impl Iterator<Item = f64> {
        [self.from, self.to]
            .into_iter()
            .filter(|line| line.is_finite())
    }

    /// The cap on a round's ratio, kept far beyond the lines so that it cannot pull an estimate
    /// across one.
    pub(super) fn ratio_cap(self) -> f64 {
        const CLEARANCE: f64 = 25.0;
        self.lines()
            .map(|line| CLEARANCE * line.abs().exp())
            .fold(RATIO_CAP, f64::max)
    }

    /// Whether even a patient claim's last interval would span the line, around the sample's shift
    /// as around none.
    pub(super) fn is_hopeless(self, sample: &Sample) -> bool {
        let reach = last_patient_reach(sample.deviation, 0.0);
        self.lines()
            .all(|line| line.abs().max((line - sample.shift).abs()) < reach)
    }

    /// The `--rounds` that would decide four runs in five, if the sample's shift and noise are the
    /// true ones.
    pub(super) fn rounds_to_settle(self, sample: &Sample) -> Option<u32> {
        const NORMAL_80TH_PERCENTILE: f64 = 0.8416;
        let distance = self
            .lines()
            .map(|line| (line - sample.shift).abs())
            .fold(f64::INFINITY, f64::min);
        let settles = |rounds: u32| {
            let error = sample.deviation / f64::from(rounds).sqrt();
            critical_t(rounds, LAST_CONFIDENCE)
                .is_some_and(|t| (t + NORMAL_80TH_PERCENTILE) * error < distance)
        };
        let choices = [
            3,
            5,
            10,
            15,
            20,
            30,
            40,
            60,
            80,
            100,
            150,
            MOST_ROUNDS_ADVISED,
        ];
        choices
            .into_iter()
            .find(|&rounds| rounds > sample.rounds && settles(rounds))
    }
}

pub(super) const MOST_ROUNDS_ADVISED: u32 = 200;

/// How far a patient claim's last interval reaches, plus `spare` standard errors.
fn last_patient_reach(deviation: f64, spare: f64) -> f64 {
    let errors =
        critical_t(MOST_PATIENT_ROUNDS, PATIENT_CONFIDENCE).unwrap_or(f64::INFINITY) + spare;
    errors * deviation / f64::from(MOST_PATIENT_ROUNDS).sqrt()
}

/// The tolerance at which a cell passes a gate against itself nine times in ten, from a `sample` of
/// just that.
pub(super) fn least_tolerance(sample: &Sample) -> Option<Margin> {
    const NORMAL_90TH_PERCENTILE: f64 = 1.2816;
    let freedom = f64::from(sample.rounds) - 1.0;
    // A few rounds often understate the noise, so this takes a deviation that four samples in five
    // would cover.
    let deviation =
        sample.deviation * (freedom / ChiSquared::new(freedom).ok()?.inverse_cdf(0.2)).sqrt();
    let reach = last_patient_reach(deviation, NORMAL_90TH_PERCENTILE);
    Some(match sample.scale {
        Scale::Ratio => Margin::Relative((reach.exp_m1() * 100.0).ceil() / 100.0),
        Scale::Difference => Margin::Absolute(reach),
    })
}
