//! bencher.json, in the Bencher Metric Format.

use gcbench_verdict::summary::{CellSummary, Summary};
use serde_json::{Map, Value, json};

/// Each cell is a benchmark, and each metric a measure: its median, between its least and its
/// greatest value.
pub fn bencher(summaries: &[&Summary]) -> String {
    let measures = |cell: &CellSummary| {
        let measures = cell.metrics.iter().map(|(metric, spread)| {
            let figures = json!({"value": spread.median, "lower_value": spread.min, "upper_value": spread.max});
            (metric.name().replace('_', "-"), figures)
        });
        Value::Object(measures.collect())
    };
    let mut benchmarks = Map::new();
    for summary in summaries {
        let measured = summary.cells.iter().filter(|cell| !cell.metrics.is_empty());
        benchmarks.extend(measured.map(|cell| {
            (
                format!("{}/{}", summary.scenario, cell.name),
                measures(cell),
            )
        }));
    }
    format!("{:#}\n", Value::Object(benchmarks))
}
