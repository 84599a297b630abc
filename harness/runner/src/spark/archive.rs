//! The class-data archive that lets a driver JVM start sooner.

use std::time::Duration;

use gcbench_model::jvm_flags::DRIVER_OPTIONS;
use gcbench_model::properties_file;

use super::files::{ARCHIVE, ENV_FILE, PROPERTIES_FILE};
use super::properties;
use super::toolchain::Toolchain;
use crate::cache::digest;
use crate::error::Result;
use crate::nodes::Node;
use crate::progress::Event;
use gcbench_model::progress::{Notice, Step};

/// The first with `-XX:ArchiveClassesAtExit`.
const LEAST_JAVA_RELEASE: u32 = 13;

const BUILD_WITHIN: Duration = Duration::from_secs(300);

/// Puts an archive on the nodes that the JVM has been seen to use, and says whether there is one.
pub(super) async fn provide(toolchain: &Toolchain, master_url: &str) -> Result<bool> {
    if toolchain.java_release < LEAST_JAVA_RELEASE {
        return Ok(false);
    }
    let key = digest([&toolchain.identity, toolchain.nodes.origin()]);
    let cached = toolchain
        .cache
        .folder("archives")?
        .join(format!("{}.jsa", &key[..32]));
    let fits = async || {
        toolchain
            .nodes
            .copy_in(vec![(cached.clone(), ARCHIVE.to_owned())])
            .await?;
        toolchain.succeeds(Node::Driver, "check_archive", &[]).await
    };
    if cached.is_file() && fits().await? {
        return Ok(true);
    }
    (toolchain.observer)(Event::Step(Step::BuildingArchive));
    let usable = build(toolchain, master_url).await? && {
        toolchain.keep("out", ARCHIVE, &cached).await?;
        fits().await?
    };
    if !usable {
        (toolchain.observer)(Event::Notice(Notice::NoClassDataArchive));
    }
    Ok(usable)
}

async fn build(toolchain: &Toolchain, master_url: &str) -> Result<bool> {
    let options = format!("-XX:ArchiveClassesAtExit=../out/{ARCHIVE} -Djava.io.tmpdir=../local");
    let own = [
        ("spark.master", master_url),
        // More than any worker offers, so that no executor starts.
        ("spark.executor.cores", "100000"),
        ("spark.ui.enabled", "false"),
        ("spark.driver.host", "127.0.0.1"),
        ("spark.eventLog.enabled", "true"),
        ("spark.eventLog.dir", "../out/eventlog"),
        (DRIVER_OPTIONS, &options),
    ];
    let mut properties = toolchain.login();
    properties::set(&mut properties, &own);
    toolchain
        .write(&[
            (PROPERTIES_FILE, &properties_file::text(&properties)),
            (ENV_FILE, ""),
        ])
        .await?;
    let arguments = ["--class", "gcbench.agent.StartUp", "../agent.jar"].map(String::from);
    toolchain
        .run(Node::Driver, "stage", &["inputs/none".to_owned()])
        .await?;
    let built = toolchain.succeeds(Node::Driver, "build_archive", &arguments);
    tokio::time::timeout(BUILD_WITHIN, built)
        .await
        .unwrap_or(Ok(false))
}
