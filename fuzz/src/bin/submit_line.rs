#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    gcbench_fuzz::submit_line(text);
});
