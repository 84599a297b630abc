//! bencher.json, in the Bencher Metric Format.

use gcbench_verdict::summary::{CellSummary, Summary};
use serde_json::{Map, Value, json};

/// Each cell is a benchmark, and each metric a measure: its median, between its least and its
/// greatest value.
pub fn bencher(summaries: &[&Summary]) -> String {
    let mut benchmarks = Map::new();
    for summary in summaries {
        for cell in &summary.cells {
            if !cell.metrics.is_empty() {
                let name = format!("{}/{}", summary.scenario, cell.name);
                benchmarks.insert(name, measures(cell));
            }
        }
    }
    format!("{:#}\n", Value::Object(benchmarks))
}

fn measures(cell: &CellSummary) -> Value {
    let mut measures = Map::new();
    for (metric, spread) in &cell.metrics {
        let figures = json!({
            "value": spread.median,
            "lower_value": spread.min,
            "upper_value": spread.max,
        });
        measures.insert(metric.name().replace('_', "-"), figures);
    }
    Value::Object(measures)
}
