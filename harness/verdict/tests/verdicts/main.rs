//! The schedule and the verdicts, on made-up trials.

mod comparison;
mod effects;
mod fixtures;
mod gate;
mod rules;
mod schedule;
mod simulation;
mod tune;
