//! The reports of a run.

mod bencher;
mod charts;
mod claim;
pub mod comparison;
mod differences;
mod generated;
mod history;
mod html;
mod index;
mod junit;
mod markdown;
mod tables;
mod terminal;
mod tuning;
mod view;

pub use bencher::bencher;
pub use differences::differences;
pub use generated::is_generated;
pub use history::history_html;
pub use html::html;
pub use index::{index_html, index_markdown};
pub use junit::{Suite, junit};
pub use markdown::markdown;
pub use terminal::terminal;
