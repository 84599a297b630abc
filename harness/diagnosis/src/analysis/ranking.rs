//! Orders applications and GC logs by how much trouble they show.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::application::ApplicationAnalysis;
use super::finding::{Finding, Severity, gravest_trouble};
use super::jvm::JvmAnalysis;
use super::whole::Analysis;

/// What an analysis is about, worst first.
pub struct Ranking<'a> {
    pub applications: Vec<&'a ApplicationAnalysis>,
    /// The GC logs that belong to no executor.
    pub jvms: Vec<&'a JvmAnalysis>,
}

impl Ranking<'_> {
    pub fn of(analysis: &Analysis) -> Ranking<'_> {
        let mut applications = Vec::new();
        let mut matched_logs = HashSet::new();
        for application in &analysis.applications {
            applications.push(application);
            for executor in &application.executors {
                matched_logs.extend(executor.gc_log);
            }
        }
        let mut jvms = Vec::new();
        for (index, jvm) in analysis.gc_logs.iter().enumerate() {
            if !matched_logs.contains(&index) {
                jvms.push(jvm);
            }
        }
        applications.sort_by_cached_key(|it| Reverse(trouble(&it.findings, it.gc_share)));
        jvms.sort_by_cached_key(|it| Reverse(trouble(&it.findings, it.pause_total_ms)));
        Ranking { applications, jvms }
    }
}

/// `figure` breaks ties. It is never negative, so its bits sort as it does.
fn trouble(findings: &[Finding], figure: Option<f64>) -> (Option<Severity>, Option<u64>) {
    let bits = figure.map(f64::abs).map(f64::to_bits);
    (gravest_trouble(findings), bits)
}
