//! Renders the report of `size` as human-readable text.

use std::ops::Range;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::{HumanCount, HumanFloatCount};

use super::advice_text::render_advice_sections;
use super::report::{Report, SingleItem};
use super::usage::CostComparison;
use crate::Item;
use crate::cli::args::{BillingArgs, SizeArgs};
use crate::cli::terminal::{escape_control_characters, format_count};

const MAX_ATTRIBUTE_ROWS: usize = 15;
const MAX_BAR_WIDTH: u64 = 40;
const MAX_LABEL_CHARS: usize = 120;

pub fn render_report(report: &Report, args: &SizeArgs) -> String {
    if report.items == 0 {
        return "0 items, 0 bytes\n".to_owned();
    }
    let mut sections = match &report.single_item {
        Some(item) => vec![render_single_item(item)],
        None => vec![
            render_totals(report),
            render_histogram(report),
            render_largest_items(report),
            render_largest_attributes(report),
        ],
    };
    if !report.by.is_empty() {
        sections.push(render_entities(report));
    }
    if report.indexes.entries > 0 {
        sections.insert(1, render_index_totals(report));
    }
    if !report.compressed.is_empty() {
        sections.push(render_dictionary_counts(report));
    }
    if args.key_map.is_some() || args.save_key_map.is_some() {
        sections.extend(render_short_name_sections(report, args));
    } else if report.single_item.is_none() || args.billing.table_items.is_some() {
        sections.extend(render_advice_sections(report, args));
    }
    escape_control_characters(&(sections.join("\n\n") + "\n")).into_owned()
}

fn render_single_item(item: &SingleItem) -> String {
    let wire_size = match item.wire_bytes {
        Some(bytes) => format!("{bytes} bytes as DynamoDB JSON, "),
        None => String::new(),
    };
    format!("{}text   {wire_size}{} bytes as plain JSON", item.measurement, item.plain_bytes)
}

fn render_totals(report: &Report) -> String {
    let percentiles = &report.percentiles;
    let mut text = format!(
        "{}, {}, of which names take {} ({})\n\
         bytes per item: min {}, p50 {}, p90 {}, p99 {}, max {}\n\
         to write each once: {}; to read each once: {} eventually consistent units",
        format_count(report.items, "item"),
        format_count(report.bytes, "byte"),
        HumanCount(report.name_bytes),
        format_percent(report.name_bytes as f64, report.bytes),
        percentiles.min,
        percentiles.p50,
        percentiles.p90,
        percentiles.p99,
        percentiles.max,
        format_count(report.write_units, "unit"),
        HumanFloatCount(report.read_units),
    );
    if report.over_limit > 0 {
        text += &format!("\nover DynamoDB's limit of 400 KB: {}", format_count(report.over_limit, "item"));
    }
    text
}

fn render_index_totals(report: &Report) -> String {
    format!(
        "indexes: {}, {}; to write each item once: {} more",
        format_count(report.indexes.entries, "item"),
        format_count(report.indexes.bytes, "byte"),
        format_count(report.indexes.write_units, "unit"),
    )
}

fn render_dictionary_counts(report: &Report) -> String {
    let rows = report.compressed.iter().map(|row| {
        let label = row.dictionary_id.map_or("no dictionary".to_owned(), |id| format!("dictionary {id}"));
        [label, format_integer(row.items)]
    });
    let mut text = render_table(["compressed with", "items"], rows, 0..1);
    if report.unsearched_items > 0 {
        text += &format!(
            "\nIn {}, a compressed map or list was not searched for other compressed values; pass its --dictionary.",
            format_count(report.unsearched_items, "item"),
        );
    }
    text
}

fn render_histogram(report: &Report) -> String {
    const BAR_COLUMN: usize = 2;

    let max_item_count = report.histogram.iter().map(|bucket| bucket.items).max().unwrap_or(1);
    let rows = report.histogram.iter().map(|bucket| {
        let bar = "#".repeat((bucket.items * MAX_BAR_WIDTH).div_ceil(max_item_count) as usize);
        [format_integer(bucket.up_to_bytes as u64), format_integer(bucket.items), bar]
    });
    render_table(["bytes up to", "items", ""], rows, BAR_COLUMN..BAR_COLUMN + 1)
}

fn render_largest_items(report: &Report) -> String {
    let rows = report.largest.iter().map(|item| [format_label(&item.at), format_integer(item.bytes as u64)]);
    render_table(["largest items", "bytes"], rows, 0..1)
}

fn render_largest_attributes(report: &Report) -> String {
    let rows = report.attributes.iter().take(MAX_ATTRIBUTE_ROWS).map(|row| {
        [
            format_label(&row.path),
            format_integer(row.count),
            format_integer(row.name_bytes),
            format_integer(row.value_bytes),
            format_percent((row.name_bytes + row.value_bytes) as f64, report.bytes),
        ]
    });
    render_table(["costliest attributes", "count", "name bytes", "value bytes", "share"], rows, 0..1)
}

fn render_entities(report: &Report) -> String {
    let rows = report.by.iter().map(|(name, entity)| {
        [
            format_label(name),
            format_integer(entity.items),
            format_integer(entity.bytes),
            format_integer(entity.percentiles.p50 as u64),
            format_integer(entity.percentiles.max as u64),
            format_percent(entity.name_bytes as f64, entity.bytes),
            format_percent(entity.saved_bytes as f64, entity.bytes),
            format_integer(entity.items_with_fewer_write_units),
        ]
    });
    let header = ["entity", "items", "bytes", "p50", "max", "names", "short names save", "fewer write units"];
    render_table(header, rows, 0..1)
}

fn render_short_name_sections(report: &Report, args: &SizeArgs) -> Vec<String> {
    let short_names = &report.short_names;
    if short_names.key_map.is_empty() {
        return vec!["No name would change, so a backfill would never pay back.".to_owned()];
    }
    let savings = format!(
        "Short names would {} {} ({}). Fewer write units: {}. Fewer read units: {}.",
        if short_names.saved_bytes < 0 { "add" } else { "save" },
        format_count(short_names.saved_bytes.unsigned_abs(), "byte"),
        format_percent(short_names.saved_bytes.abs() as f64, report.bytes),
        format_count(short_names.items_with_fewer_write_units, "item"),
        format_count(short_names.items_with_fewer_read_units, "item"),
    );
    let mut sections =
        vec![savings, render_cost_table(&short_names.costs, "short names", report.items, &args.billing)];
    if report.by.is_empty() {
        sections.push(render_rename_attributes(&short_names.key_map));
    }
    for (name, entity) in &report.by {
        if !entity.key_map.is_empty() {
            sections.push(format!(
                "// {}\n{}",
                format_label(name),
                render_rename_attributes(&entity.key_map)
            ));
        }
    }
    sections.push(format!("key map: {}", short_names.key_map.to_plain_json()));
    if args.key_map.is_none() {
        let hint = "A table's keys and index keys cannot be renamed: exclude them with --keep.";
        sections.push(hint.to_owned());
    }
    sections
}

/// `label` heads the costs after the migration, and `item_count` is the number of items in the input.
pub fn render_cost_table(
    costs: &CostComparison,
    label: &str,
    item_count: u64,
    billing: &BillingArgs,
) -> String {
    let current = costs.monthly_dollars_now;
    let after = costs.monthly_dollars_after;
    let stored_count = billing.table_items.map_or(item_count, |table_items| table_items.get());
    let format_row = |label: String, current: f64, after: f64| {
        [label, format_dollars(current), format_dollars(after), format_dollars(current - after)]
    };
    let rows = [
        format_row(format_count(billing.writes, "write"), current.writes, after.writes),
        format_row(format_count(billing.reads, "read"), current.reads, after.reads),
        format_row(format_count(stored_count, "item") + " stored", current.storage, after.storage),
        format_row("total".to_owned(), current.total, after.total),
    ];
    let payback = match costs.payback_months {
        None => "never pays back".to_owned(),
        Some(months) if months < 1.0 => "pays back within a month".to_owned(),
        Some(months) => format!("pays back in {months:.1} months"),
    };
    format!(
        "{}\nAt {}.\nThe backfill costs {} once, and {payback}.",
        render_table(["per month", "now", label, "saved"], rows, 0..1),
        billing.prices(),
        format_dollars(costs.backfill_dollars),
    )
}

/// Returns a `#[dyno(rename = "..")]` line for each entry of `key_map`.
fn render_rename_attributes(key_map: &Item) -> String {
    let mut lines = Vec::new();
    for (path, short_name) in key_map {
        lines.push(format!("#[dyno(rename = {:?})] // {path}", short_name.as_str().unwrap_or_default()));
    }
    lines.join("\n")
}

/// Renders a table without borders. All columns except `left_aligned_columns` are right-aligned.
pub fn render_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    left_aligned_columns: Range<usize>,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        let alignment =
            if left_aligned_columns.contains(&index) { CellAlignment::Left } else { CellAlignment::Right };
        column.set_padding((0, 2));
        column.set_cell_alignment(alignment);
    }
    table.trim_fmt()
}

/// Escapes `text` from the input for a table cell, and keeps only its last `MAX_LABEL_CHARS` characters.
pub fn format_label(text: &str) -> String {
    let start = text.char_indices().rev().nth(MAX_LABEL_CHARS - 1).map_or(0, |(offset, _)| offset);
    let ellipsis = if start > 0 { "…" } else { "" };
    format!("{ellipsis}{}", escape_control_characters(&text[start..]).replace('\n', "\\n"))
}

fn format_integer(value: u64) -> String {
    HumanCount(value).to_string()
}

pub fn format_percent(part: f64, total: u64) -> String {
    format!("{:.1}%", 100.0 * part / total.max(1) as f64)
}

pub fn format_dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 {
        "<$0.01".to_owned()
    } else if amount <= -0.005 {
        format!("-${:.2}", -amount)
    } else {
        format!("${:.2}", amount.abs())
    }
}
