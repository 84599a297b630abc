//! `gcbench list`

use gcbench_model::metric::{Metric, Scale};

use crate::built_in;
use crate::exit::{Exit, Result};
use crate::output::{self, BOLD, DIM};
use crate::scenarios::Scenario;

pub(crate) fn execute() -> Result<Exit> {
    let mut lines = vec![format!(
        "{BOLD}Scenarios{BOLD:#} {DIM}(gcbench run NAME){DIM:#}"
    )];
    for source in &built_in::scenarios() {
        let plan = Scenario::built_in(source).plan(&[], &[])?.plan;
        lines.push(format!("  {BOLD}{}{BOLD:#}: {}", plan.scenario, plan.title));
        let mut claims: Vec<String> = plan
            .claims
            .iter()
            .map(|claim| format!("    {:21} {}", claim.id, claim.says))
            .collect();
        claims.dedup();
        lines.extend(claims);
    }

    lines.push(format!(
        "\n{BOLD}Workloads{BOLD:#} {DIM}(workload.name, and its [params]){DIM:#}"
    ));
    for workload in built_in::declarations() {
        lines.push(format!(
            "  {BOLD}{}{BOLD:#}: {}",
            workload.name, workload.about
        ));
        for (name, param) in &workload.params {
            lines.push(format!(
                "    {:21} {}",
                format!("{name} = {}", param.default),
                param.about
            ));
            let choices = param
                .choices
                .chunks(4)
                .map(|row| format!("    {:22}{DIM}{}{DIM:#}", "", row.join(" ")));
            lines.extend(choices);
        }
    }

    lines.push(format!(
        "\n{BOLD}Metrics{BOLD:#} {DIM}(* needs an absolute `by`){DIM:#}"
    ));
    for metric in Metric::ALL {
        let mark = if metric.scale() == Scale::Difference {
            " *"
        } else {
            ""
        };
        lines.push(format!("  {:23} {}{mark}", metric.name(), metric.label()));
    }
    output::result(&lines.join("\n")).map(|()| Exit::Done)
}
