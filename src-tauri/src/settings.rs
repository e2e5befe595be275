//! Handlers for the engine's settings. API keys are write-only: no command returns a saved one to the web view.

use footnote_domain::{ApiKeyMatch, ModelChoice, SettingsPatch, SettingsView};
use tauri::{WebviewWindow, ipc::Channel};

use crate::{
    desktop::launch_browser,
    engine::{Result, call_engine, get_engine},
};

pub async fn get_settings(window: WebviewWindow) -> Result<SettingsView> {
    call_engine(&window, |engine| Ok(engine.get_settings_view())).await
}

pub async fn update_settings(window: WebviewWindow, patch: SettingsPatch) -> Result<SettingsView> {
    get_engine(&window).await?.update_settings(patch).await
}

pub async fn save_key(window: WebviewWindow, service_id: Option<String>, key: String) -> Result<SettingsView> {
    get_engine(&window).await?.save_key(service_id.as_deref(), &key).await
}

pub async fn find_api_key(_window: WebviewWindow, text: String) -> Result<Option<ApiKeyMatch>> {
    Ok(footnote_engine::find_api_key(&text))
}

pub async fn remove_key(window: WebviewWindow, service_id: String) -> Result<SettingsView> {
    get_engine(&window).await?.remove_key(&service_id).await
}

pub async fn use_validated_key(window: WebviewWindow) -> Result<SettingsView> {
    call_engine(&window, |engine| engine.use_validated_key()).await
}

pub async fn sign_in_with_oauth(window: WebviewWindow) -> Result<SettingsView> {
    get_engine(&window).await?.sign_in_with_oauth(|url| launch_browser(&url)).await
}

pub async fn use_local_model(window: WebviewWindow) -> Result<SettingsView> {
    get_engine(&window).await?.use_local_model().await
}

pub async fn list_models(window: WebviewWindow, provider_id: String) -> Result<Vec<ModelChoice>> {
    get_engine(&window).await?.list_models(&provider_id).await
}

pub async fn download_embedding_model(window: WebviewWindow, on_progress: Channel<f32>) -> Result<SettingsView> {
    get_engine(&window).await?.download_embedding_model(|progress| _ = on_progress.send(progress)).await
}

pub async fn download_ocr_models(window: WebviewWindow, on_progress: Channel<f32>) -> Result<()> {
    get_engine(&window).await?.download_ocr_models(|progress| _ = on_progress.send(progress)).await
}
