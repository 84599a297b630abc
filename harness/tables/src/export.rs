//! Tables as files.

use polars::prelude::*;

pub(crate) fn parquet(table: &DataFrame) -> PolarsResult<Vec<u8>> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut table.clone())?;
    Ok(bytes)
}

pub(crate) fn csv(table: &DataFrame) -> PolarsResult<Vec<u8>> {
    let mut columns = Vec::new();
    for column in table.columns() {
        columns.push(without_formulas(column));
    }
    let mut table = DataFrame::new(table.height(), columns)?;
    let mut bytes = Vec::new();
    CsvWriter::new(&mut bytes)
        .with_float_scientific(Some(false))
        .finish(&mut table)?;
    Ok(bytes)
}

fn without_formulas(column: &Column) -> Column {
    let Ok(texts) = column.str() else {
        return column.clone();
    };
    let mut quoted = Vec::new();
    for text in texts.iter() {
        quoted.push(text.map(as_text));
    }
    Column::new(column.name().clone(), quoted)
}

/// A spreadsheet would run such text as a formula, and JVM flags begin with a minus.
fn as_text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
