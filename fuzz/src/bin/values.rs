//! Sizes, durations, Java options, conditions and margins.
#![no_main]

use gcbench_model::units::{jvm_size, parse_duration_ms, parse_size};

const START: &str = "workload.name = 'cache'\nmatrix.cluster.cores = [1, 2]\n[[claim]]\nid = 'a'\nmetric = 'wall_ms'\n\
                     baseline = { cluster.cores = 1 }\nexpect = 'lower'\n";

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(bytes) = parse_size(text) {
        assert_eq!(parse_size(&jvm_size(bytes)), Ok(bytes));
    }
    assert!(
        parse_duration_ms(text)
            .ok()
            .is_none_or(|ms| ms.is_finite() && ms >= 0.0)
    );
    for key in ["given", "by"] {
        gcbench_fuzz::plan(
            &format!("{START}{key} = {}", serde_json::Value::from(text)),
            &[],
        );
    }
    gcbench_fuzz::plan(START, &[format!("jvm.options={text}")]);
});
