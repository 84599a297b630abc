//! The folder that holds what gcbench downloads and compiles.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use etcetera::BaseStrategy;
use gcbench_model::progress::Step;
use sha2::{Digest, Sha256};

use crate::error::{Context, Result, blocking};
use crate::progress::{Event, Observer};
use crate::scratch::Scratch;

/// Holds a [`Scratch`] for each process. Not in /tmp, which may be memory: shuffles and spills land
/// here.
const WORK: &str = "work";

#[derive(Debug, Clone)]
pub(crate) struct Cache {
    path: PathBuf,
    scratch: Arc<OnceLock<Scratch>>,
}

impl Cache {
    pub(crate) fn locate() -> Result<Cache> {
        let folder = match std::env::var_os("GCBENCH_CACHE").filter(|path| !path.is_empty()) {
            Some(path) => PathBuf::from(path),
            None => {
                let base = etcetera::choose_base_strategy()
                    .or_could_not("find a cache folder; set GCBENCH_CACHE")?;
                base.cache_dir().join("gcbench")
            }
        };
        Cache::at(&folder)
    }

    pub(crate) fn at(folder: &Path) -> Result<Cache> {
        Ok(Cache {
            path: std::path::absolute(folder).or_could_not("find the cache folder")?,
            scratch: Arc::default(),
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// This process's own folder, made at the first call.
    pub(crate) fn scratch(&self) -> Result<&Scratch> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch);
        }
        let parent = self.folder(WORK)?;
        let scratch = Scratch::create(&parent)
            .or_could_not(format_args!("make a folder in {}", parent.display()))?;
        Ok(self.scratch.get_or_init(|| scratch))
    }

    /// A folder that goes when it is dropped.
    pub(crate) fn temporary(&self) -> Result<tempfile::TempDir> {
        let parent = self.scratch()?.path();
        let made = tempfile::Builder::new().prefix("").tempdir_in(parent);
        made.or_could_not(format_args!("make a folder in {}", parent.display()))
    }

    pub(crate) fn free_bytes(&self) -> Result<u64> {
        let space = nix::sys::statvfs::statvfs(self.scratch()?.path())
            .or_could_not("measure the cache's disk")?;
        Ok((space.blocks_available() as f64 * space.fragment_size() as f64) as u64)
    }

    pub(crate) fn abandoned(&self) -> Vec<Scratch> {
        Scratch::abandoned(&self.path.join(WORK))
    }

    /// A folder inside the cache, made if it is missing.
    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.path.join(name);
        fs::create_dir_all(&folder).or_could_not(format_args!("make {}", folder.display()))?;
        Ok(folder)
    }

    /// Waits until no other gcbench holds `name`, and holds it until the file is dropped.
    pub(crate) async fn lock(&self, name: &str, observer: &Observer) -> Result<File> {
        let path = self.folder("locks")?.join(name);
        let action = format!("lock {}", path.display());
        let file = File::create(path).or_could_not(&action)?;
        if file.try_lock().is_ok() {
            return Ok(file);
        }
        observer(Event::Step(Step::WaitingForCache));
        blocking(move || file.lock().map(|()| file))
            .await
            .or_could_not(action)
    }
}

/// The SHA-256 of the parts, in hexadecimal.
pub(crate) fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex(&hasher.finalize())
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub(crate) fn digest_file(path: &Path) -> io::Result<String> {
    use io::BufRead;
    let mut hasher = Sha256::new();
    let mut reader = io::BufReader::with_capacity(1 << 20, File::open(path)?);
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hex(&hasher.finalize()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
