//! Reads the input files of an evaluation: suites, configurations and corpora.

use std::{fmt::Display, fs::File, io::Read, path::Path};

use flate2::read::MultiGzDecoder;
use footnote_domain::{AppError, EvalError, InvalidFileReason};
use footnote_engine::Result;
use serde::de::DeserializeOwned;

/// Applies after decompression.
const MAX_FILE_MEGABYTES: u64 = 256;
const MAX_FILE_BYTES: u64 = MAX_FILE_MEGABYTES << 20;

pub fn build_file_error(path: &Path, reason: InvalidFileReason) -> AppError {
    EvalError::InvalidFile { path: path.display().to_string(), reason }.into()
}

/// `cause` is an error of the operating system or of a parser.
pub fn build_read_error(path: &Path, cause: impl Display) -> AppError {
    build_file_error(path, InvalidFileReason::ReadFailed { cause: cause.to_string().trim().into() })
}

pub fn has_extension(path: &Path, expected_extension: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(expected_extension))
}

/// Detects the character encoding, and decompresses the file if its extension is `gz`.
pub fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| build_read_error(path, error.kind()))?;
    let reader: Box<dyn Read> =
        if has_extension(path, "gz") { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| build_read_error(path, error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(build_file_error(path, InvalidFileReason::TooLarge { max_megabytes: MAX_FILE_MEGABYTES }));
    }
    Ok(footnote_extraction::decode_bytes(&bytes).into())
}

pub fn read_json_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = read_text(path)?;
    serde_json::Deserializer::from_str(&text)
        .into_iter()
        .map(|row| row.map_err(|error| build_read_error(path, error)))
        .collect()
}
