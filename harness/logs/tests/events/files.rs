//! The files of one folder, as a trial leaves them.

use crate::support::*;

#[test]
fn joins_rolling_parts_and_passes_over_other_files() {
    let text = plain();
    let (first, second) = text.split_at(text[..text.len() / 2].rfind('\n').unwrap() + 1);
    let tar = format!("{:\0<257}ustar\0\n{text}", "log");
    let files = [
        ("events_2_a", second),
        ("appstatus_a", ""),
        ("notes", "hello"),
        ("old.tar", &tar),
        ("events_1_a", first),
    ];
    assert_eq!(read_files(&files), [clean()]);
}

#[test]
fn gives_each_application() {
    let text = plain();
    let files = [("one", &*text), ("two", &text.repeat(2))];
    assert_eq!(read_files(&files), [clean(), clean(), clean()]);
    assert_eq!(read_files(&[]), []);
}
