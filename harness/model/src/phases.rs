//! Where a trial's time went.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::measure::{Span, TrialLogs};

/// They follow one another, and add up to the trial's time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Phases {
    /// Until `spark-submit` starts. After a failed trial this includes a new cluster.
    pub launch_ms: u64,
    /// Until the first executor's JVM starts.
    pub driver_start_ms: u64,
    /// Until the executors have registered.
    pub registration_ms: u64,
    /// Until the first measured job starts.
    pub setup_ms: u64,
    pub span_ms: u64,
    /// Until the executors are gone and the logs are in the run folder.
    pub teardown_ms: u64,
    pub reading_ms: u64,
}

/// The moments of a trial that only the runner sees.
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    pub started: Timestamp,
    pub submitted: Timestamp,
    pub collected: Timestamp,
    pub read: Timestamp,
}

impl Phases {
    pub const LABELS: [&str; 7] = [
        "Launch",
        "Driver start",
        "Executor registration",
        "Set-up",
        "Measured span",
        "Teardown",
        "Reading logs",
    ];

    /// `None` if the logs do not reach the measured span.
    pub fn of(moments: &Moments, span: &Span, logs: &TrialLogs) -> Option<Phases> {
        let jvm_start_ms = logs
            .gc
            .values()
            .filter_map(|log| log.epoch_offset_ms)
            .map(|ms| ms as i64)
            .min()?;
        let added = logs
            .application
            .as_ref()?
            .executors
            .iter()
            .filter_map(|executor| executor.added_at_ms);
        let registered_ms = added.filter(|at_ms| *at_ms <= span.start_ms).max()?;
        let [started_ms, submitted_ms, collected_ms, read_ms] = [
            moments.started,
            moments.submitted,
            moments.collected,
            moments.read,
        ]
        .map(Timestamp::as_millisecond);
        // An engine in a VM has a clock of its own, which must not make a phase negative.
        let by_spark = [jvm_start_ms, registered_ms, span.start_ms, span.end_ms]
            .map(|at_ms| at_ms.min(collected_ms));
        let ends = [
            submitted_ms,
            by_spark[0],
            by_spark[1],
            by_spark[2],
            by_spark[3],
            collected_ms,
            read_ms,
        ];
        let mut reached_ms = started_ms;
        Some(Phases::from_array(ends.map(|end_ms| {
            let length_ms = (end_ms - reached_ms).max(0);
            reached_ms += length_ms;
            length_ms as u64
        })))
    }

    /// `None` of none.
    pub fn mean(all: &[Phases]) -> Option<Phases> {
        let mean = |index| {
            all.iter()
                .map(|phases| phases.to_array()[index])
                .sum::<u64>()
                / all.len() as u64
        };
        (!all.is_empty()).then(|| Phases::from_array(std::array::from_fn(mean)))
    }

    /// In the order of [`Phases::LABELS`].
    pub fn to_array(self) -> [u64; 7] {
        let Phases {
            launch_ms,
            driver_start_ms,
            registration_ms,
            setup_ms,
            span_ms,
            teardown_ms,
            reading_ms,
        } = self;
        [
            launch_ms,
            driver_start_ms,
            registration_ms,
            setup_ms,
            span_ms,
            teardown_ms,
            reading_ms,
        ]
    }

    fn from_array(lengths: [u64; 7]) -> Phases {
        let [
            launch_ms,
            driver_start_ms,
            registration_ms,
            setup_ms,
            span_ms,
            teardown_ms,
            reading_ms,
        ] = lengths;
        Phases {
            launch_ms,
            driver_start_ms,
            registration_ms,
            setup_ms,
            span_ms,
            teardown_ms,
            reading_ms,
        }
    }
}
