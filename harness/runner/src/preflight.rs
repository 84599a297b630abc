//! What can be refused of a plan before anything is installed.

use std::path::Path;

use gcbench_model::plan::Plan;
use gcbench_model::settings::{Runtime, Settings};
use gcbench_model::versions;

use crate::error::{Error, Result};
use crate::runtime::spark_version;

pub(crate) fn check(plan: &Plan, scenario_folder: &Path, is_remote: bool) -> Result<()> {
    for cell in &plan.cells {
        if let Runtime::Home { spark_home, jdk } = &cell.settings.runtime
            && let Some(spark) = spark_version(&scenario_folder.join(spark_home))
        {
            require_fitting_versions(&spark, *jdk)?;
        }
        check_outputs(&cell.settings, is_remote)?;
    }
    Ok(())
}

pub(crate) fn require_fitting_versions(spark: &str, jdk: u32) -> Result<()> {
    match versions::clash(spark, jdk) {
        Some(clash) => Err(Error::Input(format!(
            "{clash}, but this runtime has JDK {jdk}. Choose another with runtime.jdk"
        ))),
        None => Ok(()),
    }
}

fn check_outputs(settings: &Settings, is_remote: bool) -> Result<()> {
    let around = &settings.workload.surroundings;
    if around.allow_real_writes && !around.outputs.is_empty() {
        return Err(Error::Input(
            "--allow-real-writes turns the guard off, so nothing would send the writes below --output (workload.outputs) \
             to a scratch place. Leave out one of the two"
                .into(),
        ));
    }
    if !is_remote || around.outputs.is_empty() {
        return Ok(());
    }
    let Some(scratch) = &around.scratch else {
        return Err(Error::Input(
            "on a cluster, --output needs a scratch place that the driver and all executors can reach. Name one, as in \
             --scratch hdfs:///tmp/trials"
                .into(),
        ));
    };
    if !scratch.contains(":/") {
        return Err(Error::Input(format!(
            "--scratch needs its file system, as in hdfs://{scratch} or, for a folder that every host has mounted, \
             file://{scratch}"
        )));
    }
    let path = |uri: &str| Path::new(uri.strip_prefix("file:").unwrap_or(uri)).to_owned();
    match around
        .outputs
        .iter()
        .find(|output| path(scratch).starts_with(path(output)))
    {
        Some(output) => Err(Error::Input(format!(
            "the scratch place lies inside the output {output}. Name one outside it"
        ))),
        None => Ok(()),
    }
}
