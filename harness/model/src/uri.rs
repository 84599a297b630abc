//! Paths that are written as URIs.

/// `/data` of `file:///data` or `file:/data`. `None` for any text without that scheme.
pub fn file_path(uri: &str) -> Option<&str> {
    uri.strip_prefix("file://").or(uri.strip_prefix("file:"))
}
