//! Runs gcbench on one runner, and checks after each run that it left nothing behind.

use std::fs;
use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::support::{Ran, Workspace};

/// Spark needs the whole machine.
static MACHINE: Mutex<()> = Mutex::new(());

/// Long enough for a first run to install Spark on a slow line.
const INSTALL_WITHIN: Duration = Duration::from_secs(900);

pub(crate) struct Session {
    pub(crate) runner: &'static str,
    workspace: Workspace,
    _turn: MutexGuard<'static, ()>,
}

impl Deref for Session {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

pub(crate) fn wait_until(what: &str, limit: Duration, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + limit;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub(crate) fn docker(arguments: &[&str]) -> String {
    Ran::from(
        Command::new("docker")
            .args(arguments)
            .output()
            .expect("the docker client"),
    )
    .exits(0)
    .stdout
}

impl Session {
    /// `None` if the runner is Docker and no engine answers.
    pub(crate) fn on(runner: &'static str) -> Option<Session> {
        let workspace = Workspace::new();
        if runner == "docker"
            && workspace
                .run("doctor")
                .stdout
                .contains("will use the native runner")
        {
            assert_ne!(
                std::env::var("CI").as_deref(),
                Ok("true"),
                "CI needs a Docker engine"
            );
            // Past the test harness, which would hide it.
            std::io::stderr()
                .write_all(b"SKIPPED: no Docker engine answers\n")
                .unwrap();
            return None;
        }
        Some(Session {
            runner,
            workspace,
            _turn: MACHINE.lock().unwrap_or_else(PoisonError::into_inner),
        })
    }

    pub(crate) fn start(&self, arguments: &str) -> Child {
        self.spawn(self.command(&format!("run --runner {} {arguments}", self.runner)))
    }

    pub(crate) fn spawn(&self, mut command: Command) -> Child {
        command
            .env("GCBENCH_TEST_MARK", self.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub(crate) fn finish(&self, child: Child) -> Ran {
        let pid = child.id();
        let ran = child.wait_with_output().unwrap().into();
        assert_eq!(self.leftovers(pid), Vec::<String>::new());
        ran
    }

    pub(crate) fn measure(&self, arguments: &str) -> Ran {
        self.finish(self.start(arguments))
    }

    pub(crate) fn wait_for_file(&self, child: &mut Child, name: &str) {
        wait_until(name, INSTALL_WITHIN, || {
            assert_eq!(
                child.try_wait().unwrap(),
                None,
                "gcbench ended before it wrote {name}"
            );
            self.path(name).exists()
        });
    }

    /// The containers of the gcbench with this process id, or the processes that inherited its
    /// environment.
    pub(crate) fn leftovers(&self, pid: u32) -> Vec<String> {
        if self.runner == "docker" {
            let owned = docker(&[
                "ps",
                "--all",
                "--quiet",
                "--filter",
                &format!("label=gcbench.owner={pid}"),
            ]);
            return owned.lines().map(String::from).collect();
        }
        self.marked_processes()
            .map(|process| read(&process, "cmdline"))
            .collect()
    }

    /// The CPUs that each container, or else each process whose command holds `text`, may use.
    /// Sorted.
    pub(crate) fn cpu_sets(&self, pid: u32, text: &str) -> Vec<String> {
        let of_container =
            |id: &String| docker(&["inspect", "-f", "{{.HostConfig.CpusetCpus}}", id]);
        let of_process = |process: PathBuf| {
            let status = read(&process, "status");
            let allowed = status
                .lines()
                .find(|line| line.starts_with("Cpus_allowed_list"))?;
            read(&process, "cmdline")
                .contains(text)
                .then(|| allowed.to_owned())
        };
        let mut sets: Vec<String> = match self.runner {
            "docker" => self.leftovers(pid).iter().map(of_container).collect(),
            _ => self.marked_processes().filter_map(of_process).collect(),
        };
        sets.sort();
        sets
    }

    fn marked_processes(&self) -> impl Iterator<Item = PathBuf> {
        let mark = format!("GCBENCH_TEST_MARK={}", self.path("").display());
        let processes = fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        processes.filter(move |process| read(process, "environ").contains(&mark))
    }
}

/// Empty if the process has ended.
fn read(process: &Path, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(process.join(name)).unwrap_or_default()).into_owned()
}
