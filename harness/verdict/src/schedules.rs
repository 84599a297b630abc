//! The schedules that the trial loop can be given.
