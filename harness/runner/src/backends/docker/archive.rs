//! Tar archives, which are how files get into and out of the engine. They pass through unnamed
//! files, not memory.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use tokio_util::io::{ReaderStream, StreamReader};

use crate::error::blocking;

pub(super) type Builder = tar::Builder<File>;

pub(super) async fn pack(
    scratch: PathBuf,
    fill: impl FnOnce(&mut Builder) -> io::Result<()> + Send + 'static,
) -> io::Result<impl Stream<Item = io::Result<Bytes>>> {
    let file = blocking(move || {
        let mut builder = tar::Builder::new(tempfile::tempfile_in(scratch)?);
        // Owners and times would only spoil the engine's layer cache.
        builder.mode(tar::HeaderMode::Deterministic);
        builder.sparse(false);
        fill(&mut builder)?;
        let mut file = builder.into_inner()?;
        file.rewind().map(|()| file)
    });
    Ok(ReaderStream::with_capacity(
        tokio::fs::File::from_std(file.await?),
        1 << 20,
    ))
}

pub(super) async fn unpack(
    scratch: &Path,
    archive: impl Stream<Item = Result<Bytes, bollard::errors::Error>>,
    to: PathBuf,
) -> io::Result<()> {
    let mut file = tokio::fs::File::from_std(tempfile::tempfile_in(scratch)?);
    tokio::io::copy_buf(
        &mut std::pin::pin!(StreamReader::new(archive.map_err(io::Error::other))),
        &mut file,
    )
    .await?;
    let mut file = file.into_std().await;
    blocking(move || {
        file.rewind()
            .and_then(|()| tar::Archive::new(file).unpack(to))
    })
    .await
}
