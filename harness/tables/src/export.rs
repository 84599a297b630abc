//! Tables as files.

use polars::prelude::*;

pub(crate) fn parquet(table: &DataFrame) -> PolarsResult<Vec<u8>> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut table.clone())?;
    Ok(bytes)
}

pub(crate) fn csv(table: &DataFrame) -> PolarsResult<Vec<u8>> {
    let defuse = |column: &Column| match column.str() {
        Ok(texts) => Column::new(
            column.name().clone(),
            texts
                .iter()
                .map(|text| text.map(as_text))
                .collect::<Vec<_>>(),
        ),
        Err(_) => column.clone(),
    };
    let mut table = DataFrame::new(table.height(), table.columns().iter().map(defuse).collect())?;
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes)
        .with_float_scientific(Some(false))
        .finish(&mut table)?;
    Ok(bytes)
}

/// A spreadsheet would run such text as a formula, and JVM flags begin with a minus.
fn as_text(text: &str) -> String {
    match text.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{text}"),
        false => text.to_owned(),
    }
}
