//! What a user should know of the noise in a run. No trial is ever dropped for it.

use std::fmt;

use super::figures::Noise;
use crate::metric::Metric;
use crate::numbers::{largest, median};
use crate::plan::Plan;
use crate::trial::{Outcome, Trial};
use crate::units::{MIB, Unit};

/// Times the median of its cell.
const MAX_SLOWNESS: f64 = 1.5;

/// `trials` are the numbers of those that were over the limit.
#[derive(Debug, Clone, PartialEq)]
pub enum Warning {
    Disturbed {
        by: Disturbance,
        worst: f64,
        trials: Vec<u32>,
    },
    /// The slowest took `factor` times the cell's median wall time.
    SlowTrials {
        cell: String,
        factor: f64,
        trials: Vec<u32>,
    },
}

/// Each is one figure of [`Noise`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Disturbance {
    OtherLoad,
    Steal,
    Throttling,
    Swapping,
}

impl Warning {
    pub fn code(&self) -> &'static str {
        match self {
            Warning::Disturbed { by, .. } => match by {
                Disturbance::OtherLoad => "other-load",
                Disturbance::Steal => "cpu-steal",
                Disturbance::Throttling => "cpu-throttling",
                Disturbance::Swapping => "swapping",
            },
            Warning::SlowTrials { .. } => "slow-trials",
        }
    }
}

impl Disturbance {
    const ALL: [Disturbance; 4] = [
        Disturbance::OtherLoad,
        Disturbance::Steal,
        Disturbance::Throttling,
        Disturbance::Swapping,
    ];

    /// Its figure, if that is over the limit.
    fn excess(self, noise: &Noise) -> Option<f64> {
        let (figure, limit) = match self {
            Disturbance::OtherLoad => (noise.other_load_share?, 0.15),
            Disturbance::Steal => (noise.steal_share?, 0.05),
            Disturbance::Throttling => (noise.throttled_share?, 0.5),
            Disturbance::Swapping => (noise.swapped_bytes?, 16.0 * MIB as f64),
        };
        (figure > limit).then_some(figure)
    }
}

pub fn warnings(plan: &Plan, trials: &[Trial]) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for by in Disturbance::ALL {
        warnings.extend(disturbed(by, trials));
    }
    for (index, cell) in plan.cells.iter().enumerate() {
        let mut times_ms = Vec::new();
        for trial in trials {
            if trial.cell == index
                && trial.outcome == Outcome::Ok
                && let Some(wall_ms) = trial.measurement.metrics.get(Metric::WallMs)
            {
                times_ms.push((trial.number, wall_ms));
            }
        }
        warnings.extend(slow_trials(&cell.name, &times_ms));
    }
    warnings
}

fn disturbed(by: Disturbance, all: &[Trial]) -> Option<Warning> {
    let mut figures = Vec::new();
    let mut trials = Vec::new();
    for trial in all {
        if let Some(figure) = by.excess(&trial.measurement.noise) {
            figures.push(figure);
            trials.push(trial.number);
        }
    }
    Some(Warning::Disturbed {
        by,
        worst: largest(figures)?,
        trials,
    })
}

/// `times_ms` holds the number and the wall time of each of the cell's trials.
fn slow_trials(cell: &str, times_ms: &[(u32, f64)]) -> Option<Warning> {
    if times_ms.len() < 3 {
        return None;
    }
    let mut figures: Vec<f64> = times_ms.iter().map(|(_, ms)| *ms).collect();
    let slowest_ms = largest(figures.iter().copied())?;
    // Of two middle times the slower counts, so that a cell with two speeds raises no alarm.
    if figures.len().is_multiple_of(2) {
        figures.push(slowest_ms);
    }
    let median_ms = median(figures)?;
    let mut trials = Vec::new();
    for &(number, wall_ms) in times_ms {
        if wall_ms >= MAX_SLOWNESS * median_ms {
            trials.push(number);
        }
    }
    if trials.is_empty() {
        return None;
    }
    Some(Warning::SlowTrials {
        cell: cell.to_owned(),
        factor: slowest_ms / median_ms,
        trials,
    })
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Warning::Disturbed { by, worst, trials } => {
                let (what, next_step) = disturbance(*by, *worst);
                write!(f, "{what}, in {}. {next_step}", which(trials))
            }
            Warning::SlowTrials {
                cell,
                factor,
                trials,
            } => write!(
                f,
                "{cell} took up to {} its median wall time, in {}. Such trials still count. If \
                 the machine was quiet, the job has a long tail: use --rounds 30 to weigh it well.",
                Unit::Factor.show(*factor),
                which(trials),
            ),
        }
    }
}

/// What happened, and what to do about it.
fn disturbance(by: Disturbance, worst: f64) -> (String, &'static str) {
    let share = Unit::Share.show(worst);
    match by {
        Disturbance::OtherLoad => (
            format!("Other programs used up to {share} of the machine's CPU time"),
            "Close them, or use a quieter machine.",
        ),
        Disturbance::Steal => (
            format!("The hypervisor withheld up to {share} of this machine's CPU time"),
            "Use a machine with dedicated CPUs, allow more --rounds, or judge cpu_ms, which that \
             moves less.",
        ),
        Disturbance::Throttling => (
            format!(
                "An executor was held at its CPU quota in up to {share} of the scheduler's periods"
            ),
            "That lengthens pauses. Raise cluster.cpus, unless your cluster has the same quota.",
        ),
        Disturbance::Swapping => (
            format!("The machine swapped up to {}", Unit::Bytes.show(worst)),
            "A collector crawls over a swapped heap. Free some memory, or use smaller heaps.",
        ),
    }
}

fn which(trials: &[u32]) -> String {
    let numbers: Vec<String> = trials.iter().map(u32::to_string).collect();
    match numbers.len() {
        1 => format!("trial {}", numbers[0]),
        2..=4 => format!("trials {}", numbers.join(", ")),
        many => format!("{many} trials"),
    }
}
