//! Exports one turn or a whole conversation in the requested format.

use std::collections::BTreeMap;

use footnote_domain::{
    AppError, EngineError, ExportError, ExportFormat, ExportPreview, ExportRequest, LogEntry, StorageError, Turn,
};
use footnote_export::{Reference, Report};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::{
    Result,
    engine::Engine,
    files::{ExportFile, build_file_name},
    path_redaction::redact_local_paths,
    table_views::{apply_row_orders, collect_figures},
    trace::build_trace,
    turn_view::find_turn_range,
};

/// The `format` field of a JSON export. Replay rejects files with a higher version.
pub const JSON_FORMAT_VERSION: u32 = 1;

/// One document in two representations, for the clipboard and the printer.
pub struct RichText {
    pub html: String,
    pub plain_text: String,
}

impl Engine {
    pub fn export_conversation(&self, request: &ExportRequest) -> Result<ExportFile> {
        let turns = self.load_requested_turns(request)?;
        if request.citations.is_some() && !request.format.is_document() {
            return Err(ExportError::StyleWithoutDocument.into());
        }
        let (mut title, mut warnings) = (turns[0].question.clone(), Vec::new());
        let mut render_report = |render: fn(&Report) -> Vec<u8>| -> Result<Vec<u8>> {
            let report = build_report(&turns, request)?;
            let bytes = render(&report);
            if request.citations.is_some() {
                (title, warnings) = (report.title, report.warnings);
            }
            Ok(bytes)
        };
        let (extension, bytes) = match request.format {
            ExportFormat::Docx => ("docx", render_report(Report::to_docx)?),
            ExportFormat::Html => ("html", render_report(|report| report.to_html().into())?),
            ExportFormat::Ris => ("ris", footnote_export::render_ris(&collect_references(&turns)?).into()),
            ExportFormat::Bib => ("bib", footnote_export::render_bibtex(&collect_references(&turns)?).into()),
            ExportFormat::Json => ("json", self.render_json(&request.conversation_id, &turns)?.into()),
            ExportFormat::Csv => {
                let table_index = request.table_index.unwrap_or_default() as usize;
                ("csv", footnote_export::render_csv(&turns, table_index).ok_or(ExportError::TableNotFound)?)
            }
            ExportFormat::Xlsx => {
                let table_index = request.table_index.map(|index| index as usize);
                ("xlsx", footnote_export::render_xlsx(&turns, table_index, &TimeZone::system())?)
            }
            ExportFormat::Md
            | ExportFormat::Apa
            | ExportFormat::Mla
            | ExportFormat::Chicago
            | ExportFormat::Vancouver => ("md", render_report(|report| report.to_markdown().into())?),
        };
        Ok(ExportFile { file_name: build_file_name(&title, extension), extension, bytes, warnings })
    }

    /// Renders the reference list if `request.format` is a citation style, and the full document otherwise.
    pub fn render_rich_text(&self, request: &ExportRequest) -> Result<RichText> {
        let report = build_report(&self.load_requested_turns(request)?, request)?;
        Ok(RichText { html: report.to_html_body(), plain_text: report.to_plain_text() })
    }

    /// Shows Word, HTML and a reference list as HTML, and any other format as the text of its file.
    pub fn preview_export(&self, request: &ExportRequest) -> Result<ExportPreview> {
        if !request.format.is_document() && request.format.get_reference_style().is_none() {
            let ExportFile { file_name, bytes, warnings, .. } = self.export_conversation(request)?;
            let content = String::from_utf8_lossy(&bytes).into();
            return Ok(ExportPreview { title: file_name, content, is_html: false, warnings });
        }
        let report = build_report(&self.load_requested_turns(request)?, request)?;
        let is_html = request.format != ExportFormat::Md;
        let content = if is_html { report.to_html_body() } else { report.to_markdown() };
        Ok(ExportPreview { title: report.title, content, is_html, warnings: report.warnings })
    }

    /// Returns at least one turn.
    fn load_requested_turns(&self, request: &ExportRequest) -> Result<Vec<Turn>> {
        let mut turns = self.get_conversation(&request.conversation_id)?.turns;
        turns.retain(|turn| request.turn_index.is_none_or(|turn_index| turn_index == turn.index));
        // Only the window uses the typed values, and they would not follow the rows.
        turns.iter_mut().for_each(|turn| turn.tables.clear());
        // JSON is the record for replay, so it keeps the order in which the answer was written.
        if request.format != ExportFormat::Json {
            apply_row_orders(&mut turns, request.table_views.as_deref().unwrap_or_default())?;
        }
        if turns.is_empty() { Err(EngineError::TurnNotFound.into()) } else { Ok(turns) }
    }

    /// Includes each turn's trace and log and the snapshots of its sources, so that the file can be replayed alone.
    fn render_json(&self, conversation_id: &str, turns: &[Turn]) -> Result<String> {
        let log = self.history.load_log(conversation_id)?;
        let mut snapshots = BTreeMap::new();
        let mut turn_objects = Vec::new();
        for turn in turns {
            turn_objects.push(build_turn_json(turn, &log)?);
            for source in &turn.sources {
                match self.history.load_snapshot(conversation_id, source.snapshot_id) {
                    // One lost snapshot does not prevent the export of everything else.
                    Err(AppError::Storage(StorageError::SnapshotNotFound)) => {}
                    document => _ = snapshots.insert(source.snapshot_id, document?),
                }
            }
        }
        let mut export = json!({
            "format": JSON_FORMAT_VERSION,
            "conversation": conversation_id,
            "turns": turn_objects,
            "copies": snapshots,
        });
        redact_local_paths(&mut export, &log);
        Ok(format!("{export}\n"))
    }
}

fn build_turn_json(turn: &Turn, log: &[LogEntry]) -> Result<Value> {
    let turn_range = find_turn_range(log, turn.index)?;
    let turn_entries = log.iter().enumerate().filter(|(entry_index, entry)| match entry.event.get_turn_index() {
        Some(turn_index) => turn_index == turn.index,
        None => turn_range.contains(entry_index),
    });
    let mut object = json!(turn);
    object["markdown"] = json!(footnote_markdown::render_markdown(&turn.answer));
    object["steps"] = json!(build_trace(log, turn.index, turn_range.clone()));
    object["log"] = turn_entries.map(|(_, entry)| json!(entry)).collect();
    Ok(object)
}

fn build_report(turns: &[Turn], request: &ExportRequest) -> Result<Report> {
    let time_zone = TimeZone::system();
    if let Some(style) = request.format.get_reference_style() {
        return footnote_export::build_reference_list(&collect_references(turns)?, style);
    }
    let mut report = match request.citations {
        Some(style) => {
            let references = Reference::collect_cited(turns, &time_zone);
            let title = request.title.as_deref().unwrap_or_default();
            footnote_export::build_hand_in_report(turns, &references, style, title)?
        }
        None => footnote_export::build_evidence_report(turns, &time_zone),
    };
    report.figures = collect_figures(turns, request.table_views.as_deref().unwrap_or_default())?;
    Ok(report)
}

/// Fails if `turns` cite no source.
fn collect_references(turns: &[Turn]) -> Result<Vec<Reference<'_>>> {
    let references = Reference::collect_cited(turns, &TimeZone::system());
    if references.is_empty() { Err(ExportError::NoCitedSources.into()) } else { Ok(references) }
}
