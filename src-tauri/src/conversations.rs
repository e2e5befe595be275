//! Handlers that run turns, and that read and modify the history.

use footnote_domain::{
    AskRequest, Conversation, ConversationPage, ConversationPatch, DesktopNotification, MemoryRecord, OriginalQuery,
    OriginalView, SnapshotPage, SnapshotQuery, TraceStep, Turn, TurnInput, TurnUpdate,
};
use footnote_engine::Frontend;
use tauri::{Manager, WebviewWindow, ipc::Channel};

use crate::{
    attachments::AttachmentAllowlist,
    engine::{Result, call_engine, get_engine, to_task_error},
    window::notify_if_unfocused,
};

pub async fn ask_question(window: WebviewWindow, request: AskRequest, on_update: Channel<TurnUpdate>) -> Result<()> {
    let engine = get_engine(&window).await?;
    window.state::<AttachmentAllowlist>().validate_attachments(&request.attachments)?;
    let forward_update = move |update| {
        let notification = select_notification(&update);
        // Sending fails only if the window has closed. The turn is saved regardless.
        on_update.send(update).ok();
        if let Some(notification) = notification {
            notify_if_unfocused(&window, notification);
        }
    };
    // A separate task converts a panic into an error. Without it, the window's promise would never settle.
    let task =
        tauri::async_runtime::spawn(
            async move { engine.ask_question(request, Frontend::Window, forward_update).await },
        );
    task.await.map_err(to_task_error)?.map(drop)
}

fn select_notification(update: &TurnUpdate) -> Option<DesktopNotification> {
    match update {
        TurnUpdate::Ended { .. } => Some(DesktopNotification::TurnEnded),
        TurnUpdate::Prompt { prompt: Some(_) } => Some(DesktopNotification::InputRequested),
        _ => None,
    }
}

pub async fn stop_turn(window: WebviewWindow, conversation_id: String) -> Result<()> {
    get_engine(&window).await?.stop_turn(&conversation_id);
    Ok(())
}

pub async fn send_turn_input(window: WebviewWindow, conversation_id: String, input: TurnInput) -> Result<()> {
    get_engine(&window).await?.send_turn_input(&conversation_id, input)
}

pub async fn double_check_turn(
    window: WebviewWindow,
    conversation_id: String,
    turn_index: u32,
    on_update: Channel<TurnUpdate>,
) -> Result<Turn> {
    let forward_update = move |update| _ = on_update.send(update);
    get_engine(&window).await?.double_check_turn(&conversation_id, turn_index, Frontend::Window, forward_update).await
}

pub async fn list_conversations(window: WebviewWindow, query: String, limit: usize) -> Result<ConversationPage> {
    call_engine(&window, move |engine| engine.search_conversations(&query, limit)).await
}

pub async fn preload_search_index(window: WebviewWindow) -> Result<()> {
    let engine = get_engine(&window).await?;
    tauri::async_runtime::spawn_blocking(move || engine.preload_search_index());
    Ok(())
}

pub async fn get_conversation(window: WebviewWindow, conversation_id: String) -> Result<Conversation> {
    call_engine(&window, move |engine| engine.get_conversation(&conversation_id)).await
}

pub async fn update_conversation(
    window: WebviewWindow,
    conversation_id: String,
    patch: ConversationPatch,
) -> Result<()> {
    call_engine(&window, move |engine| engine.update_conversation(&conversation_id, patch)).await
}

pub async fn delete_conversations(window: WebviewWindow, mut conversation_ids: Vec<String>) -> Result<()> {
    call_engine(&window, move |engine| {
        conversation_ids.retain(|id| engine.has_conversation(id));
        engine.delete_conversations(&conversation_ids)
    })
    .await
}

pub async fn get_trace(window: WebviewWindow, conversation_id: String, turn_index: u32) -> Result<Vec<TraceStep>> {
    call_engine(&window, move |engine| engine.get_trace(&conversation_id, turn_index)).await
}

pub async fn get_snapshot_page(
    window: WebviewWindow,
    conversation_id: String,
    query: SnapshotQuery,
) -> Result<SnapshotPage> {
    call_engine(&window, move |engine| engine.get_snapshot_page(&conversation_id, query)).await
}

pub async fn get_original_view(
    window: WebviewWindow,
    conversation_id: String,
    query: OriginalQuery,
) -> Result<Option<OriginalView>> {
    call_engine(&window, move |engine| engine.get_original_view(&conversation_id, &query)).await
}

pub async fn search_memories(window: WebviewWindow, query: String, limit: usize) -> Result<Vec<MemoryRecord>> {
    call_engine(&window, move |engine| engine.search_memories(&query, limit)).await
}
