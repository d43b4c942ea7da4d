//! Renders the advisor's result as human-readable text.

use std::collections::BTreeSet;

use super::advisor::{Advice, EntityAdvice, Technique};
use super::report::Report;
use super::text::{format_dollars, format_label, format_percent, render_cost_table, render_table};
use crate::cli::args::{CommonArgs, SizeArgs, TableArgs};
use crate::cli::terminal::format_count;

const MAX_OPTION_ROWS: usize = 15;

pub fn render_advice_sections(report: &Report, args: &SizeArgs) -> Vec<String> {
    let advice = &report.advice;
    if advice.entities.is_empty() {
        return vec!["No option would save enough bytes to be worth a backfill.".to_owned()];
    }
    let mut sections = vec![
        render_options(advice, report.bytes),
        render_tradeoffs(advice),
        render_result(report),
        render_cost_table(&advice.costs, "with *", report.items, &args.billing),
    ];
    sections.extend(advice.entities.iter().map(|entity| render_entity(entity, &args.table, &args.common)));
    if !advice.has_primary_key {
        let hint = "A table's keys cannot change their name or type: pass --partition-key, --sort-key and --index, \
                    or the output of describe-table as the first input.";
        sections.push(hint.to_owned());
    }
    sections
}

fn render_options(advice: &Advice, input_bytes: u64) -> String {
    let rows = advice.options.iter().take(MAX_OPTION_ROWS).map(|option| {
        let marker = if option.is_recommended { '*' } else { ' ' };
        let entity = option.entity.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        [
            format!("{marker} {}", format_label(&(entity + &option.path))),
            option.technique.label().to_owned(),
            format_percent(option.saved_bytes as f64, input_bytes),
            format_dollars(option.monthly_dollars_saved),
            format_dollars(option.backfill_dollars),
            format_dollars(option.first_year_dollars_saved),
        ]
    });
    let header = ["  attribute", "option", "bytes saved", "saved per month", "backfill", "first year"];
    let mut text = render_table(header, rows, 0..2);
    if advice.options.len() > MAX_OPTION_ROWS {
        let count = format_count((advice.options.len() - MAX_OPTION_ROWS) as u64, "more option");
        text += &format!("\n  and {count}, which --json lists");
    }
    text
}

fn render_tradeoffs(advice: &Advice) -> String {
    let options = advice.options.iter().enumerate();
    let shown_options = options.filter(|(index, option)| *index < MAX_OPTION_ROWS || option.is_recommended);
    let techniques: BTreeSet<Technique> = shown_options.map(|(_, option)| option.technique).collect();
    let rows = techniques
        .iter()
        .map(|technique| [technique.label(), technique.describe_tradeoff()].map(str::to_owned));
    render_table(["option", "gives up"], rows, 0..2)
}

fn render_result(report: &Report) -> String {
    let Advice { average_item_now: now, average_item_after: after, .. } = &report.advice;
    let mut text = format!(
        "With the recommended options (*), an average item takes {:.0} bytes instead of {:.0}, and {:.2} write \
         units instead of {:.2}.\nThe input would take {}.",
        after.bytes,
        now.bytes,
        after.write_units,
        now.write_units,
        format_count(report.advice.predicted_input_bytes, "byte"),
    );
    if report.advice.entities.iter().any(|entity| !entity.dictionaries.is_empty()) {
        text += " Only this figure counts a dictionary's savings on the items that trained it.";
    }
    if (report.advice.sampled_items as u64) < report.items {
        let count = format_count(report.advice.sampled_items as u64, "item");
        text += &format!("\nThe options were measured on a random sample of {count}.");
    }
    text
}

/// Returns the attributes to add to the type of one entity, and the commands that train its dictionaries.
pub fn render_entity(advice: &EntityAdvice, args: &TableArgs, input: &CommonArgs) -> String {
    let mut lines = Vec::from_iter(advice.entity.as_deref().map(|name| format!("// {}", format_label(name))));
    lines.extend(advice.type_attributes.iter().map(|attribute| format!("{attribute} // on the type")));
    for field in &advice.fields {
        let type_hint = field.field_type.map(|name| format!(", as {name}")).unwrap_or_default();
        let line = format!("{} // {}{type_hint}", field.attributes, field.path);
        lines.push(line.trim_start().to_owned());
    }
    for dictionary in &advice.dictionaries {
        if dictionary.field_order.len() > 1 {
            let fields = dictionary.field_order.join(", ");
            lines.push(format!("// Declare the fields of {} in this order: {fields}", dictionary.path));
        }
        // With `=`, a value can start with a hyphen.
        let mut words =
            vec![format!("--attribute={}", dictionary.path), "-o".to_owned(), dictionary.file_name.clone()];
        if let (Some(attribute_name), Some(entity)) = (&args.by, &advice.entity) {
            words.extend([format!("--by={attribute_name}"), format!("--entity={entity}")]);
        }
        if args.plain {
            words.push("--plain".to_owned());
        }
        words.extend(input.top.to_argument().map(|kind| format!("--top={kind}")));
        words.extend(input.files.iter().map(|path| path.display().to_string()));
        let arguments: Vec<_> = words.iter().map(|word| quote_shell_word(word)).collect();
        lines.push(format!("$ dynojson train-dictionary {}", arguments.join(" ")));
    }
    lines.join("\n")
}

/// Quotes `word` for a POSIX shell, unless it has no special characters.
fn quote_shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
