//! t intervals, on log ratios or on differences: paired by round, or Welch's.

use gcbench_model::method::Method;
use gcbench_model::metric::{Metric, Scale};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::effect::Effect;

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

/// The candidate against the baseline in one round.
struct RoundShift {
    shift: f64,
    /// How far the smallest step of the measurement would move it.
    step: f64,
    is_capped: bool,
}

impl RoundShift {
    fn of(pair: Pair, scale: Scale, resolution: f64, cap: f64) -> RoundShift {
        if scale == Scale::Difference {
            return RoundShift {
                shift: pair.candidate - pair.baseline,
                step: resolution,
                is_capped: false,
            };
        }
        let least_within_cap = pair.baseline.max(pair.candidate) / cap;
        let least = resolution.max(least_within_cap);
        let baseline = pair.baseline.max(least);
        let candidate = pair.candidate.max(least);
        RoundShift {
            shift: (candidate / baseline).ln(),
            step: resolution / baseline.min(candidate),
            is_capped: least_within_cap > pair.baseline.min(pair.candidate).max(resolution),
        }
    }
}

impl Sample {
    /// A round's ratio counts as at most `cap` to one, either way. `None` without a pair.
    pub(crate) fn new(
        method: &Method,
        metric: Metric,
        scale: Scale,
        cap: f64,
        pairs: &[Pair],
    ) -> Option<Sample> {
        if pairs.is_empty() {
            return None;
        }
        let resolution = method.resolution(metric);
        let mut baselines = Vec::with_capacity(pairs.len());
        let mut candidates = Vec::with_capacity(pairs.len());
        let mut shifts = Vec::with_capacity(pairs.len());
        let mut squared_steps = 0.0;
        let mut is_capped = false;
        for pair in pairs {
            let baseline = pair.baseline.clamp(0.0, LARGEST_FIGURE);
            let candidate = pair.candidate.clamp(0.0, LARGEST_FIGURE);
            let round = RoundShift::of(
                Pair {
                    baseline,
                    candidate,
                },
                scale,
                resolution,
                cap,
            );
            baselines.push(baseline);
            candidates.push(candidate);
            shifts.push(round.shift);
            squared_steps += round.step * round.step;
            is_capped |= round.is_capped;
        }
        let least_variance = squared_steps / pairs.len() as f64;

        // One zero would make a geometric mean zero, whatever the other rounds showed.
        let has_zero = baselines.contains(&0.0) || candidates.contains(&0.0);
        let cell_mean = if scale == Scale::Ratio && !has_zero {
            geometric_mean
        } else {
            mean
        };
        Some(Sample {
            metric,
            scale,
            rounds: pairs.len() as u32,
            shift: mean(&shifts),
            deviation: variance(&shifts).max(least_variance).sqrt(),
            means: Pair {
                baseline: cell_mean(&baselines),
                candidate: cell_mean(&candidates),
            },
            least_candidate: candidates.into_iter().fold(f64::INFINITY, f64::min),
            capped_at: is_capped.then_some(cap),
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

    /// Whether it is a ratio of nothing but zeros.
    pub(crate) fn has_no_ratio(&self) -> bool {
        self.scale == Scale::Ratio && self.means.baseline == 0.0 && self.means.candidate == 0.0
    }

    /// Whether the cap on ratios has left the estimate short of what the cells' own means show.
    pub(crate) fn is_understated(&self) -> bool {
        if self.capped_at.is_none() {
            return false;
        }
        let predicted = self.means.baseline * self.on_scale(self.shift);
        if self.shift < 0.0 {
            self.means.candidate <= predicted
        } else {
            self.means.candidate >= predicted
        }
    }

    /// A shift as users read it: a ratio or a difference.
    fn on_scale(&self, shift: f64) -> f64 {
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

/// One side of Welch's interval. On the ratio scale it is of logarithms.
struct UnpairedSide {
    mean: f64,
    variance_of_mean: f64,
    freedom: f64,
}

impl UnpairedSide {
    fn of(figures: &[f64], scale: Scale, resolution: f64) -> UnpairedSide {
        let mut figures = figures.to_vec();
        if scale == Scale::Ratio {
            for figure in &mut figures {
                *figure = figure.max(resolution).ln();
            }
        }
        let count = figures.len() as f64;
        let mean = mean(&figures);
        let step = match scale {
            Scale::Ratio => resolution / mean.exp(),
            Scale::Difference => resolution,
        };
        UnpairedSide {
            mean,
            variance_of_mean: variance(&figures).max(step * step) / count,
            freedom: count - 1.0,
        }
    }
}

/// Welch's interval, for figures that come in no pairs. It needs two on each side; `None` without
/// one on each.
pub(crate) fn unpaired(
    method: &Method,
    metric: Metric,
    scale: Scale,
    [baseline, candidate]: [&[f64]; 2],
    confidence: f64,
) -> Option<Effect> {
    if baseline.is_empty() || candidate.is_empty() {
        return None;
    }
    let baseline = UnpairedSide::of(baseline, scale, method.resolution(metric));
    let candidate = UnpairedSide::of(candidate, scale, method.resolution(metric));
    let shift = candidate.mean - baseline.mean;
    let reach = welch_reach(&baseline, &candidate, confidence);
    let on_scale = match scale {
        Scale::Ratio => f64::exp,
        Scale::Difference => std::convert::identity,
    };
    Some(Effect {
        metric,
        scale,
        baseline: on_scale(baseline.mean),
        candidate: on_scale(candidate.mean),
        estimate: on_scale(shift),
        low: reach.map(|reach| on_scale(shift - reach)),
        high: reach.map(|reach| on_scale(shift + reach)),
    })
}

fn welch_reach(one: &UnpairedSide, other: &UnpairedSide, confidence: f64) -> Option<f64> {
    if one.freedom.min(other.freedom) < 1.0 {
        return None;
    }
    let variance = one.variance_of_mean + other.variance_of_mean;
    let freedom = variance.powi(2)
        / (one.variance_of_mean.powi(2) / one.freedom
            + other.variance_of_mean.powi(2) / other.freedom);
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok()?;
    Some(distribution.inverse_cdf(0.5 + confidence / 2.0) * variance.sqrt())
}

/// How many standard errors a two-sided interval reaches. `None` for fewer than two rounds.
pub(crate) fn critical_t(rounds: u32, confidence: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, f64::from(rounds) - 1.0).ok()?;
    Some(distribution.inverse_cdf(0.5 + confidence / 2.0))
}

pub(crate) fn mean(figures: &[f64]) -> f64 {
    figures.iter().sum::<f64>() / figures.len() as f64
}

pub(crate) fn geometric_mean(figures: &[f64]) -> f64 {
    let logarithms = figures.iter().copied().map(f64::ln);
    (logarithms.sum::<f64>() / figures.len() as f64).exp()
}

/// Zero for a single figure.
fn variance(figures: &[f64]) -> f64 {
    let mean = mean(figures);
    let mut squares = 0.0;
    for figure in figures {
        squares += (figure - mean).powi(2);
    }
    squares / (figures.len() as f64 - 1.0).max(1.0)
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
        Sample::new(&Method::current(), metric, metric.scale(), 100.0, &pairs).unwrap()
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
            unpaired(
                &Method::current(),
                Metric::StallMs,
                Scale::Difference,
                [before, after],
                0.95,
            )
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
