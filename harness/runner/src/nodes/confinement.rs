//! Has the kernel keep a process, and all that it starts, from writing outside some folders. Only
//! Linux can.

#[cfg(target_os = "linux")]
mod linux {
    use std::io;
    use std::path::{Path, PathBuf};

    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
        RulesetCreatedAttr, RulesetError, path_beneath_rules,
    };

    /// For /dev/null, and the shared memory of Python's multiprocessing.
    const DEVICES: &str = "/dev";

    fn ruleset() -> Result<RulesetCreated, RulesetError> {
        // Before its second version, Landlock forbids every move between folders, which is how
        // Spark commits a task.
        let needed = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let needed = needed.handle_access(AccessFs::from_write(ABI::V2))?;
        needed
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_write(ABI::V3))?
            .create()
    }

    pub(crate) fn is_available() -> bool {
        ruleset().is_ok()
    }

    /// A thread's confinement passes to the processes that it starts, and cannot be undone. So
    /// `start` gets its own.
    pub(crate) fn starting_within<T: Send>(
        folders: &[PathBuf],
        start: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        let Ok(ruleset) = ruleset() else {
            return start();
        };
        let runtime = tokio::runtime::Handle::current();
        let confined = || {
            let folders = folders
                .iter()
                .map(PathBuf::as_path)
                .chain([Path::new(DEVICES)]);
            let rules = path_beneath_rules(folders, AccessFs::from_write(ABI::V3));
            ruleset
                .add_rules(rules)
                .and_then(RulesetCreated::restrict_self)
                .map_err(io::Error::other)?;
            let _entered = runtime.enter();
            start()
        };
        std::thread::scope(|scope| {
            scope
                .spawn(confined)
                .join()
                .expect("starting a process does not panic")
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    pub(crate) fn is_available() -> bool {
        false
    }

    pub(crate) fn starting_within<T>(
        _: &[std::path::PathBuf],
        start: impl FnOnce() -> std::io::Result<T>,
    ) -> std::io::Result<T> {
        start()
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) use elsewhere::*;
#[cfg(target_os = "linux")]
pub(crate) use linux::*;
