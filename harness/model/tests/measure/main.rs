//! Measures trials whose logs are made up.

mod limits;
mod trial;
