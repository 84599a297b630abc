//! Turns trials and their logs into tables, and the tables into aggregates, Parquet and CSV.

mod aggregate;
mod export;
mod keys;
mod read;
mod rows;
mod tables;
mod trials;

pub use tables::{CellAggregates, Error, Tables};
