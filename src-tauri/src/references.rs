//! Handlers that list, correct and look up references.

use footnote_domain::{ReferenceRecord, ReferenceView};
use tauri::WebviewWindow;

use crate::engine::{Result, call_engine, get_engine};

pub async fn list_references(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: Option<u32>,
) -> Result<Vec<ReferenceView>> {
    call_engine(&window, move |engine| engine.list_references(&conversation_id, turn_index)).await
}

pub async fn get_reference(
    window: WebviewWindow,
    conversation_id: String,
    source_number: u32,
) -> Result<ReferenceView> {
    call_engine(&window, move |engine| engine.get_reference(&conversation_id, source_number)).await
}

pub async fn correct_reference(
    window: WebviewWindow,
    conversation_id: String,
    source_number: u32,
    record: Option<ReferenceRecord>,
) -> Result<()> {
    call_engine(&window, move |engine| engine.correct_reference(&conversation_id, source_number, record)).await
}

pub async fn look_up_doi(
    window: WebviewWindow,
    conversation_id: String,
    source_number: u32,
    doi: String,
) -> Result<ReferenceRecord> {
    get_engine(&window).await?.look_up_doi(&conversation_id, source_number, &doi).await
}
