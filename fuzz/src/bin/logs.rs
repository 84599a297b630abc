//! Event logs, their codecs or GC logs, according to the seeds.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gcbench_fuzz::diagnose(bytes));
