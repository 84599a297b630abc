//! Spark as its users have it, without gcbench: `spark-submit`, and a standalone cluster on
//! loopback.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::Value;

use crate::session::{Session, wait_until};
use crate::support::Ran;

/// A Spark, a JDK and a Python that gcbench has installed.
pub(crate) struct Plain {
    pub(crate) spark: PathBuf,
    jdk: PathBuf,
    python: PathBuf,
}

impl Plain {
    pub(crate) fn new(session: &Session) -> Plain {
        Plain::of(session, "4.1", 17)
    }

    pub(crate) fn of(session: &Session, spark: &str, jdk: u32) -> Plain {
        let variable = |name| std::env::var_os(name).map(PathBuf::from);
        let caches =
            variable("XDG_CACHE_HOME").unwrap_or(std::env::home_dir().unwrap().join(".cache"));
        let runtimes = variable("GCBENCH_CACHE")
            .unwrap_or(caches.join("gcbench"))
            .join("runtimes");
        let find = |start: &str| {
            let mut folders: Vec<PathBuf> = fs::read_dir(&runtimes)
                .ok()?
                .map(|entry| entry.unwrap().path())
                .collect();
            folders.sort();
            let is_it = |folder: &PathBuf| {
                folder
                    .file_name()
                    .unwrap()
                    .to_string_lossy()
                    .starts_with(start)
            };
            folders
                .into_iter()
                .filter(|folder| folder.join("gcbench-packages.txt").exists())
                .find(is_it)
        };
        let found = || {
            let (spark, jdk) = (
                find(&format!("spark-{spark}"))?,
                find(&format!("jdk-{jdk}-"))?,
            );
            Some(Plain {
                spark,
                jdk,
                python: find("python-")?,
            })
        };
        found().unwrap_or_else(|| {
            session.write("install/probe.py", include_str!("jobs/probe.py"));
            session.write(
                "install/probe.toml",
                format!(
                    "workload.app = 'probe.py'\nruntime = {{ spark = '{spark}', jdk = {jdk} }}"
                ),
            );
            session
                .run("run install/probe.toml --runner native --rounds 1 --out install/out")
                .exits(0);
            found().unwrap()
        })
    }

    /// Gives `command` the environment of a user who has this Spark.
    pub(crate) fn at_hand<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let folders = [&self.spark, &self.jdk, &self.python]
            .map(|home| home.join("bin").display().to_string());
        command.env(
            "PATH",
            format!("{}:{}", folders.join(":"), std::env::var("PATH").unwrap()),
        );
        command
            .env("SPARK_HOME", &self.spark)
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .env_remove("JAVA_HOME")
    }

    pub(crate) fn command(&self, session: &Session, script: &str) -> Command {
        let mut command = Command::new("bash");
        self.at_hand(&mut command)
            .arg(self.spark.join("bin").join(script))
            .current_dir(session.path(""));
        command
    }

    pub(crate) fn submit(&self, session: &Session, arguments: &str) -> Ran {
        self.command(session, "spark-submit")
            .args(shlex::split(arguments).unwrap())
            .output()
            .unwrap()
            .into()
    }

    /// Its one worker shares this machine's files, so a write that got past the guard would be
    /// seen.
    pub(crate) fn cluster(&self, session: &Session) -> Standalone {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let mut cluster = Standalone {
            url: format!("spark://127.0.0.1:{port}"),
            daemons: Vec::new(),
            work: None,
        };
        let work = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let worker = format!(
            "--cores 4 --memory 4g --work-dir {} {}",
            work.path().display(),
            cluster.url
        );
        for (class, arguments, ready) in [
            ("master.Master", format!("--port {port}"), "ALIVE"),
            ("worker.Worker", worker, "Successfully registered"),
        ] {
            let mut command = self.command(session, "spark-class");
            command
                .arg(format!("org.apache.spark.deploy.{class}"))
                .args(["--host", "127.0.0.1", "--webui-port", "0"]);
            command
                .args(arguments.split(' '))
                .env("SPARK_MASTER_OPTS", "-Dspark.master.rest.enabled=false");
            // spark-class cannot tell it from a Spark that is no distribution.
            command.env(
                "SPARK_SCALA_VERSION",
                if self.spark.ends_with("spark-4.1") {
                    "2.13"
                } else {
                    "2.12"
                },
            );
            let log = File::create(session.path(class)).unwrap();
            cluster.daemons.push(
                command
                    .stdout(log.try_clone().unwrap())
                    .stderr(log)
                    .process_group(0)
                    .spawn()
                    .unwrap(),
            );
            wait_until(ready, Duration::from_secs(120), || {
                session.read(class).contains(ready)
            });
        }
        cluster.work = Some(work);
        cluster
    }
}

pub(crate) struct Standalone {
    pub(crate) url: String,
    daemons: Vec<Child>,
    work: Option<tempfile::TempDir>,
}

impl Drop for Standalone {
    fn drop(&mut self) {
        for daemon in &mut self.daemons {
            let _ = Command::new("kill")
                .args(["-KILL", "--", &format!("-{}", daemon.id())])
                .status();
            let _ = daemon.wait();
        }
    }
}

/// The options that make a plain application leave one readable event log in `folder`.
pub(crate) fn logging_into(session: &Session, folder: &str) -> String {
    fs::create_dir_all(session.path(folder)).unwrap();
    let settings = [
        "enabled=true",
        "compress=false",
        "rolling.enabled=false",
        &format!("dir={folder}"),
    ];
    settings
        .map(|setting| format!("--conf spark.eventLog.{setting}"))
        .join(" ")
}

/// The Spark properties in that log.
pub(crate) fn logged_properties(session: &Session, folder: &str) -> Value {
    let mut files = fs::read_dir(session.path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let events =
        fs::read_to_string(files.find(|file| file.extension().is_none()).unwrap()).unwrap();
    let environment = events
        .lines()
        .find(|line| line.contains("SparkListenerEnvironmentUpdate"))
        .unwrap();
    serde_json::from_str::<Value>(environment).unwrap()["Spark Properties"].take()
}

/// What jobs/probe.py has printed.
pub(crate) fn probed(stdout: &str) -> Value {
    serde_json::from_str(
        stdout
            .lines()
            .find_map(|line| line.strip_prefix("probe: "))
            .expect(stdout),
    )
    .unwrap()
}
