//! What planning a scenario has to say, in English.
