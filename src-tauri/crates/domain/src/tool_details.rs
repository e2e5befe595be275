//! The typed part of a tool's output, which code reads instead of the text written for the model.
//!
//! Details refer to source text by number and span and never contain it, so that deleting a conversation leaves no
//! copy behind.

use serde::{Deserialize, Serialize};

use crate::Span;

/// Starts each line of untrusted text in a tool's output: source passages and the output of Python code.
pub const QUOTED_LINE_PREFIX: &str = "> ";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToolDetails {
    /// From `web_search`. A result that only duplicates another is not counted.
    Search {
        /// The numbers of the sources whose page was read.
        read_sources: Vec<u32>,
        /// The numbers of the sources for which only the search engine's snippet was available.
        snippet_sources: Vec<u32>,
        /// The number of results with neither a page nor a usable snippet.
        failed_page_count: usize,
    },
    /// From `read_page`, `read_file`, `search_sources`, `recall` and `weather`.
    Passages { passages: Vec<SourcePassages> },
    /// From `calculate`.
    Calculation { expression: String, value: String },
    /// From every `date` operation except `day_of_week`.
    DateCalculation { expression: String, value: String },
    /// From `run_python`. The printed text can contain source text, so it is stored only as the last
    /// `printed_line_count` lines of the output. A line count stays valid when a deletion redacts the output.
    Python { printed_line_count: usize },
}

/// The parts of one source that a tool call showed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourcePassages {
    pub source_number: u32,
    pub snapshot_id: u32,
    pub spans: Vec<Span>,
}

/// Returns the text that [`ToolDetails::Python`] refers to in `tool_output`.
pub fn extract_printed_text(tool_output: &str, printed_line_count: usize) -> String {
    let lines: Vec<&str> = tool_output.lines().map(|line| line.trim_prefix(QUOTED_LINE_PREFIX)).collect();
    lines[lines.len().saturating_sub(printed_line_count)..].join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extracts_only_the_printed_lines() {
        let output = "rows: all 2 rows of [1]\n> 12\n> \n> > nested";
        assert_eq!(extract_printed_text(output, 3), "12\n\n> nested");
        assert_eq!(extract_printed_text("It printed nothing.", 0), "");
    }

    #[test]
    fn tolerates_a_line_count_beyond_the_output() {
        assert_eq!(extract_printed_text("> 12", usize::MAX), "12");
    }
}
