//! File attachments. The web view can attach only paths that the user selected in a dialog or dropped on the window.

use std::path::PathBuf;

use footnote_domain::{Attachment, AttachmentEntry, ConsentGrant, ContentHash, DesktopError};
use footnote_protocol::{DragEvent, PendingAttachment};
use parking_lot::Mutex;
use tauri::{DragDropEvent, Manager, WebviewWindow, Window, WindowEvent, ipc::Channel};

use crate::{
    desktop::create_file_dialog,
    engine::{Result, call_engine, run_blocking},
};

#[derive(Default)]
pub struct AttachmentAllowlist(Mutex<Vec<Attachment>>);

impl AttachmentAllowlist {
    /// Allows none of `paths` if any of them cannot be resolved.
    fn allow_paths(&self, paths: &[PathBuf]) -> Result<Vec<PendingAttachment>> {
        let attachments =
            paths.iter().map(|path| footnote_engine::resolve_attachment(path)).collect::<Result<Vec<_>>>()?;
        self.0.lock().extend_from_slice(&attachments);
        let to_pending = |attachment: Attachment| PendingAttachment { name: attachment.get_display_name(), attachment };
        Ok(attachments.into_iter().map(to_pending).collect())
    }

    /// Fails if one of `attachments` is a path that is not in the allowlist. Pasted text and the guide always pass.
    pub fn validate_attachments(&self, attachments: &[Attachment]) -> Result<()> {
        let allowlist = self.0.lock();
        for attachment in attachments {
            if matches!(attachment, Attachment::Path { .. }) && !allowlist.contains(attachment) {
                return Err(DesktopError::AttachmentNotAllowed { name: attachment.get_display_name() }.into());
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct DragSubscription(Mutex<Option<Channel<DragEvent>>>);

pub async fn pick_attachments(window: WebviewWindow, pick_directories: bool) -> Result<Vec<PendingAttachment>> {
    run_blocking(move || {
        let selection = if pick_directories {
            create_file_dialog(&window, "Choose a folder").blocking_pick_folders()
        } else {
            create_file_dialog(&window, "Choose files").blocking_pick_files()
        };
        let paths: Vec<PathBuf> = selection.into_iter().flatten().filter_map(|path| path.into_path().ok()).collect();
        window.state::<AttachmentAllowlist>().allow_paths(&paths)
    })
    .await
}

pub async fn subscribe_to_drag_events(window: WebviewWindow, on_event: Channel<DragEvent>) -> Result<()> {
    *window.state::<DragSubscription>().0.lock() = Some(on_event);
    Ok(())
}

/// Sends a drag event to the web view. Dropped paths are added to the allowlist first.
pub fn forward_drag_event(window: &Window, event: &WindowEvent) {
    let WindowEvent::DragDrop(native_event) = event else { return };
    let drag_event = match native_event {
        DragDropEvent::Enter { paths, .. } if !paths.is_empty() => DragEvent::Over,
        DragDropEvent::Leave => DragEvent::Left,
        DragDropEvent::Drop { paths, .. } => match window.state::<AttachmentAllowlist>().allow_paths(paths) {
            Ok(files) => DragEvent::Dropped { files },
            Err(error) => DragEvent::Refused { error },
        },
        _ => return,
    };
    if let Some(channel) = &*window.state::<DragSubscription>().0.lock() {
        channel.send(drag_event).ok();
    }
}

pub async fn open_attachment(window: WebviewWindow, conversation_id: String, source_number: u32) -> Result<()> {
    call_engine(&window, move |engine| {
        let path = engine.get_attachment_path(&conversation_id, source_number)?;
        tauri_plugin_opener::open_path(&path, None::<&str>)
            .map_err(|_| DesktopError::OpenFileFailed { path: path.display().to_string() }.into())
    })
    .await
}

pub async fn list_attachments(window: WebviewWindow, conversation_id: String) -> Result<Vec<AttachmentEntry>> {
    call_engine(&window, move |engine| engine.list_attachments(&conversation_id)).await
}

pub async fn remove_attachment(
    window: WebviewWindow,
    conversation_id: String,
    attachment_id: ContentHash,
) -> Result<()> {
    call_engine(&window, move |engine| engine.remove_attachment(&conversation_id, attachment_id)).await
}

pub async fn list_consent_grants(window: WebviewWindow) -> Result<Vec<ConsentGrant>> {
    call_engine(&window, |engine| Ok(engine.list_consent_grants())).await
}

pub async fn withdraw_consent(window: WebviewWindow, attachment_id: ContentHash, host: String) -> Result<()> {
    call_engine(&window, move |engine| engine.withdraw_consent(attachment_id, &host)).await
}
