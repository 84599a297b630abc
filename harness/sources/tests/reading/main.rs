//! From arguments to logs, on the fixtures of `gcbench-logs`.

mod archives;
mod containers;
mod damage;
mod finding;
mod support;
