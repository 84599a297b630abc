//! What was cached on the heap, when, and how large it was.

use std::collections::{BTreeMap, HashMap};

use gcbench_logs::event::{BlockChange, BlockId, Rdd, Stage, Task, TaskEnd};

use crate::case::Case;

pub(crate) struct Cache<'a> {
    pub(crate) rdd: &'a Rdd,
    /// The first stage that had it as a cache.
    pub(crate) stage_id: u32,
    pub(super) from_ms: i64,
    pub(super) until_ms: Option<i64>,
    /// On the executor that had most of it, from block updates or from what a later stage read of
    /// it.
    pub(crate) bytes: Option<u64>,
}

impl Cache<'_> {
    /// A DataFrame's cache is in compressed columns whatever its level.
    pub(crate) fn holds_objects(&self) -> bool {
        self.rdd.level.deserialized && !self.rdd.is_table_cache
    }
}

pub(super) fn find<'a>(case: &Case<'a>) -> Vec<Cache<'a>> {
    let mut caches = BTreeMap::<u32, Cache>::new();
    for (stage, tasks) in &case.stages {
        let on_heap = || {
            stage
                .rdds
                .iter()
                .filter(|rdd| rdd.level.memory && !rdd.level.off_heap)
        };
        if let Some(cache) = on_heap()
            .map(|rdd| rdd.id)
            .max()
            .and_then(|id| caches.get_mut(&id))
        {
            cache.bytes = cache.bytes.max(bytes_read(cache, stage, tasks));
        }
        let first_task_ms = tasks.iter().map(|task| task.launched_at_ms).min();
        let Some(from_ms) = stage.submitted_at_ms.or(first_task_ms) else {
            continue;
        };
        for rdd in on_heap() {
            caches.entry(rdd.id).or_insert(Cache {
                rdd,
                stage_id: stage.id,
                from_ms,
                until_ms: None,
                bytes: None,
            });
        }
    }
    let (mut blocks, mut held, mut peaks) = (HashMap::new(), HashMap::new(), HashMap::new());
    for event in case
        .application
        .into_iter()
        .flat_map(|application| &application.blocks)
    {
        match event.change {
            BlockChange::Updated {
                block: BlockId::Rdd { rdd, partition },
                executor,
                level,
                memory_bytes,
                ..
            } => {
                let now = if level.memory { memory_bytes } else { 0 };
                let before = blocks.insert((rdd, partition, executor), now).unwrap_or(0);
                let bytes: &mut u64 = held.entry((rdd, executor)).or_default();
                *bytes = bytes.saturating_sub(before).saturating_add(now);
                let peak: &mut u64 = peaks.entry(rdd).or_default();
                *peak = (*peak).max(*bytes);
            }
            BlockChange::Updated { .. } => {}
            BlockChange::Unpersisted { rdd } => {
                caches
                    .entry(rdd)
                    .and_modify(|cache| cache.until_ms = Some(event.after_ms));
            }
        }
    }
    caches
        .into_values()
        .map(|cache| Cache {
            bytes: peaks.get(&cache.rdd.id).copied().or(cache.bytes),
            ..cache
        })
        .collect()
}

/// Spark counts a cached block that a task reads as input, at its size in memory.
fn bytes_read(cache: &Cache<'_>, stage: &Stage, tasks: &[&Task]) -> Option<u64> {
    // A union or a join could bring in input from elsewhere.
    let only_maps = stage
        .rdds
        .iter()
        .all(|rdd| rdd.id <= cache.rdd.id || rdd.name == "MapPartitionsRDD");
    if !only_maps
        || stage.id == cache.stage_id
        || stage.tasks_completed < u64::from(cache.rdd.partitions)
    {
        return None;
    }
    let mut by_executor = HashMap::<u32, u64>::new();
    for task in tasks.iter().filter(|task| task.end == TaskEnd::Success) {
        let bytes = by_executor.entry(task.executor).or_default();
        *bytes = bytes.saturating_add(task.metrics.input_bytes);
    }
    by_executor.into_values().max()
}
