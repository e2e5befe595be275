//! [`ModelFile`]: a file of a model that runs on this computer and is downloaded on request.

#[derive(Debug, Clone, Copy)]
pub struct ModelFile {
    /// The path of the download URL on Hugging Face.
    pub url_path: &'static str,
    pub file_name: &'static str,
    pub size_bytes: u64,
    /// In lowercase hexadecimal digits.
    pub sha256: &'static str,
}
