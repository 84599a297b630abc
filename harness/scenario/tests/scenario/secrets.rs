use crate::*;

const HIDING_PLACES: [&str; 11] = [
    "workload.app = 'a.py'\nworkload.args = '-u etl -p hunter2'",
    "workload.app = 'a.py'\nenv.HEADER = 'Bearer hunter2'",
    "workload.app = 'a.py'\nconf.spark.redaction.regex = 'licence'\n\
     matrix.spark.my.licence = ['hunter2', 'other']",
    "workload.app = 'a.py'\nconf.spark.hadoop.fs.s3a.secret.key = 'hunter2'",
    "workload.app = 'a.py'\nconf.spark.jdbc.url = 'mysql://me:hunter2@db'",
    "workload.app = 'a.py'\njvm.options = ['-Xss4m', '-Ddb.password=hunter2']",
    "workload.app = 'a.py'\nworkload.args = ['--password', 'hunter2']",
    "workload.name = 'cache'\nparams.url = 'https://db?token=hunter2'",
    "workload.app = 'a.py'\n[matrix]\nspark.my.token = ['hunter2', 'other']",
    "workload.app = 'a.py'\n[matrix]\n\
     workload.args = [['--token', 'hunter2'], ['--token', 'other']]",
    "workload.app = 'a.py'\n[matrix.login]\na = { spark.my.token = 'hunter2' }\nb = {}",
];

#[test]
fn a_redacted_plan_keeps_nothing_to_test_a_guess_against() {
    for text in HIDING_PLACES {
        let (one, other) = (plan(text), plan(&text.replace("hunter2", "hunter3")));
        assert!(format!("{one:?}").contains("hunter2"), "{text}");
        assert!(
            !format!("{:?}", one.redacted()).contains("hunter2"),
            "{text}"
        );
        assert!(
            one.cells
                .iter()
                .all(|cell| !format!("{} {:?}", cell.name, cell.axes).contains("hunter2")),
            "{text}"
        );
        assert_eq!(one.redacted(), other.redacted());
        assert!(
            one.redacted()
                .cells
                .windows(2)
                .all(|cells| cells[0].settings != cells[1].settings),
            "{text}"
        );
    }
    let plain = plan(&format!("{BUILT_IN}{AXES}{EFFECT}"));
    assert_eq!(plain.redacted(), plain);
    refused(
        APP,
        &["spark.redaction.regex=("],
        &[],
        &["could not keep your secrets"],
    );
}

#[test]
fn errors_show_no_secret() {
    for text in [
        "[conf]\nmy.password = 'hunter2'",
        "[conf]\nspark.my.password = hunter2",
        "[conf]\nspark.my.password = \"hunter2",
        "[conf]\nspark.my.password hunter2",
        "[conf]\nspark.my.password = \"\"\"\nhunter2\\q\"\"\"",
        "[conf]\nurl = 'mysql://me:hunter2@db'",
        "[cluster]\nheap = 1 # password = hunter2",
        "[jvm]\noptions = ['-Dpassword=hunter2', '-Xmx1g']",
        "[matrix]\nspark.my.token = [\n'hunter2',\n'hunter2',\n]",
        "[matrix]\nworkload.args = [['--token',\n'hunter2', []]]",
        "[matrix]\nspark.token = ['hunter2']\n[[claim]]\nid = 'a'\n\
         candidate = { spark.token = 'hunter22' }",
    ] {
        let message = refused(&format!("{BUILT_IN}{text}"), &[], &[], &["test.toml:"]);
        assert!(!message.contains("hunter"), "{message}");
    }
    for argument in [
        "spak.token=hunter2",
        "workload.args=--password hunter2",
        "jvm.options=-Dtoken=hunter2 -Xmx1g",
    ] {
        let message = refused(BUILT_IN, &[argument], &[], &["--set "]);
        assert!(!message.contains("hunter"), "{message}");
    }
}
