//! What else the machine did during the trials.

pub(crate) mod figures;
mod warnings;

pub use self::figures::Noise;
pub use self::warnings::{Disturbance, Warning, warnings};
