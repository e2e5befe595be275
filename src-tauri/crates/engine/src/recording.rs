//! The input of a replay: a conversation's log and source snapshots, loaded from the history or from a JSON export.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    sync::Arc,
};

use footnote_agent::answer_edit::{EditInput, check_edit};
use footnote_domain::{
    AnswerEdit, Document, EngineError, Event, LogEntry, Source, Span, backfill_tool_details, find_answer_versions,
};
use serde::Deserialize;

use crate::{
    Result,
    engine::Engine,
    event_sink::TurnEventSink,
    export::JSON_FORMAT_VERSION,
    turn_view::{find_turn_range, list_shown_sources},
};

/// Exclusive upper bound for the source numbers in a file.
const SOURCE_NUMBER_LIMIT: u32 = 100_000;

pub struct Recording {
    pub(crate) log: Vec<LogEntry>,
    /// Keyed by snapshot id.
    pub(crate) snapshots: BTreeMap<u32, Document>,
}

/// Parsed before `JsonExport`, whose other fields may differ in a newer format.
#[derive(Deserialize)]
struct FormatHeader {
    #[serde(rename = "format")]
    format_version: u32,
}

#[derive(Deserialize)]
struct JsonExport {
    turns: Vec<ExportedTurn>,
    #[serde(rename = "copies")]
    snapshots: BTreeMap<u32, Document>,
}

#[derive(Deserialize)]
struct ExportedTurn {
    sources: Vec<Source>,
    log: Vec<LogEntry>,
}

impl Recording {
    /// Snapshots that cannot be loaded are omitted.
    pub fn from_history(engine: &Engine, conversation_id: &str) -> Result<Self> {
        // Reports an unknown `conversation_id`, for which `load_log` would return an empty log.
        engine.history.get_summary(conversation_id)?;
        let log = engine.history.load_log(conversation_id)?;
        let snapshot_ids: BTreeSet<u32> = list_shown_sources(&log).map(|source| source.snapshot_id).collect();
        let snapshots = snapshot_ids
            .into_iter()
            .filter_map(|id| Some((id, engine.history.load_snapshot(conversation_id, id).ok()?)))
            .collect();
        Ok(Self { log, snapshots })
    }

    /// Loads a problem report or the output of `export --format json`.
    pub fn from_file(path: &Path) -> Result<Self> {
        let format_path = || path.display().to_string();
        let build_read_error = |cause: String| EngineError::RecordingReadFailed { path: format_path(), cause };
        let bytes = fs::read(path).map_err(|error| build_read_error(error.kind().to_string()))?;
        let FormatHeader { format_version } =
            serde_json::from_slice(&bytes).map_err(|error| build_read_error(error.to_string()))?;
        if format_version > JSON_FORMAT_VERSION {
            return Err(EngineError::RecordingVersionUnsupported { path: format_path() }.into());
        }
        let JsonExport { turns, snapshots } =
            serde_json::from_slice(&bytes).map_err(|error| build_read_error(error.to_string()))?;
        let mut log: Vec<LogEntry> =
            (0..).zip(turns).flat_map(|(turn_index, turn)| turn.into_log(turn_index)).collect();
        backfill_tool_details(&mut log);

        let recording = Self { log, snapshots };
        if !recording.has_valid_sources() {
            return Err(EngineError::RecordingSourcesInvalid { path: format_path() }.into());
        }
        Ok(recording)
    }

    /// Checks `input` as a new version of the answer of turn `turn_index`, against the sources that this turn could use.
    pub(crate) fn check_edit(&self, turn_index: u32, input: EditInput) -> Result<AnswerEdit> {
        let turn_range = find_turn_range(&self.log, turn_index)?;
        let event_sink = TurnEventSink::from_recording(self.log[..turn_range.end].into(), self.snapshots.clone());
        check_edit(Arc::new(event_sink), &find_answer_versions(&self.log, turn_index), input)
    }

    /// A file is untrusted input, and the claim check would panic when slicing a snapshot with an invalid span.
    fn has_valid_sources(&self) -> bool {
        let has_valid_parts =
            |document: &Document| document.parts.iter().all(|part| is_valid_span(document, &part.span));
        self.snapshots.values().all(has_valid_parts) && self.log.iter().all(|entry| self.is_valid_event(&entry.event))
    }

    fn is_valid_event(&self, event: &Event) -> bool {
        let Event::SourceShown { source, shown_spans } = event else { return true };
        let contains_spans = |document| shown_spans.iter().all(|span| is_valid_span(document, span));
        (1..SOURCE_NUMBER_LIMIT).contains(&source.number)
            && self.snapshots.get(&source.snapshot_id).is_none_or(contains_spans)
    }
}

/// Whether `span` is within the text of `document` and on character boundaries.
fn is_valid_span(document: &Document, span: &Span) -> bool {
    document.text.get(span.clone()).is_some()
}

impl ExportedTurn {
    /// Returns the log of this turn as turn `new_turn_index` of a recording. A turn that was exported alone had another
    /// index in its conversation, and may cite sources that only the omitted turns showed. A `SourceShown` event is
    /// inserted for each such source.
    fn into_log(self, new_turn_index: u32) -> Vec<LogEntry> {
        let Self { mut sources, mut log } = self;
        for entry in &mut log {
            entry.event.set_turn_index(new_turn_index);
        }
        if new_turn_index == 0 {
            sources.retain(|source| list_shown_sources(&log).all(|shown_source| shown_source.number != source.number));
            let source_entries = sources.into_iter().map(|source| LogEntry {
                elapsed_ms: 0,
                agent_id: 0,
                event: Event::SourceShown { source, shown_spans: Vec::new() },
            });
            // `TurnStarted` must remain the first entry.
            let insert_index = log.len().min(1);
            log.splice(insert_index..insert_index, source_entries);
        }
        log
    }
}
