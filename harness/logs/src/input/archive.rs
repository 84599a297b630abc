//! Zip archives. An entry's name is only ever shown: nothing is written under it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::limits::{Budget, MAX_NESTING, is_past_limit, past_limit};
use super::source::{Origin, Source};
use super::walk::is_hidden;

const LOCAL_HEADER_BYTES: usize = 30;

/// Where an entry's bytes lie. `zip`'s own reader borrows the archive, but a rotated set is open
/// all at once.
pub(super) struct Entry {
    stored: Span,
    method: CompressionMethod,
    encrypted: bool,
    crc: Option<u32>,
}

pub(crate) struct Archive {
    pub(crate) files: Vec<Source>,
    /// The index at the archive's end is unusable, so `files` are those that could be found from
    /// its start.
    pub(crate) salvaged: bool,
}

/// Lists `archive`, whose decoded content is `bytes`. A jar counts as empty: executors' folders are
/// full of them.
pub(crate) fn open_archive(archive: &Source, mut bytes: Box<dyn Read>) -> io::Result<Archive> {
    let depth = if let Origin::Entry { depth, .. } = archive.origin {
        depth + 1
    } else {
        1
    };
    if depth > MAX_NESTING {
        return Err(past_limit(format!(
            "archives are nested deeper than the limit of {MAX_NESTING}"
        )));
    }
    let file = Rc::new(match on_disk(archive)? {
        Some(file) => file,
        None => {
            let mut unnamed = tempfile::tempfile()?;
            io::copy(&mut bytes, &mut unnamed)?;
            unnamed
        }
    });
    let (mut entries, salvaged) = match index(&file) {
        Ok(entries) => (entries, false),
        Err(_) => (salvage(&file, &archive.budget)?, true),
    };
    if entries
        .iter()
        .any(|(name, _)| name == b"META-INF/MANIFEST.MF")
    {
        entries.clear();
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    let source = |(name, entry): (Vec<u8>, Entry)| {
        let name = String::from_utf8_lossy(&name).replace('\\', "/");
        let inner: PathBuf = Path::new(&name)
            .components()
            .filter(|c| matches!(c, Component::Normal(_)))
            .collect();
        let path = archive.path.join(&inner);
        (!name.ends_with('/') && !inner.iter().any(is_hidden)).then(|| Source {
            folder: path.parent().map(Path::to_owned),
            path,
            named: false,
            arguments: archive.arguments.clone(),
            origin: Origin::Entry { entry, depth },
            budget: Rc::clone(&archive.budget),
        })
    };
    Ok(Archive {
        files: entries.into_iter().filter_map(source).collect(),
        salvaged,
    })
}

fn index(file: &Rc<File>) -> io::Result<Vec<(Vec<u8>, Entry)>> {
    let mut zip = ZipArchive::new(BufReader::new(&**file))?;
    let count = zip.len();
    let entry = |index| {
        let entry = zip.by_index_raw(index)?;
        let at = entry.data_start().ok_or(io::ErrorKind::InvalidData)?;
        let stored = Span {
            file: Rc::clone(file),
            at,
            left: entry.compressed_size(),
        };
        let (method, encrypted, crc) =
            (entry.compression(), entry.encrypted(), Some(entry.crc32()));
        Ok((
            entry.name_raw().to_vec(),
            Entry {
                stored,
                method,
                encrypted,
                crc,
            },
        ))
    };
    (0..count).map(entry).collect()
}

/// Follows the local headers of an interrupted download. The History Server streams its archives,
/// so the headers give no sizes, and only inflating an entry shows where it ends.
fn salvage(file: &Rc<File>, budget: &Rc<Budget>) -> io::Result<Vec<(Vec<u8>, Entry)>> {
    let from = |at| Span {
        file: Rc::clone(file),
        at,
        left: u64::MAX,
    };
    let (mut entries, mut at) = (Vec::new(), 0);
    loop {
        // A data descriptor of up to 24 bytes may come before the next header.
        let mut window = Vec::new();
        from(at)
            .take(24 + LOCAL_HEADER_BYTES as u64)
            .read_to_end(&mut window)?;
        let Some(skip) = memchr::memmem::find(&window, b"PK\x03\x04") else {
            break;
        };
        let Some(header) = window[skip..].first_chunk::<LOCAL_HEADER_BYTES>() else {
            break;
        };
        let field = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        let (flags, method, stored_bytes) = (field(6), field(8), field(18) | field(20) << 16);
        let (name_at, name_bytes, extra_bytes) = (
            at + (skip + LOCAL_HEADER_BYTES) as u64,
            field(26),
            field(28),
        );
        let mut name = Vec::new();
        from(name_at).take(name_bytes).read_to_end(&mut name)?;
        let mut stored = from(name_at + name_bytes + extra_bytes);
        let method = match method {
            0 => {
                stored.left = stored_bytes;
                CompressionMethod::STORE
            }
            8 => {
                let mut inflater = DeflateDecoder::new(stored.clone());
                let inflated = io::copy(&mut budget.charge(&mut inflater), &mut io::sink());
                match inflated {
                    Ok(_) => stored.left = inflater.total_in(),
                    Err(error) if is_past_limit(&error) => return Err(error),
                    Err(_) => stored.left = file.metadata()?.len(),
                }
                CompressionMethod::DEFLATE
            }
            _ => break,
        };
        at = stored.at + stored.left;
        entries.push((
            name,
            Entry {
                stored,
                method,
                encrypted: flags & 1 == 1,
                crc: None,
            },
        ));
    }
    Ok(entries)
}

/// The archive's own file, unless it is a pipe or lies inside an archive or a codec.
fn on_disk(archive: &Source) -> io::Result<Option<File>> {
    let Origin::File = archive.origin else {
        return Ok(None);
    };
    let mut file = File::open(&archive.path)?;
    let mut magic = [0; 2];
    file.read_exact(&mut magic)?;
    Ok((&magic == b"PK").then_some(file))
}

impl Entry {
    pub(super) fn open(&self) -> io::Result<impl Read + use<>> {
        let bytes: Box<dyn Read> = match self.method {
            _ if self.encrypted => {
                return Err(io::Error::other("it is encrypted; unzip the archive first"));
            }
            CompressionMethod::STORE => Box::new(self.stored.clone()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(self.stored.clone())),
            _ => {
                return Err(io::Error::other(
                    "it is neither stored nor deflated; unzip the archive first",
                ));
            }
        };
        Ok(Checked {
            bytes: CrcReader::new(bytes),
            crc: self.crc,
        })
    }
}

#[derive(Clone)]
struct Span {
    file: Rc<File>,
    at: u64,
    left: u64,
}

impl Read for Span {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.at))?;
        let count = file.take(self.left).read(buffer)?;
        self.at += count as u64;
        self.left -= count as u64;
        Ok(count)
    }
}

struct Checked {
    bytes: CrcReader<Box<dyn Read>>,
    crc: Option<u32>,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer)? {
            0 if !buffer.is_empty()
                && self.crc.is_some_and(|crc| crc != self.bytes.crc().sum()) =>
            {
                Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    "the zip entry fails its checksum",
                ))
            }
            count => Ok(count),
        }
    }
}
