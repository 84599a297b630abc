//! The folder and the processes of one native cluster.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::cache::Cache;
use crate::error::{Context, Error, Result};

/// Tells which cluster a process belongs to, wherever it has moved since.
pub(super) const WORKSPACE_VARIABLE: &str = "GCBENCH_WORKSPACE";

pub(super) struct Workspace {
    pub(super) root: String,
    /// Marks its processes.
    pub(super) owner: String,
    /// The process groups that may still have members.
    groups: RefCell<Vec<Pid>>,
}

impl Workspace {
    pub(super) fn create(cache: &Cache) -> Result<Workspace> {
        let root = cache.temporary()?.keep();
        Ok(Workspace {
            owner: cache.scratch()?.id().to_owned(),
            root: root
                .into_os_string()
                .into_string()
                .map_err(|_| Error::Input("GCBENCH_CACHE is not UTF-8".into()))?,
            groups: RefCell::default(),
        })
    }

    /// `leader` leads a process group, which [`Workspace::close`] will kill.
    pub(super) fn adopt(&self, leader: u32) {
        self.forget_empty_groups();
        self.groups.borrow_mut().push(Pid::from_raw(leader as i32));
    }

    fn forget_empty_groups(&self) {
        self.groups
            .borrow_mut()
            .retain(|group| killpg(*group, None).is_ok());
    }

    pub(super) async fn wait_for_groups(&self, limit: Duration) {
        let deadline = Instant::now() + limit;
        self.forget_empty_groups();
        while !self.groups.borrow().is_empty() && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(20)).await;
            self.forget_empty_groups();
        }
    }

    /// Kills what was started here, and no longer descends from a command that is still running.
    pub(super) fn end_strays(&self) {
        let mark = OsString::from(format!("{WORKSPACE_VARIABLE}={}", self.root));
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_environ(UpdateKind::Always);
        let mut system = System::new();
        system.refresh_processes_specifics(
            ProcessesToUpdate::All,
            true,
            wanted.with_cwd(UpdateKind::Always),
        );
        let is_leader = |process: &Process| {
            self.groups
                .borrow()
                .contains(&Pid::from_raw(process.pid().as_u32() as i32))
        };
        // One that was given a new environment is known by its folder. A user's shell in there has
        // a living parent.
        let is_orphan_here = |process: &Process| {
            process.parent().is_none_or(|parent| parent.as_u32() == 1)
                && process
                    .cwd()
                    .is_some_and(|folder| folder.starts_with(&self.root))
        };
        let is_stray = |process: &&Process| {
            let line = || std::iter::successors(Some(*process), |it| system.process(it.parent()?));
            line().any(|it| it.environ().contains(&mark) || is_orphan_here(it))
                && !line().any(is_leader)
        };
        system
            .processes()
            .values()
            .filter(is_stray)
            .for_each(|process| _ = process.kill());
    }

    /// The processes have `grace` to end by themselves.
    pub(super) async fn close(&self, grace: Duration) -> Result<()> {
        self.wait_for_groups(grace).await;
        for group in self.groups.borrow().iter() {
            // Fails only if the group is empty already.
            let _ = killpg(*group, Signal::SIGKILL);
        }
        // A killed JVM takes a moment to give its heap back, and may write until then.
        self.wait_for_groups(Duration::from_secs(2)).await;
        self.groups.take();
        self.end_strays();
        match fs::remove_dir_all(&self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.or_could_not(format_args!("remove {}", self.root)),
        }
    }
}
