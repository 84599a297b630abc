//! The reports of `gcbench analyze`.

mod findings;
mod html;
mod json;
mod markdown;
mod room;
mod suggestion;
mod tables;
mod terminal;
mod timelines;
mod view;

pub use html::html;
pub use json::json;
pub use markdown::markdown;
pub use suggestion::{suggested_scenario, suggestion_summary};
pub use terminal::terminal;
