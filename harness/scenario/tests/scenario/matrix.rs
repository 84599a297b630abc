use crate::*;

#[test]
fn expands_both_kinds_of_axis() {
    let plan = plan(&format!("{BUILT_IN}jvm.collector = 'serial'\n{AXES}"));
    assert_eq!(
        names(&plan),
        [
            "objects, collector=parallel",
            "serialized, collector=parallel",
            "objects, collector=g1",
            "serialized, collector=g1"
        ]
    );
    let settings = plan.cells[1].settings.normal_form();
    assert_eq!(
        [&settings["jvm.collector"], &settings["params.level"]],
        ["parallel", "MEMORY_ONLY_SER"]
    );
    assert_eq!(
        [
            &plan.cells[1].axes["jvm.collector"],
            &plan.cells[1].axes["cache"]
        ],
        ["parallel", "serialized"]
    );
}

#[test]
fn an_axis_has_one_name_however_it_is_written() {
    for key in [
        "spark.memory.fraction",
        "'spark.memory.fraction'",
        "conf.spark.memory.fraction",
    ] {
        let plan = plan(&format!("{BUILT_IN}[matrix]\n{key} = [0.40, '0.6']"));
        assert_eq!(names(&plan), ["memory.fraction=0.4", "memory.fraction=0.6"]);
    }
    let plan = plan(&format!(
        "{BUILT_IN}[matrix]\nspark.executor.memory = ['1024m', '2G']"
    ));
    assert_eq!(plan.cells[0].axes["cluster.heap"], "1g");
}

#[test]
fn set_pins_an_axis() {
    let plan = planned(
        &format!("{BUILT_IN}{AXES}"),
        &["cache=serialized", "jvm.collector=ZGC"],
        &[],
    )
    .plan;
    assert_eq!(names(&plan), ["serialized, collector=zgc"]);
    assert_eq!(plan.cells[0].settings.normal_form()["jvm.collector"], "zgc");
}

#[test]
fn cells_that_do_the_same_job_share_an_answer() {
    let groups = |text: String| {
        plan(&text)
            .cells
            .iter()
            .map(|cell| cell.answer_group)
            .collect::<Vec<_>>()
    };
    let levels = "params.level = ['memory_only', 'MEMORY_ONLY_SER']";
    assert_eq!(
        groups(format!(
            "{BUILT_IN}[matrix]\nparams.rows = [1, 2]\n{levels}"
        )),
        [0, 0, 1, 1]
    );
    assert_eq!(
        groups("[matrix]\nworkload.app = ['a.jar', 'b.jar']\nworkload.args = [[], ['']]".into()),
        [0, 1, 0, 1]
    );
}

#[test]
fn refuses_what_is_past_the_limits() {
    let list = |count: usize| format!("{:?}", (1..=count).collect::<Vec<_>>());
    let grid = |rows| {
        format!(
            "{BUILT_IN}[matrix]\nparams.rows = {}\ncluster.cores = {}\n",
            list(rows),
            list(10)
        )
    };
    assert_eq!(plan(&grid(100)).cells.len(), scenario::MAX_CELLS);
    refused(&grid(101), &[], &[], &["more than 1000 cells"]);
    let doubling: String = (0..200)
        .map(|axis| format!("spark.k{axis} = [1, 2]\n"))
        .collect();
    refused(
        &format!("{BUILT_IN}[matrix]\n{doubling}"),
        &[],
        &[],
        &["more than 1000 cells"],
    );
    refused(
        &"#".repeat(scenario::MAX_FILE_BYTES + 1),
        &[],
        &[],
        &["larger than 1 MiB"],
    );
    for depth in [40, 10_000] {
        refused(
            &format!("title = {}{}", "[".repeat(depth), "]".repeat(depth)),
            &[],
            &[],
            &["32 deep"],
        );
        refused(
            &format!("{}a = 1", "a.".repeat(depth)),
            &[],
            &[],
            &["32 deep"],
        );
    }
    refused(
        &format!("[conf]\n{} = 1", "k".repeat(600)),
        &[],
        &[],
        &["longer than 512 bytes"],
    );
    refused(
        &format!("conf.spark.big = '{}'\n{}", "x".repeat(100_000), grid(100)),
        &[],
        &[],
        &["more than 16 MiB"],
    );
}
