//! What the trial loop asks about the trials to come.
