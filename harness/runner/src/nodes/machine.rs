//! The machine that gcbench itself runs on.

use std::env;

use gcbench_model::run::Machine;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

pub(crate) fn this_machine() -> Machine {
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(wanted);
    let cpu_model = match system.cpus().first() {
        Some(cpu) if !cpu.brand().trim().is_empty() => Some(cpu.brand().trim().to_owned()),
        _ => None,
    };
    let memory_bytes = match system.cgroup_limits() {
        Some(limits) => limits.total_memory,
        None => system.total_memory(),
    };
    Machine {
        os: System::long_os_version().unwrap_or(env::consts::OS.to_owned()),
        arch: env::consts::ARCH.to_owned(),
        cpu_model,
        cpus: std::thread::available_parallelism().map_or(1, |cpus| cpus.get() as u32),
        memory_bytes,
        engine: None,
    }
}
