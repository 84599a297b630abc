//! Diagnoses all the logs: each application with its executors' GC logs, and the other GC logs
//! alone.

use gcbench_model::run::FORMAT;

use crate::analysis::Analysis;
use crate::logs::Logs;
use crate::{application, headline, jvm, pairing};

/// Applications and GC logs come out in the order in which they were added.
pub fn analyze(logs: Logs) -> Analysis {
    let mut gc_logs = Vec::with_capacity(logs.jvms.len());
    for jvm in &logs.jvms {
        gc_logs.push(jvm::figures(&jvm.source, &jvm.log));
    }

    let pairings = pairing::pair(&logs.applications, &logs.jvms);
    let mut is_matched = vec![false; gc_logs.len()];
    let mut applications = Vec::with_capacity(pairings.len());
    for ((source, application), pairing) in logs.applications.into_iter().zip(pairings) {
        for matched in &pairing.logs {
            is_matched[matched.index] = true;
            let jvm = &mut gc_logs[matched.index];
            jvm.app_id.clone_from(&application.app_id);
            if let Some(executor) = matched.executor {
                let id = &application.executors[executor as usize].id;
                jvm.executor = Some(id.clone());
                jvm.timeline.executor.clone_from(id);
            }
        }
        applications.push(application::analyze(&source, &application, pairing));
    }

    for (index, figures) in gc_logs.iter_mut().enumerate() {
        if !is_matched[index] {
            figures.findings = jvm::findings(figures, &logs.jvms[index].log);
        }
        figures.headline = headline::of_jvm(figures);
    }
    Analysis {
        format: FORMAT,
        warnings: logs.warnings,
        applications,
        gc_logs,
    }
}
