//! The model files, and the errors of loading and running them.

use std::path::Path;

use rten::{Model, ModelOptions, RunOptions};
use rten_tensor::NdTensor;

pub const DETECTOR_FILE: &str = "PP-OCRv6_det_small.onnx";
pub const RECOGNIZER_FILE: &str = "PP-OCRv6_rec_small.onnx";
/// Not needed if the metadata of [`RECOGNIZER_FILE`] lists the characters.
pub const DICTIONARY_FILE: &str = "PP-OCRv6_rec_small.yml";

#[derive(Debug, thiserror::Error)]
pub enum OcrError {
    #[error("{file_name}: {cause}")]
    LoadFailed { file_name: &'static str, cause: String },
    #[error("inference failed: {cause}")]
    InferenceFailed { cause: String },
}

pub fn load_model(directory: &Path, file_name: &'static str) -> Result<Model, OcrError> {
    let result = ModelOptions::with_all_ops().prepack_weights(true).load_file(directory.join(file_name));
    result.map_err(|error| OcrError::LoadFailed { file_name, cause: error.to_string() })
}

pub fn run_model<const RANK: usize>(
    model: &Model,
    input: &NdTensor<f32, 4>,
    options: Option<RunOptions>,
) -> Result<NdTensor<f32, RANK>, OcrError> {
    let build_error = |cause: String| OcrError::InferenceFailed { cause };
    let output = model.run_one(input.into(), options).map_err(|error| build_error(error.to_string()))?;
    NdTensor::<f32, RANK>::try_from(output).map_err(|error| build_error(error.to_string()))
}
