//! The styles that all terminal reports share.

use anstyle::{AnsiColor, Style};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(super) const ALERT: Style = AnsiColor::Red.on_default().bold();
