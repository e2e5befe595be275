//! The `run_python` tool: runs code in the sandboxed interpreter, optionally with one table of a source as input.

use std::sync::Arc;

use footnote_domain::{Activity, Document, QUOTED_LINE_PREFIX, StepSummary, ToolCallError, ToolDetails};
use footnote_python::{Table, execute_code};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    excerpt::LINE_BREAKS,
    output::{ToolError, ToolOutput},
    python_table::extract_tables,
    read_file::load_attached_file,
    tool::Tool,
};
use crate::{agent_context::AgentContext, blocking::run_blocking, turn_context::TurnContext};

const MAX_ROW_PREVIEW_CHARS: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct RunPython {
    code: String,
    table: Option<String>,
}

impl Tool for RunPython {
    const NAME: &str = "run_python";
    const DESCRIPTION: &str = include_str!("../../prompts/run_python.txt");

    fn summarize_call(&self) -> StepSummary {
        StepSummary::RunPython
    }

    async fn execute_call(self, agent: &AgentContext) -> Result<ToolOutput, ToolError> {
        agent.sink.report_activity(Activity::Calculating);
        let (table, table_description) = match &self.table {
            Some(reference) => load_table(&agent.turn, reference).await?,
            None => (Table::default(), String::new()),
        };
        let printed_text = execute_code(self.code, table).await.map_err(|error| {
            let output = format!("{table_description}{}\n", quote_lines(&error.to_string()));
            ToolError::new(ToolCallError::PythonFailed { output }, "Correct the code.")
        })?;
        Ok(build_output(&table_description, &printed_text))
    }
}

fn build_output(table_description: &str, printed_text: &str) -> ToolOutput {
    let (text, printed_line_count) = match printed_text {
        "" => ("It printed nothing.".into(), 0),
        _ => (quote_lines(printed_text), printed_text.split(LINE_BREAKS).count()),
    };
    ToolOutput::new(format!("{table_description}{text}"), ToolDetails::Python { printed_line_count })
}

/// The interpreter's output can contain source text, which must not be mistaken for a header.
fn quote_lines(text: &str) -> String {
    text.split(LINE_BREAKS).map(|line| format!("{QUOTED_LINE_PREFIX}{line}")).join("\n")
}

/// `reference` is a source number or a file name, optionally followed by `#` and a one-based table number. The default
/// is the first table with the most rows. Returns the table and a line that describes it to the model.
async fn load_table(turn: &TurnContext, reference: &str) -> Result<(Table, String), ToolError> {
    let (name, table_number) = match reference.split_once('#') {
        Some((name, number)) => (name, number.trim().parse::<usize>().ok()),
        None => (reference, None),
    };
    let (source_number, document) = resolve_document(turn, name).await?;
    let has_stored_values = !document.stored_values.is_empty();
    let mut tables = run_blocking(move || extract_tables(&document)).await?;
    let table_count = tables.len();
    let index = match table_number {
        Some(number) => number.checked_sub(1).filter(|index| *index < table_count),
        // `max_by_key` returns the last maximum, so the range is reversed.
        None => (0..table_count).rev().max_by_key(|index| tables[*index].rows.len()),
    };
    let index =
        index.ok_or_else(|| ToolError::new(ToolCallError::TableNotFound { source_number }, "Read it instead."))?;
    let table = tables.swap_remove(index);

    let last_row = table.rows.last().map_or_default(|row| json!(row).to_string());
    let last_row: String = last_row.chars().take(MAX_ROW_PREVIEW_CHARS).collect();
    let mut description = format!(
        "rows: all {} rows of [{source_number}], with the columns {:?}; the last is {last_row}.",
        table.rows.len(),
        table.columns
    );
    if has_stored_values {
        description += " Workbook cells are the stored values: unrounded, and 15% is 0.15.";
    }
    if table_count > 1 {
        description += &format!(" It is table {} of {table_count}; for another, add #N to its name.", index + 1);
    }
    Ok((table, description + "\n"))
}

/// Returns the source number and the document for `name`. An attached file is registered as a source.
async fn resolve_document(turn: &TurnContext, name: &str) -> Result<(u32, Arc<Document>), ToolError> {
    if let Ok(number) = name.trim_matches(['[', ']', ' ']).parse()
        && let Some((source, document)) = turn.sources.load_source_with_document(number)
    {
        return Ok((source.number, document));
    }
    let file = load_attached_file(turn.get_attachments(), name).await?;
    let source = turn.sources.add_source(&file.clone().into(), &[]);
    Ok((source.number, file.document))
}

#[cfg(test)]
mod tests {
    use footnote_domain::extract_printed_text;

    use super::*;

    #[test]
    fn recovers_the_printed_text_from_the_details() {
        for printed_text in ["", "42", "> a\n\nb\n", "a\u{2028}b\r\nc"] {
            for table_description in ["", "rows: all 2 rows of [1]\n"] {
                let output = build_output(table_description, printed_text);
                let Some(ToolDetails::Python { printed_line_count }) = output.details else {
                    panic!("expected ToolDetails::Python, got {:?}", output.details);
                };
                assert_eq!(
                    extract_printed_text(&output.text, printed_line_count),
                    printed_text.replace(LINE_BREAKS, "\n")
                );
            }
        }
    }
}
