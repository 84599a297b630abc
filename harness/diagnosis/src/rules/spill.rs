//! Tasks outgrow their execution memory and write it to disk.

use gcbench_model::units::{MIB, jvm_size, parse_size};

use super::skew;
use crate::analysis::Figure::{Bytes, Millis, Text, Whole};
use crate::analysis::{Message, Template};
use crate::facts::{DEFAULT_FRACTION, Facts, StageFacts};
use crate::numbers::{ratio, total};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule, gc_share, larger_heap};

pub(super) const RULE: Rule = Rule {
    name: "spill",
    remedy: Remedy::Partitioning,
    claims: &["spill"],
    check: Check::EachStage(check),
};

const TITLE: Template = Template::new(RULE.name, "Tasks of {stage} spill to disk");
const SPILLED: Template = Template::new(
    "spilled",
    "{count} of the {all} tasks of {stage} spilled {memory} from memory, which took {disk} on \
     disk. Spark does not time spills; at {rate} a second that is about {time} of task time.",
);
const FIX_SKEW: Template = Template::new(
    "fix-skew-first",
    "The spill is in the oversized partitions, so even those out first.",
);
const RAISE_FRACTION: Template = Template::new(
    "raise-memory-fraction",
    "Raise spark.memory.fraction from {from} to its default, {to}.",
);
const MORE_PARTITIONS: Template = Template::new(
    "more-shuffle-partitions",
    "Give each task less data: raise spark.sql.shuffle.partitions from {from} to {to}.",
);
const SMALLER_SPLITS: Template = Template::new(
    "smaller-file-splits",
    "Give each task less data: lower spark.sql.files.maxPartitionBytes to {to}.",
);
const DIVIDE_STAGE: Template = Template::new(
    "divide-stage",
    "Divide the stage into more than its {count} partitions, or give each task more memory with a \
     larger heap or fewer cores in each executor.",
);
const SAVES_TIME: Template = Template::new(
    "saves-time-not-gc",
    "Expect that to save time rather than GC: rows that a task buffers are promoted even if it \
     never spills.",
);

/// Spark does not time a spill. This stands for serializing, compressing, writing and reading it
/// back.
const SPILL_BYTES_PER_S: u64 = 25 * MIB;
const MIN_TIME_SHARE: f64 = 0.05;
const MIN_HEAP_SHARE: f64 = 0.25;
const MIN_GC_PART: f64 = 0.5;
/// If oversized tasks have this much of the spill, skew is its cause.
const SKEWED_PART: f64 = 0.8;
const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const SPLIT_SIZE: &str = "spark.sql.files.maxPartitionBytes";

/// The sums over the tasks that spilled.
#[derive(Default)]
struct Spill {
    tasks: u64,
    disk_bytes: u64,
    memory_bytes: u64,
    gc_ms: u64,
    run_ms: u64,
}

fn sum_spill(stage: &StageFacts<'_>) -> Spill {
    let mut sum = Spill::default();
    for task in &stage.tasks {
        let task = &task.metrics;
        if task.disk_spilled_bytes > 0 {
            sum.tasks += 1;
            sum.disk_bytes = sum.disk_bytes.saturating_add(task.disk_spilled_bytes);
            sum.memory_bytes = sum.memory_bytes.saturating_add(task.memory_spilled_bytes);
            sum.gc_ms = sum.gc_ms.saturating_add(task.gc_time_ms);
            sum.run_ms = sum.run_ms.saturating_add(task.run_time_ms);
        }
    }
    sum
}

fn check(facts: &Facts<'_>, stage: &StageFacts<'_>) -> Option<Candidate> {
    let spill = sum_spill(stage);
    let spill_ms = (spill.disk_bytes / (SPILL_BYTES_PER_S / 1000)).min(spill.run_ms);
    let totals = &stage.logged.totals;
    let explains_gc = stage.pressure.is_some()
        && ratio(spill.gc_ms, totals.gc_time_ms) >= MIN_GC_PART
        && ratio(spill.memory_bytes, facts.heap_bytes) >= MIN_HEAP_SHARE;
    let task_ms = if explains_gc {
        spill_ms.max(spill.gc_ms)
    } else if ratio(spill_ms, totals.run_time_ms) >= MIN_TIME_SHARE {
        spill_ms
    } else {
        return None;
    };

    let cost = Cost::in_stage(facts, stage, stage.wall_part_ms(task_ms), explains_gc)?;
    let mut found = Candidate::new(cost, TITLE.with([("stage", stage.name())]));
    found.is_inferred = true;
    found.evidence.push(SPILLED.with([
        ("count", Whole(spill.tasks)),
        ("all", Whole(stage.tasks.len() as u64)),
        ("stage", stage.name()),
        ("memory", Bytes(spill.memory_bytes)),
        ("disk", Bytes(spill.disk_bytes)),
        ("rate", Bytes(SPILL_BYTES_PER_S)),
        ("time", Millis(spill_ms as f64)),
    ]));
    let advice = choose_remedy(&mut found, facts, stage, spill.disk_bytes);
    found.advice.push(advice);
    if explains_gc {
        found.evidence.push(gc_share(stage));
        found.advice.push(SAVES_TIME.with([]));
    }
    Some(found)
}

/// Gives the advice, and adds the setting that tests it to `found`.
fn choose_remedy(
    found: &mut Candidate,
    facts: &Facts<'_>,
    stage: &StageFacts<'_>,
    disk_bytes: u64,
) -> Message {
    if let Some(skew) = skew::find(stage) {
        let skewed_bytes = total(&skew.oversized, |task| task.metrics.disk_spilled_bytes);
        if ratio(skewed_bytes, disk_bytes) >= SKEWED_PART {
            return FIX_SKEW.with([]);
        }
    }

    if facts.fraction() < DEFAULT_FRACTION {
        found.test_with("spark.memory.fraction", DEFAULT_FRACTION);
        return RAISE_FRACTION.with([
            ("from", Text(facts.fraction().to_string())),
            ("to", Text(DEFAULT_FRACTION.to_string())),
        ]);
    }

    // The setting is not what limits a stage that has some other number of tasks.
    let task_count = u64::from(stage.logged.task_count);
    let partitions = facts.stage_property(stage, PARTITIONS).unwrap_or("200");
    if stage.has_rdd("ShuffledRowRDD") && partitions.parse() == Ok(task_count) {
        let more = task_count * 4;
        found.test_with(PARTITIONS, more);
        return MORE_PARTITIONS.with([("from", Whole(task_count)), ("to", Whole(more))]);
    }

    let totals = &stage.logged.totals;
    if stage.has_rdd("FileScanRDD") && totals.shuffle_read_bytes == 0 {
        let split_bytes = match facts.stage_property(stage, SPLIT_SIZE).map(parse_size) {
            Some(Ok(bytes)) => bytes,
            _ => 128 * MIB,
        };
        let read_bytes = totals.input_bytes / task_count.max(1);
        let less = jvm_size((split_bytes.min(read_bytes) / 4 / MIB).max(1) * MIB);
        found.test_with(SPLIT_SIZE, &less);
        return SMALLER_SPLITS.with([("to", Text(less))]);
    }

    found.test_with("cluster.heap", larger_heap(facts.heap_bytes, 2.0));
    DIVIDE_STAGE.with([("count", Whole(task_count))])
}
