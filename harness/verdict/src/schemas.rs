//! Keeps the published JSON Schemas true to the code. `UPDATE_SCHEMAS=1 cargo test` writes them
//! anew.

use std::fs;
use std::path::Path;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::summary::Summary;

fn assert_published(name: &str, schema: &Value) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../docs/schemas")
        .join(name);
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, format!("{schema:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(
        published == *schema,
        "docs/schemas/{name} is out of date; run the tests with UPDATE_SCHEMAS=1"
    );
}

#[test]
fn the_published_schemas_are_current() {
    let summary = SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Summary>();
    assert_published("summary.json", summary.as_value());
}
