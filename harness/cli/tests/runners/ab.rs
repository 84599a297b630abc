//! `gcbench ab` on users' own jobs.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::session::Session;
use crate::support::Ran;

pub(crate) fn the_examples_run_from_their_spark_submit_lines(session: &Session) {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let gcbench = Path::new(env!("CARGO_BIN_EXE_gcbench"))
        .parent()
        .unwrap()
        .display();
    let shell = |folder: &str, script: &str| {
        let mut command = Command::new("bash");
        command
            .args(["-ec", script])
            .current_dir(session.path(folder))
            .env("EXAMPLES", &examples);
        command
            .env(
                "PATH",
                format!("{gcbench}:{}", std::env::var("PATH").unwrap()),
            )
            .env_remove("SPARK_HOME");
        session.finish(session.spawn(command)).exits(0)
    };
    shell("", r#"cp -R "$EXAMPLES/." .; rm -rf ./*/visits jar/*.jar"#);
    // The first installs the Spark that compiles the second.
    for (example, changed) in [
        ("pyspark", "spark.sql.execution.pythonUDF.arrow.enabled"),
        ("jar", "jvm.collector"),
    ] {
        shell(
            example,
            &format!(
                "../visits.sh visits 5000; ./ab.sh --runner {} --rounds 1 --out out",
                session.runner
            ),
        );
        let comparison = &session.json(&format!("{example}/out/summary.json"))["comparison"];
        assert_eq!(
            comparison["proof"], "All 2 finished trials gave the same output.",
            "{comparison}"
        );
        assert_eq!(comparison["changes"][0]["setting"], changed);
        let stages = comparison["stages"].as_array().unwrap();
        assert!(
            stages
                .iter()
                .any(|stage| stage["baseline"].is_object() && stage["candidate"].is_object())
        );
        session
            .run(&format!("run {example}/out/scenario.toml --dry-run"))
            .exits(0);
    }
    assert!(!session.path("jar/spending").exists() && !session.path("pyspark/top-pages").exists());
}

pub(crate) fn a_job_gets_its_surroundings_and_keeps_its_secrets(session: &Session) {
    session.write("tally.py", include_str!("jobs/tally.py"));
    session.write("data/numbers.txt", "1\n2\n");
    let [source, target] =
        ["data/numbers.txt", "data/sum.txt"].map(|name| session.path(name).display().to_string());
    let mut command = session.command(&format!(
        r#"ab --runner {} --rounds 1 --out out --env DB_LOGIN --env FACTOR=2 --candidate env.FACTOR=3
           --prepare "echo 7 >>'{source}'" --verify "cat '{target}'"
           -- --conf spark.db.password=hunter2 --conf spark.eventLog.compress=false tally.py '{source}' '{target}'"#,
        session.runner
    ));
    command.env("DB_LOGIN", "hunter1");
    let Ran { stdout, stderr, .. } = session.finish(session.spawn(command)).exits(0);

    let summary = session.json("out/summary.json");
    assert_eq!(
        (
            &summary["claims"][0]["verdict"],
            &summary["comparison"]["choice"]
        ),
        (&json!("invalid"), &json!("undecided"))
    );
    assert!(
        stdout.contains("\"220\"") && stdout.contains("\"330\""),
        "{stdout}"
    );
    assert_eq!(
        (
            session.read("data/numbers.txt").as_str(),
            Path::new(&target).exists()
        ),
        ("1\n2\n", false)
    );
    assert!(
        session
            .read("out/trials/0001/executor-0.stderr")
            .contains("on the executor: ***")
    );
    assert!(!(stdout + &stderr).contains("hunter"));
    holds_no_secret(&session.path("out"));
}

pub(crate) fn executors_keep_their_own_value_of_a_variable_of_the_line(session: &Session) {
    session.write(
        "role.py",
        "import os, pyspark\n\
         tasks = pyspark.SparkContext().parallelize([0], 1)\n\
         print('gcbench-answer:', os.environ['ROLE'], tasks.map(lambda _: os.environ['ROLE']).first())",
    );
    let command = session.command(&format!(
        "ab --runner {} --noise --rounds 1 --out out -- ROLE=driver spark-submit --master yarn \
         --num-executors 1 --conf spark.executorEnv.ROLE=task role.py",
        session.runner
    ));
    session.finish(session.spawn(command)).exits(0);
    assert_eq!(
        session.json("out/trials/0001/trial.json")["answer"],
        "driver task"
    );
}

fn holds_no_secret(path: &Path) {
    match fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| holds_no_secret(&entry.unwrap().path())),
        Err(_) => assert!(
            !String::from_utf8_lossy(&fs::read(path).unwrap()).contains("hunter"),
            "{}",
            path.display()
        ),
    }
}

pub(crate) fn an_unruly_job_harms_nothing_of_its_users(session: &Session) {
    if !cfg!(target_os = "linux") {
        return;
    }
    session.write("unruly.py", include_str!("jobs/unruly.py"));
    session.write("logs/kept.txt", "");
    let log = format!(
        "\"-Xlog:gc:file={}\"",
        session.path("logs/gc.log").display()
    );
    let of_their_cluster = "-javaagent:/opt/agents/apm.jar -Dlogs=<LOG_DIR> -XX:+PrintGCDateStamps";
    let secrets =
        "spark.db.password hunter7a\nspark.redaction.regex licence\nspark.vendor.licence hunter7b";
    let options = format!(
        "spark.executor.extraJavaOptions {log} {of_their_cluster}\nspark.driver.extraJavaOptions {log}"
    );
    session.write(
        "job.conf",
        format!("spark.master yarn\nspark.executor.instances 1\n{secrets}\n{options}"),
    );
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = session.command(&format!(
        "ab --runner {} --network host --rounds 1 --out out --env DB_LOGIN --candidate cluster.heap=900m \
         -- --properties-file job.conf unruly.py {}",
        session.runner,
        server.local_addr().unwrap().port()
    ));
    command.env("DB_LOGIN", "hunter7c");
    let Ran { stdout, stderr, .. } = session.finish(session.spawn(command)).exits(0);

    for trial in ["out/trials/0001", "out/trials/0002"] {
        assert_eq!(
            session.json(&format!("{trial}/trial.json"))["answer"],
            "0 survivors, 0 exposed"
        );
        assert!(
            fs::metadata(session.path(trial).join("stdout"))
                .unwrap()
                .len()
                < 17 << 20
        );
    }
    assert!(!session.path("logs/gc.log").exists());
    assert!(
        stderr.contains("leaves out")
            && stderr.contains("apm.jar")
            && stderr.contains("No guard can see"),
        "{stderr}"
    );
    assert!(
        session.read("out/report.html").contains("apm.jar")
            && !(stdout + &stderr).contains("hunter")
    );
    holds_no_secret(&session.path("out"));
}
