//! Handlers for projects and file lists.

use footnote_domain::{Attachment, AttachmentEntry, ContentHash, FileScope, LibraryPage, LibraryQuery, ProjectSummary};
use tauri::{Manager, WebviewWindow};

use crate::{
    attachments::AttachmentAllowlist,
    engine::{Result, call_engine},
};

pub async fn create_project(window: WebviewWindow, name: String) -> Result<ProjectSummary> {
    call_engine(&window, move |engine| engine.create_project(&name)).await
}

pub async fn rename_project(window: WebviewWindow, project_id: String, name: String) -> Result<()> {
    call_engine(&window, move |engine| engine.rename_project(&project_id, &name)).await
}

pub async fn dissolve_project(window: WebviewWindow, project_id: String) -> Result<()> {
    call_engine(&window, move |engine| engine.dissolve_project(&project_id)).await
}

pub async fn list_project_attachments(window: WebviewWindow, project_id: String) -> Result<Vec<AttachmentEntry>> {
    call_engine(&window, move |engine| engine.list_project_attachments(&project_id)).await
}

pub async fn add_project_attachments(
    window: WebviewWindow,
    project_id: String,
    attachments: Vec<Attachment>,
) -> Result<()> {
    window.state::<AttachmentAllowlist>().validate_attachments(&attachments)?;
    call_engine(&window, move |engine| engine.add_project_attachments(&project_id, attachments)).await
}

pub async fn share_attachment(
    window: WebviewWindow,
    conversation_id: String,
    attachment_id: ContentHash,
) -> Result<()> {
    call_engine(&window, move |engine| engine.share_attachment(&conversation_id, attachment_id)).await
}

pub async fn remove_project_attachment(
    window: WebviewWindow,
    project_id: String,
    attachment_id: ContentHash,
) -> Result<()> {
    call_engine(&window, move |engine| engine.remove_project_attachment(&project_id, attachment_id)).await
}

pub async fn list_files(window: WebviewWindow, scope: FileScope, query: LibraryQuery) -> Result<LibraryPage> {
    call_engine(&window, move |engine| engine.list_files(&scope, &query)).await
}

pub async fn start_reading_files(window: WebviewWindow, scope: FileScope, should_retry_failures: bool) -> Result<()> {
    call_engine(&window, move |engine| engine.start_reading_files(&scope, should_retry_failures)).await
}

pub async fn stop_reading_files(window: WebviewWindow, scope: FileScope) -> Result<()> {
    call_engine(&window, move |engine| engine.stop_reading_files(&scope)).await
}
