//! The reports of `gcbench analyze`.

mod findings;
mod html;
mod json;
mod limits;
mod markdown;
mod tables;
mod terminal;
mod timelines;
mod view;
mod words;

pub use html::html;
pub use json::json;
pub use markdown::markdown;
pub use terminal::terminal;
pub use words::suggestion_summary;
