#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gcbench_fuzz::logs(bytes);
});
