//! RDDs cached as Java objects fill the old generation, which the collector must trace again and
//! again.

use crate::analysis::Figure::{Bytes, Share, Text, Whole};
use crate::analysis::Template;
use crate::facts::{Cache, Facts, StageFacts};
use crate::numbers::{ratio, total};
use crate::rule::{Candidate, Check, Cost, Remedy, Rule, gc_share, larger_heap};

pub(super) const RULE: Rule = Rule {
    name: "deserialized-cache",
    remedy: Remedy::Data,
    claims: &["serialized-cache", "over-caching"],
    check: Check::EachStageUnderPressure(check),
};

const TITLE: Template = Template::new(RULE.name, "A deserialized cache fills the old generation");
const ONE_CACHE: Template = Template::new(
    "cache-size",
    "RDD {rdd} is cached as deserialized objects, and takes about {size} on an executor, {share} \
     of its {heap} heap.",
);
const SEVERAL_CACHES: Template = Template::new(
    "size-of-caches",
    "RDD {rdd} and {others} more are cached as deserialized objects, and take about {size} on an \
     executor, {share} of its {heap} heap.",
);
const INFERRED: Template = Template::new(
    "size-inferred",
    "That size is inferred from the peak of storage memory.",
);
const SERIALIZE: Template = Template::new(
    "serialize-cache",
    "Persist it as {level} with Kryo, or as a DataFrame, and unpersist it after its last use. \
     Reading a serialized cache costs CPU, so check the wall time too. Without a change of code, \
     only a larger heap makes room.",
);

/// Nearly half of an old generation of the usual size.
const MIN_HEAP_SHARE: f64 = 0.3;

fn check(facts: &Facts<'_>, stage: &StageFacts<'_>) -> Option<Candidate> {
    let mut caches = facts.caches_during(stage);
    caches.retain(|cache| cache.holds_objects());
    let largest = caches.iter().max_by_key(|cache| cache.bytes)?;

    let known_bytes = total(&caches, |cache| cache.bytes.unwrap_or(0));
    let mut bytes = known_bytes.min(facts.pool_bytes(facts.fraction()));
    let is_inferred = ratio(bytes, facts.heap_bytes) < MIN_HEAP_SHARE;
    if is_inferred {
        bytes = bytes_from_storage_peak(facts, &caches)?;
    }
    let share = ratio(bytes, facts.heap_bytes);
    if share < MIN_HEAP_SHARE {
        return None;
    }

    let mut found = Candidate::new(Cost::of_pressure(facts, stage)?, TITLE.with([]));
    let template = match caches.len() {
        1 => ONE_CACHE,
        _ => SEVERAL_CACHES,
    };
    found.evidence.push(template.with([
        ("rdd", Whole(largest.rdd.id.into())),
        ("others", Whole(caches.len() as u64 - 1)),
        ("size", Bytes(bytes)),
        ("share", Share(share)),
        ("heap", Bytes(facts.heap_bytes)),
    ]));
    if is_inferred {
        found.is_inferred = true;
        found.evidence.push(INFERRED.with([]));
    }
    found.evidence.push(gc_share(stage));

    let level = if largest.rdd.level.disk {
        "MEMORY_AND_DISK_SER"
    } else {
        "MEMORY_ONLY_SER"
    };
    let advice = SERIALIZE.with([("level", Text(level.to_owned()))]);
    found.advice.push(advice);
    found.test_with("cluster.heap", larger_heap(facts.heap_bytes, 2.0));
    Some(found)
}

/// Storage memory also holds broadcasts and other kinds of cache, so it tells the size of `caches`
/// only where those are known or ruled out.
fn bytes_from_storage_peak(facts: &Facts<'_>, caches: &[&Cache<'_>]) -> Option<u64> {
    let has_unknown_size = caches.iter().any(|cache| cache.bytes.is_none());
    if !has_unknown_size || !facts.caches.iter().all(Cache::holds_objects) {
        return None;
    }
    let broadcast_bytes = total(&facts.application?.broadcasts, |it| it.bytes);
    let peak_bytes = facts.sampled_storage_bytes()?;
    Some(peak_bytes.saturating_sub(broadcast_bytes))
}
