//! The reasons why a document cannot be extracted. The caller that displays one adds what to do instead.

use serde::{Deserialize, Serialize};

const BYTES_PER_MEGABYTE: u64 = 1_000_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ExtractError {
    #[error("It has no text in it.")]
    Empty,
    #[error("It needs JavaScript, so it shows its text only in a browser.")]
    #[serde(rename = "needs_javascript")]
    NeedsJavaScript,
    /// The response is a bot check or a consent interstitial instead of the requested page.
    #[error("The site blocked Footnote from reading it.")]
    Blocked,
    #[error("It is behind a paywall.")]
    Paywalled,
    #[error("It is scanned, so it holds pictures of pages and no text.")]
    Scanned,
    #[error(
        "No legible text was found in it. Text recognition reads print in the Latin alphabet, Chinese and Japanese."
    )]
    Illegible,
    /// `format` is a name such as `HEIC`.
    #[error(
        "It is an image in a format that Footnote cannot open ({format}). Save it as JPEG or PNG, and attach that."
    )]
    UnsupportedImageFormat { format: String },
    /// `cause` names the model file, but not its directory, since a model may be shown this message.
    #[error(
        "Text recognition could not start ({cause}). Delete the PP-OCR files in Footnote’s models folder, and download it again."
    )]
    OcrModelFailed { cause: String },
    #[error("It is password protected.")]
    PasswordProtected,
    #[error("It is too large: Footnote reads up to {limit}.")]
    LimitExceeded { limit: ExtractLimit },
    #[error("It is damaged or incomplete.")]
    Damaged,
    #[error("It is {kind}, which Footnote does not read.")]
    UnsupportedFormat { kind: FileKind },
    /// The child process of the parser did not start. `cause` is the operating system's error text.
    #[error("Footnote could not start its reader ({cause}). Restart Footnote.")]
    SpawnFailed { cause: String },
    /// The progress callback canceled the extraction.
    #[error("Reading it was stopped.")]
    Stopped,
}

/// The limit that a document exceeds. It is displayed as part of [`ExtractError::LimitExceeded`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ExtractLimit {
    #[error("{} MB a file", .max_bytes / BYTES_PER_MEGABYTE)]
    FileSize { max_bytes: u64 },
    /// The uncompressed size of a ZIP container or of one of its entries.
    #[error("{} MB of unpacked content", .max_bytes / BYTES_PER_MEGABYTE)]
    UnpackedSize { max_bytes: u64 },
    #[error("{} MB of text", *.max_bytes as u64 / BYTES_PER_MEGABYTE)]
    TextSize { max_bytes: usize },
    #[error("{} pages", format_with_thousands_separators(*.max_pages))]
    Pages { max_pages: usize },
    #[error("{} megapixels an image", .max_pixels / 1_000_000)]
    Pixels { max_pixels: u64 },
    #[error("{} million rows", .max_rows / 1_000_000)]
    Rows { max_rows: u32 },
    #[error("{} million cells, counting empty ones between filled ones", .max_cells / 1_000_000)]
    Cells { max_cells: usize },
    #[error("{} levels of nesting in a page", format_with_thousands_separators(*.max_depth))]
    NestingDepth { max_depth: usize },
    /// The node count of an HTML page, or the estimated work of parsing it.
    #[error(
        "{} elements and pieces of text in a page, and fewer if they are complex",
        format_with_thousands_separators(*.max_nodes)
    )]
    Nodes { max_nodes: usize },
    /// The memory usage of the child process.
    #[error("{max_gigabytes} GB once unpacked")]
    Memory { max_gigabytes: usize },
    /// The total timeout of the child process.
    #[error("what it can get through in {max_minutes} minutes")]
    Duration { max_minutes: u64 },
}

/// An unsupported kind of file. It is displayed as part of [`ExtractError::UnsupportedFormat`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    #[error("an image")]
    Image,
    #[error("a sound recording")]
    Audio,
    #[error("a video")]
    Video,
    #[error("a program")]
    Executable,
    #[error("a font")]
    Font,
    #[error("an e-book in another format than EPUB")]
    Ebook,
    #[error("an e-book with copy protection")]
    ProtectedEbook,
    #[error("a database")]
    Database,
    #[error("an archive")]
    Archive,
    #[error("a Pages, Numbers or Keynote file")]
    #[serde(rename = "iwork")]
    IWork,
    #[error("a drawing")]
    Drawing,
    #[error("a file of an unknown kind")]
    Unknown,
}

impl From<ExtractLimit> for ExtractError {
    fn from(limit: ExtractLimit) -> Self {
        Self::LimitExceeded { limit }
    }
}

impl From<FileKind> for ExtractError {
    fn from(kind: FileKind) -> Self {
        Self::UnsupportedFormat { kind }
    }
}

fn format_with_thousands_separators(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", format_with_thousands_separators(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_limits_with_their_units() {
        for (limit, expected) in [
            (ExtractLimit::FileSize { max_bytes: 200_000_000 }, "200 MB a file"),
            (ExtractLimit::TextSize { max_bytes: 150_000_000 }, "150 MB of text"),
            (ExtractLimit::Pages { max_pages: 5_000 }, "5,000 pages"),
            (ExtractLimit::Rows { max_rows: 3_000_000 }, "3 million rows"),
            (
                ExtractLimit::Nodes { max_nodes: 2_000_000 },
                "2,000,000 elements and pieces of text in a page, and fewer if they are complex",
            ),
        ] {
            let message = ExtractError::from(limit).to_string();
            assert_eq!(message, format!("It is too large: Footnote reads up to {expected}."));
        }
    }

    #[test]
    fn round_trips_nested_values_through_json() {
        let errors: [ExtractError; 2] = [ExtractLimit::Pages { max_pages: 5_000 }.into(), FileKind::IWork.into()];
        let json = serde_json::to_string(&errors).unwrap();
        assert_eq!(serde_json::from_str::<[ExtractError; 2]>(&json).unwrap(), errors);
    }
}
