//! `gcbench doctor`

use std::sync::Arc;

use gcbench_model::run::Machine;
use gcbench_model::units::{GIB, Unit};
use gcbench_report::plain;
use gcbench_runner::{Inspection, Session};

use crate::exit::{Exit, Result};
use crate::output::{self, BAD, GOOD, WARNING};

/// What the default cluster needs: an executor, a driver and the daemons.
const LEAST_MEMORY_BYTES: u64 = 4 * GIB;
/// Spark, a JDK, Python and an image's build context.
const LEAST_DISK_BYTES: u64 = 5 * GIB;

#[derive(Clone, Copy, PartialEq)]
enum Health {
    Good,
    Warning,
    Bad,
}

pub(crate) fn execute() -> Result<Exit> {
    let checks = checks(&Session::new(Arc::new(|_| ()))?.inspect());
    let line = |(health, topic, text): &(Health, &str, String)| {
        let (style, word) = match health {
            Health::Good => (GOOD, "ok"),
            Health::Warning => (WARNING, "note"),
            Health::Bad => (BAD, "bad"),
        };
        format!("{style}{word:5}{style:#}{topic:10}{}", plain(text))
    };
    output::result(&checks.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    Ok(
        if checks.iter().any(|(health, ..)| *health == Health::Bad) {
            Exit::Environment
        } else {
            Exit::Done
        },
    )
}

fn bytes(count: u64) -> String {
    Unit::Bytes.show(count as f64)
}

fn of_machine(machine: &Machine) -> (Health, String) {
    let text = format!(
        "{} on {}, {} CPUs, {}",
        machine.os,
        machine.arch,
        machine.cpus,
        bytes(machine.memory_bytes)
    );
    if machine.cpus < 2 || machine.memory_bytes < LEAST_MEMORY_BYTES {
        return (
            Health::Warning,
            format!(
                "{text}. The default cluster wants 2 CPUs and {}",
                bytes(LEAST_MEMORY_BYTES)
            ),
        );
    }
    (Health::Good, text)
}

fn checks(found: &Inspection) -> Vec<(Health, &'static str, String)> {
    let docker = match &found.engine {
        Ok((address, machine)) => {
            let ((health, text), name) = (
                of_machine(machine),
                machine.engine.as_deref().unwrap_or_default(),
            );
            (
                health,
                format!("{name} at {address}, {text}. `run` will use it"),
            )
        }
        Err(error) => (
            Health::Warning,
            format!("{error}. `run` will use the native runner, with no memory limits"),
        ),
    };
    let native = match (found.has_bash, found.engine.is_ok()) {
        (true, _) => of_machine(&found.machine),
        (false, true) => (
            Health::Warning,
            "this runner needs bash, which is not on the PATH".to_owned(),
        ),
        (false, false) => (
            Health::Bad,
            "install bash, or start a Docker engine".to_owned(),
        ),
    };
    let folder = found.cache.display();
    let cache = match &found.cache_free_bytes {
        Ok(free) if *free >= LEAST_DISK_BYTES => {
            (Health::Good, format!("{folder}, {} free", bytes(*free)))
        }
        Ok(free) => (
            Health::Warning,
            format!(
                "{folder} has only {} free; GCBENCH_CACHE moves it",
                bytes(*free)
            ),
        ),
        Err(error) => (
            Health::Bad,
            format!("{error}. Set GCBENCH_CACHE to a folder that you can write to"),
        ),
    };
    let runtimes = match &found.installed[..] {
        [] => "none yet. The first run downloads about 700 MB from conda-forge".to_owned(),
        installed => installed.join(", "),
    };
    let checks = [
        ("docker", docker),
        ("native", native),
        ("cache", cache),
        ("runtimes", (Health::Good, runtimes)),
    ];
    checks
        .into_iter()
        .map(|(topic, (health, text))| (health, topic, text))
        .collect()
}
