//! The folder and the processes of one native cluster.

use std::cell::RefCell;
use std::fs;
use std::io;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use crate::cache::Cache;
use crate::error::{Context, Error, Result};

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
            root: root.into_os_string().into_string().map_err(|_| Error::Input("GCBENCH_CACHE is not UTF-8".into()))?,
            groups: RefCell::default(),
        })
    }

    /// `leader` leads a process group, which [`Workspace::close`] will kill.
    pub(super) fn adopt(&self, leader: u32) {
        self.forget_empty_groups();
        self.groups.borrow_mut().push(Pid::from_raw(leader as i32));
    }

    fn forget_empty_groups(&self) {
        self.groups.borrow_mut().retain(|group| killpg(*group, None).is_ok());
    }

    async fn wait_for_groups(&self, limit: Duration) {
        let deadline = Instant::now() + limit;
        self.forget_empty_groups();
        while !self.groups.borrow().is_empty() && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(20)).await;
            self.forget_empty_groups();
        }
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
        match fs::remove_dir_all(&self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.or_could_not(format_args!("remove {}", self.root)),
        }
    }
}
