//! `analyze --format html`

use gcbench_diagnosis::analysis::Analysis;
use serde::Serialize;

use super::room::HTML;
use super::timelines::{self, Timelines};
use super::view::{AnalysisView, Ranking};
use crate::template;

/// Shared evenly among the subjects. It keeps the page under 5 MB.
const CHART_BUDGET_BYTES: usize = 2_500_000;

#[derive(Serialize)]
struct Page {
    #[serde(flatten)]
    analysis: AnalysisView,
    /// One for each subject.
    timelines: Vec<Timelines>,
}

/// One page that needs no other file, no network and no JavaScript.
pub fn html(analysis: &Analysis) -> String {
    let ranking = Ranking::of(analysis);
    let view = AnalysisView::new(analysis, &ranking, &HTML);
    let budget_bytes = CHART_BUDGET_BYTES / view.subjects.len().max(1);
    let applications = ranking.applications.iter().take(HTML.detailed);
    let timelines = applications
        .map(|application| timelines::of_application(application, &analysis.gc_logs, budget_bytes))
        .chain(
            ranking
                .jvms
                .iter()
                .take(HTML.detailed)
                .map(|jvm| timelines::of_jvm(jvm, budget_bytes)),
        );
    let page = Page {
        analysis: view,
        timelines: timelines.collect(),
    };
    template::html(template::named("analysis.html.hbs"), &page)
}
