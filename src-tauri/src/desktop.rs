//! Handlers that use the system browser, the save dialog, the printer and the clipboard.
//!
//! The web view is untrusted: it identifies what to export, but never supplies the output path, and of the content
//! only the PNG pictures of charts.

use footnote_domain::{ChartImage, DesktopError, ExportFormat, ExportPreview, ExportRequest, MathElement};
use footnote_engine::{ExportFile, RichText};
use tauri::{Manager, Url, WebviewWindow, Wry};
use tauri_plugin_clipboard_manager::ClipboardExt;
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};

use crate::engine::{Result, call_engine, run_blocking};

pub async fn open_url(_window: WebviewWindow, url: String) -> Result<()> {
    // Any other scheme could start a program or open a local file.
    let web_url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let web_url = web_url.ok_or(DesktopError::UnsupportedUrl)?;
    run_blocking(move || launch_browser(&web_url)).await
}

pub fn launch_browser(url: &Url) -> Result<()> {
    tauri_plugin_opener::open_url(url, None::<&str>)
        .map_err(|_| DesktopError::OpenBrowserFailed { url: url.to_string() }.into())
}

pub async fn save_export(window: WebviewWindow, request: ExportRequest) -> Result<Option<String>> {
    let file = call_engine(&window, move |engine| engine.export_conversation(&request)).await?;
    save_file(window, file).await
}

pub async fn save_chart(window: WebviewWindow, image: ChartImage) -> Result<Option<String>> {
    save_file(window, footnote_engine::build_chart_file(&image)?).await
}

async fn save_file(window: WebviewWindow, file: ExportFile) -> Result<Option<String>> {
    let ExportFile { file_name, extension, bytes, .. } = file;
    run_blocking(move || {
        let dialog = create_file_dialog(&window, "Export").add_filter(extension, &[extension]).set_file_name(file_name);
        let Some(FilePath::Path(path)) = dialog.blocking_save_file() else { return Ok(None) };
        let path = footnote_engine::add_missing_extension(path, extension);
        footnote_engine::write_file(&path, &bytes)?;
        Ok(Some(path.display().to_string()))
    })
    .await
}

pub async fn copy_export(window: WebviewWindow, request: ExportRequest) -> Result<()> {
    let app = window.app_handle().clone();
    call_engine(&window, move |engine| {
        let write_result = if matches!(request.format, ExportFormat::Md | ExportFormat::Ris | ExportFormat::Bib) {
            app.clipboard().write_text(String::from_utf8_lossy(&engine.export_conversation(&request)?.bytes))
        } else {
            let RichText { html, plain_text } = engine.render_rich_text(&request)?;
            app.clipboard().write_html(format!(r#"<meta charset="utf-8">{html}"#), Some(plain_text))
        };
        write_result.map_err(|_| DesktopError::ClipboardUnavailable.into())
    })
    .await
}

pub async fn preview_export(window: WebviewWindow, request: ExportRequest) -> Result<ExportPreview> {
    call_engine(&window, move |engine| engine.preview_export(&request)).await
}

pub async fn convert_formula(_window: WebviewWindow, latex: String, is_display: bool) -> Result<Option<MathElement>> {
    run_blocking(move || Ok(footnote_engine::convert_latex(&latex, is_display))).await
}

pub async fn print_window(window: WebviewWindow) -> Result<()> {
    window.print().map_err(|_| DesktopError::PrintingUnavailable.into())
}

/// Creates a modal file dialog that starts in the user's documents directory or, failing that, home directory.
pub fn create_file_dialog(window: &WebviewWindow, title: &str) -> FileDialogBuilder<Wry> {
    let dialog = window.dialog().file().set_parent(window).set_title(title);
    // The default would be the working directory of the process.
    match window.path().document_dir().or_else(|_| window.path().home_dir()) {
        Ok(directory) => dialog.set_directory(directory),
        Err(_) => dialog,
    }
}
