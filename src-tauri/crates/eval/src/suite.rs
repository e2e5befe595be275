//! Loads and validates a suite of cases from TOML, JSON Lines, or a CSV file such as SimpleQA's.

use std::path::Path;

use footnote_domain::InvalidFileReason;
use footnote_engine::Result;
use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use crate::files::{build_file_error, build_read_error, has_extension, read_json_lines, read_text};

const CSV_DELIMITERS: [u8; 3] = *b",;\t";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(skip)]
    pub(crate) name: String,
    #[serde(rename = "case", default)]
    pub(crate) cases: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub id: String,
    pub question: String,
    /// Whether the case continues the conversation of the previous case.
    #[serde(rename = "follows")]
    pub is_follow_up: bool,
    /// If `None`, tool selection is not scored.
    #[serde(rename = "tools")]
    pub expected_tools: Option<Vec<String>>,
    #[serde(rename = "may_use")]
    pub optional_tools: Vec<String>,
    /// Used only by the judge if the case has `required_patterns` or `forbidden_patterns`.
    #[serde(rename = "answer")]
    pub reference_answer: Option<String>,
    /// Accepted alternatives to `reference_answer`.
    pub aliases: Vec<String>,
    #[serde(rename = "holds")]
    pub required_patterns: Vec<Pattern>,
    #[serde(rename = "lacks")]
    pub forbidden_patterns: Vec<Pattern>,
    pub supporting_titles: Vec<String>,
}

/// A case-insensitive regular expression.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Regex);

impl Pattern {
    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(pattern: String) -> std::result::Result<Self, Self::Error> {
        RegexBuilder::new(&pattern).case_insensitive(true).build().map(Self)
    }
}

/// A row of a JSON Lines suite. Unknown fields are ignored, because public data sets have additional ones.
#[derive(Deserialize)]
struct DatasetRow {
    #[serde(default)]
    id: String,
    #[serde(alias = "problem")]
    question: String,
    answer: String,
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(default)]
    supporting_titles: Vec<String>,
}

impl From<DatasetRow> for Case {
    fn from(DatasetRow { id, question, answer, aliases, supporting_titles }: DatasetRow) -> Self {
        Self { id, question, reference_answer: Some(answer), aliases, supporting_titles, ..Self::default() }
    }
}

impl Suite {
    pub fn load_builtin() -> Result<Self> {
        Self::from_toml(include_str!("../suite.toml"), Path::new("shipped"))
    }

    /// The extension of `path` selects the format. Anything but `toml` and `csv` is parsed as JSON Lines.
    pub fn from_file(path: &Path) -> Result<Self> {
        if has_extension(path, "toml") {
            return Self::from_toml(&read_text(path)?, path);
        }
        let cases = if has_extension(path, "csv") {
            parse_csv_cases(&read_text(path)?)
                .ok_or_else(|| build_file_error(path, InvalidFileReason::MissingColumns))?
        } else {
            read_json_lines::<DatasetRow>(path)?.into_iter().map(Case::from).collect()
        };
        Self::from_cases(cases, path)
    }

    pub fn truncate_cases(&mut self, max_cases: usize) {
        self.cases.truncate(max_cases);
    }

    fn from_toml(text: &str, path: &Path) -> Result<Self> {
        let suite: Self = toml::from_str(text).map_err(|error| build_read_error(path, error))?;
        Self::from_cases(suite.cases, path)
    }

    /// Validates `cases` and numbers those without an id from 1. `path` names the suite, in errors too.
    fn from_cases(mut cases: Vec<Case>, path: &Path) -> Result<Self> {
        if cases.is_empty() {
            return Err(build_file_error(path, InvalidFileReason::NoCases));
        }
        for (case_index, case) in cases.iter_mut().enumerate() {
            if case.id.is_empty() {
                case.id = (case_index + 1).to_string();
            }
            if case.question.trim().is_empty() {
                return Err(build_file_error(path, InvalidFileReason::MissingQuestion { case_id: case.id.clone() }));
            }
            case.reference_answer.take_if(|answer| answer.trim().is_empty());
            for tool_name in case.expected_tools.iter().flatten().chain(&case.optional_tools) {
                footnote_engine::validate_tool_name(tool_name)
                    .map_err(|cause| build_file_error(path, InvalidFileReason::UnknownTool { cause }))?;
            }
        }
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), cases })
    }
}

/// Tries each of `CSV_DELIMITERS`. Returns `None` if none yields a header row with a question and an answer column.
fn parse_csv_cases(text: &str) -> Option<Vec<Case>> {
    CSV_DELIMITERS.into_iter().find_map(|delimiter| parse_delimited_cases(text, delimiter))
}

/// Skips empty rows, and rows above the header such as a title.
fn parse_delimited_cases(text: &str, delimiter: u8) -> Option<Vec<Case>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let mut rows = builder.from_reader(text.as_bytes()).into_records().flatten();
    let (question_column, answer_column) = rows.find_map(|row| {
        let find_column = |header: &str| row.iter().position(|cell| cell.eq_ignore_ascii_case(header));
        find_column("problem").or_else(|| find_column("question")).zip(find_column("answer"))
    })?;
    let cases = rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(|row| Case {
        question: row.get(question_column).unwrap_or_default().into(),
        reference_answer: row.get(answer_column).map(Into::into),
        ..Case::default()
    });
    Some(cases.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_csv_with_any_delimiter_column_order_or_preamble() {
        for text in [
            "metadata,problem,answer\n\"{'a': 1, 'b': 2}\",\"Who, then?\",Ada\n",
            "My questions\r\n\r\nAnswer;Question\r\n;\r\nAda ;Who, then?\r\n",
            "PROBLEM\tanswer\nWho, then?\tAda",
        ] {
            let cases = parse_csv_cases(text).unwrap();
            let actual: Vec<_> =
                cases.iter().map(|case| (case.question.as_str(), case.reference_answer.as_deref())).collect();
            assert_eq!(actual, [("Who, then?", Some("Ada"))]);
        }
    }

    #[test]
    fn reports_unknown_key_unknown_tool_and_invalid_pattern() {
        for (line, expected_text) in [
            ("hold = ['x']", "unknown field `hold`"),
            ("tools = ['serch']", "no tool “serch”"),
            ("holds = ['(']", "unclosed"),
        ] {
            let text = format!("[[case]]\nquestion = 'Why?'\n{line}");
            let message = Suite::from_toml(&text, Path::new("suite.toml")).err().unwrap().to_string();
            assert!(message.contains(expected_text), "{message:?} does not contain {expected_text:?}");
        }
    }
}
