//! The metrics that come from replaying what the executors stored.

use std::collections::{HashMap, HashSet};

use gcbench_logs::event::{Application, Rdd, Stage, TaskEnd};

use super::blocks::Store;
use super::span::Span;
use crate::metric::{Metric, Metrics};

const LOGS_BLOCKS: &str = "spark.eventLog.logBlockUpdates.enabled";

pub(super) fn measure(application: &Application, span: &Span, metrics: &mut Metrics) {
    let logs_blocks = application.properties.get(LOGS_BLOCKS);
    if !logs_blocks.is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return;
    }
    let store = Store::replay(application, span);
    let lost = store.lost_partitions + lost_shuffle_outputs(application, span);
    let recomputed = recomputed_tasks(application, span, &store);
    for (metric, value) in [
        (Metric::CachedShare, cached_share(application, span, &store)),
        (Metric::CachedBytes, store.peak_memory_bytes as f64),
        (Metric::CachedDiskBytes, store.peak_disk_bytes as f64),
        (Metric::BroadcastBytes, store.largest_broadcast_bytes as f64),
        (Metric::EvictedBlocks, store.evictions as f64),
        (Metric::LostPartitions, lost as f64),
        (Metric::RecomputedTasks, recomputed as f64),
    ] {
        metrics.set(metric, Some(value));
    }
}

fn is_persisted(rdd: &Rdd) -> bool {
    rdd.level.memory || rdd.level.disk
}

/// Not a number, and so unknown, if nothing was persisted.
fn cached_share(application: &Application, span: &Span, store: &Store) -> f64 {
    let mut persisted = HashMap::new();
    for stage in span.stages(application) {
        for rdd in &stage.rdds {
            if is_persisted(rdd) {
                persisted.insert(rdd.id, rdd.partitions);
            }
        }
    }
    let mut in_memory = 0;
    let mut all = 0;
    for (rdd, partitions) in persisted {
        in_memory += store.partitions_in_memory(rdd);
        all += u64::from(partitions);
    }
    in_memory as f64 / all as f64
}

/// Finished map tasks whose executor was lost in the span, and their files with it.
fn lost_shuffle_outputs(application: &Application, span: &Span) -> usize {
    let mut lost = 0;
    for task in &application.tasks {
        if task.end == TaskEnd::Success
            && task.metrics.shuffle_write_bytes > 0
            && let Some(removed_ms) = application.executors[task.executor as usize].removed_at_ms
            && span.contains(removed_ms as f64)
        {
            lost += 1;
        }
    }
    lost
}

/// Tasks that made again what an earlier task had made: lost shuffle output, or a persisted
/// partition that was evicted, lost or never fitted.
fn recomputed_tasks(application: &Application, span: &Span, store: &Store) -> usize {
    let mut stages = HashMap::new();
    for stage in &application.stages {
        stages.insert((stage.id, stage.attempt), stage);
    }
    let mut shuffled = HashSet::new();
    let mut persisted = HashSet::new();
    let mut recomputed = 0;
    for task in &application.tasks {
        if task.end != TaskEnd::Success {
            continue;
        }
        let Some(stage) = stages.get(&(task.stage_id, task.stage_attempt)) else {
            continue;
        };
        let Some(last) = stage.rdds.iter().max_by_key(|rdd| rdd.id) else {
            continue;
        };
        let mut is_repeated = false;
        if task.metrics.shuffle_write_bytes > 0 {
            is_repeated = !shuffled.insert((last.id, task.partition));
        }
        if let Some(rdd) = last_persisted(stage, last.partitions) {
            let partition = (rdd, task.partition);
            let was_made_before = !persisted.insert(partition);
            is_repeated |= was_made_before && !store.had(partition, task.launched_at_ms);
        }
        if is_repeated && !task.speculative && span.has_task(task) {
            recomputed += 1;
        }
    }
    recomputed
}

/// Only where partitions map one to one can a task be tied to a block.
fn last_persisted(stage: &Stage, partitions: u32) -> Option<u32> {
    let mut last = None;
    for rdd in &stage.rdds {
        if is_persisted(rdd) && rdd.partitions == partitions {
            last = last.max(Some(rdd.id));
        }
    }
    last
}
