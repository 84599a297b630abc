//! Where Spark's processes run, and the nodes that are plain processes on this machine.

pub(crate) mod affinity;
mod confinement;
mod interface;
mod local;
mod machine;
mod process;
mod workspace;

pub(crate) use interface::{Needs, Node, Nodes};
pub(crate) use local::{LocalMachine, OWNER_VARIABLE};
pub(crate) use machine::this_machine;
pub(crate) use process::{Finished, Input, Process, script, tethered};
