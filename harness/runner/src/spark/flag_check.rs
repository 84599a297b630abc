//! Tries each cell's JVM flags on bare `java`, since Spark tells the JVM to ignore those that it
//! does not know.

use gcbench_logs::secret::REDACTED;
use gcbench_model::jvm_flags::{
    self, DRIVER_DEFAULT_OPTIONS, DRIVER_OPTIONS, EXECUTOR_DEFAULT_OPTIONS, Placement,
};
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::units::jvm_size;

use super::toolchain::Toolchain;
use crate::backend::Setup;
use crate::error::{Error, Result};
use crate::nodes::Node;
use crate::progress::Event;
use gcbench_model::progress::Notice;

pub(crate) async fn check(
    setup: Setup<'_>,
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
) -> Result<()> {
    let tested = setup.plan.tested_flags();
    let tolerated = flags_of_the_real_job(setup, &tested);
    let mut tried = Vec::new();
    for (index, cell) in cells {
        let settings = &cell.settings;
        let listed = |name: &str| jvm_flags::listed(&settings.conf, name);
        let mut executor_flags =
            [listed(EXECUTOR_DEFAULT_OPTIONS), settings.executor_flags()].concat();
        let needs_their_hosts = |flag: &str| {
            flag.starts_with("-Xm") || flag.contains("PreTouch") || flag.contains("agent")
        };
        executor_flags
            .retain(|flag| toolchain.capabilities.runs_executors || !needs_their_hosts(flag));
        let driver_flags = [listed(DRIVER_DEFAULT_OPTIONS), listed(DRIVER_OPTIONS)].concat();
        for (node, whose, heap_bytes, flags) in [
            (
                Node::Worker(0),
                "executors",
                settings.cluster.heap_bytes,
                executor_flags,
            ),
            (
                Node::Driver,
                "driver",
                settings.cluster.driver_heap_bytes,
                driver_flags,
            ),
        ] {
            // It runs in the folder of the job's files, two below the nodes' own.
            let placement = Placement {
                log_folder: "../../local/",
                is_on_their_cluster: false,
                is_guarded: true,
                tested: &tested,
            };
            let mut flags = jvm_flags::for_trial(&flags, placement);
            // No flag of this kind can be misspelt, and it may hold a secret.
            flags.retain(|flag| !flag.starts_with("-D"));
            let command = [vec![format!("-Xmx{}", jvm_size(heap_bytes))], flags].concat();
            if command.len() == 1 || tried.contains(&command) {
                continue;
            }
            if let Some(refusal) = refusal(
                toolchain,
                node,
                &setup.inputs.of(*index).folder,
                &command,
                &tolerated,
            )
            .await?
            {
                return Err(Error::Input(format!(
                    "Java {} refuses the flags of the {whose} in the cell `{}`: {}\n{refusal}",
                    toolchain.versions.java,
                    cell.name,
                    settings
                        .redaction()
                        .arguments(&command, |_| REDACTED.to_owned())
                        .join(" "),
                )));
            }
            tried.push(command);
        }
    }
    Ok(())
}

/// Those that the user's line or site gives every cell. If the JVM does not know one, it ignores it
/// in production too.
fn flags_of_the_real_job(setup: Setup<'_>, tested: &[String]) -> Vec<String> {
    let Some(production) = &setup.plan.production else {
        return Vec::new();
    };
    // Without a line, all but the site's options were typed for this experiment.
    let is_real = |name: &String| {
        production.options.is_some()
            || name.ends_with("defaultJavaOptions")
            || production.inherited.contains(name)
    };
    let options = production
        .conf
        .iter()
        .filter(|(name, _)| name.ends_with("JavaOptions") && is_real(name));
    options
        .flat_map(|(_, text)| jvm_flags::words(text))
        .filter(|flag| !tested.contains(flag))
        .collect()
}

/// What Java says against `command`, once each of `tolerated` that it does not know is left out.
async fn refusal(
    toolchain: &Toolchain,
    node: Node,
    folder: &str,
    command: &[String],
    tolerated: &[String],
) -> Result<Option<String>> {
    let mut command = command.to_vec();
    while let Some(said) = toolchain.refusal(node, folder, &command).await? {
        let is_unknown = |flag: &String| {
            let name = jvm_flags::name(flag);
            said.contains(&format!("Unrecognized VM option '{name}"))
                || said.contains(&format!("Ignoring option {name}"))
        };
        let Some(at) = command
            .iter()
            .position(|flag| tolerated.contains(flag) && is_unknown(flag))
        else {
            return Ok(Some(said));
        };
        (toolchain.observer)(Event::Notice(Notice::UnknownFlag {
            java: toolchain.versions.java.clone(),
            flag: command.remove(at),
        }));
    }
    Ok(None)
}
