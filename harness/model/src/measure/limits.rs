//! Limits that a runner could not apply as planned. That spoils a trial only where the scenario
//! tests them.

use crate::claim::{Claim, Operand, Test};
use crate::memory::{MemoryLimit, OF_THE_OVERHEAD};
use crate::plan::{CellIndex, Plan};
use crate::settings::{Cluster, Settings};
use crate::trial::Outcome;

/// What a runner really held each executor to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct AppliedLimits {
    pub cpus: Option<f64>,
    pub memory: MemoryLimit,
}

impl AppliedLimits {
    /// As clauses, like [`crate::trial::Measurement::mismatches`].
    pub fn mismatches(self, plan: &Plan, cell: CellIndex) -> Vec<String> {
        let settings = &plan.cells[cell].settings;
        let own = &settings.cluster;
        let is_the_lever = |equalize: &dyn Fn(&Cluster) -> Cluster| {
            let others = plan
                .cells
                .iter()
                .map(|cell| &cell.settings)
                .filter(|other| *other != settings);
            others
                .map(|other| Settings {
                    cluster: equalize(&other.cluster),
                    ..other.clone()
                })
                .any(|it| it == *settings)
        };
        let mut found = Vec::new();
        if self.cpus != Some(own.cpus)
            && is_the_lever(&|other| Cluster {
                cpus: own.cpus,
                ..other.clone()
            })
        {
            let had = self
                .cpus
                .map_or("no limit".to_owned(), |cpus| cpus.to_string());
            found.push(format!(
                "cluster.cpus was {had}, since this runner cannot give {} on this machine",
                own.cpus
            ));
        }
        let tests_memory = is_the_lever(&|other| Cluster {
            memory_bytes: own.memory_bytes,
            ..other.clone()
        }) || plan
            .claims
            .iter()
            .any(|claim| claim.cells().any(|named| named == cell) && names_container_oom(claim));
        let lacks_limit = self.memory != MemoryLimit::ClusterMemory && tests_memory;
        if lacks_limit || self.memory == MemoryLimit::None && tests_a_lower_overhead(plan, cell) {
            found.push(
                "the executors had no memory limit, which needs the Docker runner".to_owned(),
            );
        }
        let is_speculation_tested = plan.cells.iter().any(|other| !other.settings.speculates());
        if settings.speculates()
            && own.executors == 1
            && is_speculation_tested
            && cell != plan.baseline()
        {
            found.push("speculation does nothing on one executor, since a copy never runs on the same host".to_owned());
        }
        found
    }
}

/// Whether a claim sets this cell against one that differs only in having a larger overhead.
fn tests_a_lower_overhead(plan: &Plan, cell: CellIndex) -> bool {
    let without_overhead = |settings: &Settings| {
        let mut rest = settings.clone();
        rest.conf
            .retain(|name, _| !OF_THE_OVERHEAD.contains(&name.as_str()));
        rest.cluster.memory_bytes = 0;
        rest
    };
    let own = &plan.cells[cell].settings;
    let claims = plan
        .claims
        .iter()
        .filter(|claim| claim.cells().any(|named| named == cell));
    claims
        .flat_map(Claim::cells)
        .map(|other| &plan.cells[other].settings)
        .any(|other| {
            other.cluster.memory_bytes > own.cluster.memory_bytes
                && without_overhead(other) == without_overhead(own)
        })
}

fn names_container_oom(claim: &Claim) -> bool {
    let holds = if let Test::Fact { holds } = &claim.test {
        &holds[..]
    } else {
        &[]
    };
    let mut operands = claim
        .given
        .iter()
        .chain(holds)
        .flat_map(|condition| [condition.left, condition.right]);
    operands.any(|operand| operand == Operand::Outcome(Outcome::ContainerOom))
}
