//! What can be refused of a plan before anything is installed.

use std::path::Path;

use gcbench_model::plan::Plan;
use gcbench_model::settings::Runtime;
use gcbench_model::versions;

use crate::error::{Error, Result};
use crate::runtime::spark_version;

pub(crate) fn check(plan: &Plan, scenario_folder: &Path) -> Result<()> {
    for cell in &plan.cells {
        if let Runtime::Home { spark_home, jdk } = &cell.settings.runtime
            && let Some(spark) = spark_version(&scenario_folder.join(spark_home))
        {
            require_fitting_versions(&spark, *jdk)?;
        }
        let around = &cell.settings.workload.surroundings;
        if around.allow_real_writes && !around.outputs.is_empty() {
            return Err(Error::Input(
                "--allow-real-writes turns the guard off, so nothing would send the writes below \
                 --output (workload.outputs) to a scratch place. Leave out one of the two"
                    .into(),
            ));
        }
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
