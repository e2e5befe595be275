//! The `download` command: fetches a model that runs on this computer.

use clap::ValueEnum;
use footnote_domain::CliMessage;
use footnote_engine::{Result, download_ocr_models, get_models_directory};

use crate::terminal::print_stderr;

const PROGRESS_STEP_PERCENT: u32 = 10;

#[derive(Clone, Copy, ValueEnum)]
pub enum Model {
    /// Text recognition for scans and photos (31 MB)
    Ocr,
}

pub async fn run_download(model: Model) -> Result<()> {
    let mut printed_percent = None;
    let print_progress = |fraction: f32| {
        let percent = (fraction * 100.0) as u32 / PROGRESS_STEP_PERCENT * PROGRESS_STEP_PERCENT;
        if printed_percent.replace(percent) != Some(percent) {
            print_stderr(CliMessage::DownloadProgress { percent });
        }
    };
    match model {
        Model::Ocr => {
            download_ocr_models(print_progress).await?;
            print_stderr(CliMessage::OcrInstalled { directory: get_models_directory()?.display().to_string() });
        }
    }
    Ok(())
}
