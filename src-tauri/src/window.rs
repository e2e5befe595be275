//! The main window: creation, navigation policy, zoom, notifications and renderer selection.

use std::path::Path;

use footnote_domain::DesktopNotification;
use footnote_platform::Platform;
use tauri::{AppHandle, Manager, Url, WebviewWindow, WebviewWindowBuilder, webview::NewWindowResponse};
use tauri_plugin_notification::NotificationExt;

use crate::{engine::Result, preferences::load_theme};

const MIN_ZOOM_FACTOR: f64 = 0.5;
const MAX_ZOOM_FACTOR: f64 = 3.0;

/// Creates a window that can navigate only within the embedded UI and cannot open other windows.
pub fn create_main_window(app: &AppHandle) -> tauri::Result<()> {
    WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?
        .theme(load_theme(app))
        .on_navigation(|url| is_app_url(Platform::CURRENT, url))
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()
        .map(drop)
}

pub fn focus_main_window(app: &AppHandle) {
    if let Some(window) = app.get_webview_window("main") {
        window.unminimize().and_then(|()| window.set_focus()).ok();
    }
}

/// Whether `url` has the origin from which Tauri serves the embedded UI on `platform`.
fn is_app_url(platform: Platform, url: &Url) -> bool {
    let (scheme, host) =
        if platform == Platform::Windows { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.scheme() == scheme && url.host_str() == Some(host) && url.port().is_none()
}

pub async fn set_zoom(window: WebviewWindow, factor: f64) -> Result<()> {
    window.set_zoom(factor.clamp(MIN_ZOOM_FACTOR, MAX_ZOOM_FACTOR)).ok();
    Ok(())
}

pub async fn render_user_guide(_window: WebviewWindow) -> Result<String> {
    Ok(footnote_engine::render_user_guide())
}

pub fn notify_if_unfocused(window: &WebviewWindow, notification: DesktopNotification) {
    if !window.is_focused().unwrap_or(true) {
        window.notification().builder().title("Footnote").body(notification.to_string()).show().ok();
    }
}

/// Disables WebKitGTK's GPU renderer on Linux where it works badly, unless the user has set the variable.
///
/// With NVIDIA's driver it leaves the window blank. Without a GPU, as in many virtual machines, it falls back to
/// emulation, which uses about 90 MB and a full CPU core.
#[allow(unsafe_code, reason = "main calls this before any other thread starts, so set_var cannot race")]
pub fn configure_renderer() {
    const DISABLE_VARIABLE: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    let has_usable_gpu = Path::new("/dev/dri").exists() && !Path::new("/sys/module/nvidia").exists();
    if cfg!(target_os = "linux") && !has_usable_gpu && std::env::var_os(DISABLE_VARIABLE).is_none() {
        unsafe { std::env::set_var(DISABLE_VARIABLE, "1") };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allows_only_the_origin_of_the_embedded_ui() {
        let check_url = |url: &str| Platform::ALL.map(|platform| is_app_url(platform, &url.parse().unwrap()));
        assert_eq!(check_url("tauri://localhost/index.html"), [true, true, false]);
        assert_eq!(check_url("http://tauri.localhost/"), [false, false, true]);
        assert_eq!(check_url("http://tauri.localhost:8080/"), [false; 3]);
    }
}
