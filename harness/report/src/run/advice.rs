//! What the index opens with: what to do differently, and the verdicts that each piece rests on.

use gcbench_verdict::summary::{Finding, Verdict, WholeClaim};
use serde::Serialize;

use super::claim::{effect_phrase, place, verdict_label};
use crate::tone::Tone;

/// The advice of all claims that came out alike.
#[derive(Serialize)]
pub(super) struct AdviceGroup {
    heading: &'static str,
    items: Vec<AdviceView>,
}

#[derive(Serialize)]
struct AdviceView {
    advice: String,
    says: String,
    verdicts: Vec<VerdictView>,
}

#[derive(Serialize)]
struct VerdictView {
    verdict: &'static str,
    tone: Tone,
    place: Option<String>,
    effect: String,
}

impl AdviceGroup {
    /// Refuted claims come first, since they change most of what a reader does.
    pub(super) fn all(claims: &[WholeClaim]) -> Vec<AdviceGroup> {
        let mut groups = Vec::new();
        for (finding, heading) in [
            (Finding::Refuted, "Because a claim is false"),
            (
                Finding::Conditional,
                "Because a claim holds only under a condition",
            ),
            (
                Finding::Undecided,
                "Because a claim is false in at least one case",
            ),
            (Finding::Confirmed, "Because a claim holds"),
        ] {
            let alike = claims.iter().filter(|claim| claim.finding() == finding);
            let items = Vec::from_iter(alike.filter_map(AdviceView::of));
            if !items.is_empty() {
                groups.push(AdviceGroup { heading, items });
            }
        }
        groups
    }
}

impl AdviceView {
    fn of(claim: &WholeClaim) -> Option<AdviceView> {
        // One refuted case is enough to act on, however the others end.
        let is_refuted_somewhere = claim
            .results
            .iter()
            .any(|it| it.verdict == Verdict::Refuted);
        if claim.finding() == Finding::Undecided && !is_refuted_somewhere {
            return None;
        }
        let mut verdicts = Vec::new();
        for result in &claim.results {
            let (verdict, tone) = verdict_label(result);
            verdicts.push(VerdictView {
                verdict,
                tone,
                place: place(&result.open_axes),
                effect: effect_phrase(result),
            });
        }
        Some(AdviceView {
            advice: claim.run.advice.get(&claim.results[0].id)?.clone(),
            says: claim.results[0].says.clone(),
            verdicts,
        })
    }
}
