//! [`Redaction`]: removes one recalled source from the log and the memory records of the conversation that recalled it.
//!
//! For a public page, the recalled text is removed from the evidence and from what was sent to a model. For a user's
//! file or pasted text, the source's name and URL are removed too, and so are verbatim copies in answers, notes and
//! egress descriptions. What the user typed is never changed.
//!
//! Records are edited as JSON values, so that one that this version cannot deserialize is redacted too.

use std::{cmp::Reverse, collections::BTreeSet};

use footnote_domain::{
    CitedPassage, Event, LogEntry, Publication, Source, StorageLabel, format_short_name, normalize_whitespace,
};
use serde_json::{Map, Value, json};

use crate::{
    codec::{Records, decode_value, encode_value},
    keys::{LOG_PREFIX, MEMORY_PREFIX},
};

/// A shorter line or title may occur by coincidence, so it is replaced only in text that was sent to a model, and only
/// as a whole word.
const MIN_DISTINCTIVE_BYTES: usize = 16;
/// The fields whose strings are not free text, or quote another source.
#[rustfmt::skip]
const PRESERVED_FIELDS: [&str; 22] = [
    "align", "at", "caveats", "code", "day", "event", "fetched", "heads", "id", "mode", "model", "modified",
    "published", "quote", "ruling", "seen", "status", "stop", "system", "tools", "type", "verdict",
];

pub struct Redaction {
    /// The snapshots that hold the recalled text.
    pub snapshot_ids: BTreeSet<u32>,
    /// The number of the recalled source.
    source_number: Option<u32>,
    /// The recalled source, if its identity is removed too.
    private_source: Option<Source>,
    /// The strings to replace in text that was sent to a model, longest first.
    model_input_patterns: Vec<String>,
    /// The strings to replace in all other generated text, longest first.
    output_patterns: Vec<String>,
}

impl Redaction {
    /// `records` are those of the conversation that recalled `lines` into snapshot `snapshot_id`. `None` if that
    /// snapshot is not a recalled one, as when the recall was recorded for a diverged version of the conversation.
    pub fn from_recall(records: &Records, snapshot_id: u32, lines: &[String]) -> Option<Self> {
        let log_values = records.iter().filter(|(key, _)| key.starts_with(LOG_PREFIX));
        let sources: Vec<Source> = log_values
            .filter_map(|(_, bytes)| match decode_value::<LogEntry>(bytes).ok()?.event {
                Event::SourceShown { source, .. } => Some(source),
                _ => None,
            })
            .collect();
        let mut snapshot_sources = sources.iter().filter(|source| source.snapshot_id == snapshot_id).peekable();
        let is_shown = snapshot_sources.peek().is_some();
        let recalled_source = snapshot_sources.find(|source| source.is_recalled());
        if is_shown && recalled_source.is_none() {
            return None;
        }

        let mut snapshot_ids = BTreeSet::from([snapshot_id]);
        let mut has_own_copy = false;
        for source in sources.iter().filter(|source| recalled_source.is_some_and(|other| other.url == source.url)) {
            if source.is_recalled() {
                snapshot_ids.insert(source.snapshot_id);
            } else {
                has_own_copy |= source.snapshot_id != snapshot_id && source.origin.is_from_user();
            }
        }
        // A conversation to which the file was attached as well keeps its name. A source that an interrupted deletion
        // has already redacted has no name left, and its placeholders must not become patterns.
        let has_name =
            |source: &&Source| source.origin.is_from_user() && source.site != StorageLabel::Redacted.to_string();
        let private_source = recalled_source.filter(has_name).filter(|_| !has_own_copy).cloned();

        // An excerpt or an answer can have a single sentence of a line.
        let sentences = lines.iter().flat_map(|line| line.split_inclusive(['.', '!', '?', '。'])).map(str::trim);
        let mut model_input_patterns = lines.to_vec();
        model_input_patterns.extend(sentences.filter(|sentence| is_distinctive(sentence)).map(String::from));
        let mut output_patterns = Vec::new();
        if let Some(source) = &private_source {
            model_input_patterns.push(source.title.clone());
            output_patterns.extend(model_input_patterns.iter().filter(|pattern| is_distinctive(pattern)).cloned());
            let names = list_source_names(source);
            model_input_patterns.extend_from_slice(&names);
            output_patterns.extend(names);
        }
        for patterns in [&mut model_input_patterns, &mut output_patterns] {
            patterns.retain(|pattern| !pattern.is_empty());
            patterns.sort_by_key(|pattern| Reverse(pattern.len()));
        }
        let source_number = recalled_source.map(|source| source.number);
        Some(Self { snapshot_ids, source_number, private_source, model_input_patterns, output_patterns })
    }

    /// Adds what the editor quoted from a private source, which can be any part of a sentence. The quotes are those of
    /// the edits in `records`, and of `draft_passages`.
    pub fn add_quote_patterns(&mut self, records: &Records, draft_passages: Vec<CitedPassage>) {
        if self.private_source.is_none() {
            return;
        }
        let log_values = records.iter().filter(|(key, _)| key.starts_with(LOG_PREFIX));
        let edit_passages = log_values.flat_map(|(_, bytes)| match decode_value::<LogEntry>(bytes) {
            Ok(LogEntry { event: Event::AnswerEdited { edit, .. }, .. }) => edit.passages,
            _ => Vec::new(),
        });
        let placeholder = StorageLabel::Redacted.to_string();
        let quotes: BTreeSet<String> = edit_passages
            .chain(draft_passages)
            .filter(|passage| self.snapshot_ids.contains(&passage.evidence.snapshot_id))
            .flat_map(|passage| passage.evidence.quote.lines().map(normalize_whitespace).collect::<Vec<_>>())
            .filter(|quote| quote.contains(char::is_alphanumeric) && !placeholder.contains(quote.as_str()))
            // The editor converts nested double quotation marks to single ones.
            .flat_map(|quote| [quote.replace('“', "‘").replace('”', "’"), quote])
            .collect();
        for patterns in [&mut self.model_input_patterns, &mut self.output_patterns] {
            patterns.extend(quotes.iter().cloned());
            patterns.sort_by_key(|pattern| Reverse(pattern.len()));
        }
    }

    /// Leaves the snapshot records unchanged. Idempotent.
    pub fn redact_records(&self, records: &mut Records) {
        for (key, bytes) in records {
            let is_log_entry = key.starts_with(LOG_PREFIX);
            if !is_log_entry && !key.starts_with(MEMORY_PREFIX) {
                continue;
            }
            let Ok(original_value) = decode_value::<Value>(bytes) else { continue };
            let mut value = original_value.clone();
            if is_log_entry {
                self.redact_judge_request(&mut value);
                self.redact_value(&mut value, self.select_patterns(bytes));
            } else if let Some(answer) = value.pointer_mut("/0/answer") {
                // The passages of a memory record are never recalled ones.
                self.redact_value(answer, &self.output_patterns);
            }
            if value != original_value {
                *bytes = encode_value(&value);
            }
        }
    }

    /// `draft` is a serialized `AnswerContent`.
    pub fn redact_edit_draft(&self, draft: &mut Value) {
        self.redact_value(draft, &self.output_patterns);
    }

    /// A request to the judge splits source text at other places than any pattern does, but starts each piece with the
    /// source's number, as `> (3.14) ` or `> (3) `.
    fn redact_judge_request(&self, entry: &mut Value) {
        let (Some(number), Some(Value::String(input))) = (self.source_number, entry.get_mut("input")) else { return };
        let redact_line = |line: &str| match line.strip_prefix("> (").and_then(|rest| rest.split_once(") ")) {
            Some((id, _)) if id.split('.').next() == Some(&number.to_string()) => {
                format!("> ({id}) {}", StorageLabel::Redacted)
            }
            _ => line.to_owned(),
        };
        *input = input.split('\n').map(redact_line).collect::<Vec<_>>().join("\n");
    }

    fn select_patterns(&self, entry_bytes: &[u8]) -> &[String] {
        match decode_value::<LogEntry>(entry_bytes).map(|entry| entry.event) {
            Ok(Event::TurnStarted { .. } | Event::GuidanceReceived { .. })
            | Ok(Event::SourceShown { .. } | Event::FileParsed { .. }) => &[],
            // The event type of an entry that fails to deserialize is unknown.
            Ok(
                Event::ToolCallFinished { .. } | Event::InstructionAdded { .. } | Event::AuxiliaryCallFinished { .. },
            )
            | Err(_) => &self.model_input_patterns,
            Ok(_) => &self.output_patterns,
        }
    }

    fn redact_value(&self, value: &mut Value, patterns: &[String]) {
        match value {
            Value::String(text) => patterns.iter().for_each(|pattern| replace_pattern(text, pattern)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_value(item, patterns)),
            Value::Object(fields) => {
                self.redact_source_fields(fields);
                for (name, field) in fields {
                    if name != "url" && !PRESERVED_FIELDS.contains(&name.as_str()) {
                        self.redact_value(field, patterns);
                    }
                }
            }
            _ => {}
        }
    }

    /// Uses the serialized field names of `Evidence` and `Source`.
    fn redact_source_fields(&self, fields: &mut Map<String, Value>) {
        let placeholder = json!(StorageLabel::Redacted.to_string());
        let is_recalled_snapshot =
            fields.get("copy").is_some_and(|id| self.snapshot_ids.iter().any(|other| id == other));
        if is_recalled_snapshot && fields.contains_key("quote") {
            fields.insert("quote".into(), placeholder.clone());
            fields.insert("heads".into(), json!([]));
        }
        let Some(source) = &self.private_source else { return };
        let is_correction = fields.get("event").is_some_and(|event| event == "reference_corrected");
        if is_correction && fields.get("source_number").is_some_and(|number| number == source.number) {
            fields.insert("record".into(), Value::Null);
        }
        if is_recalled_snapshot && fields.contains_key("title") {
            // The number keeps the URLs of two redacted sources distinct.
            fields.insert("url".into(), json!(format!("file:///deleted/{}", source.number)));
            fields.insert("title".into(), placeholder.clone());
            fields.insert("site".into(), placeholder);
            fields.insert("author".into(), Value::Null);
            fields.insert("published".into(), Value::Null);
            fields.insert("work".into(), json!(Publication::default()));
        }
    }
}

/// The spellings of the location of `source`. A tool's output writes a file's path with `Debug` escapes.
fn list_source_names(source: &Source) -> Vec<String> {
    let mut names = vec![source.url.to_string(), format_short_name(&source.url)];
    if source.get_web_url().is_none() {
        let quoted_site = format!("{:?}", source.site);
        names.extend([source.site.clone(), quoted_site.trim_prefix('"').trim_suffix('"').into()]);
    }
    // The egress log has the DOI if it was looked up.
    names.extend(source.publication.doi.clone());
    names
}

fn is_distinctive(pattern: &str) -> bool {
    pattern.len() >= MIN_DISTINCTIVE_BYTES
}

fn replace_pattern(text: &mut String, pattern: &str) {
    let is_word_character = |character: char| character.is_ascii_alphanumeric();
    let mut redacted_text = String::new();
    let mut copied_length = 0;
    for (start, _) in text.match_indices(pattern) {
        let end = start + pattern.len();
        let is_inside_word = text[..start].ends_with(is_word_character) || text[end..].starts_with(is_word_character);
        if is_distinctive(pattern) || !is_inside_word {
            redacted_text += &text[copied_length..start];
            redacted_text += &StorageLabel::Redacted.to_string();
            copied_length = end;
        }
    }
    if copied_length > 0 {
        *text = redacted_text + &text[copied_length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_redaction() -> Redaction {
        let source = json!({
            "n": 2, "url": "file:///will.txt", "title": "will.txt", "site": "will.txt", "origin": { "type": "file" },
            "work": Publication::default(), "fetched": "2026-01-01T00:00:00Z", "seen": "full", "extent": "",
            "caveats": [], "copy": 1,
        });
        Redaction {
            snapshot_ids: BTreeSet::from([1]),
            source_number: Some(2),
            private_source: Some(serde_json::from_value(source).unwrap()),
            model_input_patterns: Vec::new(),
            output_patterns: Vec::new(),
        }
    }

    #[test]
    fn removes_a_quoted_part_of_a_sentence() {
        let create_passage = |snapshot_id: u32, quote: &str| -> CitedPassage {
            let evidence =
                json!({ "n": 2, "copy": snapshot_id, "span": { "start": 0, "end": 1 }, "quote": quote, "heads": [] });
            serde_json::from_value(json!({ "citation_index": 0, "evidence": evidence })).unwrap()
        };
        let passages = vec![create_passage(1, "the house goes to Ann"), create_passage(5, "other source")];
        let edit = footnote_domain::AnswerEdit { passages, ..Default::default() };
        let entry = LogEntry { elapsed_ms: 0, agent_id: 0, event: Event::AnswerEdited { turn_index: 0, edit } };
        let records = Records::from([(format!("{LOG_PREFIX}0"), encode_value(&entry))]);
        let mut redaction = create_redaction();
        redaction.add_quote_patterns(&records, vec![create_passage(1, "PIN 4711")]);
        let mut draft = json!({ "text": "So the house goes to Ann, PIN 4711, other source" });
        redaction.redact_edit_draft(&mut draft);
        assert_eq!(draft["text"], "So (deleted), (deleted), other source");
    }

    #[test]
    fn removes_the_corrected_reference_of_a_private_source() {
        let redaction = create_redaction();
        for (source_number, is_removed) in [(2, true), (3, false)] {
            let mut event = json!(Event::ReferenceCorrected { source_number, record: Some(Box::default()) });
            redaction.redact_value(&mut event, &[]);
            assert_eq!(event["record"].is_null(), is_removed, "source {source_number}");
        }
    }

    #[test]
    fn replaces_a_short_pattern_only_as_a_whole_word() {
        let mut text = "notes, footnotes and \"notes\"".to_owned();
        replace_pattern(&mut text, "notes");
        assert_eq!(text, "(deleted), footnotes and \"(deleted)\"");
    }
}
