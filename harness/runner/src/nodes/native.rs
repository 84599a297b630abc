//! Nodes that are plain processes on this machine.

use std::cell::RefCell;
use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;
use std::{env, fs, io};

use async_trait::async_trait;
use gcbench_model::measure::AppliedLimits;
use gcbench_model::run::{Machine, RunnerKind};
use gcbench_model::settings::{Cluster, Runtime};
use tokio::io::BufReader;

use super::workspace::{WORKSPACE_VARIABLE, Workspace};
use super::{Host, Input, Needs, Node, Nodes, Process, affinity, confinement};
use crate::cache::Cache;
use crate::error::{Context, Error, Result, blocking};
use crate::progress::Observer;
use crate::runtime::{self, Part, Platform};

/// Variables that would change Spark or its JVMs behind the scenario's back.
const HIDDEN_PREFIXES: [&str; 9] = [
    "SPARK_",
    "PYSPARK_",
    "_SPARK",
    "JAVA_",
    "_JAVA_",
    "JDK_JAVA_",
    "PYTHONHOME",
    "HADOOP_CONF_DIR",
    "YARN_CONF_DIR",
];

/// Those that a driver keeps to reach the user's own cluster.
const OF_THE_CLUSTER: [&str; 5] = [
    "SPARK_CONF_DIR",
    "SPARK_LOCAL_IP",
    "PYSPARK_",
    "HADOOP_CONF_DIR",
    "YARN_CONF_DIR",
];
/// Tells the tether and node.sh that the driver is for such a cluster.
const REMOTE_VARIABLE: &str = "GCBENCH_REMOTE";
/// A little more than the tether gives that driver.
const REMOTE_GRACE: Duration = Duration::from_secs(11);

const UNCONFINED: &str = "This system cannot confine a process (that takes Landlock, in Linux 5.19 or later). So plain \
                          file writes from the JVM, from tasks and from programs that the job starts are not stopped.";

/// Tells which gcbench a process belongs to.
pub(crate) const OWNER_VARIABLE: &str = "GCBENCH_OWNER";

pub(crate) struct NativeHost {
    cache: Cache,
    observer: Observer,
    machine: Machine,
    /// Whether only drivers run here.
    is_remote: bool,
    opened: RefCell<Vec<Rc<Workspace>>>,
}

impl NativeHost {
    pub(crate) fn new(cache: Cache, observer: Observer) -> Self {
        NativeHost {
            cache,
            observer,
            machine: this_machine(),
            is_remote: false,
            opened: RefCell::default(),
        }
    }

    /// For the drivers of applications that go to `master`.
    pub(crate) fn submitting_to(self, master: &str) -> Self {
        NativeHost {
            machine: Machine {
                engine: Some(master.to_owned()),
                ..self.machine
            },
            is_remote: true,
            ..self
        }
    }
}

pub(crate) fn this_machine() -> Machine {
    use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
    let wanted = RefreshKind::nothing()
        .with_cpu(CpuRefreshKind::nothing())
        .with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(wanted);
    Machine {
        os: System::long_os_version().unwrap_or_else(|| env::consts::OS.to_owned()),
        arch: env::consts::ARCH.to_owned(),
        cpu_model: system
            .cpus()
            .first()
            .map(|cpu| cpu.brand().trim().to_owned())
            .filter(|brand| !brand.is_empty()),
        cpus: std::thread::available_parallelism().map_or(1, |cpus| cpus.get() as u32),
        memory_bytes: system
            .cgroup_limits()
            .map_or(system.total_memory(), |limits| limits.total_memory),
        engine: None,
    }
}

#[async_trait(?Send)]
impl Host for NativeHost {
    fn kind(&self) -> RunnerKind {
        if self.is_remote {
            RunnerKind::Cluster
        } else {
            RunnerKind::Native
        }
    }

    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn cpu_ids(&self) -> Vec<usize> {
        affinity::by_core(affinity::allowed())
    }

    async fn open(&self, needs: &Needs) -> Result<Box<dyn Nodes>> {
        let platform = Platform::current()
            .ok_or_else(|| Error::Environment("this platform has no Spark".into()))?;
        let install = async |part| {
            Ok(
                runtime::ensure(&self.cache, &part, platform, &self.observer)
                    .await?
                    .folder,
            )
        };
        let (spark_home, jdk) = match &needs.runtime {
            Runtime::Installed { spark, jdk } => (install(Part::Spark(spark.clone())).await?, *jdk),
            Runtime::Home { spark_home, jdk } => (spark_home.clone(), *jdk),
            Runtime::Image { .. } => {
                return Err(Error::Input("runtime.image needs the Docker runner".into()));
            }
        };
        let mut path = vec![install(Part::Jdk(jdk)).await?.join("bin")];
        if let Some(packages) = &needs.python {
            path.push(install(Part::Python(packages.clone())).await?.join("bin"));
        }
        path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        path.extend(["/usr/bin", "/bin"].map(PathBuf::from));
        let path = env::join_paths(path).or_could_not("put the runtime on the PATH")?;

        let workspace = Rc::new(Workspace::create(&self.cache)?);
        self.opened.borrow_mut().push(Rc::clone(&workspace));
        let writable = needs
            .writable
            .as_ref()
            .map(|others| [&[PathBuf::from(&workspace.root)], &others[..]].concat());
        Ok(Box::new(NativeNodes {
            workspace,
            writable,
            origin: spark_home.display().to_string(),
            spark_home,
            path,
            is_remote: self.is_remote,
            machine_cpus: self.machine.cpus,
            cpus: needs.lane_cpus.clone().unwrap_or_else(affinity::allowed),
        }))
    }

    async fn close_all(&self) -> Result<()> {
        for workspace in self.opened.take() {
            workspace
                .close(if self.is_remote {
                    REMOTE_GRACE
                } else {
                    Duration::ZERO
                })
                .await?;
        }
        Ok(())
    }
}

struct NativeNodes {
    workspace: Rc<Workspace>,
    writable: Option<Vec<PathBuf>>,
    spark_home: PathBuf,
    path: OsString,
    origin: String,
    is_remote: bool,
    machine_cpus: u32,
    /// Empty where a process cannot be confined.
    cpus: Vec<usize>,
}

impl NativeNodes {
    fn start(&self, command: &[String], writable: Option<&[PathBuf]>) -> Result<Process> {
        let is_hidden = |name: &OsString| {
            let name = name.to_string_lossy();
            // A Spark built without Hadoop cannot start without its class path.
            let is_among =
                |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
            name != "SPARK_DIST_CLASSPATH"
                && is_among(&HIDDEN_PREFIXES)
                && !(self.is_remote && is_among(&OF_THE_CLUSTER))
        };
        let mut process = tokio::process::Command::new(&command[0]);
        process
            .args(&command[1..])
            .env_clear()
            .envs(env::vars_os().filter(|(name, _)| !is_hidden(name)))
            .env("PATH", &self.path)
            .env(OWNER_VARIABLE, &self.workspace.owner)
            .env(WORKSPACE_VARIABLE, self.root())
            .env(REMOTE_VARIABLE, if self.is_remote { "1" } else { "" })
            .env("SPARK_HOME", &self.spark_home)
            .current_dir(self.root())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0);
        let cpus = &self.cpus;
        let mut start = || affinity::starting_on(cpus, || process.spawn());
        let started = match writable {
            Some(folders) => confinement::starting_within(folders, start),
            None => start(),
        };
        let mut child = started.or_could_not("start bash, which Spark's scripts need")?;
        let pid = child.id();
        pid.into_iter().for_each(|pid| self.workspace.adopt(pid));
        let input = Input(Box::pin(child.stdin.take().expect("piped above")));
        let output = Box::pin(BufReader::new(child.stdout.take().expect("piped above")));
        let waiting = tokio::spawn(async move { child.wait().await });
        let exit_code = Box::pin(async move {
            let status = waiting
                .await
                .map_err(io::Error::from)
                .flatten()
                .or_could_not("wait for a process")?;
            Ok(status
                .code()
                .or(status.signal().map(|signal| 128 + signal))
                .unwrap_or(-1)
                .into())
        });
        Ok(Process {
            input,
            output,
            exit_code,
            pid,
        })
    }
}

#[async_trait(?Send)]
impl Nodes for NativeNodes {
    fn root(&self) -> &str {
        &self.workspace.root
    }

    fn origin(&self) -> &str {
        &self.origin
    }

    fn notes(&self) -> Vec<String> {
        let note = if cfg!(target_os = "linux") {
            "The native runner sets no memory limit. Use the Docker runner to test cluster.memory."
        } else {
            "On this system the native runner sets no CPU or memory limit, and cannot measure CPU time or peak \
             memory. The Docker runner does all of that."
        };
        let mut notes = if self.is_remote {
            Vec::new()
        } else {
            vec![note.to_owned()]
        };
        if self.writable.is_some() && !confinement::is_available() {
            notes.push(UNCONFINED.to_owned());
        }
        notes
    }

    async fn spawn(&self, _: Node, command: Vec<String>) -> Result<Process> {
        self.start(&command, None)
    }

    async fn spawn_confined(&self, _: Node, command: Vec<String>) -> Result<Process> {
        self.start(&command, self.writable.as_deref())
    }

    fn shares_loopback(&self) -> bool {
        true
    }

    fn shares_files(&self) -> bool {
        true
    }

    async fn end_strays(&self) -> Result<()> {
        self.workspace.end_strays();
        Ok(())
    }

    async fn wait_for_commands(&self) {
        self.workspace.wait_for_groups(REMOTE_GRACE).await;
    }

    async fn limit(&self, cluster: &Cluster, workers: &[u32]) -> Result<AppliedLimits> {
        let count = (cluster.cpus.ceil() as usize).min(self.cpus.len());
        for (index, worker) in workers.iter().enumerate() {
            let own: Vec<usize> = self
                .cpus
                .iter()
                .cycle()
                .skip(index * count)
                .take(count)
                .copied()
                .collect();
            affinity::confine(*worker, &own).or_could_not("limit a worker's CPUs")?;
        }
        // Under an outer CPU quota the JVM rounds differently, so there is no figure to expect.
        let cpus = Some(count as u32).filter(|count| (1..=self.machine_cpus).contains(count));
        Ok(AppliedLimits {
            cpus: cpus.map(f64::from),
            memory: self.memory_limit(),
        })
    }

    async fn killed_at_limit(&self) -> Result<bool> {
        Ok(false)
    }

    async fn copy_in(&self, files: Vec<(PathBuf, String)>) -> Result<()> {
        let root = PathBuf::from(self.root());
        let copy = move || {
            files
                .iter()
                .try_for_each(|(from, name)| copy_tree(from, &root.join(name)))
        };
        blocking(copy).await.or_could_not("copy the job's files")
    }

    async fn copy_out(&self, folder: &str, to: &Path) -> Result<()> {
        let (from, to) = (Path::new(self.root()).join(folder), to.to_owned());
        blocking(move || copy_tree(&from, &to))
            .await
            .or_could_not("copy the logs")
    }

    async fn close(&self) -> Result<()> {
        self.workspace.close(Duration::ZERO).await
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let inside = entry.path().strip_prefix(from).map_err(io::Error::other)?;
        let target = if entry.depth() == 0 {
            to.to_owned()
        } else {
            to.join(inside)
        };
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            // An earlier copy may be read-only, as its source was.
            if target.exists() {
                fs::remove_file(&target)?;
            }
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
