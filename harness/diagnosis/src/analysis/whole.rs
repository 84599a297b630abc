//! The diagnosis of all the logs that were given.

use gcbench_logs::Warning;

use super::application::ApplicationAnalysis;
use super::finding::Severity;
use super::jvm::JvmAnalysis;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Analysis {
    pub format: u32,
    pub warnings: Vec<Warning>,
    pub applications: Vec<ApplicationAnalysis>,
    /// One for each JVM.
    pub gc_logs: Vec<JvmAnalysis>,
}

impl Analysis {
    /// `None` if there is no finding.
    pub fn worst_severity(&self) -> Option<Severity> {
        let mut findings = Vec::new();
        for application in &self.applications {
            findings.extend(&application.findings);
        }
        for jvm in &self.gc_logs {
            findings.extend(&jvm.findings);
        }
        findings.iter().map(|finding| finding.severity).max()
    }
}
