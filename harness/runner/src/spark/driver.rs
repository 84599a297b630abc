//! Runs a trial's driver, always in a fresh JVM: docs/benchmarks.md says why.

use std::time::Duration;

use tokio::io::AsyncReadExt;

use super::toolchain::Toolchain;
use crate::error::{Context, Error, Result};
use crate::nodes::{Node, Process};

const DIES_WITHIN: Duration = Duration::from_secs(20);

/// `action` is one of node.sh's that prints only to files. The exit code, or `None` if `stop` came
/// first.
pub(super) async fn run(
    toolchain: &Toolchain,
    action: &[String],
    stop: impl Future<Output = ()>,
) -> Result<Option<i64>> {
    let mut process = toolchain
        .start(Node::Driver, &action[0], &action[1..])
        .await?;
    match tokio::select! { exit_code = ending(&mut process) => Some(exit_code), () = stop => None }
    {
        Some(exit_code) => {
            process.input.close().await;
            exit_code.map(Some)
        }
        None => kill(&mut process).await.map(|()| None),
    }
}

async fn ending(process: &mut Process) -> Result<i64> {
    let mut complaint = Vec::new();
    process
        .output
        .read_to_end(&mut complaint)
        .await
        .or_could_not("follow the driver")?;
    if !complaint.is_empty() {
        // Spark's own output goes to files, so this is the shell's.
        return Err(Error::Environment(format!(
            "could not launch: {}",
            String::from_utf8_lossy(&complaint)
        )));
    }
    (&mut process.exit_code).await
}

async fn kill(process: &mut Process) -> Result<()> {
    process.input.close().await;
    let mut rest = Vec::new();
    let ended = tokio::time::timeout(DIES_WITHIN, process.output.read_to_end(&mut rest)).await;
    ended
        .or_could_not("stop the driver")?
        .map(drop)
        .or_could_not("stop the driver")
}
