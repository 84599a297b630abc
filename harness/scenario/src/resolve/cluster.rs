//! A cell's executors and their limits.

use std::collections::BTreeMap;

use gcbench_model::dynamic_allocation;
use gcbench_model::memory::Container;
use gcbench_model::settings::Cluster;
use gcbench_model::units::{parse_number, parse_size};

use super::given::Given;
use crate::problem::Problem;

const TASK_CPUS: &str = "spark.task.cpus";
const OFF_HEAP: &str = "spark.memory.offHeap.enabled";
const OFF_HEAP_SIZE: &str = "spark.memory.offHeap.size";

pub(super) fn resolve(given: &Given, conf: &BTreeMap<String, String>) -> Result<Cluster, Problem> {
    let mut cluster = Cluster::read(|name| given.value(name));
    require_room_for_a_task(given, cluster.cores)?;
    require_off_heap_size(given)?;
    if dynamic_allocation::is_on(conf) {
        cluster.executors = cluster
            .executors
            .max(dynamic_allocation::least_at_the_start(conf));
    }
    if !given.has("cluster.memory") {
        cluster.memory_bytes = Container::of(cluster.heap_bytes, conf).bytes;
    }
    Ok(cluster)
}

fn require_room_for_a_task(given: &Given, cores: u32) -> Result<(), Problem> {
    let task_cpus = given.text(TASK_CPUS).unwrap_or_default();
    if parse_number(&task_cpus) > Some(f64::from(cores)) {
        let message = format!(
            "`{TASK_CPUS}` is more than the {cores} of `cluster.cores`, so no task could run"
        );
        return Err(given.clash(TASK_CPUS, "cluster.cores", message));
    }
    Ok(())
}

fn require_off_heap_size(given: &Given) -> Result<(), Problem> {
    let is_enabled = given.text(OFF_HEAP).as_deref() == Some("true");
    let size = given.text(OFF_HEAP_SIZE).unwrap_or_default();
    if is_enabled && parse_size(&size).unwrap_or(0) == 0 {
        let message = format!("`{OFF_HEAP}` is true, so `{OFF_HEAP_SIZE}` must be above 0");
        let help = format!("set `{OFF_HEAP_SIZE}`, for example to \"512m\"");
        return Err(given.clash(OFF_HEAP, OFF_HEAP_SIZE, message).help(help));
    }
    Ok(())
}
