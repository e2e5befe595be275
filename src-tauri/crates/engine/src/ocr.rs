//! The download of the OCR models.

use footnote_extraction::{OCR_MODEL_FILES, is_ocr_installed};

use crate::{Result, engine::Engine, services::Services};

impl Engine {
    /// `on_progress` receives the downloaded fraction, from 0 to 1. Libraries use the models from their next refresh.
    pub async fn download_ocr_models(&self, on_progress: impl FnMut(f32) + Send) -> Result<()> {
        download_missing_models(&self.services, on_progress).await
    }
}

/// Like [`Engine::download_ocr_models`], but does not open the history, so it works while the window is open.
pub async fn download_ocr_models(on_progress: impl FnMut(f32) + Send) -> Result<()> {
    download_missing_models(&Services::from_environment()?, on_progress).await
}

async fn download_missing_models(services: &Services, on_progress: impl FnMut(f32) + Send) -> Result<()> {
    let models_directory = &services.environment.models_directory;
    if is_ocr_installed(models_directory) {
        return Ok(());
    }
    services.create_model_downloader().download_files(&OCR_MODEL_FILES, models_directory, on_progress).await
}
