//! What only real Spark can show.
//!
//! `cargo test` runs the central behaviours on one runner each, and tries the write guard with a
//! few kinds of write. The ignored tests are the rest, and `.ci/slow` runs them.

mod ab;
mod baseline;
mod behaviours;
mod gate;
mod launchers;
mod outputs;
mod plain;
mod profile;
mod python;
mod remote;
mod session;
mod stored;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod tune;
mod workloads;
mod writes;

/// Makes the tests `NAME::native` and `NAME::docker` of a behaviour. Each is `quick` or `slow`.
macro_rules! on_each_runner {
    ($($native:ident, $docker:ident: $file:ident::$behaviour:ident;)*) => {
        $(mod $behaviour {
            on_each_runner!(@$native native $file::$behaviour);
            on_each_runner!(@$docker docker $file::$behaviour);
        })*
    };
    (@slow $($rest:tt)*) => {
        on_each_runner!(@quick #[ignore = "slow"] $($rest)*);
    };
    (@quick $(#[$note:meta])? $runner:ident $file:ident::$behaviour:ident) => {
        #[test]
        $(#[$note])?
        fn $runner() {
            if let Some(session) = crate::session::Session::on(stringify!($runner)) {
                crate::$file::$behaviour(&session);
            }
        }
    };
}

on_each_runner! {
    // Native, Docker.
    slow, quick: behaviours::an_interrupted_run_resumes_to_verdicts;
    slow, quick: behaviours::a_users_job_gets_its_files_and_is_caught_overriding_a_setting;
    slow, quick: behaviours::running_out_of_memory_or_time_is_an_outcome;
    slow, slow: behaviours::programs_that_an_executor_starts_do_not_double_its_memory;
    quick, slow: behaviours::a_job_that_cannot_start_exits_4;
    quick, slow: behaviours::a_flag_that_java_refuses_stops_the_run;
    slow, slow: behaviours::trials_side_by_side_get_cpus_of_their_own;
    quick, quick: behaviours::everything_ends_when_gcbench_is_killed;
    slow, slow: launchers::a_script_is_measured_and_its_real_output_stays;
    slow, slow: launchers::python_gets_the_sides_settings_in_place_of_its_builders;
    slow, slow: launchers::spark_sql_reads_and_writes_copies;
    slow, slow: launchers::the_guard_holds_for_a_job_that_a_script_starts_with_python;
    slow, slow: python::an_active_environment_is_used_and_left_as_it_was;
    slow, slow: python::a_packed_environment_is_used;
    slow, slow: python::requirements_take_the_place_of_an_active_environment;
    slow, slow: tune::a_search_recommends_settings_that_fresh_trials_confirm;
    slow, slow: tune::the_cheapest_sizes_leave_room_for_pythons_memory;
    slow, slow: ab::the_examples_run_from_their_spark_submit_lines;
    quick, slow: ab::a_job_gets_its_surroundings_and_keeps_its_secrets;
    slow, slow: ab::executors_keep_their_own_value_of_a_variable_of_the_line;
    slow, slow: profile::the_line_that_allocates_comes_first;
    slow, slow: outputs::the_same_rows_agree_in_every_format_however_they_lie_in_files;
    slow, slow: outputs::each_wrong_value_is_named_by_its_column;
    slow, slow: streams::the_streaming_example_is_judged_by_its_batches;
    slow, slow: streams::a_stream_is_stopped_however_it_waits_and_fails_without_a_batch;
    slow, slow: ab::an_unruly_job_harms_nothing_of_its_users;
}
