//! Where `--output` sends the job's writes on a cluster.

use std::path::{Path, PathBuf};

use gcbench_model::settings::Settings;
use gcbench_model::uri::file_path;

use crate::error::{Context, Error, Result};

/// Refuses a job with outputs that has no place which the driver and the executors could share.
pub(crate) fn check(settings: &Settings) -> Result<()> {
    let around = &settings.workload.surroundings;
    // It would be made in the working folder, and opened to the job's writes.
    if let Some(folder) = around.scratch.as_deref().and_then(file_path)
        && !folder.starts_with('/')
    {
        return Err(Error::Input(format!(
            "--scratch needs a whole path after its file system, as in file:///{folder}"
        )));
    }
    if around.outputs.is_empty() {
        return Ok(());
    }
    let Some(scratch) = &around.scratch else {
        return Err(Error::Input(
            "on a cluster, --output needs a scratch place that the driver and all executors can \
             reach. Name one, as in --scratch hdfs:///tmp/trials"
                .into(),
        ));
    };
    if !scratch.contains(":/") {
        let path = scratch.trim_start_matches('/');
        return Err(Error::Input(format!(
            "--scratch needs its file system, as in hdfs:///{path} or, for a folder that every \
             host has mounted, file:///{path}"
        )));
    }
    for output in &around.outputs {
        if as_path(scratch).starts_with(as_path(output)) {
            return Err(Error::Input(format!(
                "the scratch place lies inside the output {output}. Name one outside it"
            )));
        }
    }
    Ok(())
}

fn as_path(uri: &str) -> &Path {
    Path::new(file_path(uri).unwrap_or(uri))
}

/// Makes the place if it is a folder on this machine, since only one that exists can be opened to
/// a confined driver.
pub(super) fn make_folder(settings: &Settings) -> Result<Option<PathBuf>> {
    let place = settings.workload.surroundings.scratch.as_deref();
    let Some(folder) = place.and_then(file_path) else {
        return Ok(None);
    };
    std::fs::create_dir_all(folder)
        .or_could_not(format_args!("make the scratch place {folder}"))?;
    Ok(Some(PathBuf::from(folder)))
}
