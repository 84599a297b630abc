//! The two kinds of time that a run depends on.

use std::time::{Duration, Instant};

use jiff::Timestamp;

pub(crate) trait Clock {
    /// What Spark writes into its logs. It jumps when the machine sleeps or its clock is set.
    fn time_of_day(&self) -> Timestamp;

    /// How long the machine has been awake since the run began. It never jumps.
    fn elapsed(&self) -> Duration;
}

pub(crate) struct SystemClock {
    started: Instant,
}

impl SystemClock {
    pub(crate) fn start() -> SystemClock {
        SystemClock {
            started: Instant::now(),
        }
    }
}

impl Clock for SystemClock {
    fn time_of_day(&self) -> Timestamp {
        Timestamp::now()
    }

    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }
}
