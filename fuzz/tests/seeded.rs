//! A short run of each fuzz target, on the same random edits of real inputs every time.
//!
//! `FUZZ_SEED=N` gives other edits.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, panic};

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use zip::write::SimpleFileOptions;

const EVENTS: &str = "../harness/logs/tests/fixtures/events";
const APP: &str = "app-20261225203230-0000";
const MAX_EDITS: u32 = 6;
const MAX_SPAN_BYTES: usize = 40;
const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "0.0",
    "1e308",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "99999999999999999999999",
];
const TOKENS: &[&str] = &[
    "\n", "\r", "\0", " ", "\"", "'", "\\", "[", "]", "{", "}", "(", ")", "=", ",", ".", "-", "é",
    "\u{1b}",
];

#[test]
fn event_logs() {
    fuzz("event_logs", 300, &[short_event_log()], gcbench_fuzz::logs);
}

#[test]
fn gc_logs() {
    let mut seeds = Vec::new();
    for path in files_in("../harness/logs/tests/fixtures/gc") {
        let mut text = fs::read(&path).unwrap();
        if path.extension() == Some("gz".as_ref()) {
            let gzip = std::mem::take(&mut text);
            GzDecoder::new(&gzip[..]).read_to_end(&mut text).unwrap();
        }
        // Edits of a short log are likelier to meet in one pause.
        text.truncate(12 << 10);
        seeds.push(text);
    }
    fuzz("gc_logs", 1500, &seeds, gcbench_fuzz::logs);
}

#[test]
fn codecs() {
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&short_event_log()).unwrap();
    let mut seeds = vec![gzip.finish().unwrap(), zstd_event_log()];
    for codec in ["lz4", "lzf", "snappy"] {
        seeds.push(read(&format!("{EVENTS}/{APP}.{codec}")));
    }
    fuzz("codecs", 200, &seeds, gcbench_fuzz::logs);
}

#[test]
fn zip_archives() {
    // The entries are short, so that many edits fall on the archive's own structure.
    let gc_log = read("../harness/logs/tests/fixtures/gc/decorators/all.log");
    let event_log = br#"{"Event":"SparkListenerApplicationStart","Timestamp":1}"#;
    let inner = zip(&[("gc.log", &gc_log), ("logs/events_1_a", event_log)]);
    let outer = zip(&[("inner.zip", &inner), ("../app", event_log)]);
    fuzz("zip_archives", 600, &[inner, outer], gcbench_fuzz::logs);
}

#[test]
fn scenarios() {
    let mut seeds = contents_of("../scenarios");
    seeds.retain(|seed| gcbench_fuzz::scenario(&String::from_utf8_lossy(seed)));
    fuzz_text("scenarios", 500, &seeds, gcbench_fuzz::scenario);
}

#[test]
fn submit_lines() {
    let seeds = contents_of("seeds/submit_line");
    fuzz_text("submit_lines", 300, &seeds, gcbench_fuzz::submit_line);
}

#[test]
fn values() {
    fuzz_text(
        "values",
        300,
        &contents_of("seeds/values"),
        gcbench_fuzz::values,
    );
}

fn fuzz_text(name: &str, cases: u32, seeds: &[Vec<u8>], target: fn(&str) -> bool) {
    fuzz(name, cases, seeds, move |bytes| {
        target(&String::from_utf8_lossy(bytes))
    });
}

fn fuzz(
    name: &str,
    cases: u32,
    seeds: &[Vec<u8>],
    target: impl Fn(&[u8]) -> bool + panic::RefUnwindSafe,
) {
    let seed = env::var("FUZZ_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut accepted = 0;
    for case in 0..cases {
        let mut input = seeds.choose(&mut rng).unwrap().clone();
        for _ in 0..rng.random_range(1..=MAX_EDITS) {
            edit(&mut input, &mut rng);
        }
        let Ok(is_accepted) = panic::catch_unwind(|| target(&input)) else {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{seed}-{case}"));
            fs::write(&path, input).unwrap();
            panic!("the input that caused this is {}", path.display());
        };
        accepted += u32::from(is_accepted);
    }
    // A run in which nearly all input is refused at once has tested little.
    assert!(
        accepted >= cases / 50,
        "only {accepted} inputs were accepted"
    );
}

fn edit(input: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    if input.is_empty() {
        return;
    }
    let at = rng.random_range(0..input.len());
    let end = input.len().min(at + rng.random_range(1..=MAX_SPAN_BYTES));
    match rng.random_range(0..12) {
        0 => input.truncate(at),
        1..=2 => input[at] ^= 1_u8 << rng.random_range(0..8_u8),
        3..=4 => drop(input.drain(at..end)),
        5..=6 => drop(input.splice(at..at, TOKENS.choose(rng).unwrap().bytes())),
        7 => {
            let to = rng.random_range(0..input.len());
            let copy = input[at..end].to_vec();
            input.splice(to..to, copy);
        }
        _ => replace_next_number(input, at, NUMBERS.choose(rng).unwrap()),
    }
}

/// This leaves most inputs well-formed, and so reaches the arithmetic behind the parsers.
fn replace_next_number(input: &mut Vec<u8>, from: usize, number: &str) {
    let Some(offset) = input[from..].iter().position(u8::is_ascii_digit) else {
        return;
    };
    let start = from + offset;
    let digits = input[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_digit());
    let end = start + digits.count();
    input.splice(start..end, number.bytes());
}

fn zstd_event_log() -> Vec<u8> {
    read(&format!("{EVENTS}/eventlog_v2_{APP}/events_1_{APP}.zstd"))
}

/// The first three events of each kind.
fn short_event_log() -> Vec<u8> {
    let whole = String::from_utf8(zstd::decode_all(&zstd_event_log()[..]).unwrap()).unwrap();
    let mut count_by_kind = HashMap::new();
    let mut short = String::new();
    for line in whole.split_inclusive('\n') {
        let count = count_by_kind.entry(line.split('"').nth(3)).or_insert(0);
        *count += 1;
        if *count <= 3 {
            short += line;
        }
    }
    short.into_bytes()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = zip::ZipWriter::new_stream(&mut bytes);
    for (name, content) in files {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        writer.start_file(*name, options).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap();
    bytes.into_inner()
}

fn read(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
        files.push(entry.unwrap().path());
    }
    files.retain(|path| path.is_file());
    files.sort();
    files
}

fn contents_of(folder: &str) -> Vec<Vec<u8>> {
    files_in(folder)
        .iter()
        .map(|path| fs::read(path).unwrap())
        .collect()
}
