//! report.md

use gcbench_verdict::summary::Summary;

use super::comparison::Report;
use super::view::RunView;

/// The whole report but its charts, as GitHub's Markdown. For a comparison, only what suits a pull
/// request.
pub fn markdown(summary: &Summary) -> String {
    if let Some(report) = Report::of_run(summary) {
        return report.markdown();
    }
    crate::template::markdown(
        include_str!("../../templates/run.md.hbs"),
        &RunView::new(summary),
    )
}
