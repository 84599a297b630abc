//! The colours of charts.

use plotters::style::RGBColor;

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
