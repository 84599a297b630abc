//! `gcbench doctor`

use std::sync::Arc;

use gcbench_model::run::Machine;
use gcbench_model::units::{GIB, Unit};
use gcbench_report::plain;
use gcbench_runner::{Inspection, Session};

use crate::exit::Exit;
use crate::failure::Result;
use crate::output::{self, BAD, GOOD, WARNING};

/// What the default cluster needs: an executor, a driver and the daemons.
const LEAST_MEMORY_BYTES: u64 = 4 * GIB;
/// Spark, a JDK, Python and an image's build context.
const LEAST_DISK_BYTES: u64 = 5 * GIB;

/// How one part of the machine stands, and the text that says so.
enum Health {
    Good(String),
    Warning(String),
    Bad(String),
}

pub(crate) fn execute() -> Result<Exit> {
    let found = Session::new(Arc::new(|_| ()))?.inspect();
    let checks = [
        ("docker", docker(&found)),
        ("native", native(&found)),
        ("cache", cache(&found)),
        ("runtimes", runtimes(&found)),
    ];
    let mut exit = Exit::Done;
    for (topic, health) in &checks {
        let (style, word, text) = match health {
            Health::Good(text) => (GOOD, "ok", text),
            Health::Warning(text) => (WARNING, "note", text),
            Health::Bad(text) => (BAD, "bad", text),
        };
        output::result(&format!(
            "{style}{word:5}{style:#}{topic:10}{}",
            plain(text)
        ))?;
        if matches!(health, Health::Bad(_)) {
            exit = Exit::Environment;
        }
    }
    Ok(exit)
}

fn docker(found: &Inspection) -> Health {
    match &found.engine {
        Ok((address, machine)) => {
            let name = machine.engine.as_deref().unwrap_or_default();
            let text = format!(
                "{name} at {address}, {}. `run` will use it",
                describe(machine)
            );
            health_of(machine, text)
        }
        Err(error) => Health::Warning(format!(
            "{error}. `run` will use the native runner, with no memory limits"
        )),
    }
}

fn native(found: &Inspection) -> Health {
    if found.has_bash {
        health_of(&found.machine, describe(&found.machine))
    } else if found.engine.is_ok() {
        Health::Warning("this runner needs bash, which is not on the PATH".to_owned())
    } else {
        Health::Bad("install bash, or start a Docker engine".to_owned())
    }
}

fn cache(found: &Inspection) -> Health {
    let folder = found.cache.display();
    match &found.cache_free_bytes {
        Ok(free) if *free >= LEAST_DISK_BYTES => {
            Health::Good(format!("{folder}, {} free", size(*free)))
        }
        Ok(free) => Health::Warning(format!(
            "{folder} has only {} free; GCBENCH_CACHE moves it",
            size(*free)
        )),
        Err(error) => Health::Bad(format!(
            "{error}. Set GCBENCH_CACHE to a folder that you can write to"
        )),
    }
}

fn runtimes(found: &Inspection) -> Health {
    if found.installed.is_empty() {
        Health::Good("none yet. The first run downloads about 700 MB from conda-forge".to_owned())
    } else {
        Health::Good(found.installed.join(", "))
    }
}

fn is_small(machine: &Machine) -> bool {
    machine.cpus < 2 || machine.memory_bytes < LEAST_MEMORY_BYTES
}

fn health_of(machine: &Machine, text: String) -> Health {
    if is_small(machine) {
        Health::Warning(text)
    } else {
        Health::Good(text)
    }
}

fn describe(machine: &Machine) -> String {
    let Machine { os, arch, cpus, .. } = machine;
    let mut text = format!(
        "{os} on {arch}, {cpus} CPUs, {}",
        size(machine.memory_bytes)
    );
    if is_small(machine) {
        let least = size(LEAST_MEMORY_BYTES);
        text += &format!(". The default cluster wants 2 CPUs and {least}");
    }
    text
}

fn size(bytes: u64) -> String {
    Unit::Bytes.show(bytes as f64)
}
