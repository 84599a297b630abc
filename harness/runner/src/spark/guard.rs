//! Sets up the write guard, a Java agent whose sources are in guard/, and tells the user what it
//! has stopped.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use gcbench_model::jvm_flags::{DRIVER_OPTIONS, EXECUTOR_OPTIONS};
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::progress::Program;
use gcbench_model::settings::Settings;
use gcbench_model::trial::Outcome;
use include_dir::{Dir, include_dir};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;

use super::printed;
use super::properties::{Properties, append};
use super::toolchain::Toolchain;
use crate::cache::digest;
use crate::copies;
use crate::error::{Context, Result};
use crate::inputs::{Inputs, JobFiles, Source};
use crate::output::Output;
use crate::paths;

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/spark/guard");

const MANIFEST_PATH: &str = "META-INF/MANIFEST.MF";
const MANIFEST: &str = "Manifest-Version: 1.0\nPremain-Class: gcbench.guard.Agent\nAgent-Class: gcbench.guard.Agent\n\
                        Can-Redefine-Classes: true\n";
/// These three lie in the nodes' folder, and node.sh knows the last two as well.
const JAR: &str = "guard.jar";
const FILE: &str = "guard.json";
const PYTHON_FOLDER: &str = "guard";
/// In a trial's folder: a line of JSON for each write that was stopped.
const RECORD: &str = "stopped-writes";
const MOST_TARGETS_SHOWN: usize = 5;

/// How Python and Java report what the kernel has refused.
static DENIED: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"Permission denied: '(/[^']+)'",
        r": (/.+) \(Permission denied\)",
        r"AccessDeniedException: (/.+)",
    ];
    Regex::new(&forms.join("|")).expect("a constant")
});

fn sources(extension: &str) -> Vec<Source> {
    let source = |file: &'static include_dir::File| {
        Some(Source {
            file_name: file.path().to_str()?,
            text: file.contents_utf8()?,
        })
    };
    SOURCES
        .files()
        .filter_map(source)
        .filter(|source| source.file_name.ends_with(extension))
        .collect()
}

/// Puts the guard on the nodes. Containers also get what the job's outputs hold, since it may read
/// that.
pub(crate) async fn send(
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
    inputs: &Inputs,
) -> Result<()> {
    let classes = toolchain
        .compile(Program::WriteGuard, &sources(".scala"))
        .await?;
    let folder = toolchain.cache.temporary()?;
    let jar = folder.path().join(JAR);
    make_agent(&classes, &jar).or_could_not("pack the write guard")?;
    let mut files = vec![(jar, JAR.to_owned())];
    for (index, cell) in cells
        .iter()
        .filter(|_| toolchain.capabilities.isolates_files)
    {
        let limit_bytes = cell
            .settings
            .workload
            .surroundings
            .copy_limit_bytes
            .unwrap_or(copies::DEFAULT_LIMIT_BYTES);
        for path in inputs
            .of(*index)
            .outputs
            .iter()
            .filter_map(Output::existing)
        {
            if files.iter().all(|(sent, _)| sent != path) {
                toolchain
                    .require_room(copies::measure([path].into_iter(), limit_bytes)?, 0)
                    .await?;
                files.push((path.to_owned(), name_of_copy(path)));
            }
        }
    }
    toolchain.nodes.copy_in(files).await?;
    toolchain.send(PYTHON_FOLDER, &sources(".py")).await
}

fn name_of_copy(output: &Path) -> String {
    format!(
        "outputs/{}",
        &digest([output.as_os_str().as_encoded_bytes()])[..16]
    )
}

/// Scala's compiler writes a manifest of its own.
fn make_agent(classes: &Path, agent: &Path) -> io::Result<()> {
    let mut compiled = zip::ZipArchive::new(File::open(classes)?)?;
    let mut jar = zip::ZipWriter::new(File::create(agent)?);
    jar.start_file(MANIFEST_PATH, zip::write::SimpleFileOptions::default())?;
    jar.write_all(MANIFEST.as_bytes())?;
    for index in 0..compiled.len() {
        let entry = compiled.by_index_raw(index)?;
        if entry.name_raw() != MANIFEST_PATH.as_bytes() {
            jar.raw_copy_file(entry)?;
        }
    }
    Ok(jar.finish().map(drop)?)
}

/// The guard of one trial.
pub(crate) struct Guard {
    root: String,
    /// Whether the executors can read and write the folder that the nodes share.
    executors_share_root: bool,
    java_release: u32,
    /// As Hadoop takes it.
    scratch: String,
    /// With the copy that stands for each in a container.
    outputs: Vec<(Output, Option<String>)>,
}

#[derive(Deserialize, PartialEq)]
struct Stopped {
    kind: String,
    target: String,
    /// What `--output` would have to name.
    output: Option<String>,
}

impl Guard {
    /// `None` for a job that may write where it will.
    pub(crate) fn of(toolchain: &Toolchain, settings: &Settings, job: &JobFiles) -> Option<Guard> {
        let root = toolchain.nodes.root().to_owned();
        let executors_share_root = toolchain.capabilities.runs_executors;
        let named = settings
            .workload
            .surroundings
            .scratch
            .as_deref()
            .filter(|_| !executors_share_root && !job.outputs.is_empty());
        let scratch = match named {
            // A folder of its own, since all of it is deleted afterwards.
            Some(place) => format!(
                "{}/gcbench-{:016x}",
                place.trim_end_matches('/'),
                rand::random::<u64>()
            ),
            None => format!("file:{root}/scratch"),
        };
        let with_copy = |output: &Output| {
            let copy = output
                .existing()
                .filter(|_| toolchain.capabilities.isolates_files);
            (
                output.clone(),
                copy.map(|path| format!("{root}/{}", name_of_copy(path))),
            )
        };
        let outputs = job.outputs.iter().map(with_copy).collect();
        settings.is_guarded().then_some(Guard {
            root,
            executors_share_root,
            java_release: toolchain.java_release,
            scratch,
            outputs,
        })
    }

    pub(crate) fn used_scratch(&self) -> Option<&str> {
        (!self.outputs.is_empty()).then_some(&self.scratch)
    }

    /// Whether that lies outside the nodes' folder, and so does not go with it.
    pub(crate) fn has_own_scratch(&self) -> bool {
        !self.executors_share_root && !self.outputs.is_empty()
    }

    /// What gets the guard into the executors: a property, its separator and an item for it. The
    /// user's own cluster has none of gcbench's files when an executor's JVM starts, so there a
    /// plugin loads the agent.
    fn for_executors(&self) -> Vec<(&'static str, &'static str, String)> {
        const UP: &str = "../../../..";
        if self.executors_share_root {
            return vec![
                (EXECUTOR_OPTIONS, " ", format!("-Djava.io.tmpdir={UP}/tmp")),
                (
                    EXECUTOR_OPTIONS,
                    " ",
                    format!("-javaagent:{UP}/{JAR}=executor:{UP}/{FILE}"),
                ),
            ];
        }
        let mut items = vec![
            ("spark.jars", ",", format!("../{JAR}")),
            ("spark.plugins", ",", "gcbench.guard.Plugin".to_owned()),
        ];
        if self.java_release >= 21 {
            items.push((
                EXECUTOR_OPTIONS,
                " ",
                "-XX:+EnableDynamicAgentLoading".to_owned(),
            ));
        }
        items
    }

    pub(crate) fn add_to(&self, properties: &mut Properties) {
        append(
            properties,
            DRIVER_OPTIONS,
            " ",
            &format!("-javaagent:../{JAR}=driver:../{FILE}"),
        );
        for (name, separator, item) in self.for_executors() {
            append(properties, name, separator, &item);
        }
    }

    /// The name and the text of the file that the agent reads.
    pub(crate) fn file(&self) -> (&'static str, String) {
        let outputs = self
            .outputs
            .iter()
            .map(|(it, copy)| json!({"name": it.name, "path": it.path, "copy": copy}));
        // Spark has turned the jar's relative path into a URI by the time that the agent looks for
        // it.
        let absolute = |item: String| match item.strip_prefix("../") {
            Some(name) => reqwest::Url::from_file_path(format!("{}/{name}", self.root))
                .map_or(item.clone(), String::from),
            None => item,
        };
        let required = self.for_executors().into_iter();
        let required = required
            .map(|(name, separator, item)| json!({"property": name, "separator": separator, "value": absolute(item)}));
        let settings = json!({
            "own": [self.root],
            "scratch": self.scratch,
            "record": format!("{}/out/{RECORD}", self.root),
            "outputs": outputs.collect::<Vec<_>>(),
            "required": required.collect::<Vec<_>>(),
        });
        (FILE, settings.to_string())
    }

    /// A shell command of the user's, with each output that it names replaced by its part of the
    /// scratch place.
    pub(crate) fn redirect(&self, command: &str) -> String {
        let outputs: Vec<String> = self
            .outputs
            .iter()
            .filter_map(|(output, _)| output.path.clone())
            .collect();
        // Relative where it can be, since the folder's own name could need quoting.
        let scratch = if !self.executors_share_root {
            self.scratch.trim_start_matches("file:")
        } else {
            "../scratch"
        };
        paths::replace(command, &outputs, &|output| {
            format!("{scratch}/{}", place_in_scratch(output))
        })
    }

    /// What to tell the user, if the trial in `folder` tried to write where it may not.
    pub(crate) fn stopped_write(&self, folder: &Path, outcome: Outcome) -> Option<String> {
        let mut stopped: Vec<Stopped> = Vec::new();
        for write in
            printed::lines(&folder.join(RECORD)).filter_map(|line| serde_json::from_str(&line).ok())
        {
            if !stopped.contains(&write) && stopped.len() < MOST_TARGETS_SHOWN {
                stopped.push(write);
            }
        }
        if stopped.is_empty() && outcome == Outcome::Failed {
            stopped.extend(self.denied_by_the_kernel(folder));
        }
        (!stopped.is_empty()).then(|| self.explain(&stopped))
    }

    /// The kernel tells only the job, so this shows in what the job said as it failed.
    fn denied_by_the_kernel(&self, folder: &Path) -> Option<Stopped> {
        let lines = printed::streams(folder)
            .into_iter()
            .flat_map(|stream| printed::lines(&stream));
        let mut paths = lines
            .filter(|line| line.contains("enied"))
            .filter_map(|line| {
                Some(
                    DENIED
                        .captures(&line)?
                        .iter()
                        .skip(1)
                        .flatten()
                        .next()?
                        .as_str()
                        .to_owned(),
                )
            });
        // What gcbench may not read either was refused for another reason.
        let is_unreadable = |path: &str| {
            File::open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        };
        let target = paths.find(|path| !path.starts_with(&self.root) && !is_unreadable(path))?;
        Some(Stopped {
            kind: "file".to_owned(),
            target,
            output: None,
        })
    }

    fn explain(&self, stopped: &[Stopped]) -> String {
        let described = |write: &Stopped| match write.kind.as_str() {
            "table" => format!("the table {}", write.target),
            _ => write.target.clone(),
        };
        let targets: Vec<String> = stopped.iter().map(described).collect();
        let mut options = Vec::new();
        for output in stopped.iter().filter_map(|write| write.output.as_deref()) {
            let option = format!("--output {}", shlex::try_quote(output).unwrap_or_default());
            options.extend((!options.contains(&option)).then_some(option));
        }
        let scratch = if !self.executors_share_root && self.outputs.is_empty() {
            " --scratch URI"
        } else {
            ""
        };
        let redirection = match options.is_empty() {
            false => format!(
                "{}{scratch} sends those writes to a scratch place, where the job can read them back.",
                options.join(" ")
            ),
            true => {
                "--output PATH sends writes to a scratch place, but cannot reach this one. Have the job write through \
                     Spark, or to a relative path."
                    .to_owned()
            }
        };
        format!(
            "the job tried to write to {}, outside the trial's own folders. That was stopped before it happened.\n\
             {redirection}\n--allow-real-writes lets every trial write where the job will.",
            targets.join(" and to ")
        )
    }
}

/// Where the agent keeps what is written below `output`.
fn place_in_scratch(output: &str) -> String {
    let (scheme, rest) = output.split_once("://").unwrap_or(("file", output));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority
        .split(':')
        .next()
        .filter(|host| !host.is_empty())
        .unwrap_or("-");
    format!(
        "files/{}/{host}/{path}",
        if scheme.starts_with("s3") {
            "s3"
        } else {
            scheme
        }
    )
}
