//! Tells the files that `report` has written into a folder of runs from the user's own.

use serde_json::{Map, Value};

/// What every version has put into index.md, and into the head of its pages.
const OF_THE_INDEX: &str =
    "A verdict holds for the machine and the data that it was measured on. A claim of an effect";
const OF_A_PAGE: [&str; 2] = [" · gcbench</title>", r#"<p class="kicker">gcbench</p>"#];

pub fn is_generated(text: &str) -> bool {
    // Other tools write the Bencher format too, but do not name each benchmark SCENARIO/CELL and
    // give it a wall time.
    let is_ours = |(name, measures): (&String, &Value)| {
        name.contains('/') && measures.get("wall-ms").is_some()
    };
    let is_bencher_file =
        serde_json::from_str::<Map<String, Value>>(text).is_ok_and(|it| it.iter().all(is_ours));
    let is_index = text.starts_with("# ")
        && text
            .lines()
            .nth(4)
            .is_some_and(|line| line.starts_with(OF_THE_INDEX));
    is_bencher_file || is_index || OF_A_PAGE.iter().all(|mark| text.contains(mark))
}
