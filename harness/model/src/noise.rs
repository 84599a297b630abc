//! What else the machine did during a trial, and what a user should do about it. No trial is ever
//! dropped for it.

use serde::{Deserialize, Serialize};

use crate::metric::Metric;
use crate::plan::Plan;
use crate::trial::{Outcome, Trial};
use crate::units::{MIB, Unit};

const MAX_STEAL_SHARE: f64 = 0.05;
const MAX_OTHER_LOAD_SHARE: f64 = 0.15;
const MAX_THROTTLED_SHARE: f64 = 0.5;
const MAX_SWAPPED_BYTES: f64 = 16.0 * MIB as f64;
/// Times the median of its cell.
const MAX_SLOWNESS: f64 = 1.5;

/// During the measured span. Unknown is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Noise {
    /// Of the machine's CPU time: what a hypervisor gave to others.
    pub steal_share: Option<f64>,
    /// Of the machine's CPU time: what processes outside the run used.
    pub other_load_share: Option<f64>,
    /// Of the scheduler's periods: those in which an executor ran into its CPU quota.
    pub throttled_share: Option<f64>,
    /// In and out, on the whole machine.
    pub swapped_bytes: Option<f64>,
}

struct Disturbance {
    figure: fn(&Noise) -> Option<f64>,
    limit: f64,
    unit: Unit,
    /// With `{}` for the worst figure.
    what: &'static str,
    next_step: &'static str,
}

const DISTURBANCES: [Disturbance; 4] = [
    Disturbance {
        figure: |noise| noise.other_load_share,
        limit: MAX_OTHER_LOAD_SHARE,
        unit: Unit::Share,
        what: "Other programs used up to {} of the machine's CPU time",
        next_step: "Close them, or use a quieter machine.",
    },
    Disturbance {
        figure: |noise| noise.steal_share,
        limit: MAX_STEAL_SHARE,
        unit: Unit::Share,
        what: "The hypervisor withheld up to {} of this machine's CPU time",
        next_step: "Use a machine with dedicated CPUs, allow more --rounds, or judge cpu_ms, which that moves less.",
    },
    Disturbance {
        figure: |noise| noise.throttled_share,
        limit: MAX_THROTTLED_SHARE,
        unit: Unit::Share,
        what: "An executor was held at its CPU quota in up to {} of the scheduler's periods",
        next_step: "That lengthens pauses. Raise cluster.cpus, unless your cluster has the same quota.",
    },
    Disturbance {
        figure: |noise| noise.swapped_bytes,
        limit: MAX_SWAPPED_BYTES,
        unit: Unit::Bytes,
        what: "The machine swapped up to {}",
        next_step: "A collector crawls over a swapped heap. Free some memory, or use smaller heaps.",
    },
];

pub fn warnings(plan: &Plan, trials: &[Trial]) -> Vec<String> {
    let disturbed = DISTURBANCES.iter().filter_map(|disturbance| {
        let figure = |trial: &Trial| {
            (disturbance.figure)(&trial.measurement.noise).filter(|it| *it > disturbance.limit)
        };
        let worst = trials.iter().filter_map(figure).reduce(f64::max)?;
        let what = disturbance
            .what
            .replace("{}", &disturbance.unit.show(worst));
        let which = which(trials.iter().filter(|trial| figure(trial).is_some()));
        Some(format!("{what}, in {which}. {}", disturbance.next_step))
    });
    let outliers = plan.cells.iter().enumerate().filter_map(|(index, cell)| {
        let wall_ms = |trial: &Trial| trial.measurement.metrics.get(Metric::WallMs);
        let own = || trials.iter().filter(move |trial| trial.cell == index && trial.outcome == Outcome::Ok);
        let mut times: Vec<f64> = own().filter_map(wall_ms).collect();
        times.sort_by(f64::total_cmp);
        let (median, slowest) = (*times.get(times.len() / 2)?, *times.last()?);
        let is_slow = |trial: &&Trial| wall_ms(trial).is_some_and(|ms| ms >= MAX_SLOWNESS * median);
        (times.len() >= 3 && slowest >= MAX_SLOWNESS * median).then(|| {
            format!(
                "{} took up to {} its median wall time, in {}. Such trials still count. If the machine was quiet, \
                 the job has a long tail: use --rounds 30 to weigh it well.",
                cell.name,
                Unit::Factor.show(slowest / median),
                which(own().filter(is_slow)),
            )
        })
    });
    disturbed.chain(outliers).collect()
}

fn which<'a>(trials: impl Iterator<Item = &'a Trial>) -> String {
    match &trials
        .map(|trial| trial.number.to_string())
        .collect::<Vec<_>>()[..]
    {
        [only] => format!("trial {only}"),
        few @ [_, _] | few @ [_, _, _] | few @ [_, _, _, _] => format!("trials {}", few.join(", ")),
        many => format!("{} trials", many.len()),
    }
}
