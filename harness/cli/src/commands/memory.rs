//! `gcbench memory`

use clap::Args;
use gcbench_model::memory::{Layout, MemorySettings, parse_memory};
use gcbench_report::memory as report;

use crate::exit::Exit;
use crate::failure::{Failure, Result};
use crate::options::format::{self, Format};
use crate::output;

const EXAMPLES: &str = r"Examples:
  # How does Spark divide 8 GiB of heap and 2 GiB of off-heap memory?
  gcbench memory --heap 8g --off-heap 2g";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// Give the executor this heap, as spark.executor.memory does.
    #[arg(long, value_name = "SIZE", default_value = "1g", value_parser = parse_memory)]
    heap: u64,
    /// Give execution and storage this share of the usable heap, as spark.memory.fraction does.
    #[arg(long, default_value_t = 0.6, value_parser = parse_fraction)]
    fraction: f64,
    /// Protect this share of that memory from eviction, as spark.memory.storageFraction does.
    #[arg(long, value_name = "FRACTION", default_value_t = 0.5, value_parser = parse_fraction)]
    storage_fraction: f64,
    /// Add this much off-heap memory, as spark.memory.offHeap.size does.
    #[arg(long, value_name = "SIZE", default_value = "0", value_parser = parse_memory)]
    off_heap: u64,
    /// Add this much overhead, as spark.executor.memoryOverhead does. The default is 10% of the
    /// heap, and at least 384m.
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    overhead: Option<u64>,
    /// Print the result in this format.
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
