//! Draws a chart as inline SVG.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use serde::Serialize;

use crate::text::plain;

pub(crate) const WIDTH: i32 = 340;
pub(crate) const LINE_HEIGHT: i32 = 15;
/// plotters divides a font's size by 1.24, which makes this 12 pixels.
const FONT_SIZE: f64 = 14.88;

#[derive(Serialize)]
pub(crate) struct Chart {
    svg: String,
    /// What the chart shows, for those who cannot see it.
    alt: String,
}

pub(super) type Point = (i32, i32);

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
        let path = PathElement::new(points, color.stroke_width(width));
        let _ = self.0.draw(&path);
    }

    pub(crate) fn dashes(&self, from: Point, to: Point, color: RGBColor) {
        let path = DashedPathElement::new([from, to], 4, 3, color);
        let _ = self.0.draw(&path);
    }

    pub(crate) fn rectangle(&self, top_left: Point, bottom_right: Point, color: impl Color) {
        let rectangle = Rectangle::new([top_left, bottom_right], color.filled());
        let _ = self.0.draw(&rectangle);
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
