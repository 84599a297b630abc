//! The event log reader and the input layer.
//!
//! The fixtures are one run of Spark 4.1.2, scrubbed and then written by Spark's own codecs and
//! compactor. `expected.json` is what the History Server says about it.

mod containers;
mod counting;
mod damage;
mod finding;
mod secrets;
mod support;
