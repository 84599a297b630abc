//! What is done with a runtime before any trial: reading its versions, trying flags and compiling.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use gcbench_model::run::RuntimeVersions;

use crate::backend::Capabilities;
use crate::cache::{Cache, digest};
use crate::copies;
use crate::error::{Context, Error, Result};
use crate::inputs::Source;
use crate::inventory;
use crate::nodes::{Node, Nodes, Process, tethered};
use crate::preflight::require_fitting_versions;
use crate::progress::{Event, Observer};
use gcbench_model::progress::{Notice, Program, Step};

const NODE_SCRIPT: Source = Source {
    file_name: "node.sh",
    text: include_str!("node/node.sh"),
};

/// The actions that run the job's code, or its flags.
const RUNNING_THE_JOB: [&str; 3] = ["worker", "submit", "try_flags"];

pub(crate) struct Toolchain {
    pub(crate) nodes: Box<dyn Nodes>,
    pub(crate) capabilities: Capabilities,
    pub(crate) versions: RuntimeVersions,
    pub(crate) java_release: u32,
    /// Tells apart all runtimes that could compile a source differently.
    pub(crate) identity: String,
    /// What the daemons ask of anyone who connects, where other users could.
    pub(crate) secret: Option<String>,
    pub(crate) cache: Cache,
    pub(crate) observer: Observer,
}

/// Starts one of node.sh's actions.
async fn act(nodes: &dyn Nodes, node: Node, action: &str, arguments: &[String]) -> Result<Process> {
    let command = ["bash", NODE_SCRIPT.file_name, action]
        .map(String::from)
        .into_iter()
        .chain(arguments.to_vec());
    match RUNNING_THE_JOB.contains(&action) {
        true => {
            nodes
                .spawn_confined(node, tethered(command.collect()))
                .await
        }
        false => nodes.spawn(node, tethered(command.collect())).await,
    }
}

/// Makes files on the nodes, from their names and texts.
async fn write(nodes: &dyn Nodes, cache: &Cache, files: &[(String, &str)]) -> Result<()> {
    let scratch = cache.temporary()?;
    let mut written = Vec::new();
    for (index, (name, text)) in files.iter().enumerate() {
        let path = scratch.path().join(index.to_string());
        fs::write(&path, text).or_could_not("write to the cache")?;
        written.push((path, name.clone()));
    }
    nodes.copy_in(written).await
}

impl Toolchain {
    pub(crate) async fn probe(
        nodes: Box<dyn Nodes>,
        python: bool,
        cache: &Cache,
        observer: &Observer,
    ) -> Result<Self> {
        write(
            &*nodes,
            cache,
            &[(NODE_SCRIPT.file_name.to_owned(), NODE_SCRIPT.text)],
        )
        .await?;
        let arguments: Vec<String> = python.then(|| "python".to_owned()).into_iter().collect();
        let probed = act(&*nodes, Node::Driver, "probe", &arguments)
            .await?
            .finish()
            .await?;
        let value = |prefix| {
            probed
                .output
                .lines()
                .find_map(|line| line.trim().strip_prefix(prefix))
        };
        let found = (
            value("spark spark-core_"),
            value("java.version = "),
            value("java.specification.version = "),
        );
        let (0, (Some(spark_jar), Some(java), Some(release))) = (probed.exit_code, found) else {
            let cause = probed.output.lines().last().unwrap_or_default();
            return Err(Error::Environment(format!(
                "the runtime cannot run this job: {cause}"
            )));
        };
        let spark = spark_jar
            .trim_end_matches(".jar")
            .split_once('-')
            .map_or(spark_jar, |(_scala, spark)| spark);
        let java_release = gcbench_model::versions::java_release(release).ok_or_else(|| {
            Error::Environment(format!("could not read the JDK's version: {release}"))
        })?;
        require_fitting_versions(spark, java_release)?;
        let capabilities = nodes.capabilities();
        let secret = format!("{:032x}", rand::random::<u128>());
        Ok(Toolchain {
            capabilities,
            secret: (!capabilities.isolates_network).then_some(secret),
            versions: RuntimeVersions {
                spark: spark.to_owned(),
                java: java.to_owned(),
                python: value("Python ").map(String::from),
            },
            java_release,
            identity: format!("{spark_jar} {java}"),
            nodes,
            cache: cache.clone(),
            observer: observer.clone(),
        })
    }

    pub(crate) async fn send(&self, folder: &str, sources: &[Source]) -> Result<()> {
        let files: Vec<_> = sources
            .iter()
            .map(|it| (format!("{folder}/{}", it.file_name), it.text))
            .collect();
        write(&*self.nodes, &self.cache, &files).await
    }

    /// Any user can read a process's arguments, so what may be secret goes into a file among the
    /// nodes' own.
    pub(crate) async fn write(&self, files: &[(&str, &str)]) -> Result<()> {
        let files: Vec<_> = files
            .iter()
            .map(|(name, text)| ((*name).to_owned(), *text))
            .collect();
        write(&*self.nodes, &self.cache, &files).await
    }

    /// The properties with which to reach gcbench's own master and workers.
    pub(crate) fn login(&self) -> BTreeMap<String, String> {
        let login = |secret: &String| {
            [
                ("spark.authenticate", "true".to_owned()),
                ("spark.authenticate.secret", secret.clone()),
            ]
        };
        self.secret
            .iter()
            .flat_map(login)
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }

    /// Refuses to send `sent_bytes` to the nodes if those, and `more_bytes` there, would fill a
    /// disk.
    pub(crate) async fn require_room(&self, sent_bytes: u64, more_bytes: u64) -> Result<()> {
        let free_here = self.cache.free_bytes()?;
        if !self.capabilities.isolates_files {
            return copies::require_room(sent_bytes + more_bytes, free_here, "the cache");
        }
        // They travel as an archive, which is made in the cache.
        copies::require_room(sent_bytes, free_here, "the cache")?;
        let table = self
            .start(Node::Driver, "free_space", &[])
            .await?
            .finish()
            .await?
            .output;
        let free_kib = table
            .lines()
            .nth(1)
            .and_then(|row| row.split_whitespace().nth(3)?.parse::<u64>().ok());
        free_kib.map_or(Ok(()), |kib| {
            copies::require_room(sent_bytes + more_bytes, kib * 1024, "the engine's storage")
        })
    }

    pub(crate) async fn start(
        &self,
        node: Node,
        action: &str,
        arguments: &[String],
    ) -> Result<Process> {
        act(&*self.nodes, node, action, arguments).await
    }

    pub(crate) async fn succeeds(
        &self,
        node: Node,
        action: &str,
        arguments: &[String],
    ) -> Result<bool> {
        Ok(self
            .start(node, action, arguments)
            .await?
            .finish()
            .await?
            .exit_code
            == 0)
    }

    /// Runs an action that is not expected to fail.
    pub(crate) async fn run(&self, node: Node, action: &str, arguments: &[String]) -> Result<()> {
        let finished = self.start(node, action, arguments).await?.finish().await?;
        match finished.exit_code {
            0 => Ok(()),
            code => Err(Error::Environment(format!(
                "could not {action} (exit code {code}):\n{}",
                finished.output
            ))),
        }
    }

    /// What bare `java` says against `flags`. Spark would hide that behind
    /// `-XX:+IgnoreUnrecognizedVMOptions`.
    pub(crate) async fn refusal(
        &self,
        node: Node,
        inputs: &str,
        flags: &[String],
    ) -> Result<Option<String>> {
        let flags = flags
            .iter()
            .filter(|flag| *flag != "-XX:+IgnoreUnrecognizedVMOptions")
            .cloned();
        let arguments: Vec<String> = [inputs.to_owned()].into_iter().chain(flags).collect();
        let finished = self
            .start(node, "try_flags", &arguments)
            .await?
            .finish()
            .await?;
        let is_filler = |line: &&str| {
            line.starts_with("Error: Could not create") || line.starts_with("Error: A fatal")
        };
        let said = || {
            finished
                .output
                .lines()
                .filter(|line| !is_filler(line))
                .collect::<Vec<_>>()
                .join("\n")
        };
        if let Some(ignored) = finished
            .output
            .lines()
            .find(|line| line.contains("Ignoring option"))
        {
            return Ok(Some(ignored.to_owned()));
        }
        // 137 is a kill at the memory limit, which a trial will report as its outcome.
        if ![0, 137].contains(&finished.exit_code) {
            return Ok(Some(said()));
        }
        for warning in finished
            .output
            .lines()
            .filter(|line| line.contains("VM warning") || line.contains("[warning]"))
        {
            (self.observer)(Event::Notice(Notice::JvmWarning {
                line: warning.to_owned(),
            }));
        }
        Ok(None)
    }

    /// A jar of `sources`, compiled by the Scala compiler inside this Spark unless the cache has
    /// it.
    pub(crate) async fn compile(&self, program: Program, sources: &[Source]) -> Result<PathBuf> {
        let key = digest(
            sources
                .iter()
                .map(|source| source.text)
                .chain([self.identity.as_str()]),
        );
        let cached = self.cache.folder("compiled")?.join(&key[..32]);
        let _lock = self.cache.lock(&key[..32], &self.observer).await?;
        if !inventory::keep_if_whole(&cached, &self.observer)? {
            (self.observer)(Event::Step(Step::Compiling {
                program,
                spark: self.versions.spark.clone(),
            }));
            let folder = format!("compile/{key}");
            self.send(&folder, sources).await?;
            self.run(Node::Driver, "compile", std::slice::from_ref(&folder))
                .await?;
            self.nodes
                .copy_out(&format!("{folder}/out"), &cached)
                .await?;
            inventory::take(&cached).await?;
        }
        Ok(cached.join("classes.jar"))
    }

    /// Puts a file from a folder on the nodes into the cache, whole or not at all.
    pub(crate) async fn keep(&self, folder: &str, name: &str, cached: &Path) -> Result<()> {
        let scratch = self.cache.temporary()?;
        self.nodes.copy_out(folder, scratch.path()).await?;
        let fetched = scratch.path().join(name);
        let kept = fs::File::open(&fetched)
            .and_then(|file| file.sync_all())
            .and_then(|()| fs::rename(fetched, cached));
        kept.or_could_not(format_args!("keep {name} in the cache"))
    }
}
