#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    gcbench_fuzz::values(text);
});
