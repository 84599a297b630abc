//! Where the bytes of logs come from: files, folders, standard input and archives.
//!
//! Each kind of place is a `Source`, in one file of `kinds/`. The rest of the crate knows none of
//! them: it groups what they list, and hands the bytes to `gcbench-logs`.

mod error;
mod gc_set;
mod groups;
mod input;
mod kinds;
mod pipe;
mod scan;
mod shared_file;
mod source;

pub use error::ReadError;
pub use scan::scan;
