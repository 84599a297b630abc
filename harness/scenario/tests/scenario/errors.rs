use crate::*;

#[test]
fn an_error_shows_its_line() {
    let error = attempt("\u{feff}[cluster]\r\nhaep = \"1g\"\r\n", &[], &[]).unwrap_err();
    let expected = "error: unknown setting `cluster.haep`\n --> test.toml:2:1\n  |\n\
                    2 | haep = \"1g\"\n  | ^^^^\n  |\n  \
                    = help: did you mean `cluster.heap`?";
    assert_eq!(error.to_string(), expected);
    assert!(error.styled().contains('\u{1b}'));
}

#[test]
fn refuses_bad_files() {
    for (text, expected) in [
        ("[clutser]", "did you mean `cluster`"),
        ("[[claims]]", "did you mean `claim`"),
        ("heap = '1g'", "belongs in [cluster]"),
        ("[cluster]\ncollector = 'g1'", "belongs in [jvm]"),
        ("[params]\nheap = '1g'", "belongs in [cluster]"),
        ("[jvm]\nspark.memory.fraction = 0.5", "go in [conf]"),
        ("[cluster]\nheap = 1024", "ambiguous for `cluster.heap`"),
        ("[cluster]\nheap = 1g", "in quotes"),
        ("[cluster]\nheap = ['1g', '2g']", "in [matrix]"),
        ("[params]\nrow = 1", "did you mean `rows`"),
        (
            "[params]\nlevel = 'MEMORY_ONLY_SR'",
            "did you mean `MEMORY_ONLY_SER`",
        ),
        (
            "[conf]\nmemory.fraction = 0.5",
            "did you mean `spark.memory.fraction`",
        ),
        ("[conf]\nfs.s3a.endpoint = 'x'", "start with `spark.`"),
        (
            "[conf]\nspark.speculation = true\nspark.speculation.multiplier = 2",
            "quote them",
        ),
        (
            "[conf]\nspark.speculation.multiplier = 2\nspark.speculation = true",
            "quote them",
        ),
        ("[conf]\nspark.a.b = 2\n'spark.a.b' = 3", "set twice"),
        (
            "[cluster]\nheap = '1g'\n[conf]\nspark.executor.memory = '2g'",
            "are one setting",
        ),
        (
            "[jvm]\ncollector = 'g1'\noptions = ['-XX:+UseZGC']",
            "turns on zgc",
        ),
        ("[matrix]\nheap = ['1g']", "`cluster.heap`"),
        ("[matrix]\ncluster.heap = []", "no values"),
        ("[matrix]\ncluster.heap = '1g'", "must be a list"),
        ("[matrix]\ncluster.heap = ['1g', '1024m']", "`1g` twice"),
        ("[matrix]\nparams.rows = [1000, 1e3]", "`1000` twice"),
        ("[matrix]\nworkload.args = ['a', 'b']", "list of lists"),
        (
            "[matrix]\ncluster.heap = ['1g']\nspark.executor.memory = ['2g']",
            "two axes set `cluster.heap`",
        ),
        (
            "[matrix]\ncluster.heap = ['1g']\nsize.big = { cluster.heap = '2g' }",
            "two axes set `cluster.heap`",
        ),
        (
            "[matrix.jvm]\nsmall = { cluster.heap = '1g' }",
            "cannot be called `jvm`",
        ),
        ("[matrix]\nruntime.jdk = [17, 8]", "in the cell `jdk=8`"),
        ("workload.app = 'a.py'", "not both"),
        ("workload.args = ['a']", "goes with `workload.app`"),
    ] {
        refused(
            &format!("{BUILT_IN}{text}"),
            &[],
            &[],
            &[expected, "test.toml:"],
        );
    }
    refused("", &[], &[], &["no workload", "test.toml"]);
}

#[test]
fn refuses_bad_values() {
    for (overrides, expected) in [
        (&["cluster.heap"][..], "NAME=VALUE"),
        (&["cluster.hep=1g"], "did you mean `cluster.heap`"),
        (&["rows=1"], "did you mean `params.rows`"),
        (&["spak.my.key=1"], "did you mean `spark.my.key`"),
        (&["param.rows=1"], "did you mean `params.rows`"),
        (&["cach=objects"], "did you mean `cache`"),
        (&["cache=object"], "did you mean `objects`"),
        (&["workload.name=cahce"], "did you mean `cache`"),
        (&["cluster.heap=449m"], "at least 450m"),
        (&["cluster.cores=0"], "from 1"),
        (&["workload.timeout=10"], "with its unit"),
        (&["params.rows=0"], "at least 1"),
        (&["params.rows=1.5"], "whole number"),
        (&["params.scale=0"], "above 0"),
        (
            &["spark.memory.fraction=80"],
            "`spark.memory.fraction` must be a fraction",
        ),
        (
            &["spark.memory.offHeap.enabled=true"],
            "`spark.memory.offHeap.size`",
        ),
        (&["spark.master=local"], "`--runner`"),
        (&["spark.dynamicAllocation.enabled=true"], "fixed number"),
        (&["spark.task.cpus=3"], "no task could run"),
        (&["jvm.options=-Xmx2g"], "`cluster.heap`"),
        (&["jvm.options=-Da='b"], "close each quote"),
        (&["jvm.options=-XX:+UseZGC"], "turns on zgc"),
        (&["jvm.collector=shenandoa"], "did you mean `shenandoah`"),
        (&["jvm.collector=cms"], "JDK 17 does not have"),
        (
            &["jvm.collector=zgc", "runtime.spark=3.5", "runtime.jdk=8"],
            "JDK 8 does not have",
        ),
        (&["runtime.jdk=11"], "needs JDK 17"),
        (
            &["runtime.image=spark", "runtime.jdk=21"],
            "cannot change the JDK",
        ),
        (&["runtime.spark_home=missing"], "does not exist"),
    ] {
        refused(
            &format!("{BUILT_IN}{AXES}"),
            overrides,
            &[],
            &[
                expected,
                "the command line",
                &format!("--set {}", overrides[0]),
            ],
        );
    }
    for (argument, expected) in [
        (
            "workload.app=missing.py",
            "`workload.app` names `missing.py`",
        ),
        (
            "workload.files=a.csv,missing.csv",
            "`workload.files` names `missing.csv`",
        ),
        ("workload.app=job.scala", ".py or a .jar"),
        ("workload.args=--colour #fff", "quote any `#`"),
        ("params.rows=1", "`workload.args`"),
    ] {
        refused(APP, &[argument], &[], &[expected]);
    }
}
