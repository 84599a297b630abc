//! One effect in a few words.

use gcbench_verdict::summary::Effect;
use serde::Serialize;

use super::shift::{shift, shift_unit, signed_interval, unsigned};
use crate::text::capitalized;
use crate::tone::Tone;

#[derive(Serialize)]
pub(super) struct Price {
    pub(super) label: String,
    change: String,
    interval: Option<String>,
    values: String,
    pub(super) tone: Tone,
}

impl Price {
    pub(super) fn new(effect: &Effect) -> Price {
        let interval = signed_interval(effect);
        let size = unsigned(
            shift(effect.estimate, effect.scale),
            shift_unit(effect.metric, effect.scale),
        );
        let (change, tone) = if interval.is_none() {
            ("too few rounds to tell".to_owned(), Tone::Neutral)
        } else if effect.is_clearly_higher() {
            (format!("{size} higher"), Tone::Bad)
        } else if effect.is_clearly_lower() {
            (format!("{size} lower"), Tone::Good)
        } else {
            ("no clear change".to_owned(), Tone::Neutral)
        };
        let candidate = effect.metric.unit().show(effect.candidate);
        let baseline = effect.metric.unit().show(effect.baseline);
        Price {
            label: capitalized(effect.metric.label()),
            change,
            interval,
            values: format!("{candidate} against {baseline}"),
            tone,
        }
    }

    /// All but the label, as in `12% lower (−20% to −3%), 5.3 s against 6 s`.
    pub(super) fn phrase(&self) -> String {
        match &self.interval {
            Some(interval) => format!("{} ({interval}), {}", self.change, self.values),
            None => format!("{}, {}", self.change, self.values),
        }
    }
}
