//! Replays an event log's block updates, to tell what the executors held at each moment.

use std::collections::{BTreeSet, HashMap};

use gcbench_logs::event::{Application, BlockChange, BlockId, StorageLevel};

use super::span::Span;

/// An RDD and one of its partitions.
type Partition = (u32, u32);

/// One executor's copy of a partition.
#[derive(Clone, Copy, Default)]
struct Replica {
    /// `None` if it is not in memory.
    memory_bytes: Option<u64>,
    disk_bytes: u64,
}

impl Replica {
    /// `None` for a block that was removed.
    fn new(level: StorageLevel, memory_bytes: u64, disk_bytes: u64) -> Option<Replica> {
        if !level.memory && !level.disk {
            return None;
        }
        Some(Replica {
            memory_bytes: level.memory.then_some(memory_bytes),
            disk_bytes: if level.disk { disk_bytes } else { 0 },
        })
    }

    fn is_in_memory(&self) -> bool {
        self.memory_bytes.is_some()
    }
}

#[derive(Default)]
pub(super) struct Store {
    pub(super) peak_memory_bytes: u64,
    pub(super) peak_disk_bytes: u64,
    pub(super) evictions: u64,
    /// Those whose last copy went with an executor.
    pub(super) lost_partitions: usize,
    pub(super) largest_broadcast_bytes: u64,
    /// For each stored partition, the executors that have it.
    blocks: HashMap<Partition, HashMap<u32, Replica>>,
    /// By broadcast and executor.
    broadcast_bytes: HashMap<(u64, u32), u64>,
    memory_bytes: u64,
    disk_bytes: u64,
    /// When each executor is removed, as far as that still lies ahead.
    removals: BTreeSet<(i64, u32)>,
    /// How many partitions were in memory when an RDD was unpersisted.
    when_unpersisted: HashMap<u32, usize>,
    /// When each partition came to be stored somewhere, and when nowhere.
    history: HashMap<Partition, Vec<(i64, bool)>>,
}

impl Store {
    /// As it is at the end of the span.
    pub(super) fn replay(application: &Application, span: &Span) -> Store {
        let mut store = Store::default();
        for (index, executor) in (0..).zip(&application.executors) {
            if let Some(at_ms) = executor.removed_at_ms {
                store.removals.insert((at_ms, index));
            }
        }
        for event in &application.blocks {
            if event.after_ms > span.end_ms {
                break;
            }
            store.remove_executors_until(event.after_ms, span);
            // Events that are dated at the very start still belong to the set-up.
            let is_measured = event.after_ms > span.start_ms;
            if is_measured {
                store.note_peaks();
            }
            store.apply(&event.change, event.after_ms, is_measured, application);
        }
        store.note_peaks();
        store.remove_executors_until(span.end_ms, span);
        store
    }

    fn apply(
        &mut self,
        change: &BlockChange,
        at_ms: i64,
        is_measured: bool,
        application: &Application,
    ) {
        match *change {
            BlockChange::Updated {
                block: BlockId::Rdd { rdd, partition },
                executor,
                level,
                memory_bytes,
                disk_bytes,
            } => {
                let replica = Replica::new(level, memory_bytes, disk_bytes);
                let before = self.put(at_ms, (rdd, partition), executor, replica);
                if replica.is_some() {
                    self.when_unpersisted.remove(&rdd);
                }
                if is_measured && before.is_in_memory() && !level.memory {
                    self.evictions += 1;
                }
            }
            BlockChange::Updated {
                block: BlockId::Broadcast { id, .. },
                executor,
                level,
                memory_bytes,
                ..
            } => {
                if level.memory && application.executors[executor as usize].id != "driver" {
                    let bytes = self.broadcast_bytes.entry((id, executor)).or_default();
                    *bytes += memory_bytes;
                    self.largest_broadcast_bytes = self.largest_broadcast_bytes.max(*bytes);
                }
            }
            BlockChange::Unpersisted { rdd } => {
                let in_memory = self.partitions_in_memory(rdd);
                self.when_unpersisted.insert(rdd, in_memory);
                self.drop_where(at_ms, |stored_rdd, _| stored_rdd == rdd);
            }
        }
    }

    fn remove_executors_until(&mut self, until_ms: i64, span: &Span) {
        while let Some(&(at_ms, removed)) = self.removals.first()
            && at_ms <= until_ms
        {
            self.removals.pop_first();
            let before = self.stored_partitions();
            self.drop_where(at_ms, |_, executor| executor == removed);
            if at_ms >= span.start_ms {
                self.lost_partitions += before - self.stored_partitions();
            }
        }
    }

    fn note_peaks(&mut self) {
        self.peak_memory_bytes = self.peak_memory_bytes.max(self.memory_bytes);
        self.peak_disk_bytes = self.peak_disk_bytes.max(self.disk_bytes);
    }

    fn stored_partitions(&self) -> usize {
        self.blocks
            .values()
            .filter(|copies| !copies.is_empty())
            .count()
    }

    /// Returns what the executor had of the partition before.
    fn put(
        &mut self,
        at_ms: i64,
        partition: Partition,
        executor: u32,
        replica: Option<Replica>,
    ) -> Replica {
        let copies = self.blocks.entry(partition).or_default();
        let replaced = match replica {
            Some(replica) => copies.insert(executor, replica),
            None => copies.remove(&executor),
        };
        let before = replaced.unwrap_or_default();
        let now = replica.unwrap_or_default();
        self.memory_bytes += now.memory_bytes.unwrap_or(0);
        self.memory_bytes -= before.memory_bytes.unwrap_or(0);
        self.disk_bytes += now.disk_bytes;
        self.disk_bytes -= before.disk_bytes;
        let history = self.history.entry(partition).or_default();
        history.push((at_ms, !copies.is_empty()));
        before
    }

    /// Drops the copies for whose RDD and executor `is_gone` holds.
    fn drop_where(&mut self, at_ms: i64, is_gone: impl Fn(u32, u32) -> bool) {
        let mut gone = Vec::new();
        for (&(rdd, partition), copies) in &self.blocks {
            for &executor in copies.keys() {
                if is_gone(rdd, executor) {
                    gone.push(((rdd, partition), executor));
                }
            }
        }
        for (partition, executor) in gone {
            self.put(at_ms, partition, executor, None);
        }
    }

    /// At the end of the span or, if the job unpersisted the RDD before that, at that moment.
    pub(super) fn partitions_in_memory(&self, rdd: u32) -> usize {
        if let Some(&count) = self.when_unpersisted.get(&rdd) {
            return count;
        }
        let mut count = 0;
        for ((stored_rdd, _), copies) in &self.blocks {
            if *stored_rdd == rdd && copies.values().any(Replica::is_in_memory) {
                count += 1;
            }
        }
        count
    }

    /// A block event carries the time of the event before it, so one dated at a task's launch may
    /// be its own.
    pub(super) fn had(&self, partition: Partition, at_ms: i64) -> bool {
        let mut was_stored = false;
        for &(changed_ms, is_stored) in self.history.get(&partition).into_iter().flatten() {
            if changed_ms >= at_ms {
                break;
            }
            was_stored = is_stored;
        }
        was_stored
    }
}
