use gcbench_model::settings::Param;

use crate::*;

#[test]
fn reads_a_header_from_scala_or_python() {
    let scala = Declaration::parse("cache", CACHE_SOURCE).unwrap();
    assert_eq!(
        scala.params.keys().collect::<Vec<_>>(),
        ["rows", "level", "url", "scale"]
    );
    assert_eq!(
        (&scala.params["rows"].default, scala.params["rows"].min),
        (&Param::Int(3_000_000), Some(1.0))
    );
    assert!(scala.params["level"].lever && !scala.params["scale"].lever);
    let python = CACHE_SOURCE.replace("\n//", "\r\n#");
    assert_eq!(Declaration::parse("cache", &python), Ok(scala));
}

#[test]
fn refuses_a_bad_header() {
    for (from, to, expected) in [
        ("/// gcbench", "", "is missing"),
        ("// ///\n", "", "does not end"),
        ("lever", "levr", "line 9"),
        ("3_000_000", "0", "default must be at least 1"),
        (
            "default = \"MEMORY_ONLY\"",
            "default = \"DISK\"",
            "must be one of",
        ),
        ("url =", "scale =", "has already"),
    ] {
        let error = Declaration::parse("cache", &CACHE_SOURCE.replace(from, to)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
