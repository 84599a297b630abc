//! The whole heap is collected again and again, with the application stopped.

use gcbench_logs::gc::Collector;
use gcbench_model::jvm_flags::FIXED_IHOP;
use gcbench_model::units::jvm_size;
use gcbench_model::versions;

use super::support::{
    Facts, JvmView, Remedy, Rule, Suspect, larger_heap, percent, ratio, size, time,
};

pub(super) const RULE: Rule = Rule {
    name: "repeated-full-gc",
    remedy: Remedy::Collector,
    claims: &["g1-ihop", "bigger-heap"],
    find: |facts| {
        facts
            .jvms
            .iter()
            .filter_map(|jvm| check(facts, jvm))
            .collect()
    },
};

const MIN_FULL_GCS: usize = 3;
/// Live data of this share all but fills an old generation of two thirds of the heap.
const CROWDED_SHARE: f64 = 0.55;

/// The next step, and the setting that tests it.
type Step = (String, (&'static str, String));

fn check(facts: &Facts<'_>, jvm: &JvmView<'_>) -> Option<Suspect> {
    let count = jvm.full_gcs().count();
    if count < MIN_FULL_GCS {
        return None;
    }
    let lost_ms: f64 = jvm.full_gcs().map(|pause| pause.duration_ms).sum();
    let longest_ms = jvm
        .full_gcs()
        .map(|pause| pause.duration_ms)
        .fold(0.0, f64::max);
    let mut evidence = format!(
        "{count} full GCs stopped {} for {}. The longest took {}.",
        jvm.name(),
        jvm.loss(lost_ms),
        time(longest_ms),
    );
    if let Some((live_bytes, heap_bytes)) = jvm.live_bytes().zip(jvm.heap_bytes) {
        evidence += &format!(
            " The median one left {} in use, of a {} heap.",
            size(live_bytes),
            size(heap_bytes)
        );
    }
    let step = is_short_of_heap(jvm).or_else(|| is_growing(jvm));
    let step =
        step.or_else(|| (jvm.log.collector == Some(Collector::G1)).then(|| earlier_marking(facts)));
    let (advice, experiment) = match step {
        Some((advice, experiment)) => (advice, Some(experiment)),
        None => (
            "Objects reach the old generation faster than it is cleared. Hold less in each task, with more partitions \
             or fewer cores, or enlarge the heap."
                .to_owned(),
            jvm.heap_bytes.map(|bytes| larger_heap(bytes, 1.5)),
        ),
    };
    Some(
        jvm.cost(facts, lost_ms)?
            .says("Full GCs keep recurring".to_owned(), evidence, advice)
            .tests(experiment),
    )
}

pub(super) fn is_short_of_heap(jvm: &JvmView<'_>) -> Option<Step> {
    let heap_bytes = jvm.heap_bytes?;
    let live_share =
        Some(ratio(jvm.live_bytes()?, heap_bytes)).filter(|share| *share >= CROWDED_SHARE)?;
    let experiment = larger_heap(heap_bytes, 2.0);
    let advice = format!(
        "Live data fills {} of the heap, and no collector flag makes room for that. Keep less in memory, or raise the heap to {}.",
        percent(live_share),
        experiment.1,
    );
    Some((advice, experiment))
}

/// A heap that starts small is collected in full each time that it has to grow.
fn is_growing(jvm: &JvmView<'_>) -> Option<Step> {
    let max_bytes = jvm.log.max_heap_bytes?;
    let capacities = jvm
        .full_gcs()
        .filter_map(|pause| jvm.collection(pause)?.capacity_bytes);
    let early = capacities
        .filter(|bytes| ratio(*bytes, max_bytes) < 0.75)
        .count();
    let flag = format!("-Xms{}", jvm_size(max_bytes));
    let advice = format!(
        "Most of them came before the heap had grown to its limit. Start it at full size with {flag}."
    );
    (early * 2 > jvm.full_gcs().count()).then_some((advice, ("jvm.options", flag)))
}

/// Has G1 mark ten points earlier, and keep ten points more free, than the executors' options say.
pub(super) fn earlier_marking(facts: &Facts<'_>) -> Step {
    let current = |flag: &str| {
        let options = [
            "spark.executor.defaultJavaOptions",
            "spark.executor.extraJavaOptions",
        ];
        let words = options
            .into_iter()
            .filter_map(|name| facts.property(name))
            .flat_map(str::split_whitespace);
        words
            .filter_map(|word| word.strip_prefix(flag)?.parse::<u8>().ok())
            .next_back()
    };
    let (marking, reserve) = (
        "-XX:InitiatingHeapOccupancyPercent=",
        "-XX:G1ReservePercent=",
    );
    // From JDK 9, G1 soon replaces the threshold with one of its own.
    let of_application = facts
        .application
        .and_then(|application| application.java_version.as_deref());
    let java = facts
        .jvms
        .iter()
        .find_map(|jvm| jvm.log.java_version.as_deref())
        .or(of_application);
    let fixed = if java
        .and_then(versions::java_release)
        .is_some_and(|release| release <= 8)
    {
        String::new()
    } else {
        format!(" {FIXED_IHOP}")
    };
    let flags = format!(
        "{marking}{}{fixed} {reserve}{}",
        current(marking).unwrap_or(45).saturating_sub(10).max(10),
        current(reserve).unwrap_or(10).saturating_add(10).min(50),
    );
    let advice = format!(
        "Have G1 start marking earlier and keep more of the heap free: {flags}. If that fails, enlarge the heap."
    );
    (advice, ("jvm.options", flags))
}
