//! Handlers for "Test connections".

use footnote_domain::{DesktopError, DoctorReport};
use tauri::{Manager, WebviewWindow};
use tauri_plugin_clipboard_manager::ClipboardExt;
use tokio::sync::Mutex;

use crate::engine::{Result, get_engine, run_blocking};

/// The text of the last report, so that the web view does not supply what is copied. It is locked during a run, because
/// concurrent runs would share the test entry of the keychain.
#[derive(Default)]
pub struct LastDoctorReport(Mutex<String>);

pub async fn run_doctor(window: WebviewWindow) -> Result<DoctorReport> {
    let mut report_text = window.state::<LastDoctorReport>().inner().0.lock().await;
    let report = footnote_engine::run_doctor(get_engine(&window).await).await;
    *report_text = report.to_string();
    Ok(report)
}

pub async fn copy_doctor_report(window: WebviewWindow) -> Result<()> {
    let report_text = window.state::<LastDoctorReport>().inner().0.lock().await.clone();
    run_blocking(move || {
        window.clipboard().write_text(report_text).map_err(|_| DesktopError::ClipboardUnavailable.into())
    })
    .await
}
