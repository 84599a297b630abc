//! The metrics that come from replaying what the executors stored.

use std::collections::{HashMap, HashSet};

use gcbench_logs::event::{Application, BlockChange, BlockId, Rdd, Stage, Task, TaskEnd};

use super::Span;
use crate::metric::{Metric, Metrics};

/// An RDD and one of its partitions.
type Partition = (u32, u32);

pub(super) fn measure(application: &Application, span: &Span, metrics: &mut Metrics) {
    let logs_blocks = application
        .properties
        .get("spark.eventLog.logBlockUpdates.enabled");
    if !logs_blocks.is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return;
    }
    let store = Store::replay(application, span);
    let stages = application
        .stages
        .iter()
        .filter(|stage| span.has_stage(stage));
    let persisted: HashMap<u32, u32> = stages
        .flat_map(|stage| &stage.rdds)
        .filter(|rdd| is_persisted(rdd))
        .map(|rdd| (rdd.id, rdd.partitions))
        .collect();
    let in_memory: usize = persisted
        .keys()
        .map(|rdd| store.partitions_in_memory(*rdd))
        .sum();
    metrics.set(
        Metric::CachedShare,
        Some(in_memory as f64 / persisted.values().sum::<u32>() as f64),
    );
    metrics.set(Metric::CachedBytes, Some(store.memory.peak_bytes as f64));
    metrics.set(Metric::CachedDiskBytes, Some(store.disk.peak_bytes as f64));
    metrics.set(
        Metric::BroadcastBytes,
        Some(store.largest_broadcast_bytes as f64),
    );
    metrics.set(
        Metric::LostPartitions,
        Some((store.losses + lost_shuffle_outputs(application, span)) as f64),
    );
    metrics.set(Metric::EvictedBlocks, Some(store.evictions as f64));
    metrics.set(
        Metric::RecomputedTasks,
        Some(recomputed_tasks(application, span, &store) as f64),
    );
}

fn is_persisted(rdd: &Rdd) -> bool {
    rdd.level.memory || rdd.level.disk
}

/// One executor's copy of a partition.
#[derive(Clone, Copy, Default)]
struct Replica {
    /// `None` if it is not in memory.
    memory_bytes: Option<u64>,
    disk_bytes: u64,
}

#[derive(Default)]
struct Gauge {
    bytes: u64,
    peak_bytes: u64,
}

#[derive(Default)]
struct Store {
    /// For each stored partition, the executors that have it.
    blocks: HashMap<Partition, HashMap<u32, Replica>>,
    memory: Gauge,
    disk: Gauge,
    evictions: u64,
    /// Partitions whose last copy went with an executor.
    losses: usize,
    largest_broadcast_bytes: u64,
    /// How many partitions were in memory when an RDD was unpersisted.
    when_unpersisted: HashMap<u32, usize>,
    /// When each partition came to be stored somewhere, and when nowhere.
    history: HashMap<Partition, Vec<(i64, bool)>>,
}

impl Store {
    fn replay(application: &Application, span: &Span) -> Store {
        let mut store = Store::default();
        let mut broadcasts: HashMap<(u64, u32), u64> = HashMap::new();
        let mut losses: Vec<(i64, u32)> = (0..)
            .zip(&application.executors)
            .filter_map(|(index, executor)| Some((executor.removed_at_ms?, index)))
            .collect();
        losses.sort_unstable();
        let mut losses = losses.into_iter().peekable();
        let mut lose_until = |store: &mut Store, until_ms: i64| {
            while let Some((at_ms, lost)) = losses.next_if(|(at_ms, _)| *at_ms <= until_ms) {
                let before = store.stored_partitions();
                store.drop_where(at_ms, |_, executor| executor == lost);
                if at_ms >= span.start_ms {
                    store.losses += before - store.stored_partitions();
                }
            }
        };
        for event in application
            .blocks
            .iter()
            .take_while(|event| event.after_ms <= span.end_ms)
        {
            lose_until(&mut store, event.after_ms);
            // Events that are dated at the very start still belong to the set-up.
            let measured = event.after_ms > span.start_ms;
            if measured {
                store.note_peaks();
            }
            match event.change {
                BlockChange::Updated {
                    block: BlockId::Rdd { rdd, partition },
                    executor,
                    level,
                    memory_bytes,
                    disk_bytes,
                } => {
                    let stored = (level.memory || level.disk).then(|| Replica {
                        memory_bytes: level.memory.then_some(memory_bytes),
                        disk_bytes: if level.disk { disk_bytes } else { 0 },
                    });
                    let was_in_memory =
                        store.put(event.after_ms, (rdd, partition), executor, stored);
                    if stored.is_some() {
                        store.when_unpersisted.remove(&rdd);
                    }
                    store.evictions += u64::from(measured && was_in_memory && !level.memory);
                }
                BlockChange::Updated {
                    block: BlockId::Broadcast { id, .. },
                    executor,
                    level,
                    memory_bytes,
                    ..
                } => {
                    if level.memory && application.executors[executor as usize].id != "driver" {
                        let bytes = broadcasts.entry((id, executor)).or_default();
                        *bytes += memory_bytes;
                        store.largest_broadcast_bytes = store.largest_broadcast_bytes.max(*bytes);
                    }
                }
                BlockChange::Unpersisted { rdd } => {
                    store
                        .when_unpersisted
                        .insert(rdd, store.partitions_in_memory(rdd));
                    store.drop_where(event.after_ms, |stored_rdd, _| stored_rdd == rdd);
                }
            }
        }
        store.note_peaks();
        lose_until(&mut store, span.end_ms);
        store
    }

    fn note_peaks(&mut self) {
        for gauge in [&mut self.memory, &mut self.disk] {
            gauge.peak_bytes = gauge.peak_bytes.max(gauge.bytes);
        }
    }

    fn stored_partitions(&self) -> usize {
        self.blocks
            .values()
            .filter(|copies| !copies.is_empty())
            .count()
    }

    /// Returns whether the executor had the partition in memory before.
    fn put(
        &mut self,
        at_ms: i64,
        partition: Partition,
        executor: u32,
        stored: Option<Replica>,
    ) -> bool {
        let copies = self.blocks.entry(partition).or_default();
        let before = match stored {
            Some(replica) => copies.insert(executor, replica),
            None => copies.remove(&executor),
        };
        let (before, now) = (before.unwrap_or_default(), stored.unwrap_or_default());
        self.memory.bytes =
            self.memory.bytes + now.memory_bytes.unwrap_or(0) - before.memory_bytes.unwrap_or(0);
        self.disk.bytes = self.disk.bytes + now.disk_bytes - before.disk_bytes;
        self.history
            .entry(partition)
            .or_default()
            .push((at_ms, !copies.is_empty()));
        before.memory_bytes.is_some()
    }

    /// Drops the copies for whose RDD and executor `is_gone` holds.
    fn drop_where(&mut self, at_ms: i64, is_gone: impl Fn(u32, u32) -> bool) {
        let copies = self
            .blocks
            .iter()
            .flat_map(|(partition, copies)| copies.keys().map(|at| (*partition, *at)));
        let gone: Vec<(Partition, u32)> = copies
            .filter(|((rdd, _), executor)| is_gone(*rdd, *executor))
            .collect();
        for (partition, executor) in gone {
            self.put(at_ms, partition, executor, None);
        }
    }

    /// At the end of the span or, if the job unpersisted the RDD before that, at that moment.
    fn partitions_in_memory(&self, rdd: u32) -> usize {
        let in_memory = |replica: &Replica| replica.memory_bytes.is_some();
        let now = self
            .blocks
            .iter()
            .filter(|((id, _), copies)| *id == rdd && copies.values().any(in_memory));
        self.when_unpersisted
            .get(&rdd)
            .copied()
            .unwrap_or_else(|| now.count())
    }

    /// A block event carries the time of the event before it, so one dated at a task's launch may
    /// be its own.
    fn had(&self, partition: Partition, at_ms: i64) -> bool {
        let changes = self.history.get(&partition).into_iter().flatten();
        changes
            .take_while(|(changed_ms, _)| *changed_ms < at_ms)
            .last()
            .is_some_and(|(_, stored)| *stored)
    }
}

/// Finished map tasks whose executor was lost in the span, and their files with it.
fn lost_shuffle_outputs(application: &Application, span: &Span) -> usize {
    let was_lost = |task: &&Task| {
        application.executors[task.executor as usize]
            .removed_at_ms
            .is_some_and(|at_ms| span.contains(at_ms as f64))
    };
    let wrote = |task: &&Task| task.end == TaskEnd::Success && task.metrics.shuffle_write_bytes > 0;
    application
        .tasks
        .iter()
        .filter(wrote)
        .filter(was_lost)
        .count()
}

/// Tasks that made again what an earlier task had made: lost shuffle output, or a persisted
/// partition that was evicted, lost or never fitted.
fn recomputed_tasks(application: &Application, span: &Span, store: &Store) -> usize {
    let stages: HashMap<(u32, u32), &Stage> = application
        .stages
        .iter()
        .map(|stage| ((stage.id, stage.attempt), stage))
        .collect();
    let (mut shuffled, mut persisted) = (HashSet::new(), HashSet::new());
    let is_recomputed = |task: &&Task| {
        let Some(stage) = stages.get(&(task.stage_id, task.stage_attempt)) else {
            return false;
        };
        let Some(last) = stage.rdds.iter().max_by_key(|rdd| rdd.id) else {
            return false;
        };
        let shuffled_again =
            task.metrics.shuffle_write_bytes > 0 && !shuffled.insert((last.id, task.partition));
        // Only where partitions map one to one can a task be tied to a block.
        let cached = stage
            .rdds
            .iter()
            .filter(|rdd| is_persisted(rdd) && rdd.partitions == last.partitions);
        let missed = cached
            .map(|rdd| (rdd.id, task.partition))
            .max()
            .is_some_and(|partition| {
                !persisted.insert(partition) && !store.had(partition, task.launched_at_ms)
            });
        (shuffled_again || missed) && !task.speculative && span.has_task(task)
    };
    application
        .tasks
        .iter()
        .filter(|task| task.end == TaskEnd::Success)
        .filter(is_recomputed)
        .count()
}
