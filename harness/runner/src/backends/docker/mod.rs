//! A standalone Spark cluster in containers.

mod address;
mod archive;
mod backend;
mod containers;
mod engine;
mod image;
mod nodes;

pub(super) use backend::DockerBackend;
pub(crate) use engine::Engine;
