//! A finding in the making.

use crate::analysis::{Finding, Severity};

pub(crate) struct Suspect {
    pub(crate) finding: Finding,
    /// As in `stage 3` or `executor 1`.
    pub(crate) place: String,
    /// False for what costs time but is not a GC problem.
    pub(crate) is_gc: bool,
    /// Ends the evidence.
    pub(crate) disclaimer: &'static str,
    stake_ms: f64,
    measured: bool,
}

impl Suspect {
    pub(crate) fn new(place: String, severity: Severity, stake_ms: f64, is_gc: bool) -> Self {
        Self {
            finding: Finding {
                severity,
                ..Finding::default()
            },
            place,
            is_gc,
            disclaimer: "",
            stake_ms,
            measured: true,
        }
    }

    pub(crate) fn says(
        mut self,
        title: String,
        evidence: String,
        advice: impl Into<String>,
    ) -> Self {
        self.finding.title = title;
        self.finding.evidence = evidence + self.disclaimer;
        self.finding.advice = advice.into();
        self
    }

    pub(crate) fn tests(
        mut self,
        settings: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Self {
        self.finding.experiment.extend(
            settings
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value)),
        );
        self
    }

    pub(crate) fn on_executor(mut self, id: &str) -> Self {
        self.finding.executor = Some(id.to_owned());
        self
    }

    /// What the logs only suggest weighs less than what they measure.
    pub(crate) fn inferred(self, inferred: bool) -> Self {
        Self {
            measured: !inferred,
            ..self
        }
    }

    pub(crate) fn weight(&self) -> (bool, Severity, bool, u64) {
        (
            self.is_gc,
            self.finding.severity,
            self.measured,
            self.stake_ms as u64,
        )
    }
}
