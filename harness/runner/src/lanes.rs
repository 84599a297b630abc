//! Fits a plan to the machine, and divides that among the trials that `--jobs` runs side by side.

use gcbench_model::plan::Plan;
use gcbench_model::run::Machine;
use gcbench_model::units::{MIB, Unit};

use crate::backend::{Description, Lane};
use crate::error::{Error, Result};

/// For a lane's master, its workers and what the driver needs beside its heap.
const DAEMONS_BYTES: u64 = 768 * MIB;

pub(crate) fn divide(plan: &Plan, backend: &Description, jobs: u32) -> Result<Vec<Lane>> {
    if backend.capabilities.runs_executors {
        require_memory(plan, &backend.machine)?;
    } else if jobs > 1 {
        let message = "--jobs cannot divide a cluster that is not gcbench's own";
        return Err(Error::Input(message.into()));
    }
    if jobs == 1 {
        return Ok(vec![Lane::default()]);
    }
    let usable_cpus = backend.cpu_ids.len().min(backend.machine.cpus as usize);
    require_room(plan, usable_cpus as u64, backend.machine.memory_bytes, jobs)?;

    // A lane without a cell in any round would only take CPUs from the others.
    let count = jobs.min(plan.cells.len() as u32);
    let shares = backend.cpu_ids.chunks_exact(usable_cpus / count as usize);
    let mut lanes = Vec::new();
    for (number, share) in (0..count).zip(shares) {
        let mut cpus = share.to_vec();
        cpus.sort_unstable();
        lanes.push(Lane {
            number,
            cpus: Some(cpus),
        });
    }
    Ok(lanes)
}

/// Any cell may run on any lane, so each lane must hold the largest.
fn require_room(plan: &Plan, usable_cpus: u64, memory_bytes: u64, jobs: u32) -> Result<()> {
    let (mut cpus, mut bytes) = (1, 0);
    for cell in &plan.cells {
        let cluster = &cell.settings.cluster;
        cpus = cpus.max(u64::from(cluster.executors) * cluster.cpus.ceil() as u64);
        bytes = bytes.max(cluster.total_memory_bytes() + DAEMONS_BYTES);
    }
    let most = (usable_cpus / cpus).min(memory_bytes / bytes).max(1);
    if u64::from(jobs) <= most {
        return Ok(());
    }
    Err(Error::Input(format!(
        "--jobs {jobs} is more than this machine can hold. Each trial needs {cpus} of its \
         {usable_cpus} CPUs and {} of its {}, so the most is --jobs {most}",
        Unit::Bytes.show(bytes as f64),
        Unit::Bytes.show(memory_bytes as f64),
    )))
}

/// A trial that swaps, or that the kernel kills for the machine's sake, would be blamed on its
/// settings.
fn require_memory(plan: &Plan, machine: &Machine) -> Result<()> {
    let mut largest = (0, "");
    for cell in &plan.cells {
        largest = largest.max((cell.settings.cluster.total_memory_bytes(), &cell.name));
    }
    let (bytes, cell) = largest;
    if bytes <= machine.memory_bytes {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the cell `{cell}` of {} needs {} for its executors and its driver, and this machine has \
         {}. Lower cluster.executors or cluster.heap with --set, leave that cell out, or use your \
         own cluster with --master",
        plan.scenario,
        Unit::Bytes.show(bytes as f64),
        Unit::Bytes.show(machine.memory_bytes as f64),
    )))
}

#[cfg(test)]
mod tests {
    use gcbench_model::units::GIB;
    use gcbench_scenario::{self as scenario, Request};

    use super::*;

    fn divided(memory_gib: u64, jobs: u32) -> Result<Vec<Option<Vec<usize>>>> {
        let text = "[workload]\napp = \"a.py\"\n[matrix]\ncluster.cores = [1, 2, 3]";
        let request = Request::of_text(text);
        let mut backend = crate::tests::fake::description();
        backend.machine.memory_bytes = memory_gib * GIB;
        backend.cpu_ids = vec![0, 4, 1, 5, 2, 6, 3, 7];
        let lanes = divide(&scenario::plan(&request).unwrap().plan, &backend, jobs)?;
        Ok(lanes.into_iter().map(|lane| lane.cpus).collect())
    }

    #[test]
    fn lanes_share_no_core() {
        assert_eq!(
            divided(64, 2).unwrap(),
            [Some(vec![0, 1, 4, 5]), Some(vec![2, 3, 6, 7])]
        );
    }

    #[test]
    fn too_few_cpus_or_too_little_memory_are_refused() {
        assert!(
            divided(64, 3)
                .unwrap_err()
                .to_string()
                .ends_with("the most is --jobs 2")
        );
        assert!(
            divided(6, 2)
                .unwrap_err()
                .to_string()
                .ends_with("the most is --jobs 1")
        );
    }
}
