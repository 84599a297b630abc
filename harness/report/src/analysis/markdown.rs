//! `analyze --format markdown`

use gcbench_diagnosis::analysis::Analysis;

use super::room::MARKDOWN;
use super::view::{AnalysisView, Ranking};

/// The report without its charts, as GitHub's Markdown.
pub fn markdown(analysis: &Analysis) -> String {
    let view = AnalysisView::new(analysis, &Ranking::of(analysis), &MARKDOWN);
    crate::template::markdown(include_str!("../../templates/analysis.md.hbs"), &view)
}
