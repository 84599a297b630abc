//! A linear scale, with ticks that are round in the unit that they are shown in.

use gcbench_model::units::Unit;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    pub(crate) unit: Unit,
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// Where `low` and `high` are drawn.
    pub(crate) pixels: (i32, i32),
}

impl Axis {
    /// The least axis that holds zero and all of `values`.
    pub(crate) fn spanning(
        unit: Unit,
        values: impl IntoIterator<Item = f64>,
        pixels: (i32, i32),
    ) -> Axis {
        let mut low: f64 = 0.0;
        let mut high: f64 = 0.0;
        for value in values {
            if value.is_finite() {
                low = low.min(value);
                high = high.max(value);
            }
        }
        Axis {
            unit,
            low,
            high: if high > low { high } else { 1.0 },
            pixels,
        }
    }

    /// A value beyond an end is drawn at that end.
    pub(crate) fn pixel(&self, value: f64) -> i32 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        self.pixels.0 + (share * f64::from(self.pixels.1 - self.pixels.0)).round() as i32
    }

    /// The ticks that cut the axis into at most `steps` parts.
    pub(crate) fn ticks(&self, steps: u32) -> Vec<f64> {
        let least = (self.high - self.low) / f64::from(steps);
        let step = match self.unit {
            Unit::Bytes => least.max(1.0).log2().ceil().exp2(),
            Unit::Count => round_up(least.max(1.0)),
            Unit::Millis if least > 1_800_000.0 => 3_600_000.0 * round_up(least / 3_600_000.0),
            Unit::Millis if least > 20_000.0 => 60_000.0 * round_up(least / 60_000.0),
            _ => round_up(least),
        };
        let first = (self.low / step).ceil();
        let mut ticks = Vec::new();
        for index in 0..=steps {
            let tick = (first + f64::from(index)) * step;
            // Rounding may leave the last tick just beyond the end.
            if tick <= self.high + step * 1e-9 {
                ticks.push(tick);
            }
        }
        ticks
    }
}

/// The next of 1, 2, 5, 10, 20 and so on.
fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    for digit in [1.0, 2.0, 5.0] {
        if digit * power >= value {
            return digit * power;
        }
    }
    10.0 * power
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_as_shown() {
        let shown = |unit: Unit, high: f64| {
            Axis::spanning(unit, [high], (0, 100))
                .ticks(4)
                .into_iter()
                .map(|tick| unit.show(tick))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            shown(Unit::Bytes, 1.7e9),
            ["0 B", "512 MiB", "1 GiB", "1.5 GiB"]
        );
        assert_eq!(
            shown(Unit::Millis, 1_000_000.0),
            ["0 ms", "5 min", "10 min", "15 min"]
        );
        assert_eq!(shown(Unit::Count, 0.0), ["0", "1"]);
    }
}
