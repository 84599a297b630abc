//! The sizes of SQL's broadcast tables. A plan names a metric's accumulator, and a later event
//! gives its value.

use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::application::Broadcast;
use super::schema::{SqlDriverUpdates, SqlExecutionEnd, SqlMetric};

/// Only a BroadcastExchange has this metric.
const LANDMARK: &[u8] = br#"{"name":"time to broadcast"#;
/// A node's few metrics take much less than this.
const MAX_METRICS_BYTES: usize = 2048;

#[derive(Default)]
pub(super) struct Broadcasts {
    size_accumulators: HashSet<i64>,
    /// For each running query, indices into `found`.
    open: HashMap<i64, Vec<usize>>,
    found: Vec<Broadcast>,
}

impl Broadcasts {
    /// Plans are too large to parse, so this looks only around the landmark.
    pub(super) fn planned(&mut self, line: &[u8]) {
        for at in memmem::find_iter(line, LANDMARK) {
            let from = at.saturating_sub(MAX_METRICS_BYTES);
            let Some(open) = memchr::memrchr(b'[', &line[from..at]) else {
                continue;
            };
            let list = &line[from + open..line.len().min(at + MAX_METRICS_BYTES)];
            let metrics = serde_json::Deserializer::from_slice(list)
                .into_iter::<Vec<SqlMetric>>()
                .next();
            let sizes = metrics
                .into_iter()
                .flatten()
                .flatten()
                .filter(|metric| metric.name.starts_with("data size"));
            self.size_accumulators
                .extend(sizes.map(|metric| metric.accumulator));
        }
    }

    pub(super) fn updated(&mut self, event: &SqlDriverUpdates, after_ms: i64) {
        for (accumulator, bytes) in &event.values {
            if self.size_accumulators.remove(accumulator) {
                self.open
                    .entry(event.query)
                    .or_default()
                    .push(self.found.len());
                self.found.push(Broadcast {
                    bytes: bytes.0,
                    after_ms,
                    until_ms: None,
                });
            }
        }
    }

    pub(super) fn query_ended(&mut self, event: &SqlExecutionEnd) {
        for index in event
            .query
            .and_then(|query| self.open.remove(&query))
            .unwrap_or_default()
        {
            self.found[index].until_ms = event.at_ms;
        }
    }

    pub(super) fn finish(self) -> Vec<Broadcast> {
        self.found
    }
}
