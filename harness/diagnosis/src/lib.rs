//! Logs -> whether GC is the problem, why, and what to try.

pub mod analysis;
mod application;
mod case;
mod freeze;
mod headline;
mod jvm;
mod pairing;
mod path;
mod pressure;
pub mod rivals;
mod rules;
mod setup;
mod suggest;

use std::collections::HashMap;
use std::path::PathBuf;

use gcbench_logs::event::Application;
use gcbench_logs::gc::GcLog;
use gcbench_logs::{Found, Warning};
use gcbench_model::measure::TrialLogs;
use gcbench_model::run::FORMAT;

pub use self::suggest::{Suggestion, suggest};
use crate::analysis::Analysis;
use crate::jvm::JvmLog;

/// The logs to diagnose together.
#[derive(Debug, Default)]
pub struct Logs {
    applications: Vec<(PathBuf, Application)>,
    jvms: Vec<JvmLog>,
    /// Indices into `jvms`.
    by_fingerprint: HashMap<jvm::Fingerprint, Vec<usize>>,
    warnings: Vec<Warning>,
}

impl Logs {
    pub fn add(&mut self, found: Found) {
        match found {
            Found::Application {
                source,
                mut application,
            } => {
                for warning in application.warnings.iter().cloned() {
                    let source = source.clone();
                    self.warnings.push(Warning::EventLog { source, warning });
                }
                application.tasks.shrink_to_fit();
                self.applications.push((source.into(), *application));
            }
            Found::GcLogs { source, logs } => {
                for log in logs {
                    for warning in log.warnings.iter().cloned() {
                        let source = source.clone();
                        self.warnings.push(Warning::GcLog { source, warning });
                    }
                    self.add_jvm(source.clone().into(), log);
                }
            }
            Found::Warning(warning) => self.warnings.push(warning),
        }
    }

    /// Each application with those GC logs that are surely its executors', and the warnings.
    pub fn into_trials(self) -> (Vec<(PathBuf, TrialLogs)>, Vec<Warning>) {
        let pairings = pairing::pair(&self.applications, &self.jvms);
        let trial =
            |((source, application), pairing): ((PathBuf, Application), pairing::Pairing)| {
                let on_its_clock = pairing
                    .members
                    .iter()
                    .filter(|member| member.epoch_offset_ms.is_some());
                let gc = on_its_clock.filter_map(|member| {
                    let id = &application.executors[member.executor? as usize].id;
                    (id != "driver").then(|| (id.clone(), self.jvms[member.index].log.clone()))
                });
                (
                    source,
                    TrialLogs {
                        gc: gc.collect(),
                        application: Some(application),
                        samples: Vec::new(),
                    },
                )
            };
        (
            self.applications
                .into_iter()
                .zip(pairings)
                .map(trial)
                .collect(),
            self.warnings,
        )
    }

    /// Of two logs of one JVM, keeps the one that tells more.
    fn add_jvm(&mut self, source: PathBuf, log: GcLog) {
        let alike = self
            .by_fingerprint
            .entry(jvm::fingerprint(&log))
            .or_default();
        let same = alike
            .iter()
            .copied()
            .find(|&index| jvm::is_same_run(&self.jvms[index].log, &log));
        alike.extend(same.is_none().then_some(self.jvms.len()));
        let detail = |log: &GcLog| {
            (
                log.pauses.len(),
                log.epoch_offset_ms.is_some(),
                log.max_heap_bytes.is_some(),
            )
        };
        match same.map(|index| &mut self.jvms[index]) {
            Some(known) if detail(&log) > detail(&known.log) => {
                known
                    .copies
                    .push(std::mem::replace(&mut known.source, source));
                known.log = log;
            }
            Some(known) => known.copies.push(source),
            None => self.jvms.push(JvmLog {
                source,
                copies: Vec::new(),
                log,
            }),
        }
    }
}

/// Applications and GC logs come out in the order in which they were added.
pub fn analyze(logs: Logs) -> Analysis {
    let pairings = pairing::pair(&logs.applications, &logs.jvms);
    let mut gc_logs: Vec<_> = logs
        .jvms
        .iter()
        .map(|jvm| jvm::figures(&jvm.source, &jvm.log))
        .collect();
    let mut is_matched = vec![false; gc_logs.len()];
    let mut applications = Vec::with_capacity(pairings.len());
    for ((source, application), pairing) in logs.applications.into_iter().zip(pairings) {
        for member in &pairing.members {
            is_matched[member.index] = true;
            let jvm = &mut gc_logs[member.index];
            jvm.app_id.clone_from(&application.app_id);
            jvm.executor = member
                .executor
                .map(|index| application.executors[index as usize].id.clone());
            jvm.timeline.executor = jvm.executor.clone().unwrap_or_default();
        }
        applications.push(application::analyze(
            &source,
            &application,
            pairing,
            &logs.jvms,
        ));
    }
    for ((analysis, jvm), is_matched) in gc_logs.iter_mut().zip(&logs.jvms).zip(is_matched) {
        if !is_matched {
            analysis.findings = jvm::causes(&jvm.log);
        }
        analysis.headline = headline::of_jvm(analysis);
        let pressure = headline::pressure_finding(analysis).filter(|_| !is_matched);
        analysis.findings.splice(..0, pressure);
    }
    Analysis {
        format: FORMAT,
        warnings: logs.warnings,
        applications,
        gc_logs,
    }
}
