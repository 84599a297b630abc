//! The reports of `gcbench memory`.

mod drawing;
mod formats;
mod view;

pub use formats::{html, markdown, terminal};
