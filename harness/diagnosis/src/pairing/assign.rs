//! Gives each GC log the executor that is surely its own. No executor is given twice.

use std::collections::HashMap;

use super::index::{Index, JvmLog, Named, Owner, only};

/// `named` and the result have one entry for each of `jvms`.
pub(super) fn owners(index: &Index<'_>, named: &[Named], jvms: &[JvmLog]) -> Vec<Option<Owner>> {
    let mut owners = vec![None; jvms.len()];

    let mut logs_by_path = HashMap::<Owner, Vec<usize>>::new();
    let mut unnamed_logs = Vec::new();
    for (number, jvm) in jvms.iter().enumerate() {
        match index.owner_by_path(&named[number], &jvm.log) {
            Some(owner) => logs_by_path.entry(owner).or_default().push(number),
            None => unnamed_logs.push(number),
        }
    }
    for (&owner, logs) in &mut logs_by_path {
        if logs.len() > 1 {
            logs.retain(|&number| index.clock_fits(&jvms[number].log, owner));
        }
        if let Some(number) = only(logs) {
            owners[number] = Some(owner);
        }
    }

    // The clock decides only if the log fits one free executor, and no other log fits that one.
    let mut fitting_logs = HashMap::<Owner, usize>::new();
    let mut sole_fits = Vec::new();
    for number in unnamed_logs {
        let mut free = index.owners_by_clock(&named[number], &jvms[number].log);
        free.retain(|owner| !logs_by_path.contains_key(owner));
        for &owner in &free {
            *fitting_logs.entry(owner).or_default() += 1;
        }
        if let Some(owner) = only(&free) {
            sole_fits.push((number, owner));
        }
    }
    for (number, owner) in sole_fits {
        if fitting_logs[&owner] == 1 {
            owners[number] = Some(owner);
        }
    }
    owners
}
