//! Which CPUs a process may run on. Only Linux lets a program choose.

#[cfg(target_os = "linux")]
mod linux {
    use std::{fs, io};

    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    fn set_of(cpus: &[usize]) -> io::Result<CpuSet> {
        let mut set = CpuSet::new();
        cpus.iter().try_for_each(|cpu| set.set(*cpu))?;
        Ok(set)
    }

    /// Those that gcbench may use, in order of number.
    pub(crate) fn allowed() -> Vec<usize> {
        let own = sched_getaffinity(THIS_THREAD).unwrap_or_default();
        (0..CpuSet::count())
            .filter(|cpu| own.is_set(*cpu) == Ok(true))
            .collect()
    }

    /// A child inherits the CPUs of the thread that starts it, so all threads of `process` are
    /// moved.
    pub(crate) fn confine(process: u32, cpus: &[usize]) -> io::Result<()> {
        let set = set_of(cpus)?;
        let threads = fs::read_dir(format!("/proc/{process}/task"))?.flatten();
        for thread in threads.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
            // A thread may have ended since; the executor's GC log shows whether the limit held.
            let _ = sched_setaffinity(Pid::from_raw(thread), &set);
        }
        Ok(())
    }

    /// A process that `start` starts is confined from its first instruction.
    pub(crate) fn starting_on<T>(
        cpus: &[usize],
        start: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let own = sched_getaffinity(THIS_THREAD)?;
        sched_setaffinity(THIS_THREAD, &set_of(cpus)?)?;
        let started = start();
        sched_setaffinity(THIS_THREAD, &own)?;
        started
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    pub(crate) fn allowed() -> Vec<usize> {
        Vec::new()
    }

    pub(crate) fn confine(_: u32, _: &[usize]) -> std::io::Result<()> {
        Ok(())
    }

    pub(crate) fn starting_on<T>(
        _: &[usize],
        start: impl FnOnce() -> std::io::Result<T>,
    ) -> std::io::Result<T> {
        start()
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) use elsewhere::*;
#[cfg(target_os = "linux")]
pub(crate) use linux::*;

/// With the hardware threads of each core next to each other, so that a run of them shares no core
/// with the next.
pub(crate) fn by_core(mut cpus: Vec<usize>) -> Vec<usize> {
    cpus.sort_by_cached_key(|cpu| {
        let siblings = std::fs::read_to_string(format!(
            "/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"
        ));
        siblings
            .ok()
            .and_then(|list| list.trim().split([',', '-']).next()?.parse().ok())
            .unwrap_or(*cpu)
    });
    cpus
}
