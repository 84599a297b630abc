//! Reads the user's scenarios and properties files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use gcbench_scenario::MAX_FILE_BYTES;

/// Follows a byte-order mark. Of a file that is too large it reads only enough for the parser to
/// refuse it, which is one character past the limit.
pub(crate) fn read(path: &Path) -> Result<String, String> {
    decode(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

fn decode(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    let decoder = DecodeReaderBytes::new(File::open(path)?);
    decoder
        .take(MAX_FILE_BYTES as u64 + 4)
        .read_to_string(&mut text)?;
    Ok(text)
}
