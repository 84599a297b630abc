use crate::plain::{Plain, logged_properties, logging_into};
use crate::session::Session;

/// The cache's size is the same in every trial, so two rounds decide.
pub(crate) fn a_search_recommends_settings_that_fresh_trials_confirm(session: &Session) {
    let sections = "workload.name = 'cache'\nparams = { scale = 0.01, passes = 1 }\n";
    let lean =
        "params.level = 'MEMORY_ONLY_SER', cluster.heap = '600m', jvm.collector = 'parallel'";
    session.write(
        "job.toml",
        format!("{sections}matrix.cache.lean = {{ {lean} }}\nmatrix.cache.plain = {{}}"),
    );
    let tune = |rest: &str| {
        let arguments = format!(
            "tune job.toml --runner {} --rounds 2 --out out {rest}",
            session.runner
        );
        session.finish(session.spawn(session.command(&arguments)))
    };
    let aim = "--minimize memory_gib_s --require 'cached_bytes < 3m'";
    let printed = tune(aim).exits(0).stdout;
    assert!(
        printed.contains("Use lean.") && printed.contains("  is recommended"),
        "{printed}"
    );
    let summary = session.json("out/summary.json");
    assert_eq!(
        [&summary["tuning"]["trials"], &summary["trials"]].map(|it| it.as_array().unwrap().len()),
        [3, 4]
    );
    the_recommended_file_holds_the_changes_and_works(session);
    tune("--minimize wall_ms --resume")
        .exits(2)
        .says("cannot resume");
    tune(&format!("{aim} --resume")).exits(0);
    assert_eq!(session.json("out/summary.json"), summary);
}

fn the_recommended_file_holds_the_changes_and_works(session: &Session) {
    let file = session.read("out/recommended.conf");
    let changes = [
        "spark.executor.extraJavaOptions=-XX:+UseParallelGC",
        "spark.executor.memory=600m",
    ];
    assert!(
        file.lines()
            .filter(|line| !line.starts_with('#'))
            .eq(changes)
            && !file.contains("params."),
        "{file}"
    );

    let plain = Plain::new(session);
    let cluster = plain.cluster(session);
    session.write(
        "job.py",
        "from pyspark import SparkContext\nspark = SparkContext()\nspark.range(1).sum()\nspark.stop()",
    );
    let logging = logging_into(session, "events");
    plain
        .submit(
            session,
            &format!(
                "--master {} --properties-file out/recommended.conf {logging} job.py",
                cluster.url
            ),
        )
        .exits(0);
    assert_eq!(
        logged_properties(session, "events")["spark.executor.memory"],
        "600m"
    );
    let analysis: serde_json::Value =
        serde_json::from_str(&session.run("analyze events --format json").exits(0).stdout).unwrap();
    assert_eq!(analysis["applications"][0]["collector"], "parallel");
}
