//! Tasks outgrow their execution memory and write it to disk.

use gcbench_model::units::{MIB, jvm_size, parse_size};

use super::skew;
use super::support::{
    DEFAULT_FRACTION, Facts, Remedy, Rule, StageView, Suspect, larger_heap, ratio, size, time,
    total,
};

pub(super) const RULE: Rule = Rule {
    name: "spill",
    remedy: Remedy::Partitioning,
    claims: &["spill"],
    find: |facts| {
        facts
            .stages
            .iter()
            .filter_map(|stage| check(facts, stage))
            .collect()
    },
};

/// Spark does not time a spill. This stands for serializing, compressing, writing and reading it
/// back.
const SPILL_BYTES_PER_S: u64 = 25 * MIB;
const MIN_TIME_SHARE: f64 = 0.05;
const MIN_HEAP_SHARE: f64 = 0.25;
const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const SPLIT_SIZE: &str = "spark.sql.files.maxPartitionBytes";

fn check(facts: &Facts<'_>, view: &StageView<'_>) -> Option<Suspect> {
    let spilling: Vec<_> = view
        .tasks
        .iter()
        .map(|task| &task.metrics)
        .filter(|task| task.disk_spilled_bytes > 0)
        .collect();
    let disk_bytes = total(spilling.iter().map(|task| task.disk_spilled_bytes));
    let memory_bytes = total(spilling.iter().map(|task| task.memory_spilled_bytes));
    let gc_ms = total(spilling.iter().map(|task| task.gc_time_ms));
    let run_ms = total(spilling.iter().map(|task| task.run_time_ms));
    let spill_ms = (disk_bytes / (SPILL_BYTES_PER_S / 1000)).min(run_ms);

    let totals = &view.stage.totals;
    let explains_gc = view.pressure.is_some()
        && ratio(gc_ms, totals.gc_time_ms) >= 0.5
        && ratio(memory_bytes, facts.heap_bytes) >= MIN_HEAP_SHARE;
    if !explains_gc && ratio(spill_ms, totals.run_time_ms) < MIN_TIME_SHARE {
        return None;
    }
    let stake_ms = view.wall_part_ms(if explains_gc {
        gc_ms.max(spill_ms)
    } else {
        spill_ms
    });
    let evidence = format!(
        "{} of the {} tasks of {} spilled {} from memory, which took {} on disk. Spark does not time spills; at {} a \
         second that is about {} of task time.{}",
        spilling.len(),
        view.tasks.len(),
        view.name(),
        size(memory_bytes),
        size(disk_bytes),
        size(SPILL_BYTES_PER_S),
        time(spill_ms as f64),
        if explains_gc {
            format!(" {}.", view.gc_clause())
        } else {
            String::new()
        },
    );
    let (mut advice, experiment) = remedy(facts, view, disk_bytes);
    if explains_gc {
        advice += " Expect that to save time rather than GC: rows that a task buffers are promoted even if it never spills.";
    }
    let title = format!("Tasks of {} spill to disk", view.name());
    Some(
        view.cost(facts, stake_ms, explains_gc)?
            .inferred(true)
            .says(title, evidence, advice)
            .tests(experiment),
    )
}

fn remedy(
    facts: &Facts<'_>,
    view: &StageView<'_>,
    disk_bytes: u64,
) -> (String, Option<(&'static str, String)>) {
    let skewed = skew::measure(view).map_or(0, |skew| {
        total(
            skew.heavy
                .iter()
                .map(|task| task.metrics.disk_spilled_bytes),
        )
    });
    if ratio(skewed, disk_bytes) >= 0.8 {
        return (
            "The spill is in the oversized partitions, so even those out first.".to_owned(),
            None,
        );
    }
    let fraction = facts.fraction();
    if fraction < DEFAULT_FRACTION {
        let advice = format!(
            "Raise spark.memory.fraction from {fraction} to its default, {DEFAULT_FRACTION}."
        );
        return (
            advice,
            Some(("spark.memory.fraction", DEFAULT_FRACTION.to_string())),
        );
    }
    // The setting is not what limits a stage that has some other number of tasks.
    let partitions = view
        .property(facts, PARTITIONS)
        .map_or(Some(200), |text| text.parse::<u32>().ok());
    if view.has_rdd("ShuffledRowRDD") && partitions == Some(view.stage.task_count) {
        let more = u64::from(view.stage.task_count) * 4;
        let advice = format!(
            "Give each task less data: raise {PARTITIONS} from {} to {more}.",
            view.stage.task_count
        );
        return (advice, Some((PARTITIONS, more.to_string())));
    }
    if view.has_rdd("FileScanRDD") && view.stage.totals.shuffle_read_bytes == 0 {
        let set = view
            .property(facts, SPLIT_SIZE)
            .and_then(|text| parse_size(text).ok())
            .unwrap_or(128 * MIB);
        let read = view.stage.totals.input_bytes / u64::from(view.stage.task_count.max(1));
        let less = jvm_size((set.min(read) / 4 / MIB).max(1) * MIB);
        return (
            format!("Give each task less data: lower {SPLIT_SIZE} to {less}."),
            Some((SPLIT_SIZE, less)),
        );
    }
    let advice = format!(
        "Divide the stage into more than its {} partitions, or give each task more memory with a larger heap or fewer \
         cores in each executor.",
        view.stage.task_count
    );
    (advice, Some(larger_heap(facts.heap_bytes, 2.0)))
}
