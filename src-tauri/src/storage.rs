//! Handlers for backups and for the notices about storage repairs.

use footnote_domain::RestoreReport;
use tauri::{Manager, WebviewWindow};
use tauri_plugin_dialog::FilePath;

use crate::{
    desktop::create_file_dialog,
    engine::{Result, call_engine},
};

pub async fn create_backup(window: WebviewWindow) -> Result<Option<String>> {
    let app = window.app_handle().clone();
    call_engine(&app, move |engine| {
        let dialog = create_file_dialog(&window, "Back up").set_file_name("Footnote backup.zip");
        let Some(FilePath::Path(path)) = dialog.blocking_save_file() else { return Ok(None) };
        let path = footnote_engine::add_missing_extension(path, "zip");
        engine.create_backup(&path)?;
        Ok(Some(path.display().to_string()))
    })
    .await
}

pub async fn restore_backup(window: WebviewWindow) -> Result<Option<RestoreReport>> {
    let app = window.app_handle().clone();
    call_engine(&app, move |engine| {
        let dialog = create_file_dialog(&window, "Restore");
        let Some(FilePath::Path(path)) = dialog.blocking_pick_file() else { return Ok(None) };
        engine.restore_backup(&path).map(Some)
    })
    .await
}

pub async fn take_storage_notices(window: WebviewWindow) -> Result<Vec<String>> {
    call_engine(&window, |engine| Ok(engine.take_notices().iter().map(ToString::to_string).collect())).await
}
