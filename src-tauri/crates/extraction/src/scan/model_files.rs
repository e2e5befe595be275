//! The files of PP-OCRv6 small (Apache 2.0), as its makers publish them.

use std::path::Path;

use footnote_domain::ModelFile;
use footnote_ocr::{DETECTOR_FILE, DICTIONARY_FILE, RECOGNIZER_FILE};

/// In the order of the download, so that the dictionary exists once both models do.
pub const OCR_MODEL_FILES: [ModelFile; 3] = [
    ModelFile {
        url_path: "/PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference.yml",
        file_name: DICTIONARY_FILE,
        size_bytes: 150_579,
        sha256: "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
    },
    ModelFile {
        url_path: "/PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/28fe5895c24fd108c19eb3e8479f4ab385fbfc62/inference.onnx",
        file_name: DETECTOR_FILE,
        size_bytes: 9_880_512,
        sha256: "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    },
    ModelFile {
        url_path: "/PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference.onnx",
        file_name: RECOGNIZER_FILE,
        size_bytes: 21_159_378,
        sha256: "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    },
];

/// The dictionary is not required, since some builds of the recognizer contain it.
pub fn is_ocr_installed(models_directory: &Path) -> bool {
    [DETECTOR_FILE, RECOGNIZER_FILE].iter().all(|file_name| models_directory.join(file_name).is_file())
}
