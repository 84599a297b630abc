//! Objects of half a G1 region or more keep starting collections.

use gcbench_logs::gc::Cause;
use gcbench_model::units::{MIB, jvm_size};

use crate::analysis::Figure::{Bytes, Text, Whole};
use crate::analysis::Template;
use crate::facts::{Facts, JvmFacts};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule};

pub(super) const RULE: Rule = Rule {
    name: "humongous-allocations",
    remedy: Remedy::Collector,
    claims: &["g1-region-size"],
    check: Check::EachJvm(check),
};

const TITLE: Template = Template::new(RULE.name, "Humongous allocations keep starting collections");
const PAUSES: Template = Template::new(
    "humongous-pauses",
    "Humongous allocations started {count} of the {all} pauses of {jvm}. They took {loss}.",
);
const REGIONS: Template = Template::new(
    "region-size",
    "With regions of {region}, any object over {limit} is humongous.",
);
const PEAK: Template = Template::new("humongous-peak", "Such objects held up to {size}.");
const LARGER_REGIONS: Template = Template::new(
    "larger-regions",
    "Try {flag}, so that fewer objects are humongous, or make the large arrays smaller.",
);
const SMALLER_ARRAYS: Template = Template::new(
    "smaller-arrays",
    "Make the large arrays smaller, with more partitions or smaller batches.",
);

const MIN_PAUSES: u64 = 3;
const MIN_PAUSE_TIME_SHARE: f64 = 0.2;
/// The most that every JDK takes.
const MAX_REGION_BYTES: u64 = 32 * MIB;
/// With fewer, G1 cannot size its generations.
const MIN_REGIONS: u64 = 32;

fn check(facts: &Facts<'_>, jvm: &JvmFacts<'_>) -> Option<Candidate> {
    let (mut count, mut lost_ms) = (0, 0.0);
    for pause in &jvm.forced_pauses {
        if pause.cause == Cause::Humongous {
            count += 1;
            lost_ms += pause.duration_ms;
        }
    }
    if count < MIN_PAUSES || lost_ms < MIN_PAUSE_TIME_SHARE * jvm.forced_pause_ms() {
        return None;
    }

    let mut found = Candidate::new(Cost::in_jvm(facts, jvm, lost_ms)?, TITLE.with([]));
    found.evidence.push(PAUSES.with([
        ("count", Whole(count)),
        ("all", Whole(jvm.log.pauses.len() as u64)),
        ("jvm", jvm.name()),
        ("loss", jvm.loss(lost_ms)),
    ]));
    if let Some(bytes) = jvm.log.region_bytes {
        let regions = REGIONS.with([("region", Bytes(bytes)), ("limit", Bytes(bytes / 2))]);
        found.evidence.push(regions);
    }
    let collections = jvm.log.collections.iter();
    if let Some(bytes) = collections.filter_map(|it| it.humongous_bytes).max() {
        found.evidence.push(PEAK.with([("size", Bytes(bytes))]));
    }

    let advice = match larger_region_bytes(jvm) {
        Some(bytes) => {
            let flag = format!("-XX:G1HeapRegionSize={}", jvm_size(bytes));
            found.test_with("jvm.options", &flag);
            LARGER_REGIONS.with([("flag", Text(flag))])
        }
        None => SMALLER_ARRAYS.with([]),
    };
    found.advice.push(advice);
    Some(found)
}

fn larger_region_bytes(jvm: &JvmFacts<'_>) -> Option<u64> {
    let heap_bytes = jvm.heap_bytes?;
    // By default G1 aims at 2,048 regions.
    let current_bytes = jvm.log.region_bytes.unwrap_or((heap_bytes / 2048).max(MIB));
    let largest_bytes = (1 << (heap_bytes / MIN_REGIONS).checked_ilog2()?).min(MAX_REGION_BYTES);
    (largest_bytes > current_bytes).then_some(largest_bytes)
}
