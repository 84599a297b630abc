//! Fits a plan to the machine, and divides that among the trials that `--jobs` runs side by side.

use gcbench_model::plan::Plan;
use gcbench_model::run::Machine;
use gcbench_model::settings::Cluster;
use gcbench_model::units::{MIB, Unit};

use crate::error::{Error, Result};

/// For a lane's master, its workers and what the driver needs beside its heap.
const DAEMONS_BYTES: u64 = 768 * MIB;

/// The CPUs of each lane. A single lane has the whole machine, which `None` stands for.
pub(crate) fn divide(
    plan: &Plan,
    machine: &Machine,
    cpu_ids: &[usize],
    jobs: u32,
) -> Result<Vec<Option<Vec<usize>>>> {
    require_memory(plan, machine)?;
    if jobs == 1 {
        return Ok(vec![None]);
    }
    let clusters = || plan.cells.iter().map(|cell| &cell.settings.cluster);
    let cpus = clusters()
        .map(|cluster| u64::from(cluster.executors) * cluster.cpus.ceil() as u64)
        .max()
        .unwrap_or(1);
    let bytes = clusters()
        .map(Cluster::total_memory_bytes)
        .max()
        .unwrap_or(0)
        + DAEMONS_BYTES;
    let usable = cpu_ids.len().min(machine.cpus as usize);
    let most = (usable as u64 / cpus)
        .min(machine.memory_bytes / bytes)
        .max(1);
    if u64::from(jobs) > most {
        return Err(Error::Input(format!(
            "--jobs {jobs} is more than this machine can hold. Each trial needs {cpus} of its {usable} CPUs and {} of \
             its {}, so the most is --jobs {most}",
            Unit::Bytes.show(bytes as f64),
            Unit::Bytes.show(machine.memory_bytes as f64),
        )));
    }
    // A lane without a cell in any round would only take CPUs from the others.
    let lanes = (jobs as usize).min(plan.cells.len());
    let sorted = |share: &[usize]| {
        Some(
            share
                .iter()
                .copied()
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect(),
        )
    };
    Ok(cpu_ids
        .chunks_exact(usable / lanes)
        .take(lanes)
        .map(sorted)
        .collect())
}

/// A trial that swaps, or that the kernel kills for the machine's sake, would be blamed on its
/// settings.
fn require_memory(plan: &Plan, machine: &Machine) -> Result<()> {
    let needs = plan
        .cells
        .iter()
        .map(|cell| (cell.settings.cluster.total_memory_bytes(), &cell.name));
    match needs
        .max()
        .filter(|(bytes, _)| *bytes > machine.memory_bytes)
    {
        None => Ok(()),
        Some((bytes, cell)) => Err(Error::Input(format!(
            "the cell `{cell}` of {} needs {} for its executors and its driver, and this machine has {}. Lower \
             cluster.executors or cluster.heap with --set, leave that cell out, or use your own cluster with --master",
            plan.scenario,
            Unit::Bytes.show(bytes as f64),
            Unit::Bytes.show(machine.memory_bytes as f64),
        ))),
    }
}

#[cfg(test)]
mod tests {
    use gcbench_model::units::GIB;
    use gcbench_scenario::{self as scenario, Request};

    use super::*;

    fn divided(memory_gib: u64, jobs: u32) -> Result<Vec<Option<Vec<usize>>>> {
        let text = "[workload]\napp = \"a.py\"\n[matrix]\ncluster.cores = [1, 2, 3]";
        let request = Request::of_text(text);
        let machine = Machine {
            cpus: 8,
            memory_bytes: memory_gib * GIB,
            ..Machine::default()
        };
        divide(
            &scenario::plan(&request).unwrap().plan,
            &machine,
            &[0, 4, 1, 5, 2, 6, 3, 7],
            jobs,
        )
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
