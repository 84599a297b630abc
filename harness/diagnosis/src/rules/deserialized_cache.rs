//! RDDs cached as Java objects fill the old generation, which the collector must trace again and
//! again.

use super::support::{
    Cache, Facts, Remedy, Rule, StageView, Suspect, larger_heap, percent, ratio, size, total,
};

pub(super) const RULE: Rule = Rule {
    name: "deserialized-cache",
    remedy: Remedy::Data,
    claims: &["serialized-cache", "over-caching"],
    find: |facts| {
        facts
            .pressured_stages()
            .filter_map(|stage| check(facts, stage))
            .collect()
    },
};

/// Nearly half of an old generation of the usual size.
const MIN_HEAP_SHARE: f64 = 0.3;

fn check(facts: &Facts<'_>, view: &StageView<'_>) -> Option<Suspect> {
    let caches: Vec<&Cache> = view
        .caches(facts)
        .filter(|cache| cache.holds_objects())
        .collect();
    let largest = caches.iter().max_by_key(|cache| cache.bytes)?;
    let known_bytes = total(caches.iter().filter_map(|cache| cache.bytes))
        .min(facts.pool_bytes(facts.fraction()));
    let fills_heap = |bytes: u64| ratio(bytes, facts.heap_bytes) >= MIN_HEAP_SHARE;
    let inferred = !fills_heap(known_bytes);
    let bytes = if inferred {
        // Storage memory also holds broadcasts and other kinds of cache, so it tells only where
        // those are ruled out.
        let is_alone = facts.caches.iter().all(Cache::holds_objects)
            && caches.iter().any(|cache| cache.bytes.is_none());
        let broadcasts = facts
            .application?
            .broadcasts
            .iter()
            .map(|broadcast| broadcast.bytes);
        facts
            .sampled_storage_bytes()
            .filter(|_| is_alone)?
            .saturating_sub(total(broadcasts))
    } else {
        known_bytes
    };
    if !fills_heap(bytes) {
        return None;
    }
    let subject = match caches.len() {
        1 => format!(
            "RDD {} is cached as deserialized objects, and takes",
            largest.rdd.id
        ),
        count => format!(
            "RDD {} and {} more are cached as deserialized objects, and take",
            largest.rdd.id,
            count - 1
        ),
    };
    let evidence = format!(
        "{subject} about {} on an executor, {} of its {} heap.{} {}.",
        size(bytes),
        percent(ratio(bytes, facts.heap_bytes)),
        size(facts.heap_bytes),
        if inferred {
            " That size is inferred from the peak of storage memory."
        } else {
            ""
        },
        view.gc_clause(),
    );
    let level = if largest.rdd.level.disk {
        "MEMORY_AND_DISK_SER"
    } else {
        "MEMORY_ONLY_SER"
    };
    let advice = format!(
        "Persist it as {level} with Kryo, or as a DataFrame, and unpersist it after its last use. Reading a serialized \
         cache costs CPU, so check the wall time too. Without a change of code, only a larger heap makes room."
    );
    let title = "A deserialized cache fills the old generation".to_owned();
    Some(
        view.cause(facts)?
            .inferred(inferred)
            .says(title, evidence, advice)
            .tests([larger_heap(facts.heap_bytes, 2.0)]),
    )
}
