//! What a run's verdicts mean for a build. docs/gate.md explains it for users.

use crate::summary::{ClaimResult, Summary, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Undecided,
    /// It has failed once, and no fresh trials have tried it again.
    Suspect,
    Failed,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// The claim's id, and where it applies.
    pub name: String,
    /// Among the run's claims, unless only the reference has it.
    pub position: Option<usize>,
    pub standing: Standing,
    pub reason: String,
}

/// Without a `reference` each claim must be confirmed. With one, each of its decided verdicts must
/// stand.
pub fn checks(summary: &Summary, reference: Option<&Summary>) -> Vec<Check> {
    let claims = reference
        .unwrap_or(summary)
        .claims
        .iter()
        .filter(|claim| !claim.implicit);
    let wanted = claims.map(|claim| {
        (
            claim,
            if reference.is_some() {
                claim.verdict
            } else {
                Verdict::Confirmed
            },
        )
    });
    let check = |(claim, wanted): (&ClaimResult, Verdict)| {
        let now = summary.same_claim(claim);
        let (standing, reason) = match now {
            None => (
                Standing::Undecided,
                "The scenario no longer has this claim.".to_owned(),
            ),
            Some(now) if test(now) != test(claim) => (
                Standing::Undecided,
                "The claim's test has changed, so the old verdict says nothing.".to_owned(),
            ),
            Some(ClaimResult {
                verdict: Verdict::Confirmed,
                unproven: Some(why),
                ..
            }) if wanted == Verdict::Confirmed => (Standing::Undecided, why.clone()),
            Some(now) => {
                let was = reference
                    .map(|_| format!(", and was {}", wanted.phrase()))
                    .unwrap_or_default();
                (
                    standing(now, wanted),
                    format!("It is {}{was}. {}", now.verdict.phrase(), now.reason),
                )
            }
        };
        let position = now.and_then(|now| {
            summary
                .claims
                .iter()
                .position(|other| std::ptr::eq(other, now))
        });
        Check {
            name: name(claim),
            position,
            standing,
            reason,
        }
    };
    wanted
        .filter(|(_, wanted)| wanted.is_decided())
        .map(check)
        .collect()
}

fn test(claim: &ClaimResult) -> impl PartialEq {
    let holds: Vec<&str> = claim
        .holds
        .iter()
        .map(|holds| holds.condition.as_str())
        .collect();
    (claim.metric, claim.expect, claim.by, holds)
}

fn standing(claim: &ClaimResult, wanted: Verdict) -> Standing {
    match claim.recheck {
        _ if claim.verdict == wanted => Standing::Passed,
        None if claim.verdict.is_decided() => Standing::Suspect,
        Some(again) if again == claim.verdict && again.is_decided() => Standing::Failed,
        _ => Standing::Undecided,
    }
}

fn name(claim: &ClaimResult) -> String {
    let axes: Vec<String> = claim
        .open_axes
        .iter()
        .map(|(axis, value)| format!("{axis} = {value}"))
        .collect();
    if axes.is_empty() {
        claim.id.clone()
    } else {
        format!("{} (where {})", claim.id, axes.join(", "))
    }
}

/// Tells each claim of `summary` what the fresh trials of `recheck` made of it.
pub fn add_recheck(summary: &mut Summary, recheck: &Summary) {
    // Until they have all run, the claim stays suspect, and `--resume` goes on with them.
    for claim in summary.claims.iter_mut().filter(|_| recheck.complete) {
        let Some(verdict) = recheck.same_claim(claim).map(|again| again.verdict) else {
            continue;
        };
        claim.recheck = Some(verdict);
        claim.reason += &match verdict == claim.verdict {
            true => " Fresh trials, in recheck/, gave the same verdict.".to_owned(),
            false => format!(
                " Fresh trials, in recheck/, did not repeat that: there it is {}.",
                verdict.phrase()
            ),
        };
    }
}
