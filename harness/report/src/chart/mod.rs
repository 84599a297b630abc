//! A canvas for inline SVG charts. Each fits a phone, so that its text stays legible; wide pages
//! tile them.

mod axis;
pub(crate) mod timeline;

pub(crate) use axis::Axis;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde::Serialize;

use crate::text::plain;

pub(crate) const WIDTH: i32 = 340;
pub(crate) const LINE_HEIGHT: i32 = 15;
/// plotters divides a font's size by 1.24, which makes this 12 pixels.
const FONT_SIZE: f64 = 14.88;

// style.css selects these by value, to give them the colours of the light or the dark theme.
pub(crate) const INK: RGBColor = RGBColor(0x1c, 0x21, 0x28);
pub(crate) const MUTED: RGBColor = RGBColor(0x5b, 0x64, 0x70);
pub(crate) const GRID: RGBColor = RGBColor(0xdf, 0xe3, 0xe8);
pub(crate) const SHADE: RGBColor = RGBColor(0xec, 0xf0, 0xf4);
pub(crate) const ALERT: RGBColor = RGBColor(0xb4, 0x23, 0x18);

/// Okabe and Ito's colours for colour-blind readers, less yellow and black, which vanish on one
/// theme or the other. They repeat, so a series is always named as well.
const SERIES: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x8c, 0x8c, 0x8c),
];

pub(crate) fn series(index: usize) -> RGBColor {
    SERIES[index % SERIES.len()]
}

pub(crate) fn series_hex(index: usize) -> String {
    let RGBColor(red, green, blue) = series(index);
    format!("#{red:02X}{green:02X}{blue:02X}")
}

#[derive(Serialize)]
pub(crate) struct Chart {
    svg: String,
    /// What the chart shows, for those who cannot see it.
    alt: String,
}

pub(crate) type Point = (i32, i32);

/// Draws in pixels. plotters fails only on I/O, and this draws into a string, so no method returns
/// an error.
pub(crate) struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

impl Chart {
    pub(crate) fn size_bytes(&self) -> usize {
        self.svg.len()
    }

    pub(crate) fn draw(
        (width, height): (i32, i32),
        alt: String,
        paint: impl FnOnce(&Canvas),
    ) -> Chart {
        let mut svg = String::new();
        paint(&Canvas(
            SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area(),
        ));
        Chart { svg, alt }
    }
}

impl Canvas<'_> {
    pub(crate) fn line(&self, points: impl Into<Vec<Point>>, color: impl Color, width: u32) {
        let _ = self
            .0
            .draw(&PathElement::new(points, color.stroke_width(width)));
    }

    pub(crate) fn dashes(&self, from: Point, to: Point, color: RGBColor) {
        let _ = self.0.draw(&plotters::element::DashedPathElement::new(
            [from, to],
            4,
            3,
            color,
        ));
    }

    pub(crate) fn rectangle(&self, top_left: Point, bottom_right: Point, color: impl Color) {
        let _ = self
            .0
            .draw(&Rectangle::new([top_left, bottom_right], color.filled()));
    }

    pub(crate) fn dot(&self, at: Point, radius: i32, color: impl Color) {
        let _ = self.0.draw(&Circle::new(at, radius, color.filled()));
    }

    pub(crate) fn ring(&self, at: Point, radius: i32, color: RGBColor) {
        let _ = self.0.draw(&Circle::new(at, radius, color));
    }

    pub(crate) fn cross(&self, at: Point, color: RGBColor) {
        let _ = self.0.draw(&Cross::new(at, 4, color.stroke_width(2)));
    }

    /// plotters escapes markup, but passes control characters on.
    pub(crate) fn text(&self, text: &str, at: Point, anchor: HPos, color: RGBColor) {
        let style = ("sans-serif", FONT_SIZE)
            .into_font()
            .color(&color)
            .pos(Pos::new(anchor, VPos::Center));
        let _ = self.0.draw_text(&plain(text), &style, at);
    }
}
