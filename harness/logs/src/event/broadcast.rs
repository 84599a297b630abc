//! The sizes of SQL's broadcast tables. A plan names a metric's accumulator, and a later event
//! gives its value.

use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::application::Broadcast;
use super::schema::{SqlDriverUpdates, SqlExecutionEnd, SqlMetric};

/// Only a BroadcastExchange has this metric.
const MARKER: &[u8] = br#"{"name":"time to broadcast"#;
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
    /// Plans are too large to parse, so this looks only around the marker.
    pub(super) fn planned(&mut self, line: &[u8]) {
        for at in memmem::find_iter(line, MARKER) {
            for metric in metrics_around(line, at).unwrap_or_default() {
                if metric.name.starts_with("data size") {
                    self.size_accumulators.insert(metric.accumulator);
                }
            }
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
        let Some(query) = event.query else { return };
        for index in self.open.remove(&query).unwrap_or_default() {
            self.found[index].until_ms = event.at_ms;
        }
    }

    pub(super) fn finish(self) -> Vec<Broadcast> {
        self.found
    }
}

/// The list of metrics that holds the offset `at`.
fn metrics_around(line: &[u8], at: usize) -> Option<Vec<SqlMetric>> {
    let from = at.saturating_sub(MAX_METRICS_BYTES);
    let start = from + memchr::memrchr(b'[', &line[from..at])?;
    let list = &line[start..line.len().min(at + MAX_METRICS_BYTES)];
    serde_json::Deserializer::from_slice(list)
        .into_iter()
        .next()?
        .ok()
}
