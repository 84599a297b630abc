//! What was cached on the heap, when, and how large it was.

use std::collections::{BTreeMap, HashMap};

use gcbench_logs::event::{Application, BlockChange, BlockId, Rdd, TaskEnd};

use crate::stages::Attempt;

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

pub(super) fn find<'a>(application: &Application, attempts: &[Attempt<'a>]) -> Vec<Cache<'a>> {
    let mut caches = listed_by_stages(attempts);
    for event in &application.blocks {
        if let BlockChange::Unpersisted { rdd } = event.change
            && let Some(cache) = caches.get_mut(&rdd)
        {
            cache.until_ms = Some(event.after_ms);
        }
    }
    for (rdd, bytes) in peak_bytes(application) {
        if let Some(cache) = caches.get_mut(&rdd) {
            cache.bytes = Some(bytes);
        }
    }
    caches.into_values().collect()
}

/// By the id of the RDD.
fn listed_by_stages<'a>(attempts: &[Attempt<'a>]) -> BTreeMap<u32, Cache<'a>> {
    let mut caches = BTreeMap::<u32, Cache>::new();
    for attempt in attempts {
        let mut on_heap = Vec::new();
        for rdd in &attempt.stage.rdds {
            if rdd.level.memory && !rdd.level.off_heap {
                on_heap.push(rdd);
            }
        }
        // A stage reads only the last of the caches that it lists.
        let Some(last_id) = on_heap.iter().map(|rdd| rdd.id).max() else {
            continue;
        };
        if let Some(cache) = caches.get_mut(&last_id) {
            cache.bytes = cache.bytes.max(bytes_read(cache, attempt));
        }
        let Some(from_ms) = attempt.start_ms() else {
            continue;
        };
        for rdd in on_heap {
            caches.entry(rdd.id).or_insert(Cache {
                rdd,
                stage_id: attempt.stage.id,
                from_ms,
                until_ms: None,
                bytes: None,
            });
        }
    }
    caches
}

/// Spark counts a cached block that a task reads as input, at its size in memory.
fn bytes_read(cache: &Cache<'_>, attempt: &Attempt<'_>) -> Option<u64> {
    let stage = attempt.stage;
    if stage.id == cache.stage_id || stage.tasks_completed < u64::from(cache.rdd.partitions) {
        return None;
    }
    // A union or a join could bring in input from elsewhere.
    for rdd in &stage.rdds {
        if rdd.id > cache.rdd.id && rdd.name != "MapPartitionsRDD" {
            return None;
        }
    }
    let mut by_executor = HashMap::<u32, u64>::new();
    for task in &attempt.tasks {
        if task.end == TaskEnd::Success {
            let bytes = by_executor.entry(task.executor).or_default();
            *bytes = bytes.saturating_add(task.metrics.input_bytes);
        }
    }
    by_executor.into_values().max()
}

/// For each RDD, the most that the block updates show of it on one executor.
fn peak_bytes(application: &Application) -> HashMap<u32, u64> {
    let mut of_block = HashMap::new();
    let mut on_executor = HashMap::<_, u64>::new();
    let mut peaks = HashMap::<u32, u64>::new();
    for event in &application.blocks {
        let BlockChange::Updated {
            block: BlockId::Rdd { rdd, partition },
            executor,
            level,
            memory_bytes,
            ..
        } = event.change
        else {
            continue;
        };
        let now = if level.memory { memory_bytes } else { 0 };
        let before = of_block.insert((rdd, partition, executor), now);
        let held = on_executor.entry((rdd, executor)).or_default();
        *held = held.saturating_sub(before.unwrap_or(0)).saturating_add(now);
        let peak = peaks.entry(rdd).or_default();
        *peak = (*peak).max(*held);
    }
    peaks
}
