//! Checks the size of what is to be copied for the trials, before any of it is read.

use std::path::Path;

use gcbench_model::settings::Settings;
use gcbench_model::units::{GIB, Unit};

use crate::error::{Error, Result};

/// More takes minutes to copy for each trial, and is seldom meant.
const DEFAULT_LIMIT_BYTES: u64 = 20 * GIB;
/// For Spark's shuffles and logs.
const SPARE_BYTES: u64 = GIB;

fn shown(bytes: u64) -> String {
    Unit::Bytes.show(bytes as f64)
}

pub(crate) fn limit_bytes(settings: &Settings) -> u64 {
    let around = &settings.workload.surroundings;
    around.copy_limit_bytes.unwrap_or(DEFAULT_LIMIT_BYTES)
}

/// The size of all of `paths`. Stops counting at `limit_bytes`, so a vast folder is refused as soon
/// as a small one.
pub(crate) fn measure(paths: &[&Path], limit_bytes: u64) -> Result<u64> {
    const BLOCK_BYTES: u64 = 4096;
    let mut total_bytes = 0;
    for path in paths {
        let tree = walkdir::WalkDir::new(path).follow_links(true);
        for entry in tree.into_iter().flatten() {
            let bytes = entry.metadata().map_or(0, |metadata| metadata.len());
            total_bytes += bytes.max(BLOCK_BYTES);
            if total_bytes > limit_bytes {
                return Err(Error::Input(format!(
                    "with {}, the job's files come to more than {}, and each trial would get a \
                     copy. Point the job at a sample, or raise workload.copy_limit. The native \
                     runner also reads a path of --output where it lies, without a copy",
                    path.display(),
                    shown(limit_bytes),
                )));
            }
        }
    }
    Ok(total_bytes)
}

/// `place` has `free_bytes`, and is to get `needed_bytes` of copies.
pub(crate) fn require_room(needed_bytes: u64, free_bytes: u64, place: &str) -> Result<()> {
    // A job of a few small files is not what fills a disk.
    if needed_bytes + SPARE_BYTES.min(needed_bytes) <= free_bytes {
        return Ok(());
    }
    Err(Error::Environment(format!(
        "the copies of the job's files need {}, and {place} has only {} free. Point the job at a \
         sample, or free some space. GCBENCH_CACHE moves the cache",
        shown(needed_bytes),
        shown(free_bytes),
    )))
}
