//! `analyze --format json`

use gcbench_diagnosis::analysis::Analysis;
use gcbench_logs::Warning;
use serde::Serialize;

use crate::logs;

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    warnings: Vec<String>,
    warning_codes: Vec<&'static str>,
    #[serde(flatten)]
    analysis: &'a Analysis,
}

pub fn json(analysis: &Analysis) -> impl Serialize {
    Document {
        format: analysis.format,
        warnings: logs::warnings(&analysis.warnings),
        warning_codes: analysis.warnings.iter().map(Warning::code).collect(),
        analysis,
    }
}
