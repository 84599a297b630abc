//! The diagnosis, through the public interface.

mod causes;
mod pairing;
mod pressure;
mod samples;
mod suggest;
