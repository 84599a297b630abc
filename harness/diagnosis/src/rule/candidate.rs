//! What a rule saw at one place. The worst of a rule's candidates becomes its finding.

use std::collections::BTreeMap;

use super::cost::Cost;
use crate::analysis::{Message, Place, Severity};

pub(crate) struct Candidate {
    pub(crate) cost: Cost,
    pub(crate) title: Message,
    pub(crate) evidence: Vec<Message>,
    pub(crate) advice: Vec<Message>,
    pub(crate) experiment: BTreeMap<String, String>,
    /// The id of the executor that is at fault.
    pub(crate) executor: Option<String>,
    /// What the logs only suggest weighs less than what they measure.
    pub(crate) is_inferred: bool,
}

impl Candidate {
    pub(crate) fn new(cost: Cost, title: Message) -> Candidate {
        let executor = match &cost.place {
            Place::Executor(id) => Some(id.clone()),
            _ => None,
        };
        Candidate {
            cost,
            title,
            evidence: Vec::new(),
            advice: Vec::new(),
            experiment: BTreeMap::new(),
            executor,
            is_inferred: false,
        }
    }

    /// Adds a scenario setting that would test the advice.
    pub(crate) fn test_with(&mut self, setting: &str, value: impl ToString) {
        let value = value.to_string();
        self.experiment.insert(setting.to_owned(), value);
    }

    /// The greater is the worse.
    pub(crate) fn weight(&self) -> (bool, Severity, bool, u64) {
        (
            self.cost.explains_gc(),
            self.cost.severity,
            !self.is_inferred,
            self.cost.lost_ms as u64,
        )
    }
}
