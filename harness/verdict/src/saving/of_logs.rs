//! The saving between two sets of applications that ran at other times.

use gcbench_logs::event::Application;
use gcbench_model::billing::Billing;
use gcbench_model::dynamic_allocation;
use gcbench_model::memory::{MemoryLimit, OF_THE_OVERHEAD};
use gcbench_model::plan::Cell;
use gcbench_model::production::Production;
use gcbench_model::reservation::Reservation;
use gcbench_model::run::Run;

use super::proposal::Proposal;
use super::usage::{Usage, median};
use crate::summary::{
    Approval, Caveat, Change, Choice, Comparison, Evidence, Objection, Pair, Saving,
};

/// The reasons of a comparison for which its figures mean nothing.
const OBSTACLES: [&str; 4] = [
    "unreliable-figures",
    "applications-failed",
    "answers-differ",
    "different-jobs",
];
/// The starts of the settings that bear on what is reserved.
const OF_MEMORY: [&str; 12] = [
    "cluster.executors",
    "cluster.heap",
    "cluster.driver_heap",
    "spark.cores.max",
    "spark.executor.instances",
    "spark.executor.memory",
    "spark.executor.minMemoryOverhead",
    "spark.executor.pyspark.memory",
    "spark.driver.memory",
    "spark.driver.minMemoryOverhead",
    "spark.memory.offHeap.",
    "spark.kubernetes.memoryOverheadFactor",
];

/// What one application reserved.
#[derive(Debug, Clone, Copy)]
pub struct Reserved {
    reservation: Reservation,
    /// How many executors really ran.
    executors: u32,
    usage: Option<Usage>,
    /// Whether an executor would have been killed for passing its overhead.
    is_enforced: bool,
    is_dynamic: bool,
    is_scaled: bool,
}

impl Reserved {
    pub(crate) fn total_bytes(&self) -> u64 {
        self.reservation.total_bytes()
    }

    pub(crate) fn by_application(application: &Application) -> Reserved {
        let reservation = Reservation::of_application(application);
        let master = application.properties.get("spark.master");
        Reserved {
            reservation,
            executors: reservation.executors,
            usage: Usage::of(application),
            is_enforced: master.is_some_and(|it| it == "yarn" || it.starts_with("k8s://")),
            is_dynamic: dynamic_allocation::is_on(&application.properties),
            is_scaled: false,
        }
    }

    pub(crate) fn by_trial(run: &Run, cell: &Cell, application: Option<&Application>) -> Reserved {
        let settings = cell.real_settings();
        let reservation = if run
            .plan
            .production
            .as_ref()
            .is_some_and(Production::is_local)
        {
            Reservation::of_local_master(settings.cluster.heap_bytes, &settings.conf)
        } else {
            Reservation::of(settings)
        };
        Reserved {
            reservation,
            executors: cell.settings.cluster.executors,
            usage: application.and_then(Usage::of),
            is_enforced: run.memory_limit() != MemoryLimit::None,
            is_dynamic: false,
            is_scaled: cell.full_size.is_some(),
        }
    }

    /// For a side, with the median number of executors. `None` if its applications have other
    /// sizes, since no one setting then stands for it.
    fn typical(all: &[Reserved]) -> Option<Reserved> {
        let mut typical = *all.first()?;
        let mut counts = Vec::new();
        let mut usage = Vec::new();
        for own in all {
            if !has_same_sizes(own.reservation, typical.reservation) {
                return None;
            }
            counts.push(own.reservation.executors.into());
            usage.extend(own.usage);
        }
        typical.reservation.executors = u32::try_from(median(counts)?).ok()?;
        typical.usage = Usage::typical(&usage);
        Some(typical)
    }
}

fn has_same_sizes(one: Reservation, other: Reservation) -> bool {
    one == Reservation {
        executors: one.executors,
        ..other
    }
}

/// `None` unless the sides reserve different amounts.
pub fn of_logs(
    comparison: &Comparison,
    [baseline, candidate]: [&[Reserved]; 2],
    billing: &Billing,
) -> Option<Saving> {
    let (before, after) = (Reserved::typical(baseline)?, Reserved::typical(candidate)?);
    let is_dynamic = before.is_dynamic || after.is_dynamic;
    // There the number of executors follows the load, and is no setting to change.
    if before.is_dynamic
        && after.is_dynamic
        && has_same_sizes(before.reservation, after.reservation)
    {
        return None;
    }
    let proposal = Proposal {
        names: Pair {
            before: &comparison.baseline.name,
            after: &comparison.candidate.name,
        },
        reserved: Pair {
            before: before.reservation,
            after: after.reservation,
        },
        usage: Pair {
            before: before.usage,
            after: after.usage,
        },
        effects: Vec::from_iter(&comparison.effects),
        margin: comparison.metric.is_speed().then_some(comparison.tolerance),
        objection: objection(comparison, before, after),
    };
    let mut saving = proposal.saving(billing)?;
    if saving.approval == Approval::Approve && after.is_scaled {
        saving.approval = Approval::ConfirmOnCluster;
    }
    saving.changes = comparison.changes.clone();
    saving.changes.retain(bears_on_memory);
    if is_dynamic {
        saving.caveats.push(Caveat::DynamicAllocation);
    }
    if comparison.proof.is_none() {
        saving.caveats.push(Caveat::AnswersUnproven);
    }
    saving.evidence = Some(Evidence {
        input_bytes: after.usage.map(|usage| usage.input_bytes),
        executors: after.executors,
        confirm_command: Vec::new(),
    });
    Some(saving)
}

fn bears_on_memory(change: &Change) -> bool {
    OF_MEMORY
        .iter()
        .any(|start| change.setting.starts_with(start))
}

fn objection(comparison: &Comparison, before: Reserved, after: Reserved) -> Option<Objection> {
    if comparison.candidate.failed > 0 {
        return Some(Objection::CandidateFailed);
    }
    let mut reasons = comparison.reason_codes.iter();
    if reasons.any(|code| OBSTACLES.contains(&code.as_str())) {
        return Some(Objection::NotComparable);
    }
    let mut changes = comparison.changes.iter();
    let lowers_overhead = after.reservation.overhead_bytes < before.reservation.overhead_bytes
        && changes.any(|change| OF_THE_OVERHEAD.contains(&change.setting.as_str()));
    match comparison.choice {
        Choice::Baseline => Some(Objection::AdvisedAgainst),
        Choice::Undecided => Some(Objection::NoVerdict),
        _ if lowers_overhead && !after.is_enforced => Some(Objection::OverheadUnproven),
        _ => None,
    }
}
