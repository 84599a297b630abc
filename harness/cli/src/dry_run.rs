//! What `--dry-run` prints.

use gcbench_model::claim::{Claim, Expect, Test};
use gcbench_model::plan::Plan;
use gcbench_report::plain;
use gcbench_verdict::schedule;

use crate::output::BOLD;
use crate::progress::range;

const INSTANCES: &str = "spark.executor.instances";

/// Each cell with its settings, and how the baseline differs from the user's real job.
pub(crate) fn cells(plan: &Plan) -> String {
    let plan = &plan.without_secrets();
    let mut lines = vec![format!("{BOLD}{}{BOLD:#}", plain(&plan.title))];
    for cell in &plan.cells {
        lines.push(format!("\n{BOLD}Cell {}{BOLD:#}", plain(&cell.name)));
        for (name, value) in cell.settings.normal_form() {
            lines.push(plain(&format!("  {name} = {value}")));
        }
    }
    if let Some(production) = &plan.production {
        let mut properties = plan.cells[plan.baseline()].settings.spark_properties();
        let executors = plan.cells[plan.baseline()].settings.cluster.executors;
        properties.extend(
            production
                .conf
                .contains_key(INSTANCES)
                .then(|| (INSTANCES.to_owned(), executors.to_string())),
        );
        if let Some(text) = gcbench_report::run::differences(&production.differences(&properties)) {
            lines.push(format!(
                "\n{text}\nA run also lists what gcbench adds to measure and guard the job."
            ));
        }
    }
    lines.join("\n")
}

pub(crate) fn describe(plan: &Plan, rounds: Option<u32>, patient: bool) -> String {
    let mut lines = vec![cells(plan)];
    for claim in &plan.claims {
        lines.push(format!("\n{BOLD}Claim {}{BOLD:#}", plain(&claim.id)));
        for line in claim_lines(plan, claim) {
            lines.push(plain(&format!("  {line}")));
        }
    }
    let (least, most) = schedule::bounds(plan, rounds, patient);
    lines.push(format!(
        "\nThe run would take {} trials.\n",
        range(least.to_string(), most.to_string())
    ));
    lines.join("\n")
}

fn claim_lines(plan: &Plan, claim: &Claim) -> Vec<String> {
    let mut lines = vec![format!("says {}", claim.says)];
    if let Some(baseline) = claim.baseline {
        lines.push(format!("baseline {}", plan.cells[baseline].name));
    }
    lines.push(format!("candidate {}", plan.cells[claim.candidate].name));
    match &claim.test {
        Test::Effect { metric, expect, by } => {
            let by = by.show(*metric);
            lines.push(match expect {
                Expect::Lower => format!("expects {metric} lower by at least {by}"),
                Expect::Higher => format!("expects {metric} higher by at least {by}"),
                Expect::NoHigher => format!("expects {metric} higher by at most {by}"),
                Expect::Same if claim.implicit => {
                    format!("asks whether {metric} differs by more than {by}")
                }
                Expect::Same => format!("expects {metric} the same within {by}"),
            });
        }
        Test::Fact { holds } => {
            for condition in holds {
                lines.push(format!("holds {}", condition.text));
            }
        }
    }
    for condition in &claim.given {
        lines.push(format!("given {}", condition.text));
    }
    lines
}
