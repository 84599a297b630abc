//! The parser of task events beside serde_json, on the same lines and into the same types. It is
//! worth its lines only while it is at least twice as fast.

#[allow(unused)]
#[path = "../src/event/schema.rs"]
mod schema;
#[allow(unused)]
#[path = "../src/event/task_parser.rs"]
mod task_parser;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};

use crate::schema::{TaskEnd, TaskStart};

const FIXTURE: &[u8] = include_bytes!(concat!(
    "../tests/fixtures/events/eventlog_v2_app-20261225203230-0000/",
    "events_1_app-20261225203230-0000.zstd"
));

struct Lines<'a> {
    starts: Vec<&'a [u8]>,
    ends: Vec<&'a [u8]>,
}

fn by_task_parser(lines: &Lines) {
    for line in &lines.starts {
        black_box(task_parser::task_start(line).unwrap());
    }
    for line in &lines.ends {
        black_box(task_parser::task_end(line).unwrap());
    }
}

/// Checking a whole line as UTF-8 first is faster than letting serde_json check each string.
fn by_serde_json(lines: &Lines) {
    for line in &lines.starts {
        black_box(serde_json::from_str::<TaskStart>(str::from_utf8(line).unwrap()).unwrap());
    }
    for line in &lines.ends {
        black_box(serde_json::from_str::<TaskEnd>(str::from_utf8(line).unwrap()).unwrap());
    }
}

fn parse(criterion: &mut Criterion) {
    let log = zstd::decode_all(FIXTURE).unwrap();
    let mut lines = Lines {
        starts: Vec::new(),
        ends: Vec::new(),
    };
    let mut bytes = 0;
    for line in log.split(|&byte| byte == b'\n') {
        match task_parser::event_name(line) {
            Some(b"SparkListenerTaskStart") => lines.starts.push(line),
            Some(b"SparkListenerTaskEnd") => lines.ends.push(line),
            _ => continue,
        }
        bytes += line.len() as u64;
    }
    let mut group = criterion.benchmark_group("task_events");
    group.throughput(Throughput::Bytes(bytes));
    group.bench_function("task_parser", |bencher| {
        bencher.iter(|| by_task_parser(&lines))
    });
    group.bench_function("serde_json", |bencher| {
        bencher.iter(|| by_serde_json(&lines))
    });
    group.finish();
}

criterion_group!(benches, parse);
criterion_main!(benches);
