//! What `--dry-run` prints.

use gcbench_model::claim::{Claim, Expect, Test};
use gcbench_model::method::Method;
use gcbench_model::plan::Plan;
use gcbench_model::production::Difference;
use gcbench_report::plain;
use gcbench_verdict::schedule;

use crate::output::{self, BOLD};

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
    if let Some(text) = gcbench_report::run::differences(&differences(plan)) {
        lines.push(format!(
            "\n{text}\nA run also lists what gcbench adds to measure and guard the job."
        ));
    }
    lines.join("\n")
}

fn differences(plan: &Plan) -> Vec<Difference> {
    let Some(production) = &plan.production else {
        return Vec::new();
    };
    let baseline = &plan.cells[plan.baseline()].settings;
    let mut properties = baseline.spark_properties();
    if production.conf.contains_key(INSTANCES) {
        properties.insert(INSTANCES.to_owned(), baseline.cluster.executors.to_string());
    }
    production.differences(&properties)
}

/// The cells, the claims and the number of trials.
pub(crate) fn describe(plan: &Plan, rounds: Option<u32>, is_gate: bool) -> String {
    let mut lines = vec![cells(plan)];
    for claim in &plan.claims {
        lines.push(format!("\n{BOLD}Claim {}{BOLD:#}", plain(&claim.id)));
        for line in claim_lines(plan, claim) {
            lines.push(plain(&format!("  {line}")));
        }
    }
    let (least, most) = schedule::bounds(plan, &Method::current(), rounds, is_gate);
    lines.push(format!(
        "\nThe run would take {} trials.\n",
        output::range(least, most)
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
