//! Finds the bytes of logs in folders and archives.
