//! Inline SVG charts. Each fits a phone, so that its text stays legible; wide pages tile them.

mod axis;
mod canvas;
mod colors;
pub(crate) mod timeline;

pub(crate) use axis::Axis;
pub(crate) use canvas::{Canvas, Chart, LINE_HEIGHT, WIDTH};
pub(crate) use colors::{ALERT, GRID, INK, MUTED, SHADE, series, series_hex};
