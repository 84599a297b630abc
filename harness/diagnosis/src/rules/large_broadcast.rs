//! A broadcast value takes a large part of every executor's heap.

use std::collections::HashMap;

use gcbench_logs::event::{Application, BlockChange, BlockId, Broadcast};
use gcbench_model::units::parse_size;

use crate::analysis::Figure::{Bytes, Share};
use crate::analysis::Template;
use crate::facts::{Facts, StageFacts};
use crate::numbers::{ratio, total};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule, gc_share, larger_heap};

pub(super) const RULE: Rule = Rule {
    name: "large-broadcast",
    remedy: Remedy::Data,
    claims: &["broadcast-pressure"],
    check: Check::Everything(check_all),
};

const TITLE: Template = Template::new(RULE.name, "A large broadcast loads the heap");
const TABLES: Template = Template::new(
    "broadcast-tables",
    "The tables broadcast for joins take {size}, {share} of an executor's {heap} heap.",
);
const VARIABLES: Template = Template::new(
    "broadcast-variables",
    "Broadcast variables take at least {size}, {share} of an executor's {heap} heap.",
);
const INFERRED: Template = Template::new(
    "broadcasts-inferred",
    "Nothing is cached, so broadcasts are inferred to be what filled storage memory to {size}, \
     {share} of an executor's {heap} heap.",
);
const SHUFFLE_JOIN: Template = Template::new(
    "shuffle-join",
    "Broadcast fewer rows and columns, or let the join shuffle: remove any broadcast hint, and \
     set spark.sql.autoBroadcastJoinThreshold to -1. A hint overrides that setting.",
);
const BROADCAST_LESS: Template = Template::new(
    "broadcast-less",
    "Broadcast less, or in primitive arrays in place of maps of objects, and destroy it after its \
     last use. Otherwise use a join, or fewer and larger executors, since each holds one copy.",
);

const MIN_HEAP_SHARE: f64 = 0.2;
const THRESHOLD: &str = "spark.sql.autoBroadcastJoinThreshold";

fn check_all(facts: &Facts<'_>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let Some(application) = facts.application else {
        return candidates;
    };
    let mut variables = variables(application);
    variables.retain(|variable| is_large(facts, variable.bytes));
    for stage in &facts.stages {
        candidates.extend(check(facts, stage, &application.broadcasts, &variables));
    }
    candidates
}

fn check(
    facts: &Facts<'_>,
    stage: &StageFacts<'_>,
    tables: &[Broadcast],
    variables: &[Broadcast],
) -> Option<Candidate> {
    let mut found = Candidate::new(Cost::of_pressure(facts, stage)?, TITLE.with([]));
    let (template, bytes) = if let Some(bytes) = held_bytes(facts, stage, tables) {
        (TABLES, bytes)
    } else if let Some(bytes) = still_used_bytes(facts, stage, tables) {
        (TABLES, bytes)
    } else if let Some(bytes) = held_bytes(facts, stage, variables) {
        (VARIABLES, bytes)
    } else {
        found.is_inferred = true;
        (INFERRED, unexplained_storage_bytes(facts, tables)?)
    };
    found.evidence.push(template.with([
        ("size", Bytes(bytes)),
        ("share", Share(ratio(bytes, facts.heap_bytes))),
        ("heap", Bytes(facts.heap_bytes)),
    ]));
    found.evidence.push(gc_share(stage));

    let is_table = template == TABLES;
    let advice = if is_table {
        SHUFFLE_JOIN
    } else {
        BROADCAST_LESS
    };
    found.advice.push(advice.with([]));
    // Under the default threshold, a table this large was most likely hinted.
    if is_table && let Some(Ok(_)) = facts.stage_property(stage, THRESHOLD).map(parse_size) {
        found.test_with(THRESHOLD, -1);
    } else {
        found.test_with("cluster.heap", larger_heap(facts.heap_bytes, 2.0));
    }
    Some(found)
}

fn is_large(facts: &Facts<'_>, bytes: u64) -> bool {
    ratio(bytes, facts.heap_bytes) >= MIN_HEAP_SHARE
}

/// What block updates tell of each broadcast: mostly its compressed pieces, so far less than it
/// takes on the heap.
fn variables(application: &Application) -> Vec<Broadcast> {
    let mut by_id = HashMap::<u64, (Broadcast, HashMap<Option<u32>, u64>)>::new();
    for event in &application.blocks {
        let BlockChange::Updated {
            block: BlockId::Broadcast { id, piece },
            level,
            memory_bytes,
            ..
        } = event.change
        else {
            continue;
        };
        let first = Broadcast {
            after_ms: event.after_ms,
            ..Broadcast::default()
        };
        let (broadcast, piece_bytes) = by_id.entry(id).or_insert((first, HashMap::new()));
        if level.memory {
            broadcast.until_ms = None;
            piece_bytes.insert(piece, memory_bytes);
        } else {
            broadcast.until_ms = Some(event.after_ms);
        }
    }
    let mut variables = Vec::new();
    for (mut broadcast, piece_bytes) in by_id.into_values() {
        broadcast.bytes = piece_bytes.into_values().fold(0, u64::saturating_add);
        variables.push(broadcast);
    }
    variables
}

/// What the broadcasts took while the stage ran, if that is much.
fn held_bytes(facts: &Facts<'_>, stage: &StageFacts<'_>, broadcasts: &[Broadcast]) -> Option<u64> {
    let mut bytes = 0_u64;
    for broadcast in broadcasts {
        if stage.overlaps(broadcast.after_ms, broadcast.until_ms) {
            bytes = bytes.saturating_add(broadcast.bytes);
        }
    }
    is_large(facts, bytes).then_some(bytes)
}

/// A table outlives its query where a DataFrame becomes an RDD. Each task that probes it counts it
/// as its own peak execution memory, so they all report the same figure, near the driver's.
fn still_used_bytes(
    facts: &Facts<'_>,
    stage: &StageFacts<'_>,
    tables: &[Broadcast],
) -> Option<u64> {
    if stage.tasks.len() < 2 {
        return None;
    }
    let peak_bytes = stage.tasks[0].metrics.peak_execution_bytes;
    for task in &stage.tasks {
        if task.metrics.peak_execution_bytes != peak_bytes {
            return None;
        }
    }
    for table in tables.iter().rev() {
        let is_near = (0.75..=1.25).contains(&ratio(peak_bytes, table.bytes));
        if table.after_ms < stage.end_ms && is_near {
            return is_large(facts, table.bytes).then_some(table.bytes);
        }
    }
    None
}

/// Storage memory holds only caches and broadcasts. Its peak has no time, so it must not be that of
/// a known table.
fn unexplained_storage_bytes(facts: &Facts<'_>, tables: &[Broadcast]) -> Option<u64> {
    if !facts.caches.is_empty() || is_large(facts, total(tables, |table| table.bytes)) {
        return None;
    }
    let bytes = facts.sampled_storage_bytes()?;
    is_large(facts, bytes).then_some(bytes)
}
