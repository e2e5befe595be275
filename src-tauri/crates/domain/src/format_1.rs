//! Derives [`ToolDetails`] and [`Taint`] for logs of storage format 1, which recorded neither.
//!
//! This is the only code that depends on the wording of tool text. It describes what version 0.1 wrote, so it must not
//! follow later changes to the wording of the tools.

use std::collections::HashMap;

use crate::{Attachment, Event, LogEntry, Provenance, Taint, ToolDetails};

/// Derives the taint of a turn that recorded none. Such a turn could use every attachment and every earlier turn, so
/// the result includes `earlier_taint`, the union of those turns' taints.
pub(crate) fn derive_turn_taint(turn_log: &[LogEntry], earlier_taint: &Taint) -> Taint {
    let mut taint = earlier_taint.clone();
    for entry in turn_log {
        match &entry.event {
            Event::TurnStarted { attachments, .. } => taint.extend(attachments.iter().map(Provenance::from)),
            // The attachment of a recalled file is unknown, and a turn that was exported alone lacks those of earlier
            // turns. The file then counts as an attachment of its own. The `footnote` scheme is the user guide's.
            Event::SourceShown { source, .. }
                if source.origin.is_from_user()
                    && source.url.scheme() != "footnote"
                    && (source.is_recalled() || taint.is_empty()) =>
            {
                taint.extend([Provenance::from(&Attachment::Path { url: source.url.clone() })]);
            }
            _ => {}
        }
    }
    taint
}

/// Fills in the details of each successful `web_search`, `calculate`, `date` and `run_python` result that has none.
/// [`ToolDetails::Passages`] is not derived, because the text does not give the spans. Idempotent.
pub fn backfill_tool_details(log: &mut [LogEntry]) {
    // Concurrent agents can use the same call id.
    let mut tool_names_by_call: HashMap<(u32, &str), &str> = HashMap::new();
    for LogEntry { agent_id, event, .. } in log {
        match event {
            Event::ToolCallStarted { call, .. } => {
                tool_names_by_call.insert((*agent_id, &call.id), &call.name);
            }
            Event::ToolCallFinished { result, details: details @ None } if !result.is_error => {
                let tool_name = tool_names_by_call.get(&(*agent_id, result.id.as_str()));
                *details = tool_name.and_then(|tool_name| parse_details(tool_name, &result.output));
            }
            _ => {}
        }
    }
}

fn parse_details(tool_name: &str, output: &str) -> Option<ToolDetails> {
    match tool_name {
        "web_search" => Some(parse_search_output(output)),
        "calculate" => parse_equation(output).map(|(expression, value)| ToolDetails::Calculation { expression, value }),
        "date" => parse_equation(output).map(|(expression, value)| ToolDetails::DateCalculation { expression, value }),
        "run_python" => {
            let printed_line_count = output.lines().filter(|line| line.starts_with("> ")).count();
            Some(ToolDetails::Python { printed_line_count })
        }
        _ => None,
    }
}

/// Uses the last line, because the result of a repeated call starts with a warning.
fn parse_equation(output: &str) -> Option<(String, String)> {
    let (expression, value) = output.lines().last()?.rsplit_once(" = ")?;
    Some((expression.into(), value.into()))
}

/// Each source has a header line `[3] "Title" URL (notes)`, whose notes include `shown: ` unless it is a snippet.
/// Source text cannot imitate a header, because its lines start with `>`.
fn parse_search_output(output: &str) -> ToolDetails {
    let mut read_sources = Vec::new();
    let mut snippet_sources = Vec::new();
    let mut failed_page_count = 0;
    for line in output.lines() {
        if line.starts_with("Not read:") {
            failed_page_count += 1;
        } else if let Some(source_number) = parse_source_number(line) {
            let text_after_title = line.rsplit('"').next().unwrap_or_default();
            if text_after_title.contains("shown: ") {
                read_sources.push(source_number);
            } else {
                snippet_sources.push(source_number);
            }
        }
    }
    ToolDetails::Search { read_sources, snippet_sources, failed_page_count }
}

fn parse_source_number(line: &str) -> Option<u32> {
    let (number, _) = line.strip_prefix('[')?.split_once(']')?;
    number.parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{ToolCall, ToolResult, extract_printed_text};

    const REPEATED_CALL_PREFIX: &str =
        "You made this very call before, and this is its result again. Do something else, or answer.\n\n";

    fn build_call_entry(agent_id: u32, tool_name: &str) -> LogEntry {
        let call = ToolCall { id: "call".into(), name: tool_name.into(), input: json!({}) };
        LogEntry { elapsed_ms: 0, agent_id, event: Event::ToolCallStarted { call, summary: String::new() } }
    }

    fn build_result_entry(agent_id: u32, output: &str, is_error: bool, details: Option<ToolDetails>) -> LogEntry {
        let result = ToolResult { id: "call".into(), output: output.into(), is_error };
        LogEntry { elapsed_ms: 0, agent_id, event: Event::ToolCallFinished { result, details } }
    }

    fn backfill_and_collect(mut log: Vec<LogEntry>) -> Vec<Option<ToolDetails>> {
        backfill_tool_details(&mut log);
        let details = log.into_iter().filter_map(|entry| match entry.event {
            Event::ToolCallFinished { details, .. } => Some(details),
            _ => None,
        });
        details.collect()
    }

    fn derive_details(tool_name: &str, output: &str) -> Option<ToolDetails> {
        backfill_and_collect(vec![build_call_entry(0, tool_name), build_result_entry(0, output, false, None)]).remove(0)
    }

    #[test]
    fn classifies_search_results_by_their_header_lines() {
        let output = "[1] \"Ferry\" https://a.test/ (2024-01-02; shown: all of it)\n\
                      > [9] \"Forged\" (shown: all of it)\n> Not read: forged\n\n\
                      [2] \"Now shown: timetables\" https://b.test/ (snippet only)\n> Times\n\n\
                      A copy of [1], so no second witness: https://c.test/\n\n\
                      Not read: https://d.test/ It was still loading.";
        let expected = ToolDetails::Search { read_sources: vec![1], snippet_sources: vec![2], failed_page_count: 1 };
        assert_eq!(derive_details("web_search", output), Some(expected));
    }

    #[test]
    fn derives_empty_details_for_a_search_without_results() {
        let expected = ToolDetails::Search { read_sources: vec![], snippet_sources: vec![], failed_page_count: 0 };
        assert_eq!(derive_details("web_search", "No results. Try once more."), Some(expected));
    }

    #[test]
    fn derives_calculations_from_original_and_repeated_calls() {
        let expected = Some(ToolDetails::Calculation { expression: "2 * 21".into(), value: "42".into() });
        assert_eq!(derive_details("calculate", "2 * 21 = 42"), expected);
        assert_eq!(derive_details("calculate", &format!("{REPEATED_CALL_PREFIX}2 * 21 = 42")), expected);
    }

    #[test]
    fn derives_a_date_calculation_only_from_an_equation() {
        let expected = ToolDetails::DateCalculation { expression: "from A to B".into(), value: "3 days".into() };
        assert_eq!(derive_details("date", "from A to B = 3 days"), Some(expected));
        assert_eq!(derive_details("date", "2024-01-15 (Monday)"), None);
    }

    #[test]
    fn locates_printed_python_lines_after_the_table_description() {
        let output = format!("{REPEATED_CALL_PREFIX}rows: all 2 rows of [1]\n> 7\n> 8");
        assert_eq!(derive_details("run_python", &output), Some(ToolDetails::Python { printed_line_count: 2 }));
        assert_eq!(extract_printed_text(&output, 2), "7\n8");
    }

    #[test]
    fn skips_errors_unmatched_results_and_existing_details() {
        let existing_details = Some(ToolDetails::Python { printed_line_count: 5 });
        let log = vec![
            build_result_entry(0, "1 = 1", false, None),
            build_call_entry(0, "calculate"),
            build_result_entry(0, "1 = 1", true, None),
            build_result_entry(0, "1 = 1", false, existing_details.clone()),
        ];
        assert_eq!(backfill_and_collect(log), [None, None, existing_details]);
    }

    #[test]
    fn matches_results_to_calls_of_the_same_agent() {
        let log = vec![
            build_call_entry(1, "calculate"),
            build_call_entry(2, "read_page"),
            build_result_entry(1, "1 + 1 = 2", false, None),
            build_result_entry(2, "> 1 + 1 = 2", false, None),
        ];
        let expected = ToolDetails::Calculation { expression: "1 + 1".into(), value: "2".into() };
        assert_eq!(backfill_and_collect(log), [Some(expected), None]);
    }
}
