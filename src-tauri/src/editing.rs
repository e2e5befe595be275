//! Handlers that edit an answer and review its claims.

use footnote_domain::{AnswerContent, Evidence, SourceSelection, Turn, TurnUpdate};
use footnote_engine::{EditInput, Frontend};
use tauri::{WebviewWindow, ipc::Channel};

use crate::engine::{Result, call_engine, get_engine};

pub async fn load_answer_content(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
) -> Result<AnswerContent> {
    call_engine(&window, move |engine| engine.load_answer_content(&conversation_id, turn_index)).await
}

pub async fn load_original_answer(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
) -> Result<AnswerContent> {
    call_engine(&window, move |engine| engine.load_original_answer(&conversation_id, turn_index)).await
}

pub async fn save_edit_draft(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
    draft: Option<AnswerContent>,
) -> Result<()> {
    call_engine(&window, move |engine| engine.save_edit_draft(&conversation_id, turn_index, draft.as_ref())).await
}

pub async fn edit_answer(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
    content: AnswerContent,
) -> Result<Turn> {
    call_engine(&window, move |engine| engine.edit_answer(&conversation_id, turn_index, EditInput::Content(content)))
        .await
}

pub async fn restore_original_answer(window: WebviewWindow, conversation_id: String, turn_index: u32) -> Result<Turn> {
    call_engine(&window, move |engine| engine.edit_answer(&conversation_id, turn_index, EditInput::Original)).await
}

pub async fn judge_edited_claims(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
    on_update: Channel<TurnUpdate>,
) -> Result<Turn> {
    let forward_update = move |update| _ = on_update.send(update);
    get_engine(&window).await?.judge_edited_claims(&conversation_id, turn_index, Frontend::Window, forward_update).await
}

pub async fn review_claim(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
    claim_index: u32,
    note: Option<String>,
) -> Result<Turn> {
    call_engine(&window, move |engine| engine.review_claim(&conversation_id, turn_index, claim_index, note.as_deref()))
        .await
}

pub async fn locate_source_selection(
    window: WebviewWindow,
    conversation_id: String,
    selection: SourceSelection,
) -> Result<Evidence> {
    call_engine(&window, move |engine| engine.locate_source_selection(&conversation_id, &selection)).await
}
