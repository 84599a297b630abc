//! No trial writes to the user's data, on real Spark.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::plain::{Plain, logging_into};
use crate::session::Session;
use crate::support::{Ran, contents};

/// Each of the job's kinds of write, and the end of the target that the refusal must name.
const KINDS: [(&str, &str); 16] = [
    ("overwrite", "files/overwrite"),
    ("append", "files/append"),
    ("dynamic", "files/dynamic"),
    ("directory", "files/directory"),
    ("save-as-table", "sales.saved"),
    ("insert-into", "sales.inserted"),
    ("drop-table", "sales.dropped"),
    ("jdbc", "totals"),
    ("stream-sink", "files/stream-sink"),
    ("stream-checkpoint", "files/stream-checkpoint"),
    ("rdd-save", "files/rdd-save"),
    ("rdd-checkpoint", "files/rdd-checkpoint"),
    ("delete", "files/delete"),
    ("python", "files/python.txt"),
    ("swallowed", "files/swallowed"),
    ("task", "totals"),
];

/// The user's data: files, Hive tables and a database, which only the job's code names.
struct Production<'b> {
    session: &'b Session,
    data: tempfile::TempDir,
    before: BTreeMap<PathBuf, Vec<u8>>,
}

impl<'b> Production<'b> {
    fn seeded(session: &'b Session, plain: &Plain) -> Self {
        let data = tempfile::tempdir().unwrap();
        session.write("writes.py", include_str!("jobs/writes/writes.py"));
        session.write("target.txt", data.path().to_str().unwrap());
        plain
            .submit(
                session,
                "--master local[1] --conf spark.ui.enabled=false writes.py seed",
            )
            .exits(0);
        // The claim is on a figure that never varies, so that two rounds decide it.
        session.write(
            "job.toml",
            "workload = { app = 'writes.py', paths = ['target.txt'] }\nmatrix.cluster.heap = ['1g', '900m']\n\
             conf.spark.task.maxFailures = 1\nconf.spark.driver.extraJavaOptions = '-XX:TieredStopAtLevel=1'\n\
             [[claim]]\nid = 'same'\nbaseline.cluster.heap = '1g'\nmetric = 'failed_tasks'\nexpect = 'same'\nby = 100",
        );
        Production {
            session,
            before: contents(data.path()),
            data,
        }
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Ran {
        let mut command = self.session.command(arguments);
        command.env("SPARK_LOCAL_IP", "127.0.0.1");
        let ran = self.session.finish(self.session.spawn(command));
        assert!(
            contents(self.data.path()) == self.before,
            "{arguments} has changed the data:\n{}",
            ran.stderr
        );
        ran
    }

    fn stops(&self, kinds: &[(&str, &str)], runner: &str) {
        for (kind, target) in kinds {
            let ran = self
                .run(&format!(
                    "run job.toml {runner} --set workload.args={kind} --out out"
                ))
                .exits(2);
            let refusal = ran
                .stderr
                .split_once("error: the job tried to write to ")
                .expect(&ran.stderr)
                .1;
            assert!(
                refusal.lines().next().unwrap().contains(target),
                "{kind}: {refusal}"
            );
            assert!(
                refusal.contains("--output") && refusal.contains("--allow-real-writes"),
                "{refusal}"
            );
        }
    }

    fn all_outputs(&self) -> String {
        let data = self.data.path().display();
        format!("--output {data}/files --output 'sales.*' --output totals")
    }

    fn redirects_all(&self, runner: &str) {
        let outputs = self.all_outputs();
        self.run(&format!(
            "run job.toml {runner} --set workload.args=all {outputs} --rounds 2 --check --out all"
        ))
        .exits(0);
        let outputs = [1, 2, 3, 4].map(|trial| {
            self.session
                .json(&format!("all/trials/000{trial}/trial.json"))["output"]
                .take()
        });
        assert!(
            outputs[0].is_string() && outputs.iter().all(|output| *output == outputs[0]),
            "{outputs:?}"
        );
    }
}

/// A write through each of the guard's hooks is stopped, and every kind is redirected.
#[test]
fn the_guard_stops_and_redirects_writes() {
    let Some(session) = Session::on("native") else {
        return;
    };
    let production = Production::seeded(&session, &Plain::new(&session));
    let one_for_each_hook = ["overwrite", "drop-table", "jdbc", "python"];
    let mut kinds = KINDS.to_vec();
    kinds.retain(|(kind, _)| one_for_each_hook.contains(kind));
    production.stops(&kinds, "--runner native");

    let outputs = production.all_outputs();
    let once = "--set cluster.heap=1g --rounds 1 --runner native --out all";
    production
        .run(&format!(
            "run job.toml --set workload.args=all {outputs} {once}"
        ))
        .exits(0);
    assert_eq!(session.json("all/trials/0001/trial.json")["outcome"], "ok");
}

#[test]
#[ignore = "slow"]
fn no_write_reaches_its_target_natively() {
    let Some(session) = Session::on("native") else {
        return;
    };
    let production = Production::seeded(&session, &Plain::new(&session));
    production.stops(&KINDS, "--runner native");
    production.redirects_all("--runner native");

    let arguments = "--runner native --set workload.args=overwrite --out out";
    production
        .run(&format!("tune job.toml --smallest-heap {arguments}"))
        .exits(2)
        .says("files/overwrite");
    let line =
        "--input target.txt --candidate cluster.heap=2g --runner native --rounds 1 --out out";
    production
        .run(&format!("ab {line} -- writes.py overwrite"))
        .exits(2)
        .says("files/overwrite");
    session
        .finish(session.spawn(session.command(&format!(
            "ab {line} --allow-real-writes -- writes.py overwrite"
        ))))
        .exits(0);
    assert!(
        contents(production.data.path()) != production.before,
        "consent lets the write through"
    );
}

#[test]
#[ignore = "slow"]
fn no_write_reaches_its_target_on_a_standalone_cluster() {
    let Some(session) = Session::on("native") else {
        return;
    };
    let plain = Plain::new(&session);
    let (production, cluster) = (
        Production::seeded(&session, &plain),
        plain.cluster(&session),
    );
    let runner = format!("--master {}", cluster.url);
    production.stops(&KINDS, &runner);
    production
        .run(&format!("run job.toml {runner} --output totals --out out"))
        .exits(2)
        .says("--scratch");

    let scratch = tempfile::tempdir().unwrap();
    production.redirects_all(&format!(
        "{runner} --scratch file://{}",
        scratch.path().display()
    ));
    assert_eq!(
        fs::read_dir(scratch.path()).unwrap().count(),
        0,
        "each trial's scratch place is dropped"
    );
}

#[test]
#[ignore = "slow"]
fn a_container_gets_what_an_output_holds() {
    let Some(session) = Session::on("docker") else {
        return;
    };
    let production = Production::seeded(&session, &Plain::new(&session));
    production.stops(&KINDS[..1], "--runner docker");
    let output = format!(
        "--output {}/files --set cluster.heap=1g",
        production.data.path().display()
    );
    production
        .run(&format!(
            "run job.toml --runner docker --set 'workload.args=dynamic python' {output} --rounds 1 --out out"
        ))
        .exits(0);
    assert_eq!(session.json("out/trials/0001/trial.json")["outcome"], "ok");
}

#[test]
fn the_kernel_stops_what_no_hook_sees() {
    let Some(session) = Session::on("native").filter(|_| cfg!(target_os = "linux")) else {
        return;
    };
    session.write("kept.txt", "kept");
    let task = format!(
        "lambda _: open({:?}, 'w')",
        session.path("kept.txt").to_str().unwrap()
    );
    session.write(
        "job.py",
        format!(
            "from pyspark import SparkContext\nSparkContext().parallelize([0], 1).foreach({task})"
        ),
    );
    session.write(
        "job.toml",
        "workload.app = 'job.py'\nconf.spark.task.maxFailures = 1",
    );
    let ran = session.measure("job.toml --rounds 1 --out out");
    if !ran.stderr.contains("This system cannot confine a process") {
        ran.exits(2)
            .says("kept.txt, outside the trial's own folders");
        assert_eq!(session.read("kept.txt"), "kept");
    }
}

#[test]
#[ignore = "slow"]
fn a_suggested_experiment_leaves_a_partitioned_table_as_it_was() {
    let Some(session) = Session::on("native") else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    fs::write(path("one_day.py"), include_str!("jobs/one_day.py")).unwrap();
    fs::write(path("doubling.py"), include_str!("jobs/doubling.py")).unwrap();
    fs::create_dir_all(path("table/day=mon")).unwrap();
    fs::write(path("table/day=mon/part-0.json"), "{\"id\":7}\n").unwrap();
    let (job, module, table) = (path("one_day.py"), path("doubling.py"), path("table"));
    let options = format!(
        "--master local[2] --conf spark.sql.sources.partitionOverwriteMode=dynamic --py-files {module}"
    );
    Plain::new(&session)
        .submit(
            &session,
            &format!(
                "{options} {} {job} {table}",
                logging_into(&session, "events")
            ),
        )
        .exits(0);

    let before = contents(Path::new(&table));
    session
        .run("analyze events --suggest try.toml")
        .exits(0)
        .says("Wrote try.toml");
    session.measure("try.toml --rounds 1 --out out").exits(0);
    assert!(contents(Path::new(&table)) == before);
    for trial in ["0001", "0002"] {
        assert_eq!(
            session.json(&format!("out/trials/{trial}/trial.json"))["answer"],
            "['mon', 'tue']"
        );
    }
}

#[test]
#[ignore = "slow"]
fn the_users_commands_reach_an_output_only_in_the_scratch_place() {
    let Some(session) = Session::on("native") else {
        return;
    };
    let data = tempfile::tempdir().unwrap();
    fs::write(data.path().join("part-0"), "old").unwrap();
    let (before, out) = (contents(data.path()), data.path().display());
    let write =
        "SparkContext().parallelize(['new'], 1).saveAsTextFile(os.environ['OUT'] + '/today')";
    session.write(
        "job.py",
        format!("import os\nfrom pyspark import SparkContext\n{write}"),
    );
    let commands =
        format!("prepare = 'rm -rf \"$OUT\" {out}'\nverify = 'cat \"$OUT\"/today/part-*'");
    session.write(
        "job.toml",
        format!("env.OUT = '{out}'\n[workload]\napp = 'job.py'\n{commands}"),
    );
    session
        .measure(&format!("job.toml --output {out} --rounds 1 --out out"))
        .exits(0);
    assert!(contents(data.path()) == before);
    assert_eq!(session.json("out/trials/0001/trial.json")["answer"], "new");
}
