//! A few tasks get far more data than the rest, and take longer for it.

use gcbench_logs::event::{Task, TaskMetrics};
use gcbench_model::units::{MIB, Unit, jvm_size, parse_size};

use super::support::{
    Facts, Remedy, Rule, StageView, Suspect, median, percent, ratio, time, total,
};

pub(super) const RULE: Rule = Rule {
    name: "skew",
    remedy: Remedy::Partitioning,
    claims: &["skew", "skew-fixed"],
    find: |facts| {
        facts
            .stages
            .iter()
            .filter_map(|stage| check(facts, stage))
            .collect()
    },
};

const MIN_TASKS: usize = 4;
const DATA_FACTOR: u64 = 4;
const TIME_FACTOR: u64 = 2;
/// Below this the oversized tasks are low in GC, and the pressure lies with the others.
const MIN_GC_SHARE: f64 = 0.05;
const ADAPTIVE: &str = "spark.sql.adaptive.enabled";
const SPLIT_THRESHOLD: &str = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes";

pub(super) struct Skew<'a> {
    pub(super) heavy: Vec<&'a Task>,
    light: Vec<&'a Task>,
    unit: Unit,
    amount: fn(&TaskMetrics) -> u64,
    typical_amount: u64,
    typical_ms: u64,
}

fn reads_shuffle(view: &StageView<'_>) -> bool {
    view.stage.totals.shuffle_read_bytes > view.stage.totals.input_bytes
}

pub(super) fn measure<'a>(view: &StageView<'a>) -> Option<Skew<'a>> {
    // A task that finds its partition cached counts its input differently from one that does not.
    let has_cache = view
        .stage
        .rdds
        .iter()
        .any(|rdd| rdd.level.memory || rdd.level.disk);
    if view.tasks.len() < MIN_TASKS {
        None
    } else if reads_shuffle(view) {
        split(view, Unit::Count, |metrics| metrics.shuffle_read_records)
            .or_else(|| split(view, Unit::Bytes, |metrics| metrics.shuffle_read_bytes))
    } else if has_cache {
        None
    } else {
        split(view, Unit::Bytes, |metrics| metrics.input_bytes)
    }
}

fn split<'a>(
    view: &StageView<'a>,
    unit: Unit,
    amount: fn(&TaskMetrics) -> u64,
) -> Option<Skew<'a>> {
    // Empty partitions would make all the others look heavy, so they count only if one key has
    // everything.
    let filled: Vec<&Task> = view
        .tasks
        .iter()
        .copied()
        .filter(|task| amount(&task.metrics) > 0)
        .collect();
    let has_one_key =
        filled.len() == 1 && reads_shuffle(view) && view.stage.totals.input_bytes == 0;
    let peers = if has_one_key { &view.tasks } else { &filled };
    let typical_amount = median(peers.iter().map(|task| amount(&task.metrics)))?;
    let typical_ms = median(peers.iter().map(|task| task.metrics.run_time_ms))?;
    let (heavy, light): (Vec<&Task>, Vec<&Task>) = view.tasks.iter().partition(|task| {
        amount(&task.metrics) / DATA_FACTOR >= typical_amount.max(1)
            && task.metrics.run_time_ms / TIME_FACTOR >= typical_ms
    });
    (!heavy.is_empty()).then_some(Skew {
        heavy,
        light,
        unit,
        amount,
        typical_amount,
        typical_ms,
    })
}

fn check(facts: &Facts<'_>, view: &StageView<'_>) -> Option<Suspect> {
    let skew = measure(view)?;
    let worst = skew
        .heavy
        .iter()
        .max_by_key(|task| task.metrics.run_time_ms)?;
    let last_end_ms = |tasks: &[&Task]| tasks.iter().map(|task| task.finished_at_ms).max();
    let tail_ms = last_end_ms(&skew.heavy)?
        .saturating_sub(last_end_ms(&skew.light)?)
        .max(0) as f64;
    let tail_ms = tail_ms.min(worst.metrics.run_time_ms.saturating_sub(skew.typical_ms) as f64);

    // A pause is also charged to the other tasks of the executor, so the heavy ones need not have
    // most of the time.
    let gc_ms = total(skew.heavy.iter().map(|task| task.metrics.gc_time_ms));
    let gc_part = ratio(gc_ms, view.stage.totals.gc_time_ms);
    let gc_share = ratio(
        gc_ms,
        total(skew.heavy.iter().map(|task| task.metrics.run_time_ms)),
    );
    let explains_gc = view.pressure.is_some() && gc_share >= MIN_GC_SHARE && gc_part >= 0.25;
    let stake_ms = if explains_gc {
        tail_ms.max(view.wall_part_ms(gc_ms))
    } else {
        tail_ms
    };

    let show = |amount: u64| {
        skew.unit.show(amount as f64)
            + if skew.unit == Unit::Count {
                " records"
            } else {
                ""
            }
    };
    let mut evidence = format!(
        "Partition {} of {} read {} and ran for {}; the median task read {} and ran for {}.",
        worst.partition,
        view.name(),
        show((skew.amount)(&worst.metrics)),
        time(worst.metrics.run_time_ms as f64),
        show(skew.typical_amount),
        time(skew.typical_ms as f64),
    );
    if tail_ms > 0.0 {
        evidence += &format!(
            " The stage waited {} for its oversized tasks alone.",
            time(tail_ms)
        );
    }
    if explains_gc {
        let (heavy, all) = (skew.heavy.len(), view.tasks.len());
        evidence += &format!(
            " Oversized tasks, {heavy} of {all}, had {} of its GC time.",
            percent(gc_part.min(1.0))
        );
    }
    let advice = if !reads_shuffle(view) {
        "Even out the input: split the largest files, store them in a splittable format, or repartition after reading."
    } else if view.has_rdd("ShuffledRowRDD") {
        "Find the hot keys by counting rows per key, then filter them out (nulls often are one) or salt them. \
         In a join, adaptive execution can split such partitions. More partitions will not divide one key."
    } else {
        "Find the hot keys with countByKey on a sample, then combine before the shuffle with reduceByKey or \
         aggregateByKey in place of groupByKey. Salting them spreads the work, but saves GC only if each salted group \
         is small. More partitions will not divide one key."
    };
    let suspect = view.cost(facts, stake_ms, explains_gc)?;
    let title = format!("The data of {} is skewed", view.name());
    Some(suspect.says(title, evidence, advice).tests(split_join(
        facts,
        view,
        worst.metrics.shuffle_read_bytes,
    )))
}

/// The settings under which adaptive execution would split a join's partition of this size, if they
/// are not in force.
fn split_join(facts: &Facts<'_>, view: &StageView<'_>, bytes: u64) -> Vec<(&'static str, String)> {
    let mut settings = Vec::new();
    if !(facts.spark_at_least(3, 0)
        && view.has_rdd("ShuffledRowRDD")
        && view.has_rdd("ZippedPartitionsRDD2"))
    {
        return settings;
    }
    for (name, default) in [
        (ADAPTIVE, facts.spark_at_least(3, 2)),
        ("spark.sql.adaptive.skewJoin.enabled", true),
    ] {
        if !view
            .property(facts, name)
            .map_or(default, |value| value.eq_ignore_ascii_case("true"))
        {
            settings.push((name, "true".to_owned()));
        }
    }
    let threshold = view
        .property(facts, SPLIT_THRESHOLD)
        .and_then(|text| parse_size(text).ok())
        .unwrap_or(256 * MIB);
    if (4 * MIB..=threshold).contains(&bytes) {
        let piece = jvm_size(bytes / 4 / MIB * MIB);
        settings.extend([
            (SPLIT_THRESHOLD, piece.clone()),
            ("spark.sql.adaptive.advisoryPartitionSizeInBytes", piece),
        ]);
    }
    settings
}
