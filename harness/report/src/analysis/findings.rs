//! The words for the findings of one application or GC log, which are the same in every format.

use gcbench_diagnosis::analysis::{Finding, Severity};
use serde::Serialize;

use super::room::{Room, left_out};
use crate::text::{capitalized, counted, listed};
use crate::tone::Tone;

const HIGH_GC: &str = "high-gc";
const LOW_GC: &str = "low-gc";
const STAGES_NAMED: usize = 8;

#[derive(Serialize)]
pub(super) struct FindingsView {
    /// GC pressure and then causes, where there are any.
    pub(super) groups: Vec<Group>,
    /// Every `low-gc` finding, in one sentence.
    pub(super) low_gc: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Group {
    pub(super) title: &'static str,
    pub(super) shown: Vec<FindingView>,
    pub(super) more: Option<String>,
}

#[derive(Serialize)]
pub(super) struct FindingView {
    /// A cause's place in the order to try them, from 1.
    pub(super) rank: Option<usize>,
    pub(super) severity: String,
    pub(super) tone: Tone,
    pub(super) title: String,
    /// The rule's name, and whether it is experimental.
    pub(super) tags: String,
    pub(super) evidence: String,
    /// `None` where it would only repeat that of the finding above.
    pub(super) advice: Option<String>,
    pub(super) settings: Vec<String>,
    /// The claims of the book behind the advice.
    pub(super) claims: Option<String>,
}

pub(super) fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "info",
        Severity::Warning => "warning",
        Severity::Critical => "critical",
    }
}

pub(super) fn severity_tone(severity: Severity) -> Tone {
    match severity {
        Severity::Info => Tone::Neutral,
        Severity::Warning => Tone::Unsure,
        Severity::Critical => Tone::Bad,
    }
}

pub(super) fn pressure(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(|finding| finding.rule == HIGH_GC)
}

pub(super) fn causes(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    findings
        .iter()
        .filter(|finding| ![HIGH_GC, LOW_GC].contains(&finding.rule))
}

/// The gravest sign of trouble, which `low-gc` is not.
pub(super) fn gravest(findings: &[Finding]) -> Option<Severity> {
    pressure(findings)
        .chain(causes(findings))
        .map(|finding| finding.severity)
        .max()
}

/// As in `4`, or `4.1` for its second attempt, which is how Spark's own logs write it.
pub(super) fn stage_number(stage_id: u32, attempt: u32) -> String {
    if attempt == 0 {
        stage_id.to_string()
    } else {
        format!("{stage_id}.{attempt}")
    }
}

impl FindingsView {
    pub(super) fn new(findings: &[Finding], room: &Room) -> FindingsView {
        let (pressure, causes): (Vec<_>, Vec<_>) =
            (pressure(findings).collect(), causes(findings).collect());
        let groups = [
            Group {
                title: "GC pressure",
                shown: in_full(&pressure, room.pressure, |_| None),
                more: the_rest(&pressure, room.pressure, "stage", |finding| {
                    severity_name(finding.severity)
                }),
            },
            Group {
                title: "Causes, in the order to try them",
                shown: in_full(&causes, room.causes, |at| Some(at + 1)),
                more: the_rest(&causes, room.causes, "cause", |finding| finding.rule),
            },
        ];
        let groups = groups
            .into_iter()
            .filter(|group| !group.shown.is_empty())
            .collect();
        FindingsView {
            groups,
            low_gc: low_gc(findings),
        }
    }
}

fn in_full(
    findings: &[&Finding],
    most: usize,
    rank: impl Fn(usize) -> Option<usize>,
) -> Vec<FindingView> {
    let view = |(at, finding): (usize, &&Finding)| {
        let repeats = rank(at).is_none() && at > 0 && findings[at - 1].advice == finding.advice;
        FindingView {
            rank: rank(at),
            severity: capitalized(severity_name(finding.severity)),
            tone: severity_tone(finding.severity),
            title: finding.title.clone(),
            tags: format!(
                "{}{}",
                finding.rule,
                if finding.experimental {
                    ", experimental"
                } else {
                    ""
                }
            ),
            evidence: finding.evidence.clone(),
            advice: (!repeats).then(|| finding.advice.clone()),
            claims: (!finding.claims.is_empty()).then(|| finding.claims.join(", ")),
            settings: finding
                .experiment
                .iter()
                .map(|(name, value)| setting(name, value))
                .collect(),
        }
    };
    findings.iter().take(most).enumerate().map(view).collect()
}

fn setting(name: &str, value: &str) -> String {
    format!(
        "{name} {} {value}",
        if name == "jvm.options" { "+=" } else { "=" }
    )
}

/// As in `And 3 more stages: 2 warning, 1 info.`
fn the_rest(
    findings: &[&Finding],
    shown: usize,
    noun: &str,
    kind: fn(&Finding) -> &'static str,
) -> Option<String> {
    let more = left_out(findings.len(), shown, noun)?;
    let mut counts = Vec::<(&str, usize)>::new();
    for kind in findings[shown..].iter().map(|finding| kind(finding)) {
        match counts.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += 1,
            None => counts.push((kind, 1)),
        }
    }
    let counts: Vec<_> = counts
        .iter()
        .map(|(kind, count)| format!("{count} {kind}"))
        .collect();
    Some(format!("And {more}: {}.", counts.join(", ")))
}

fn low_gc(findings: &[Finding]) -> Option<String> {
    let low = findings.iter().filter(|finding| finding.rule == LOW_GC);
    let stages: Vec<_> = low
        .filter_map(|low| Some(stage_number(low.stage_id?, low.attempt.unwrap_or(0))))
        .collect();
    let place = match stages.as_slice() {
        [] => return None,
        [stage] => format!("stage {stage}"),
        _ => format!(
            "{} ({})",
            counted(stages.len(), "stage"),
            listed(&stages, STAGES_NAMED)
        ),
    };
    Some(match pressure(findings).next() {
        None => format!("GC time is low in {place}, so the heap may be larger than needed."),
        Some(_) => format!(
            "GC time is low in {place}, but other stages are under pressure on the same heap."
        ),
    })
}
