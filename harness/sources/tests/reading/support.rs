use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use gcbench_logs::Found;
use gcbench_logs::event::Application;
use gcbench_sources::ReadError;
use tempfile::TempDir;

pub(crate) const APP: &str = "app-20261225203230-0000";

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../logs/tests/fixtures/events")
        .join(name)
}

pub(crate) fn encoded(codec: &str) -> Vec<u8> {
    let folder = if codec == "zstd" {
        format!("eventlog_v2_{APP}/events_1_")
    } else {
        String::new()
    };
    fs::read(fixture(&format!("{folder}{APP}.{codec}"))).unwrap()
}

pub(crate) fn plain() -> String {
    String::from_utf8(zstd::decode_all(&encoded("zstd")[..]).unwrap()).unwrap()
}

pub(crate) fn clean() -> Application {
    read(plain())
}

/// The plain log in `count` parts that end on line boundaries.
pub(crate) fn split(count: usize) -> Vec<String> {
    let text = plain();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    (0..count)
        .map(|part| lines[lines.len() * part / count..lines.len() * (part + 1) / count].concat())
        .collect()
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Streamed, as the History Server writes it.
pub(crate) fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = zip::ZipWriter::new_stream(&mut bytes);
    for (name, content) in files {
        writer
            .start_file(name.as_ref(), zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap();
    bytes.into_inner()
}

pub(crate) fn folder(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

pub(crate) fn scan(root: &Path, names: &[&str]) -> Result<Vec<Found>, ReadError> {
    let paths: Vec<PathBuf> = names.iter().map(|name| root.join(name)).collect();
    let mut all = Vec::new();
    gcbench_sources::scan(&paths, |found| all.push(found))?;
    Ok(all)
}

fn applications_in(path: &Path) -> Result<Vec<Application>, ReadError> {
    let mut applications = Vec::new();
    gcbench_sources::scan(&[path], |found| {
        if let Found::Application { application, .. } = found {
            applications.push(*application);
        }
    })?;
    Ok(applications)
}

pub(crate) fn try_read(bytes: impl AsRef<[u8]>) -> Result<Vec<Application>, ReadError> {
    applications_in(&folder(&[("log", bytes)]).path().join("log"))
}

pub(crate) fn read(bytes: impl AsRef<[u8]>) -> Application {
    let [application] = try_read(bytes).unwrap().try_into().unwrap();
    application
}

pub(crate) fn read_path(path: &Path) -> Application {
    let [application] = applications_in(path).unwrap().try_into().unwrap();
    application
}

pub(crate) fn sentences(application: &Application) -> Vec<String> {
    application
        .warnings
        .iter()
        .map(ToString::to_string)
        .collect()
}
