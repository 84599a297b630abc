//! Tries each cell's JVM flags on bare `java`, since Spark tells the JVM to ignore those that it
//! does not know.

use gcbench_logs::secret::REDACTED;
use gcbench_model::jvm_flags::{
    self, DRIVER_DEFAULT_OPTIONS, DRIVER_OPTIONS, EXECUTOR_DEFAULT_OPTIONS, Placement,
};
use gcbench_model::plan::{Cell, CellIndex, Plan};
use gcbench_model::progress::Notice;
use gcbench_model::settings::Settings;
use gcbench_model::units::jvm_size;

use super::toolchain::Toolchain;
use crate::backend::Setup;
use crate::error::{Error, Result};
use crate::nodes::Node;
use crate::progress::Event;

/// A kill at the memory limit, which a trial will report as its outcome.
const KILLED_EXIT_CODE: i64 = 137;

/// The driver's JVM, or an executor's.
struct Jvm {
    node: Node,
    owner: &'static str,
    heap_bytes: u64,
    flags: Vec<String>,
}

pub(crate) async fn check(
    setup: Setup<'_>,
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
) -> Result<()> {
    let tested = setup.plan.tested_flags();
    let tolerated = flags_of_the_real_job(setup.plan, &tested);
    let mut tried = Vec::new();
    for (index, cell) in cells {
        let folder = &setup.inputs.of(*index).folder;
        for jvm in jvms(&cell.settings, toolchain.capabilities.runs_executors) {
            let flags = flags_to_try(&jvm, &tested);
            let has_only_its_heap = flags.len() == 1;
            if has_only_its_heap || tried.contains(&flags) {
                continue;
            }
            if let Some(said) = refusal(toolchain, jvm.node, folder, &flags, &tolerated).await? {
                let shown = cell
                    .settings
                    .redaction()
                    .arguments(&flags, |_| REDACTED.to_owned());
                return Err(Error::Input(format!(
                    "Java {} refuses the flags of the {} in the cell `{}`: {}\n{said}",
                    toolchain.versions.java,
                    jvm.owner,
                    cell.name,
                    shown.join(" "),
                )));
            }
            tried.push(flags);
        }
    }
    Ok(())
}

fn jvms(settings: &Settings, executors_run_here: bool) -> [Jvm; 2] {
    let mut executor_flags = jvm_flags::listed(&settings.conf, EXECUTOR_DEFAULT_OPTIONS);
    executor_flags.extend(settings.executor_flags());
    if !executors_run_here {
        executor_flags.retain(|flag| !needs_the_executors_host(flag));
    }
    let mut driver_flags = jvm_flags::listed(&settings.conf, DRIVER_DEFAULT_OPTIONS);
    driver_flags.extend(jvm_flags::listed(&settings.conf, DRIVER_OPTIONS));
    [
        Jvm {
            node: Node::Worker(0),
            owner: "executors",
            heap_bytes: settings.cluster.heap_bytes,
            flags: executor_flags,
        },
        Jvm {
            node: Node::Driver,
            owner: "driver",
            heap_bytes: settings.cluster.driver_heap_bytes,
            flags: driver_flags,
        },
    ]
}

/// It takes memory that this machine may lack, or names a file that only that host has.
fn needs_the_executors_host(flag: &str) -> bool {
    flag.starts_with("-Xm") || flag.contains("PreTouch") || flag.contains("agent")
}

fn flags_to_try(jvm: &Jvm, tested: &[String]) -> Vec<String> {
    // Java runs in the folder of the job's files, two below the nodes' own.
    let placement = Placement {
        log_folder: "../../local/",
        is_on_their_cluster: false,
        is_guarded: true,
        tested,
    };
    let mut flags = vec![format!("-Xmx{}", jvm_size(jvm.heap_bytes))];
    for flag in jvm_flags::for_trial(&jvm.flags, placement) {
        // No flag of this kind can be misspelt, and it may hold a secret.
        if !flag.starts_with("-D") {
            flags.push(flag);
        }
    }
    flags
}

/// Those that the user's line or site gives every cell. If the JVM does not know one, it ignores it
/// in production too.
fn flags_of_the_real_job(plan: &Plan, tested: &[String]) -> Vec<String> {
    let Some(production) = &plan.production else {
        return Vec::new();
    };
    let mut flags = Vec::new();
    for (name, text) in &production.conf {
        // Without a line, all but the site's options were typed for this experiment.
        let is_real = production.options.is_some()
            || name.ends_with("defaultJavaOptions")
            || production.inherited.contains(name);
        if is_real && name.ends_with("JavaOptions") {
            flags.extend(jvm_flags::words(text));
        }
    }
    flags.retain(|flag| !tested.contains(flag));
    flags
}

/// What Java says against `flags`, once each of `tolerated` that it does not know is left out.
async fn refusal(
    toolchain: &Toolchain,
    node: Node,
    folder: &str,
    flags: &[String],
    tolerated: &[String],
) -> Result<Option<String>> {
    let mut flags = flags.to_vec();
    flags.retain(|flag| flag != "-XX:+IgnoreUnrecognizedVMOptions");
    while let Some(said) = try_once(toolchain, node, folder, &flags).await? {
        let can_go = |flag: &String| tolerated.contains(flag) && is_called_unknown(flag, &said);
        let Some(at) = flags.iter().position(can_go) else {
            return Ok(Some(said));
        };
        (toolchain.observer)(Event::Notice(Notice::UnknownFlag {
            java: toolchain.versions.java.clone(),
            flag: flags.remove(at),
        }));
    }
    Ok(None)
}

fn is_called_unknown(flag: &str, said: &str) -> bool {
    let name = jvm_flags::name(flag);
    said.contains(&format!("Unrecognized VM option '{name}"))
        || said.contains(&format!("Ignoring option {name}"))
}

/// What Java says against `flags`, if it refuses or ignores one.
async fn try_once(
    toolchain: &Toolchain,
    node: Node,
    folder: &str,
    flags: &[String],
) -> Result<Option<String>> {
    let arguments = [&[folder.to_owned()], flags].concat();
    let finished = toolchain.finish(node, "try_flags", &arguments).await?;
    let mut said = Vec::new();
    for line in finished.output.lines() {
        if line.contains("Ignoring option") {
            return Ok(Some(line.to_owned()));
        }
        // Java ends every refusal with these two.
        if !line.starts_with("Error: Could not create") && !line.starts_with("Error: A fatal") {
            said.push(line);
        }
    }
    if ![0, KILLED_EXIT_CODE].contains(&finished.exit_code) {
        return Ok(Some(said.join("\n")));
    }
    for line in said {
        if line.contains("VM warning") || line.contains("[warning]") {
            let line = line.to_owned();
            (toolchain.observer)(Event::Notice(Notice::JvmWarning { line }));
        }
    }
    Ok(None)
}
