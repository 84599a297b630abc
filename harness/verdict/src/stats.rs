//! Paired t intervals, on log ratios or on differences.

use gcbench_model::metric::{Metric, Scale};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::summary::Effect;

/// A round's ratio counts as at most this many to one, either way. Zero has no logarithm, and
/// without a cap the gap between 0 ms and 5 ms would drown the gap between both and 1,000 ms.
pub(crate) const RATIO_CAP: f64 = 100.0;

/// Beyond any real figure, and small enough that no square or exponential of it overflows.
const LARGEST_FIGURE: f64 = 1e18;

/// One metric in the two trials of one round.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Pair {
    pub(crate) baseline: f64,
    pub(crate) candidate: f64,
}

/// Bounds on a shift: a log ratio or a difference, so that 0 is no change on either scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

/// The candidate against the baseline, over some rounds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Sample {
    pub(crate) metric: Metric,
    pub(crate) scale: Scale,
    pub(crate) rounds: u32,
    /// The mean shift.
    pub(crate) shift: f64,
    /// Of one round's shift, and never under the metric's resolution.
    pub(crate) deviation: f64,
    /// Each cell's mean.
    pub(crate) means: Pair,
    /// The candidate's lowest figure.
    pub(crate) least_candidate: f64,
    /// The cap, if it cut the ratio of some round.
    pub(crate) capped_at: Option<f64>,
}

impl Sample {
    /// `None` without a pair.
    pub(crate) fn new(metric: Metric, scale: Scale, cap: f64, pairs: &[Pair]) -> Option<Sample> {
        if pairs.is_empty() {
            return None;
        }
        let resolution = metric.resolution();
        let bounded = |figure: f64| figure.clamp(0.0, LARGEST_FIGURE);
        let figures = || {
            pairs
                .iter()
                .map(|pair| (bounded(pair.baseline), bounded(pair.candidate)))
        };
        // Each round's shift, and how far one step of the measurement would move it.
        let shifts = || {
            figures().map(|(baseline, candidate)| match scale {
                Scale::Difference => (candidate - baseline, resolution),
                Scale::Ratio => {
                    let least = resolution.max(baseline.max(candidate) / cap);
                    let (baseline, candidate) = (baseline.max(least), candidate.max(least));
                    (
                        (candidate / baseline).ln(),
                        resolution / baseline.min(candidate),
                    )
                }
            })
        };
        let count = pairs.len() as f64;
        let shift = shifts().map(|(shift, _)| shift).sum::<f64>() / count;
        let variance = shifts()
            .map(|(each, _)| (each - shift).powi(2))
            .sum::<f64>()
            / (count - 1.0).max(1.0);
        let least_variance = shifts().map(|(_, step)| step * step).sum::<f64>() / count;

        // One zero would make a geometric mean zero, whatever the other rounds showed.
        let geometric = scale == Scale::Ratio
            && figures().all(|(baseline, candidate)| baseline.min(candidate) > 0.0);
        let mean = |side: fn((f64, f64)) -> f64| match geometric {
            true => (figures().map(side).map(f64::ln).sum::<f64>() / count).exp(),
            false => figures().map(side).sum::<f64>() / count,
        };
        let capped = scale == Scale::Ratio
            && figures().any(|(a, b)| a.max(b) / cap > a.min(b).max(resolution));
        Some(Sample {
            metric,
            scale,
            rounds: pairs.len() as u32,
            shift,
            deviation: variance.max(least_variance).sqrt(),
            means: Pair {
                baseline: mean(|figures| figures.0),
                candidate: mean(|figures| figures.1),
            },
            least_candidate: figures()
                .map(|(_, candidate)| candidate)
                .fold(f64::INFINITY, f64::min),
            capped_at: capped.then_some(cap),
        })
    }

    /// The t interval, widened to reach at least `least_reach` each way. `None` for a single round.
    pub(crate) fn interval(&self, confidence: f64, least_reach: f64) -> Option<Interval> {
        let reach =
            critical_t(self.rounds, confidence)? * self.deviation / f64::from(self.rounds).sqrt();
        let reach = reach.max(least_reach);
        Some(Interval {
            low: self.shift - reach,
            high: self.shift + reach,
        })
    }

    pub(crate) fn is_all_zero(&self) -> bool {
        self.means.baseline == 0.0 && self.means.candidate == 0.0
    }

    /// A shift as users read it: a ratio or a difference.
    pub(crate) fn on_scale(&self, shift: f64) -> f64 {
        match self.scale {
            Scale::Ratio => shift.exp().clamp(1.0 / LARGEST_FIGURE, LARGEST_FIGURE),
            Scale::Difference => shift,
        }
    }

    pub(crate) fn effect(&self, interval: Option<Interval>) -> Effect {
        Effect {
            metric: self.metric,
            scale: self.scale,
            baseline: self.means.baseline,
            candidate: self.means.candidate,
            estimate: self.on_scale(self.shift),
            low: interval.map(|interval| self.on_scale(interval.low)),
            high: interval.map(|interval| self.on_scale(interval.high)),
        }
    }
}

/// Welch's interval, for figures that come in no pairs. It needs two on each side; `None` without
/// one on each.
pub(crate) fn unpaired(
    metric: Metric,
    scale: Scale,
    sides: [&[f64]; 2],
    confidence: f64,
) -> Option<Effect> {
    let resolution = metric.resolution();
    let on_scale = |shift: f64| {
        if scale == Scale::Ratio {
            shift.exp()
        } else {
            shift
        }
    };
    // The mean, its variance and that variance's degrees of freedom.
    let [
        (before, before_variance, before_freedom),
        (after, after_variance, after_freedom),
    ] = sides.map(|figures| {
        let count = figures.len() as f64;
        let shifted = |figure: &f64| {
            if scale == Scale::Ratio {
                figure.max(resolution).ln()
            } else {
                *figure
            }
        };
        let mean = figures.iter().map(shifted).sum::<f64>() / count;
        let variance = figures
            .iter()
            .map(|figure| (shifted(figure) - mean).powi(2))
            .sum::<f64>()
            / (count - 1.0);
        let step = if scale == Scale::Ratio {
            resolution / mean.exp()
        } else {
            resolution
        };
        (mean, variance.max(step * step) / count, count - 1.0)
    });
    let variance = before_variance + after_variance;
    let freedom = variance.powi(2)
        / (before_variance.powi(2) / before_freedom + after_variance.powi(2) / after_freedom);
    let distribution = StudentsT::new(0.0, 1.0, freedom)
        .ok()
        .filter(|_| before_freedom.min(after_freedom) >= 1.0);
    let reach = distribution.map(|it| it.inverse_cdf(0.5 + confidence / 2.0) * variance.sqrt());
    sides
        .iter()
        .all(|figures| !figures.is_empty())
        .then(|| Effect {
            metric,
            scale,
            baseline: on_scale(before),
            candidate: on_scale(after),
            estimate: on_scale(after - before),
            low: reach.map(|reach| on_scale(after - before - reach)),
            high: reach.map(|reach| on_scale(after - before + reach)),
        })
}

/// How many standard errors a two-sided interval reaches. `None` for fewer than two rounds.
pub(crate) fn critical_t(rounds: u32, confidence: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, f64::from(rounds) - 1.0).ok()?;
    Some(distribution.inverse_cdf(0.5 + confidence / 2.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(metric: Metric, figures: &[(f64, f64)]) -> Sample {
        let pairs: Vec<_> = figures
            .iter()
            .map(|&(baseline, candidate)| Pair {
                baseline,
                candidate,
            })
            .collect();
        Sample::new(metric, metric.scale(), RATIO_CAP, &pairs).unwrap()
    }

    #[test]
    fn critical_values_match_the_tables() {
        for (rounds, confidence, t) in [
            (2, 0.95, 12.706),
            (3, 0.99, 9.925),
            (5, 0.995, 5.598),
            (10, 0.95, 2.262),
        ] {
            assert!((critical_t(rounds, confidence).unwrap() - t).abs() < 1e-3);
        }
        assert_eq!(critical_t(1, 0.95), None);
    }

    #[test]
    fn a_ratio_is_of_geometric_means() {
        let sample = sample(
            Metric::WallMs,
            &[(1000.0, 500.0), (4000.0, 1000.0), (2000.0, 2000.0)],
        );
        let effect = sample.effect(sample.interval(0.95, 0.0));
        assert!(
            (effect.baseline - 2000.0).abs() < 1e-6 && (effect.candidate - 1000.0).abs() < 1e-6
        );
        assert!((effect.estimate - 0.5).abs() < 1e-9);
        // The log ratios are -1, -2 and 0 doublings, so their deviation is one doubling.
        assert!((effect.high.unwrap().log2() - (4.3027 / 3f64.sqrt() - 1.0)).abs() < 1e-3);
    }

    #[test]
    fn welchs_interval_matches_the_tables_and_needs_two_figures_on_each_side() {
        let welch = |before: &[f64], after: &[f64]| {
            unpaired(Metric::StallMs, Scale::Difference, [before, after], 0.95)
        };
        // Equal variances of 100 give four degrees of freedom, for which t is 2.776.
        let effect = welch(&[90.0, 100.0, 110.0], &[140.0, 150.0, 160.0]).unwrap();
        assert!((effect.high.unwrap() - (50.0 + 2.7764 * (200.0f64 / 3.0).sqrt())).abs() < 0.01);
        let effect = welch(&[100.0], &[140.0, 160.0]).unwrap();
        assert_eq!((effect.estimate, effect.low), (50.0, None));
        assert_eq!(welch(&[], &[1.0]), None);
    }

    #[test]
    fn equal_figures_keep_the_resolution_as_their_deviation() {
        assert_eq!(sample(Metric::FullGcCount, &[(3.0, 0.0); 3]).deviation, 1.0);
        assert!((sample(Metric::CpuMs, &[(200.0, 100.0); 3]).deviation - 0.1).abs() < 1e-12);
        assert_eq!(
            sample(Metric::PauseTotalMs, &[(0.0, 0.0); 3]).deviation,
            1.0
        );
    }
}
