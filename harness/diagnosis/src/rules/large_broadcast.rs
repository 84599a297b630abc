//! A broadcast value takes a large part of every executor's heap.

use std::collections::HashMap;

use gcbench_logs::event::{Application, BlockChange, BlockId, Broadcast};
use gcbench_model::units::parse_size;

use super::support::{
    Facts, Remedy, Rule, StageView, Suspect, larger_heap, percent, ratio, size, total,
};

pub(super) const RULE: Rule = Rule {
    name: "large-broadcast",
    remedy: Remedy::Data,
    claims: &["broadcast-pressure"],
    find,
};

const MIN_HEAP_SHARE: f64 = 0.2;
const THRESHOLD: &str = "spark.sql.autoBroadcastJoinThreshold";

fn find(facts: &Facts<'_>) -> Vec<Suspect> {
    let Some(application) = facts.application else {
        return Vec::new();
    };
    let mut variables = variables(application);
    variables.retain(|variable| is_large(facts, variable.bytes));
    facts
        .pressured_stages()
        .filter_map(|stage| check(facts, stage, &application.broadcasts, &variables))
        .collect()
}

fn is_large(facts: &Facts<'_>, bytes: u64) -> bool {
    ratio(bytes, facts.heap_bytes) >= MIN_HEAP_SHARE
}

/// What block updates tell of each broadcast: mostly its compressed pieces, so far less than it
/// takes on the heap.
fn variables(application: &Application) -> Vec<Broadcast> {
    let mut pieces = HashMap::<u64, (Broadcast, HashMap<Option<u32>, u64>)>::new();
    for event in &application.blocks {
        if let BlockChange::Updated {
            block: BlockId::Broadcast { id, piece },
            level,
            memory_bytes,
            ..
        } = event.change
        {
            let first = Broadcast {
                after_ms: event.after_ms,
                ..Broadcast::default()
            };
            let (broadcast, sizes) = pieces.entry(id).or_insert((first, HashMap::new()));
            broadcast.until_ms = (!level.memory).then_some(event.after_ms);
            if level.memory {
                sizes.insert(piece, memory_bytes);
            }
        }
    }
    pieces
        .into_values()
        .map(|(broadcast, sizes)| Broadcast {
            bytes: total(sizes.into_values()),
            ..broadcast
        })
        .collect()
}

fn check(
    facts: &Facts<'_>,
    view: &StageView<'_>,
    tables: &[Broadcast],
    variables: &[Broadcast],
) -> Option<Suspect> {
    let held_bytes = |broadcasts: &[Broadcast]| {
        let held = broadcasts
            .iter()
            .filter(|broadcast| view.overlaps(broadcast.after_ms, broadcast.until_ms));
        Some(total(held.map(|broadcast| broadcast.bytes))).filter(|bytes| is_large(facts, *bytes))
    };
    let says = |subject: &str, bytes: u64, advice: &str| {
        let (share, heap) = (
            percent(ratio(bytes, facts.heap_bytes)),
            size(facts.heap_bytes),
        );
        let evidence = format!(
            "{subject} {}, {share} of an executor's {heap} heap. {}.",
            size(bytes),
            view.gc_clause()
        );
        Some(view.cause(facts)?.says(
            "A large broadcast loads the heap".to_owned(),
            evidence,
            advice,
        ))
    };
    let more_heap = larger_heap(facts.heap_bytes, 2.0);
    if let Some(bytes) = held_bytes(tables).or_else(|| still_used_bytes(facts, view, tables)) {
        let threshold = view
            .property(facts, THRESHOLD)
            .and_then(|text| parse_size(text).ok());
        let advice = format!(
            "Broadcast fewer rows and columns, or let the join shuffle: remove any broadcast hint, and set {THRESHOLD} \
             to -1. A hint overrides that setting."
        );
        // Under the default threshold, a table this large was most likely hinted.
        let experiment = if threshold.is_some() {
            (THRESHOLD, "-1".to_owned())
        } else {
            more_heap
        };
        return Some(
            says("The tables broadcast for joins take", bytes, &advice)?.tests([experiment]),
        );
    }
    let advice = "Broadcast less, or in primitive arrays in place of maps of objects, and destroy it after its last use. \
                  Otherwise use a join, or fewer and larger executors, since each holds one copy.";
    if let Some(bytes) = held_bytes(variables) {
        return Some(says("Broadcast variables take at least", bytes, advice)?.tests([more_heap]));
    }
    // Storage memory holds only caches and broadcasts. The peak has no time, so it must not be that
    // of a known table.
    let has_no_other_use =
        facts.caches.is_empty() && !is_large(facts, total(tables.iter().map(|table| table.bytes)));
    let bytes = facts
        .sampled_storage_bytes()
        .filter(|bytes| has_no_other_use && is_large(facts, *bytes))?;
    let subject =
        "Nothing is cached, so broadcasts are inferred to be what filled storage memory to";
    Some(
        says(subject, bytes, advice)?
            .inferred(true)
            .tests([more_heap]),
    )
}

/// A table outlives its query where a DataFrame becomes an RDD. Each task that probes it counts it
/// as its own peak execution memory, so they all report the same figure, near the driver's.
fn still_used_bytes(facts: &Facts<'_>, view: &StageView<'_>, tables: &[Broadcast]) -> Option<u64> {
    let peak_bytes = view.tasks.first()?.metrics.peak_execution_bytes;
    let is_shared = view.tasks.len() > 1
        && view
            .tasks
            .iter()
            .all(|task| task.metrics.peak_execution_bytes == peak_bytes);
    let is_probed = |table: &&Broadcast| {
        table.after_ms < view.end_ms && (0.75..=1.25).contains(&ratio(peak_bytes, table.bytes))
    };
    tables
        .iter()
        .rfind(is_probed)
        .map(|table| table.bytes)
        .filter(|bytes| is_shared && is_large(facts, *bytes))
}
