//! Zip archives that are cut off or damaged.

use std::io::{Cursor, Write};

use gcbench_logs::event::Application;
use gcbench_logs::{Found, Warning};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::support::*;

/// With sizes before the data, as the `zip` command writes it.
fn sized_zip(method: CompressionMethod, names: &[&str]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        let options = SimpleFileOptions::default().compression_method(method);
        writer.start_file(*name, options).unwrap();
        writer.write_all(plain().as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn application_of(found: &Found) -> &Application {
    match found {
        Found::Application { application, .. } => application,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_cut_archive_gives_its_whole_entries_and_the_start_of_the_last() {
    let names = ["a", "b", "c"];
    for archive in [
        zip(&names.map(|name| (name, plain()))),
        sized_zip(CompressionMethod::DEFLATE, &names),
        sized_zip(CompressionMethod::STORE, &names),
    ] {
        let root = folder(&[("logs.zip", &archive[..archive.len() * 11 / 12])]);
        let [warning, a, b, c] = scan(root.path(), &["logs.zip"])
            .unwrap()
            .try_into()
            .unwrap();
        let source = root.path().join("logs.zip").display().to_string();
        assert_eq!(warning, Found::Warning(Warning::CutArchive { source }));
        assert_eq!([application_of(&a), application_of(&b)], [&clean(); 2]);
        let cut = application_of(&c);
        assert!(!cut.tasks.is_empty() && clean().tasks.starts_with(&cut.tasks));
        assert!(!cut.warnings.is_empty());
    }
}

#[test]
fn a_changed_byte_fails_the_checksum() {
    let mut archive = sized_zip(CompressionMethod::STORE, &["log"]);
    let at = memchr::memmem::find(&archive, b"fixture").unwrap();
    archive[at] = b'm';
    assert!(sentences(&read(archive))[0].ends_with("the zip entry fails its checksum"));
}
