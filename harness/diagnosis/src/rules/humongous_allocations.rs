//! Objects of half a G1 region or more keep starting collections.

use gcbench_logs::gc::Cause;
use gcbench_model::units::{MIB, jvm_size};

use super::support::{Facts, JvmView, Remedy, Rule, Suspect, size};

pub(super) const RULE: Rule = Rule {
    name: "humongous-allocations",
    remedy: Remedy::Collector,
    claims: &["g1-region-size"],
    find: |facts| {
        facts
            .jvms
            .iter()
            .filter_map(|jvm| check(facts, jvm))
            .collect()
    },
};

const MIN_PAUSES: usize = 3;
const MIN_PAUSE_TIME_SHARE: f64 = 0.2;
/// The most that every JDK takes.
const MAX_REGION_BYTES: u64 = 32 * MIB;
/// With fewer, G1 cannot size its generations.
const MIN_REGIONS: u64 = 32;

fn check(facts: &Facts<'_>, jvm: &JvmView<'_>) -> Option<Suspect> {
    let pauses = || {
        jvm.forced_pauses()
            .filter(|pause| pause.cause == Cause::Humongous)
    };
    let lost_ms: f64 = pauses().map(|pause| pause.duration_ms).sum();
    let all_ms: f64 = jvm.forced_pauses().map(|pause| pause.duration_ms).sum();
    let count = pauses().count();
    if count < MIN_PAUSES || lost_ms < MIN_PAUSE_TIME_SHARE * all_ms {
        return None;
    }
    let mut evidence = format!(
        "Humongous allocations started {count} of the {} pauses of {}. They took {}.",
        jvm.log.pauses.len(),
        jvm.name(),
        jvm.loss(lost_ms),
    );
    if let Some(region_bytes) = jvm.log.region_bytes {
        evidence += &format!(
            " With regions of {}, any object over {} is humongous.",
            size(region_bytes),
            size(region_bytes / 2)
        );
    }
    if let Some(peak_bytes) = jvm
        .log
        .collections
        .iter()
        .filter_map(|found| found.humongous_bytes)
        .max()
    {
        evidence += &format!(" Such objects held up to {}.", size(peak_bytes));
    }
    let flag = larger_region(jvm).map(|bytes| format!("-XX:G1HeapRegionSize={}", jvm_size(bytes)));
    let advice = match &flag {
        Some(flag) => format!(
            "Try {flag}, so that fewer objects are humongous, or make the large arrays smaller."
        ),
        None => {
            "Make the large arrays smaller, with more partitions or smaller batches.".to_owned()
        }
    };
    let suspect = jvm.cost(facts, lost_ms)?.says(
        "Humongous allocations keep starting collections".to_owned(),
        evidence,
        advice,
    );
    Some(suspect.tests(flag.map(|flag| ("jvm.options", flag))))
}

fn larger_region(jvm: &JvmView<'_>) -> Option<u64> {
    let heap_bytes = jvm.heap_bytes?;
    // By default G1 aims at 2,048 regions.
    let current_bytes = jvm.log.region_bytes.unwrap_or((heap_bytes / 2048).max(MIB));
    let largest_bytes = (1 << (heap_bytes / MIN_REGIONS).checked_ilog2()?).min(MAX_REGION_BYTES);
    (largest_bytes > current_bytes).then_some(largest_bytes)
}
