//! The error rates and the power in docs/method.md, from seeded runs through the real schedule and
//! verdicts.

use std::f64::consts::TAU;

use gcbench_model::claim::{Expect, Margin};
use gcbench_model::metric::Metric;
use gcbench_model::run::Run;
use gcbench_model::trial::Trial;
use gcbench_verdict::judge::judge;
use gcbench_verdict::summary::Verdict;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fixtures::{NEW, OLD, effect, measured, play_within, run};

const QUICK_RUNS: u32 = 1000;
const LIMIT_RUNS: u32 = 10_000;
const FULL_RUNS: u32 = 100_000;

/// From `gcbench run caching --set cache=objects --set params.passes=1 --rounds 40 --runner
/// docker`.
const RECORDED: &str = include_str!("../fixtures/forty-trials.csv");

#[derive(Debug, Clone, Copy)]
struct Case {
    expect: Expect,
    by: f64,
    /// The true ratio of geometric means.
    ratio: f64,
    /// The deviation of a trial's log time.
    noise: f64,
    /// How much slower each trial is than the one before.
    drift: f64,
    /// The cell in which a fifth of the trials take 1.5 times as long.
    long_tail: Option<usize>,
    rounds: Option<u32>,
    is_extended: bool,
    /// `--budget`, in trials of the baseline's usual length.
    budget: Option<f64>,
    /// Draws each trial from the real ones in `RECORDED`, in place of `noise`.
    resampled: Option<Metric>,
}

const ON_THE_LINE: Case = Case {
    expect: Expect::Lower,
    by: 0.25,
    ratio: 0.75,
    noise: 0.08,
    drift: 0.0,
    long_tail: None,
    rounds: None,
    is_extended: false,
    budget: None,
    resampled: None,
};
const LONG_TAIL: Case = Case {
    long_tail: Some(NEW),
    ..ON_THE_LINE
};
const GATE: Case = Case {
    expect: Expect::NoHigher,
    by: 0.15,
    ratio: 1.0,
    ..ON_THE_LINE
};
const EXTENDED: Case = Case {
    is_extended: true,
    ..GATE
};
const EXTENDED_ON_THE_LINE: Case = Case {
    ratio: 1.15,
    ..EXTENDED
};
const REAL_WALL: Case = Case {
    resampled: Some(Metric::WallMs),
    ..ON_THE_LINE
};
const REAL_PAUSES: Case = Case {
    resampled: Some(Metric::PauseTotalMs),
    ..ON_THE_LINE
};

/// Shares of the runs, and their mean length.
#[derive(Debug, Default)]
struct Rates {
    confirmed: f64,
    refuted: f64,
    at_first_look: f64,
    rounds: f64,
}

#[derive(Debug, Clone, Copy)]
enum Promise {
    DecidedAtMost(f64),
    ConfirmedAtLeast(f64),
    RefutedAtLeast(f64),
    AtFirstLookAtLeast(f64),
}

use Promise::{AtFirstLookAtLeast, ConfirmedAtLeast, DecidedAtMost, RefutedAtLeast};

const PROMISES: [(&str, Case, Promise); 11] = [
    ("on the line", ON_THE_LINE, DecidedAtMost(0.025)),
    (
        "on the line, drift",
        Case {
            drift: 0.02,
            ..ON_THE_LINE
        },
        DecidedAtMost(0.025),
    ),
    (
        "on the line, --rounds 5",
        Case {
            rounds: Some(5),
            ..ON_THE_LINE
        },
        DecidedAtMost(0.025),
    ),
    ("long tail in the candidate", LONG_TAIL, DecidedAtMost(0.05)),
    (
        "long tail in the baseline",
        Case {
            long_tail: Some(OLD),
            ..ON_THE_LINE
        },
        DecidedAtMost(0.05),
    ),
    (
        "twofold",
        Case {
            ratio: 0.5,
            ..ON_THE_LINE
        },
        ConfirmedAtLeast(0.999),
    ),
    (
        "fourfold",
        Case {
            ratio: 0.25,
            ..ON_THE_LINE
        },
        AtFirstLookAtLeast(0.93),
    ),
    (
        "identical, 20%",
        Case { by: 0.2, ..GATE },
        ConfirmedAtLeast(0.97),
    ),
    ("identical, 15%", GATE, ConfirmedAtLeast(0.85)),
    (
        "identical, 10%",
        Case { by: 0.1, ..GATE },
        ConfirmedAtLeast(0.5),
    ),
    (
        "40% slower, 15%",
        Case { ratio: 1.4, ..GATE },
        RefutedAtLeast(0.99),
    ),
];

const BUDGETS: [(&str, Case, Promise); 4] = [
    (
        "on the line, budget for 3 rounds",
        Case {
            budget: Some(6.5),
            ..ON_THE_LINE
        },
        DecidedAtMost(0.025),
    ),
    (
        "on the line, budget for 6 rounds",
        Case {
            budget: Some(12.0),
            ..ON_THE_LINE
        },
        DecidedAtMost(0.025),
    ),
    (
        "long tail, budget for 4 rounds",
        Case {
            budget: Some(8.5),
            ..LONG_TAIL
        },
        DecidedAtMost(0.05),
    ),
    (
        "long tail, budget for 7 rounds",
        Case {
            budget: Some(14.0),
            ..LONG_TAIL
        },
        DecidedAtMost(0.05),
    ),
];

const GATES: [(&str, Case, Promise); 9] = [
    (
        "gate, on the line",
        EXTENDED_ON_THE_LINE,
        DecidedAtMost(0.035),
    ),
    (
        "gate, long tail in the candidate",
        Case {
            long_tail: Some(NEW),
            ..EXTENDED_ON_THE_LINE
        },
        DecidedAtMost(0.05),
    ),
    (
        "gate, long tail in the baseline",
        Case {
            long_tail: Some(OLD),
            ..EXTENDED_ON_THE_LINE
        },
        DecidedAtMost(0.05),
    ),
    (
        "gate, budget for 18 rounds",
        Case {
            budget: Some(40.0),
            ..EXTENDED_ON_THE_LINE
        },
        DecidedAtMost(0.035),
    ),
    ("gate, identical", EXTENDED, ConfirmedAtLeast(0.99)),
    (
        "gate, identical, 10%",
        Case {
            by: 0.1,
            ..EXTENDED
        },
        ConfirmedAtLeast(0.9),
    ),
    (
        "gate, identical, 12% noise",
        Case {
            noise: 0.12,
            ..EXTENDED
        },
        ConfirmedAtLeast(0.9),
    ),
    (
        "gate, 40% slower",
        Case {
            ratio: 1.4,
            ..EXTENDED
        },
        RefutedAtLeast(0.99),
    ),
    (
        "gate, 40% slower, 12% noise",
        Case {
            ratio: 1.4,
            noise: 0.12,
            ..EXTENDED
        },
        RefutedAtLeast(0.99),
    ),
];

const REAL_TRIALS: [(&str, Case, Promise); 4] = [
    (
        "real wall times, on the line",
        REAL_WALL,
        DecidedAtMost(0.05),
    ),
    (
        "real pause totals, on the line",
        REAL_PAUSES,
        DecidedAtMost(0.05),
    ),
    (
        "real wall times, twofold",
        Case {
            ratio: 0.5,
            ..REAL_WALL
        },
        ConfirmedAtLeast(0.95),
    ),
    (
        "real pause totals, twofold",
        Case {
            ratio: 0.5,
            ..REAL_PAUSES
        },
        ConfirmedAtLeast(0.95),
    ),
];

const LIMITS: [(&str, Case, Promise); 5] = [
    (
        "identical, same within 15%",
        Case {
            expect: Expect::Same,
            ..GATE
        },
        ConfirmedAtLeast(0.79),
    ),
    (
        "identical, same within 10%",
        Case {
            expect: Expect::Same,
            by: 0.1,
            ..GATE
        },
        ConfirmedAtLeast(0.23),
    ),
    (
        "long tail, 3% noise",
        Case {
            noise: 0.03,
            ..LONG_TAIL
        },
        DecidedAtMost(0.12),
    ),
    (
        "long tail, --rounds 5",
        Case {
            rounds: Some(5),
            ..LONG_TAIL
        },
        DecidedAtMost(0.05),
    ),
    (
        "long tail, --rounds 30",
        Case {
            rounds: Some(30),
            ..LONG_TAIL
        },
        DecidedAtMost(0.05),
    ),
];

fn recorded(metric: Metric) -> Vec<f64> {
    let mut rows = RECORDED.lines().map(|line| line.split(','));
    let column = rows
        .next()
        .unwrap()
        .position(|name| name == metric.name())
        .unwrap();
    rows.map(|mut row| row.nth(column).unwrap().parse().unwrap())
        .collect()
}

fn simulate(case: Case, runs: u32) -> Rates {
    let (metric, figures) = (
        case.resampled.unwrap_or(Metric::WallMs),
        case.resampled.map(recorded),
    );
    let claim = effect(metric, case.expect, Margin::Relative(case.by));
    let mut run = Run {
        rounds: case.rounds,
        extended_looks: case.is_extended,
        ..run(2, vec![claim])
    };
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut rates = Rates::default();
    for seed in 0..runs {
        run.seed = seed.into();
        let mut machine_ms = 10_000.0;
        let trials = play_within(
            &run,
            case.budget.map(|trials| (trials * machine_ms) as u64),
            |slot| {
                let [radius, angle, tail]: [f64; 3] = std::array::from_fn(|_| random.random());
                let normal = (-2.0 * (1.0 - radius).ln()).sqrt() * (TAU * angle).cos();
                machine_ms *= 1.0 + case.drift;
                let drawn_ms = figures
                    .as_ref()
                    .map(|figures| figures[(radius * figures.len() as f64) as usize]);
                let mut ms = drawn_ms.unwrap_or(machine_ms * (case.noise * normal).exp())
                    * [1.0, case.ratio][slot.cell];
                if case.long_tail == Some(slot.cell) {
                    // The divisor leaves the cell's geometric mean where it was.
                    ms *= if tail < 0.2 { 1.5 } else { 1.0 } / 1.5f64.powf(0.2);
                }
                // The time that the budget sees is the very figure that is judged, which is the
                // worst case for it.
                Trial {
                    elapsed_ms: ms as u64,
                    ..measured(metric, ms)
                }
            },
        );
        let result = judge(&run, &trials).remove(0);
        let share = |happened: bool| f64::from(happened) / f64::from(runs);
        rates.confirmed += share(result.verdict == Verdict::Confirmed);
        rates.refuted += share(result.verdict == Verdict::Refuted);
        rates.at_first_look += share(result.rounds == 3);
        rates.rounds += f64::from(result.rounds) / f64::from(runs);
    }
    rates
}

/// Allows for the simulation's own error.
fn assert_kept(name: &str, promise: Promise, rates: &Rates, runs: u32) {
    let (promised, shortfall) = match promise {
        DecidedAtMost(share) => (share, rates.confirmed + rates.refuted - share),
        ConfirmedAtLeast(share) => (share, share - rates.confirmed),
        RefutedAtLeast(share) => (share, share - rates.refuted),
        AtFirstLookAtLeast(share) => (share, share - rates.at_first_look),
    };
    let standard_error = (promised * (1.0 - promised) / f64::from(runs)).sqrt();
    assert!(
        shortfall <= 2.5 * standard_error,
        "{name}: {promise:?}, but {rates:?}"
    );
}

#[test]
fn the_method_keeps_its_promises() {
    for (name, case, promise) in PROMISES.into_iter().chain(BUDGETS).chain(REAL_TRIALS) {
        assert_kept(name, promise, &simulate(case, QUICK_RUNS), QUICK_RUNS);
    }
}

#[test]
fn gates_keep_their_promises() {
    for (name, case, promise) in GATES {
        assert_kept(
            name,
            promise,
            &simulate(case, QUICK_RUNS / 4),
            QUICK_RUNS / 4,
        );
    }
}

fn print_row(name: &str, case: Case, runs: u32) -> Rates {
    let rates = simulate(case, runs);
    let [confirmed, refuted, early] =
        [rates.confirmed, rates.refuted, rates.at_first_look].map(|it| it * 100.0);
    let rounds = rates.rounds;
    println!(
        "{name:34} {confirmed:6.2}% confirmed {refuted:6.2}% refuted {rounds:4.1} rounds \
         {early:3.0}% at 3"
    );
    rates
}

#[test]
#[ignore = "prints a table of docs/method.md; takes minutes"]
fn table_of_promises() {
    for (name, case, promise) in PROMISES {
        assert_kept(name, promise, &print_row(name, case, FULL_RUNS), FULL_RUNS);
    }
}

#[test]
#[ignore = "prints a table of docs/method.md"]
fn table_of_gates() {
    for (name, case, promise) in GATES {
        assert_kept(
            name,
            promise,
            &print_row(name, case, LIMIT_RUNS),
            LIMIT_RUNS,
        );
    }
}

#[test]
#[ignore = "prints a table of docs/method.md"]
fn table_of_other_cases() {
    for (name, case, promise) in LIMITS.into_iter().chain(BUDGETS).chain(REAL_TRIALS) {
        assert_kept(
            name,
            promise,
            &print_row(name, case, LIMIT_RUNS),
            LIMIT_RUNS,
        );
    }
}
