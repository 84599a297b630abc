//! A `spark-submit` line with one argument on each line, which is also its properties file.
#![no_main]

use gcbench_model::metric::Metric;
use gcbench_scenario::{Ab, Files};
use gcbench_model::site::Site;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ab = Ab {
        line: &text.lines().map(String::from).collect::<Vec<_>>(),
        shared: &[],
        sides: [&[], &["cluster.heap=2g".to_owned()]],
        env: &[],
        paths: &[],
        packages: &[],
        metric: Metric::WallMs,
        tolerance: "10%",
        is_gate: false,
        master: None,
        outputs: &[],
        site: &Site::none,
        folder: "/jobs",
    };
    let files = Files {
        exists: &|_| true,
        matching: &|_| Vec::new(),
        read: &|_| Ok(text.to_owned()),
    };
    if let Ok(draft) = ab.draft(&files) {
        gcbench_fuzz::plan(&draft.text, &[]);
    }
});
