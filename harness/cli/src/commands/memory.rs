//! `gcbench memory`

use clap::Args;
use gcbench_model::memory::{Layout, MemorySettings, parse_memory};
use gcbench_report::memory as report;

use crate::exit::{Exit, Failure, Result};
use crate::format::{self, Format};
use crate::output;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// The executor's heap: spark.executor.memory
    #[arg(long, value_name = "SIZE", default_value = "1g", value_parser = parse_memory)]
    heap: u64,
    /// spark.memory.fraction
    #[arg(long, default_value_t = 0.6, value_parser = parse_fraction)]
    fraction: f64,
    /// spark.memory.storageFraction
    #[arg(long, value_name = "FRACTION", default_value_t = 0.5, value_parser = parse_fraction)]
    storage_fraction: f64,
    /// spark.memory.offHeap.size
    #[arg(long, value_name = "SIZE", default_value = "0", value_parser = parse_memory)]
    off_heap: u64,
    /// spark.executor.memoryOverhead [default: 10% of the heap, and at least 384m]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    overhead: Option<u64>,
    /// How to print it
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
}

fn parse_fraction(text: &str) -> std::result::Result<f64, &'static str> {
    text.trim()
        .parse()
        .map_err(|_| "expected a fraction from 0 to 1, such as 0.6")
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Exit> {
    let settings = MemorySettings {
        heap_bytes: arguments.heap,
        fraction: arguments.fraction,
        storage_fraction: arguments.storage_fraction,
        off_heap_bytes: arguments.off_heap,
        overhead_bytes: arguments.overhead,
    };
    let layout = Layout::of(&settings).map_err(|error| Failure::bad_input(error.to_string()))?;
    output::result(&match arguments.format {
        Format::Text => report::terminal(&layout, output::width()),
        Format::Json => format::json(&layout),
        Format::Markdown => report::markdown(&layout),
        Format::Html => report::html(&layout),
    })?;
    Ok(Exit::Done)
}
