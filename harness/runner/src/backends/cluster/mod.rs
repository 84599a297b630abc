//! The user's own cluster. The driver runs here, and a plugin brings the executors' logs back.

mod backend;
mod master;
mod received;
pub(super) mod scratch_place;

pub(super) use backend::ClusterBackend;
