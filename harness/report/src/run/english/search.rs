//! Why `gcbench tune` gives its advice, and why each cell is out of its search.

use gcbench_model::claim::{Condition, Expect, Test};
use gcbench_model::metric::Metric;
use gcbench_model::units::{Unit, jvm_size};
use gcbench_verdict::explain::{AdviceReason, Basis, Elimination, LeftAlone};

use super::reason::verdict_word;

pub(super) fn advice_reason(reason: &AdviceReason) -> String {
    match reason {
        AdviceReason::WinnerConfirmed { fresh_trials } => format!(
            "It finished all of its {fresh_trials} fresh trials, and the comparison below confirms \
             it."
        ),
        AdviceReason::WinnerQualifies {
            fresh_trials,
            broken,
        } => format!(
            "It finished all of its {fresh_trials} fresh trials, and it meets what is required, \
             while the current settings did not meet {}.",
            as_typed(broken)
        ),
        AdviceReason::WinnerMends { fresh_trials } => format!(
            "At its current settings the job is killed at its container's memory limit. With this \
             overhead it finished all of its {fresh_trials} fresh trials. Once the job has it, the \
             same search can look for memory to save."
        ),
        AdviceReason::WinnerUndecided { winner } => format!(
            "The search chose {winner}, but fresh trials could not decide, and that does not count \
             as passing."
        ),
        AdviceReason::WinnerNotConfirmed { winner } => {
            format!("The search chose {winner}, but fresh trials did not bear that out.")
        }
        AdviceReason::NoSmallerHeap => String::from("No smaller heap that was tried passed."),
        AdviceReason::NothingCheaper => {
            String::from("Nothing that passed would reserve enough less to be worth a change.")
        }
        AdviceReason::OverheadNotSearched {
            overhead_bytes,
            heap_bytes,
        } => format!(
            "This search leaves the overhead at {} beside a heap of {}. `gcbench tune --cheapest` \
             sizes the overhead and the driver too.",
            jvm_size(*overhead_bytes),
            jvm_size(*heap_bytes)
        ),
        AdviceReason::NothingLower(metric) => {
            format!("Nothing that passed had a lower {}.", metric.label())
        }
        AdviceReason::Incomplete => String::from("The search and its confirmation have not ended."),
        AdviceReason::CurrentFails(fault) => format!(
            "At its current settings the job {}. Mend that first: there is nothing to compare \
             with.",
            elimination(fault)
        ),
        AdviceReason::OverheadMightMend => {
            String::from("`gcbench tune --cheapest` looks for an overhead with which it finishes.")
        }
        AdviceReason::ComparisonInvalid { winner } => format!(
            "The comparison of {winner} with the current settings is invalid, as it says below."
        ),
        AdviceReason::NoneConfirmed { broken } => format!(
            "The current settings did not meet {}, and nothing that did was confirmed.",
            as_typed(broken)
        ),
        AdviceReason::NoneQualifies { broken } => format!(
            "Nothing that was tried meets what is required. The current settings did not meet {}.",
            as_typed(broken)
        ),
        AdviceReason::ConditionUntested(condition) => {
            format!("No trial had a figure to test {}.", as_typed(condition))
        }
    }
}

/// A clause, to follow "it".
pub(super) fn elimination(elimination: &Elimination) -> String {
    match elimination {
        Elimination::TrialFailed { outcome, detail } => match detail {
            Some(detail) => format!("{} ({detail})", outcome.phrase()),
            None => outcome.phrase().to_owned(),
        },
        Elimination::NotMeasured { fault } => format!("could not be measured: {fault}"),
        Elimination::MetricUnknown(metric) => format!("has no figure for {metric}"),
        Elimination::LostExecutor => String::from("lost an executor"),
        Elimination::JobFailed => String::from("had a Spark job fail"),
        Elimination::ConditionBroken(condition) => format!("did not meet {}", as_typed(condition)),
        Elimination::ConditionUntested(condition) => {
            format!("had no figure to test {}", as_typed(condition))
        }
        Elimination::BoundNotMet(bound) => format!("was not shown to meet {bound}"),
        Elimination::FellBehind => String::from("fell behind"),
        Elimination::TooSlow => String::from("was too slow"),
        Elimination::NearTolerance => String::from("was too near the tolerance to be confirmed"),
        Elimination::NearFailingHeap => String::from("was too near a heap that failed"),
        Elimination::ShortOfMemory => String::from("paused or spilled more, or cached less"),
        Elimination::NearMemoryLimit => String::from("came too near its memory limit"),
        Elimination::OnlyMeasured => String::from("measured the memory outside the heaps"),
        Elimination::NotConfirmed(verdict) => {
            format!("was {} in fresh trials", verdict_word(*verdict))
        }
    }
}

pub(super) fn basis(basis: &Basis) -> String {
    match *basis {
        Basis::Enforced => String::from("Enforced in every fresh trial"),
        Basis::EnforcedAndMeasured { outside_bytes } => {
            format!("Enforced, and measured: {}", outside(outside_bytes))
        }
        Basis::Measured { outside_bytes } => {
            format!("Measured, not enforced: {}", outside(outside_bytes))
        }
        Basis::LeftAlone(why) => format!("Left alone: {}", left_alone(why)),
    }
}

fn left_alone(why: LeftAlone) -> String {
    match why {
        LeftAlone::NothingSmallerPassed => {
            String::from("no smaller size both passed and saved memory")
        }
        LeftAlone::NothingToSpare { outside_bytes } => outside(outside_bytes),
        LeftAlone::NotMeasured => String::from("the trials could not measure what it must hold"),
        LeftAlone::NoCheaperShape => String::from("no other number was found to be cheaper"),
        LeftAlone::TooFewCpus { slots, cpus } => {
            format!("this machine has CPUs for only {cpus} of the {slots} task slots")
        }
        LeftAlone::ScaledDown => String::from("the trials had fewer than production has"),
        LeftAlone::DynamicAllocation => String::from("the job uses dynamic allocation"),
        LeftAlone::FixedCpu => String::from("the pods have a CPU request or limit of their own"),
        LeftAlone::LocalMaster => String::from("a local master has no executors"),
    }
}

fn outside(bytes: u64) -> String {
    let size = Unit::Bytes.show(bytes as f64);
    format!("{size} were in use beside a full heap")
}

pub(super) fn claim_of_winner(winner: &str, test: &Test) -> String {
    let Test::Effect { metric, expect, by } = *test else {
        return format!("With {winner} the job meets what is required");
    };
    let (label, by) = (metric.label(), by.show(metric));
    match expect {
        Expect::NoHigher if matches!(metric, Metric::WallMs) => {
            format!("With {winner} the job is at most {by} slower")
        }
        Expect::NoHigher => format!("With {winner} the {label} is at most {by} higher"),
        Expect::Higher => format!("With {winner} the {label} is higher by at least {by}"),
        Expect::Same => format!("With {winner} the {label} is the same within {by}"),
        Expect::Lower => format!("With {winner} the {label} is lower by at least {by}"),
    }
}

/// `--require` takes a condition without its side.
fn as_typed(condition: &Condition) -> String {
    condition.text.replace("candidate.", "")
}
