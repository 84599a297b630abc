//! One set of behaviours, on real Spark, for every runner.

mod ab;
mod baseline;
mod behaviours;
mod bench;
mod gate;
mod plain;
mod remote;
#[path = "../support/mod.rs"]
mod support;
mod tune;
mod workloads;
mod writes;

macro_rules! on_each_runner {
    ($($file:ident::$behaviour:ident),* $(,)?) => {
        on_each_runner!(@on native: $($file::$behaviour),*);
        on_each_runner!(@on docker: $($file::$behaviour),*);
    };
    (@on $runner:ident: $($file:ident::$behaviour:ident),*) => {
        mod $runner {
            $(#[test]
            fn $behaviour() {
                if let Some(bench) = crate::bench::Bench::on(stringify!($runner)) {
                    crate::$file::$behaviour(&bench);
                }
            })*
        }
    };
}

on_each_runner!(
    behaviours::an_interrupted_run_resumes_to_verdicts,
    behaviours::a_users_job_gets_its_files_and_is_caught_overriding_a_setting,
    behaviours::running_out_of_memory_or_time_is_an_outcome,
    behaviours::programs_that_an_executor_starts_do_not_double_its_memory,
    behaviours::a_job_that_cannot_start_exits_4,
    behaviours::a_flag_that_java_refuses_stops_the_run,
    behaviours::trials_side_by_side_get_cpus_of_their_own,
    behaviours::everything_ends_when_gcbench_is_killed,
    tune::a_search_recommends_settings_that_fresh_trials_confirm,
    ab::the_examples_run_from_their_spark_submit_lines,
    ab::a_job_gets_its_surroundings_and_keeps_its_secrets,
    ab::an_unruly_job_harms_nothing_of_its_users,
);
