use crate::bench::Bench;

/// The cache's size is the same in every trial, so two rounds decide.
pub(crate) fn a_search_recommends_settings_that_fresh_trials_confirm(bench: &Bench) {
    let sections = "workload.name = 'cache'\nparams = { scale = 0.01, passes = 1 }\n";
    bench.write("job.toml", format!("{sections}matrix.params.level = ['MEMORY_ONLY', 'MEMORY_ONLY_SER']"));
    let tune = |rest: &str| {
        let arguments = format!("tune job.toml --runner {} --rounds 2 --out out {rest}", bench.runner);
        bench.finish(bench.spawn(bench.command(&arguments)))
    };
    let aim = "--minimize memory_gib_s --require 'cached_bytes < 3m'";
    let printed = tune(aim).exits(0).stdout;
    assert!(printed.contains("Use level=MEMORY_ONLY_SER.") && printed.contains("  is recommended"), "{printed}");
    let summary = bench.json("out/summary.json");
    assert_eq!([&summary["tuning"]["trials"], &summary["trials"]].map(|it| it.as_array().unwrap().len()), [3, 4]);
    assert!(bench.read("out/recommended.conf").contains("params.level = MEMORY_ONLY_SER\nspark.cores.max=2\n"));
    tune("--minimize wall_ms --resume").exits(2).says("cannot resume");
    tune(&format!("{aim} --resume")).exits(0);
    assert_eq!(bench.json("out/summary.json"), summary);
}
