//! Formats a [`Measurement`] as a table.

use std::fmt;

use super::capacity::{ReadMode, WriteMode};
use super::measure::{AttributeSize, Measurement};
use crate::error::path::{Path, Step};
use crate::value::limits::ITEM_BYTES;

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_attribute_table(f)?;
        writeln!(f)?;
        self.write_summary(f)
    }
}

impl Measurement {
    fn write_attribute_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        add_rows(&mut rows, self.attributes(), 0);
        let label_width =
            rows.iter().map(|row| row.label.chars().count()).fold("attribute".len(), usize::max);
        let name_width = self.name_bytes().to_string().len().max("name".len());
        let value_width = self.bytes().to_string().len().max("value".len());

        writeln!(
            f,
            "{:label_width$}  type  {:>name_width$}  {:>value_width$}  {:>value_width$}",
            "attribute", "name", "value", "total"
        )?;
        for Row { label, size } in rows {
            writeln!(
                f,
                "{label:label_width$}  {:4}  {:name_width$}  {:value_width$}  {:value_width$}",
                size.tag(),
                size.name_bytes(),
                size.value_bytes(),
                size.bytes(),
            )?;
        }
        Ok(())
    }

    fn write_summary(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.bytes();
        let name_bytes = self.name_bytes();
        let name_percent = 100.0 * name_bytes as f64 / bytes.max(1) as f64;
        writeln!(f, "size   {bytes} bytes, of which names take {name_bytes} ({name_percent:.0}%)")?;
        if bytes > ITEM_BYTES {
            return writeln!(f, "       {} over DynamoDB's limit of {ITEM_BYTES}", bytes - ITEM_BYTES);
        }
        let capacity = self.capacity();
        writeln!(
            f,
            "write  {}, {} in a transaction; {} bytes left before the next",
            format_units(capacity.write_units(WriteMode::Standard) as f64),
            capacity.write_units(WriteMode::Transactional),
            capacity.write_headroom(),
        )?;
        writeln!(
            f,
            "read   {}, {} if strongly consistent, {} in a transaction; {} bytes left before the next",
            format_units(capacity.read_units(ReadMode::Eventual)),
            capacity.read_units(ReadMode::Strong),
            capacity.read_units(ReadMode::Transactional),
            capacity.read_headroom(),
        )
    }
}

struct Row<'a> {
    label: String,
    size: &'a AttributeSize,
}

/// Appends a row for each of `sizes` and their descendants.
///
/// List elements without children are omitted, because a long list would obscure the named attributes.
fn add_rows<'a>(rows: &mut Vec<Row<'a>>, sizes: &'a [AttributeSize], indent: usize) {
    for size in sizes {
        if matches!(size.step(), Step::Name(_)) || !size.contents().is_empty() {
            let label = format!("{:indent$}{}", "", Path::from_iter([size.step().clone()]));
            rows.push(Row { label, size });
            add_rows(rows, size.contents(), indent + 2);
        }
    }
}

fn format_units(count: f64) -> String {
    format!("{count} {}", if count == 1.0 { "unit" } else { "units" })
}
