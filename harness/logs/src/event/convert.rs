//! From Spark's JSON to this crate's types, where no state is needed.

use super::application::{BlockId, Rdd, StorageLevel, TaskEnd, TaskMetrics};
use super::redact::Redactor;
use super::schema;

pub(super) fn task_end(reason: &schema::Reason) -> TaskEnd {
    match &*reason.kind {
        "Success" => TaskEnd::Success,
        "TaskKilled" | "TaskCommitDenied" => TaskEnd::Killed,
        "Resubmitted" => TaskEnd::Resubmitted,
        "FetchFailed" => TaskEnd::FetchFailed,
        "ExecutorLostFailure" => TaskEnd::ExecutorLost,
        _ if ran_out_of_memory(reason) => TaskEnd::OutOfMemory,
        _ => TaskEnd::Failed,
    }
}

fn ran_out_of_memory(reason: &schema::Reason) -> bool {
    let lines = reason.stack_trace.iter().flat_map(|trace| trace.lines());
    let causes = lines.filter_map(|line| line.strip_prefix("Caused by: ")?.split(':').next());
    // Spark's and Netty's subclasses count.
    let is_oom = |class: &str| {
        class.ends_with("OutOfMemoryError") || class.ends_with("OutOfDirectMemoryError")
    };
    reason
        .class
        .as_deref()
        .into_iter()
        .chain(causes)
        .any(is_oom)
}

pub(super) fn metrics(metrics: &schema::Metrics) -> TaskMetrics {
    let (read, input) = (metrics.shuffle_read.as_ref(), metrics.input.as_ref());
    TaskMetrics {
        run_time_ms: metrics.run_time_ms.0,
        cpu_time_ns: metrics.cpu_time_ns.0,
        gc_time_ms: metrics.gc_time_ms.0,
        memory_spilled_bytes: metrics.memory_spilled_bytes.0,
        disk_spilled_bytes: metrics.disk_spilled_bytes.0,
        peak_execution_bytes: metrics.peak_execution_bytes.0,
        input_bytes: input.map_or(0, |input| input.bytes.0),
        input_records: input.map_or(0, |input| input.records.0),
        shuffle_read_bytes: read.map_or(0, |read| read.remote_bytes.0 + read.local_bytes.0),
        shuffle_read_records: read.map_or(0, |read| read.records.0),
        shuffle_write_bytes: metrics
            .shuffle_write
            .as_ref()
            .map_or(0, |write| write.bytes.0),
    }
}

/// Every field is summed, the peak too, as the History Server does.
pub(super) fn add(totals: &mut TaskMetrics, task: &TaskMetrics) {
    macro_rules! add {
        ($($field:ident)*) => { *totals = TaskMetrics { $($field: totals.$field.saturating_add(task.$field)),* } };
    }
    add!(run_time_ms cpu_time_ns gc_time_ms memory_spilled_bytes disk_spilled_bytes peak_execution_bytes
        input_bytes input_records shuffle_read_bytes shuffle_read_records shuffle_write_bytes);
}

pub(super) fn level(level: &schema::Level) -> StorageLevel {
    // Spark 4 reports a removed block with its old level and no replicas.
    if level.replication == Some(0) {
        return StorageLevel::default();
    }
    StorageLevel {
        disk: level.disk,
        memory: level.memory,
        off_heap: level.off_heap,
        deserialized: level.deserialized,
    }
}

pub(super) fn rdd(info: &schema::RddInfo, redactor: &Redactor) -> Rdd {
    let scope = info
        .scope_json
        .as_deref()
        .and_then(|json| serde_json::from_str::<schema::Scope>(json).ok());
    let name = info.name.as_deref().unwrap_or_default();
    Rdd {
        id: info.id,
        name: redactor.text(name),
        // Spark names it after the table, or else after the plan: whole lines, cut short with dots
        // if they are long.
        is_table_cache: name.starts_with("In-memory table")
            || name.contains('\n')
            || name.ends_with("..."),
        scope: scope.map(|scope| redactor.text(&scope.name)),
        partitions: info.partitions,
        level: level(&info.level),
    }
}

/// `None` for other kinds of block, such as task results and streaming input.
pub(super) fn block_id(name: &str) -> Option<BlockId> {
    if let Some(numbers) = name.strip_prefix("rdd_") {
        let (rdd, partition) = numbers.split_once('_')?;
        return Some(BlockId::Rdd {
            rdd: rdd.parse().ok()?,
            partition: partition.parse().ok()?,
        });
    }
    let numbers = name.strip_prefix("broadcast_")?;
    Some(match numbers.split_once("_piece") {
        Some((id, piece)) => BlockId::Broadcast {
            id: id.parse().ok()?,
            piece: Some(piece.parse().ok()?),
        },
        None => BlockId::Broadcast {
            id: numbers.parse().ok()?,
            piece: None,
        },
    })
}
