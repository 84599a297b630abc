//! What goes on around a job on the driver's node: its environment, its commands, and the digest of its output.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use gcbench_model::settings::Settings;

use super::driver;
use super::outcome::lines;
use super::toolchain::Toolchain;
use crate::cache::digest;
use crate::error::{Context, Result};
use crate::nodes::Node;
use crate::paths;
use crate::secrets::{self, Secrets};

const DIGEST_PREFIX: &str = "gcbench-output: ";
/// A longer answer is kept as a digest, since reports quote it.
const MAX_ANSWER_BYTES: usize = 200;

pub(super) struct Hooks<'a> {
    toolchain: &'a Toolchain,
    settings: &'a Settings,
    pub(super) env: BTreeMap<String, String>,
    pub(super) secrets: Secrets,
}

impl<'a> Hooks<'a> {
    pub(super) fn new(toolchain: &'a Toolchain, settings: &'a Settings) -> Result<Self> {
        let mut hooks =
            Hooks { toolchain, settings, env: secrets::inherited(settings)?, secrets: Secrets::of(settings)? };
        for (name, value) in &settings.workload.surroundings.env {
            hooks.env.insert(name.clone(), hooks.redirect(value));
        }
        Ok(hooks)
    }

    pub(super) fn redirect(&self, text: &str) -> String {
        let job_folder = format!("{}/job/", self.toolchain.nodes.root());
        paths::redirect(text, &self.settings.workload.surroundings.paths, &job_folder)
    }

    /// Runs an action of node.sh in the job's environment. The exit code, or `None` if `stop` came first.
    pub(super) async fn run(
        &self,
        action: &str,
        arguments: &[String],
        stop: impl Future<Output = ()>,
    ) -> Result<Option<i64>> {
        let env = self.env.iter().map(|(name, value)| format!("{name}={value}"));
        let words = ["with".to_owned()].into_iter().chain(env).chain(["--", action].map(String::from));
        driver::run(self.toolchain, &words.chain(arguments.to_vec()).collect::<Vec<_>>(), stop).await
    }

    /// Runs `workload.NAME` if it is set, and says how it failed if it did.
    pub(super) async fn command(&self, name: &str, command: Option<&str>) -> Result<Option<String>> {
        let Some(command) = command else { return Ok(None) };
        // Relative paths, since the folder's own name could need quoting.
        let command = paths::redirect(command, &self.settings.workload.surroundings.paths, "");
        let timeout = Duration::from_millis(self.settings.workload.timeout_ms);
        Ok(match self.run("hook", &[name.to_owned(), command], tokio::time::sleep(timeout)).await? {
            Some(0) => None,
            Some(code) => Some(format!("workload.{name} exited with code {code}")),
            None => Some(format!("workload.{name} was stopped at workload.timeout")),
        })
    }

    /// `failure` of the command `name`, with the last that it said.
    pub(super) fn explain(&self, failure: &str, name: &str, folder: &Path) -> String {
        let said = lines(&folder.join(format!("{name}.stderr"))).filter(|line| !line.is_empty()).last();
        self.secrets.hide(&said.map_or_else(|| failure.to_owned(), |said| format!("{failure}: {said}")))
    }

    /// A digest of the files that the job wrote or, if there are none, of the lines that it printed in any order.
    pub(super) async fn output(&self, folder: &Path) -> Result<Option<String>> {
        let finished = self.toolchain.start(Node::Driver, "digest_output", &[]).await?.finish().await?;
        if finished.exit_code != 0 || !finished.output.is_empty() {
            return Ok(finished.output.lines().find_map(|line| line.strip_prefix(DIGEST_PREFIX)).map(String::from));
        }
        let mut printed: Vec<String> = lines(&folder.join("stdout")).map(|line| digest([line])).collect();
        printed.sort();
        Ok((!printed.is_empty()).then(|| digest(printed)[..16].to_owned()))
    }
}

/// What `workload.verify` printed, or a digest of that.
pub(super) fn verified_answer(folder: &Path) -> Result<String> {
    let printed = fs::read(folder.join("verify.stdout")).or_could_not("read what workload.verify printed")?;
    Ok(match str::from_utf8(&printed).ok().filter(|text| text.len() <= MAX_ANSWER_BYTES) {
        Some(text) => text.trim().to_owned(),
        None => format!("{} bytes with the digest {}", printed.len(), &digest([&printed])[..16]),
    })
}
