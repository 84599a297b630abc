//! Reads each family of GC log at two sizes. Throughput should be the same at both.

use std::io::{BufRead, Read};
use std::path::Path;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use flate2::read::GzDecoder;
use gcbench_logs::gc;

const BASE_BYTES: usize = 2 << 20;

fn fixture(name: &str) -> Vec<u8> {
    let bytes = std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures/gc")
            .join(name),
    )
    .unwrap();
    if !name.ends_with(".gz") {
        return bytes;
    }
    let mut text = Vec::new();
    GzDecoder::new(&bytes[..]).read_to_end(&mut text).unwrap();
    text
}

fn read(c: &mut Criterion) {
    for name in [
        "g1-21.log.gz",
        "zgc-generational-21.log.gz",
        "shenandoah-17.log.gz",
        "g1-8.log",
        "parallel-8.log",
    ] {
        let run = fixture(name);
        let mut group = c.benchmark_group(format!("gc_log/{name}"));
        for scale in [1, 10] {
            let text = run.repeat(BASE_BYTES / run.len() * scale);
            group.throughput(Throughput::Bytes(text.len() as u64));
            group.bench_function(BenchmarkId::from_parameter(format!("{scale}x")), |b| {
                b.iter(|| gc::read(vec![Box::new(&text[..]) as Box<dyn BufRead>]));
            });
        }
        group.finish();
    }
}

criterion_group!(benches, read);
criterion_main!(benches);
