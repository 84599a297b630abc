//! Turns the sizes printed around a pause into a [`Collection`].

use super::log::{Collection, Collector, PauseKind};
use super::text::Change;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sizes {
    pub(super) total: Option<Change>,
    pub(super) young: Option<Change>,
    pub(super) old: Option<Change>,
    /// Apart from `old`, because what G1 frees here would hide what it promotes.
    pub(super) humongous: Option<Change>,
    /// The young collection gave up, and left its garbage to a full one.
    pub(super) abandoned: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Generation {
    Young,
    Old,
}

pub(super) fn generation(name: &[u8]) -> Option<(Generation, Collector)> {
    Some(match name {
        b"PSYoungGen" => (Generation::Young, Collector::Parallel),
        b"ParOldGen" | b"PSOldGen" => (Generation::Old, Collector::Parallel),
        b"DefNew" => (Generation::Young, Collector::Serial),
        b"Tenured" => (Generation::Old, Collector::Serial),
        b"ParNew" | b"ASParNew" => (Generation::Young, Collector::Cms),
        b"CMS" | b"ASCMS" => (Generation::Old, Collector::Cms),
        _ => return None,
    })
}

impl Sizes {
    pub(super) fn set(&mut self, generation: Generation, change: Change) {
        match generation {
            Generation::Young => self.young = Some(change),
            Generation::Old => self.old = Some(change),
        }
    }

    /// The old generation as logged, or as what the young one leaves of the heap.
    pub(super) fn old(&self) -> Option<Change> {
        match (self.old, self.total_less_young()) {
            // After a failed promotion, the logged `before` already holds what was promoted.
            (Some(old), Some(rest)) => Some(Change {
                before: rest.before,
                ..old
            }),
            (old, rest) => old.or(rest),
        }
    }

    fn total_less_young(&self) -> Option<Change> {
        let (total, young) = (self.total?, self.young?);
        let capacity = match (total.capacity, young.capacity) {
            (Some(total), Some(young)) => Some(total.saturating_sub(young)),
            _ => None,
        };
        Some(Change {
            before: total.before.saturating_sub(young.before),
            after: total.after.saturating_sub(young.after),
            capacity,
        })
    }

    pub(super) fn young_plus_old(&self) -> Option<Change> {
        let (young, old) = (self.young?, self.old?);
        let capacity = match (young.capacity, old.capacity) {
            (Some(young), Some(old)) => Some(young + old),
            _ => None,
        };
        Some(Change {
            before: young.before + old.before,
            after: young.after + old.after,
            capacity,
        })
    }

    pub(super) fn collection(&self, kind: PauseKind, at_ms: Option<f64>) -> Option<Collection> {
        let total = self.total?;
        let abandoned = kind == PauseKind::Young && self.abandoned;
        let mut collection = Collection {
            at_ms,
            before_bytes: total.before,
            after_bytes: total.after,
            capacity_bytes: total.capacity,
            freed_bytes: total.before.saturating_sub(total.after),
            evacuated: kind != PauseKind::Phase && !abandoned,
            humongous_bytes: self.humongous.map(|humongous| humongous.before),
            ..Collection::default()
        };
        if let Some(old) = self.old() {
            let humongous_after = self.humongous.map_or(0, |humongous| humongous.after);
            collection.old_after_bytes = Some(old.after + humongous_after);
            collection.old_capacity_bytes = old.capacity;
            collection.promoted_bytes = match kind {
                PauseKind::Young => Some(old.after.saturating_sub(old.before)),
                _ => old.after.checked_sub(old.before),
            };
        }
        Some(collection)
    }
}
