//! Sets up the write guard, a Java agent whose sources are in node/guard.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gcbench_model::jvm_flags::{DRIVER_OPTIONS, EXECUTOR_OPTIONS};
use gcbench_model::plan::{Cell, CellIndex};
use gcbench_model::progress::Program;
use gcbench_model::settings::Settings;
use gcbench_model::trial::Outcome;
use serde_json::json;

use super::properties::{Properties, append};
use super::stopped_writes::{self, RECORD};
use super::toolchain::Toolchain;
use super::{agent_jar, programs, streams};
use crate::cache::digest;
use crate::copies;
use crate::error::{Context, Result};
use crate::inputs::Inputs;
use crate::job_files::JobFiles;
use crate::output::Output;
use crate::paths;

const MANIFEST: &str = "Manifest-Version: 1.0
Premain-Class: gcbench.guard.Agent
Agent-Class: gcbench.guard.Agent
Can-Redefine-Classes: true
";
/// These three lie in the nodes' folder, and node.sh knows the last two as well.
const JAR: &str = "guard.jar";
const FILE: &str = "guard.json";
const PYTHON_FOLDER: &str = "guard";

/// Puts the guard on the nodes. Containers also get what the job's outputs hold, since it may read
/// that.
pub(crate) async fn send(
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
    inputs: &Inputs,
) -> Result<()> {
    let classes = toolchain
        .compile(Program::WriteGuard, &programs::jvm_guard())
        .await?;
    let folder = toolchain.cache.temporary()?;
    let jar = folder.path().join(JAR);
    agent_jar::make(&classes, MANIFEST, &jar).or_could_not("pack the write guard")?;
    let mut files = vec![(jar, JAR.to_owned())];
    if toolchain.capabilities.isolates_files {
        files.extend(existing_outputs(toolchain, cells, inputs).await?);
    }
    toolchain.nodes.copy_in(files).await?;
    toolchain
        .send(PYTHON_FOLDER, &programs::python_guard())
        .await
}

/// Each output that holds anything, with the name of its copy. Refuses one that is too large.
async fn existing_outputs(
    toolchain: &Toolchain,
    cells: &[(CellIndex, &Cell)],
    inputs: &Inputs,
) -> Result<BTreeMap<PathBuf, String>> {
    let mut copies = BTreeMap::new();
    for (index, cell) in cells {
        let limit_bytes = copies::limit_bytes(&cell.settings);
        for output in &inputs.of(*index).outputs {
            if let Some(path) = output.existing()
                && !copies.contains_key(path)
            {
                toolchain
                    .require_room(copies::measure(&[path], limit_bytes)?, 0)
                    .await?;
                copies.insert(path.to_owned(), name_of_copy(path));
            }
        }
    }
    Ok(copies)
}

fn name_of_copy(output: &Path) -> String {
    format!(
        "outputs/{}",
        &digest([output.as_os_str().as_encoded_bytes()])[..16]
    )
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

impl Guard {
    /// `None` for a job that may write where it will.
    pub(crate) fn of(toolchain: &Toolchain, settings: &Settings, job: &JobFiles) -> Option<Guard> {
        if !settings.is_guarded() {
            return None;
        }
        let root = toolchain.drivers_root(settings).to_owned();
        let executors_share_root = toolchain.capabilities.runs_executors;
        let scratch = match &settings.workload.surroundings.scratch {
            // A folder of its own, since all of it is deleted afterwards.
            Some(place) if !executors_share_root && !job.outputs.is_empty() => {
                format!(
                    "{}/gcbench-{:016x}",
                    place.trim_end_matches('/'),
                    rand::random::<u64>()
                )
            }
            _ => format!("file:{root}/scratch"),
        };
        let mut outputs = Vec::new();
        for output in &job.outputs {
            let copy = match output.existing() {
                Some(path) if toolchain.capabilities.isolates_files => {
                    Some(format!("{root}/{}", name_of_copy(path)))
                }
                _ => None,
            };
            outputs.push((output.clone(), copy));
        }
        Some(Guard {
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
        let mut outputs = Vec::new();
        for (output, copy) in &self.outputs {
            outputs.push(json!({"name": output.name, "path": output.path, "copy": copy}));
        }
        let mut required = Vec::new();
        for (name, separator, item) in self.for_executors() {
            let value = self.as_spark_has_it(item);
            required.push(json!({"property": name, "separator": separator, "value": value}));
        }
        let (property, value) = streams::LISTENER;
        required.push(json!({"property": property, "separator": ",", "value": value}));
        let settings = json!({
            "own": [self.root],
            "scratch": self.scratch,
            "record": format!("{}/out/{RECORD}", self.root),
            "outputs": outputs,
            "required": required,
        });
        (FILE, settings.to_string())
    }

    /// Spark has turned a jar's relative path into a URI by the time that the agent looks for it.
    fn as_spark_has_it(&self, item: String) -> String {
        if let Some(name) = item.strip_prefix("../")
            && let Ok(uri) = reqwest::Url::from_file_path(format!("{}/{name}", self.root))
        {
            return uri.into();
        }
        item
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
        let needs_a_scratch_place = !self.executors_share_root && self.outputs.is_empty();
        stopped_writes::explain(folder, outcome, &self.root, needs_a_scratch_place)
    }
}

/// Where the agent keeps what is written below `output`.
fn place_in_scratch(output: &str) -> String {
    let (scheme, rest) = output.split_once("://").unwrap_or(("file", output));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = match authority.split(':').next() {
        None | Some("") => "-",
        Some(host) => host,
    };
    let scheme = if scheme.starts_with("s3") {
        "s3"
    } else {
        scheme
    };
    format!("files/{scheme}/{host}/{path}")
}
