//! The short report that ends a run.

use anstyle::Style;
use gcbench_verdict::summary::Summary;

use super::claim::ClaimView;
use super::collector_study::StudyView;
use super::comparison::{self, Report};
use super::profile::ProfileView;
use super::saving::write_opening;
use super::view::RunView;
use crate::screen::{BOLD, DIM, Screen};
use crate::text::counted;
use crate::tone::Tone;

/// Enough to see what went wrong, without pushing the verdicts off the screen.
const FAILURES_SHOWN: usize = 6;
const LABEL_WIDTH: usize = 13;
const PLAIN: Style = Style::new();

/// The claims and one table, wrapped to `width` columns and styled with ANSI escapes.
pub fn terminal(summary: &Summary, width: usize) -> String {
    let report = match Report::of_run(summary) {
        Some(report) => comparison::on_screen(&report, width),
        None => of_claims(summary, width),
    };
    match ProfileView::of(summary) {
        Some(profile) => format!("{}\n\n{}", report.trim_end(), profile.on_screen(width)),
        None => report,
    }
}

fn of_claims(summary: &Summary, width: usize) -> String {
    let view = RunView::new(summary);
    let mut screen = Screen::new(width);
    screen.paragraph(&view.title, BOLD);
    screen.paragraph(&view.byline, DIM);
    write_opening(&mut screen, &view.opening);
    if let Some(incomplete) = view.incomplete {
        screen.blank();
        screen.paragraph(incomplete, Tone::Unsure.style());
    }
    if let Some(tuning) = &view.tuning {
        screen.blank();
        screen.table(&tuning.search);
        screen.paragraph(&tuning.about_search, DIM);
        screen.blank();
        screen.paragraph(&tuning.advice, tuning.tone.style());
        screen.paragraph(&tuning.reason, PLAIN);
        if let Some(limits) = &tuning.limits {
            screen.blank();
            screen.table(limits);
        }
    }
    for claim in &view.claims {
        screen.blank();
        write_claim(&mut screen, claim);
    }
    for carry_over in &view.carry_over {
        screen.blank();
        screen.paragraph(&carry_over.headline, carry_over.tone.style());
        screen.table(&carry_over.table);
    }
    write_problems(&mut screen, &view);
    screen.blank();
    match &view.collector_study {
        Some(study) => write_study(&mut screen, study),
        None => {
            screen.table(&view.headline);
            screen.paragraph("Medians of the trials that ended well.", DIM);
        }
    }
    screen.finish()
}

fn write_study(screen: &mut Screen, study: &StudyView) {
    if let Some(costs) = &study.costs {
        screen.table(costs);
    }
    screen.paragraph(&study.about_costs, DIM);
    if let Some(best) = &study.best {
        screen.blank();
        screen.table(best);
        screen.paragraph(&study.about_best, DIM);
    }
}

fn write_claim(screen: &mut Screen, claim: &ClaimView) {
    let says = match &claim.place {
        Some(place) => format!("{} (where {place})", claim.says),
        None => claim.says.clone(),
    };
    screen.labelled(
        &format!("{}: ", claim.verdict),
        claim.tone.style(),
        &says,
        BOLD,
    );
    screen.labelled("  ", PLAIN, &claim.reason, PLAIN);
    for price in &claim.price {
        write_item(screen, &price.label, &price.phrase(), PLAIN);
    }
    if let Some(state) = claim.state {
        write_item(screen, "State", state, PLAIN);
    }
    for condition in &claim.conditions {
        let style = if condition.broken {
            Tone::Unsure.style()
        } else {
            PLAIN
        };
        let text = format!("{}: {}", condition.text, condition.result);
        write_item(screen, condition.role, &text, style);
    }
    write_list(screen, "Tested", &claim.changes);

    let mut steps = claim.paste_notes.clone();
    if !claim.paste.is_empty() {
        steps.push(String::from(if claim.is_a_patch {
            "Merge this patch into your SparkApplication:"
        } else {
            "Give spark-submit:"
        }));
    }
    write_list(screen, "To apply", &steps);
    for line in &claim.paste {
        screen.unwrapped(2 + LABEL_WIDTH, line);
    }
}

fn write_item(screen: &mut Screen, label: &str, text: &str, style: Style) {
    // The space keeps a long label apart from its text.
    let label = format!("{label} ");
    screen.labelled(&format!("  {label:LABEL_WIDTH$}"), DIM, text, style);
}

/// Only the first item has the label.
fn write_list(screen: &mut Screen, mut label: &str, items: &[String]) {
    for item in items {
        write_item(screen, label, item, PLAIN);
        label = "";
    }
}

fn write_problems(screen: &mut Screen, view: &RunView) {
    if !view.warnings.is_empty() || !view.failures.is_empty() {
        screen.blank();
    }
    for warning in &view.warnings {
        screen.labelled("Warning: ", Tone::Unsure.style(), warning, PLAIN);
    }
    for failure in view.failures.iter().take(FAILURES_SHOWN) {
        screen.labelled("Failed:  ", Tone::Bad.style(), &failure.line(), PLAIN);
    }
    if view.failures.len() > FAILURES_SHOWN {
        let more = counted(view.failures.len() - FAILURES_SHOWN, "more failure");
        let text = format!("see the report for {more}");
        screen.labelled("Failed:  ", Tone::Bad.style(), &text, PLAIN);
    }
}
