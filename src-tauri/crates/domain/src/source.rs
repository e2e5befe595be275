//! Sources and attachments. Only application code creates a source; a model can only cite one by number.

use jiff::{Timestamp, civil::Date};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::{Position, Url};

use crate::{ContentHash, Publication, normalize_whitespace};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Source {
    /// The citation number, from 1. It is stable within a conversation.
    #[serde(rename = "n")]
    pub number: u32,
    /// A `file:` URL for the user's own files.
    #[ts(type = "string")]
    pub url: Url,
    pub title: String,
    /// The host, or a file's path relative to its attachment.
    pub site: String,
    pub origin: Origin,
    pub author: Option<String>,
    /// `YYYY-MM-DD`.
    #[ts(type = "string | null")]
    pub published: Option<Date>,
    #[serde(rename = "work")]
    pub publication: Box<Publication>,
    /// RFC 3339.
    #[serde(rename = "fetched")]
    #[ts(type = "string")]
    pub fetched_at: Timestamp,
    #[serde(rename = "seen")]
    pub coverage: Coverage,
    /// `coverage` as formatted text, such as "passages from 6 of 140 pages".
    pub extent: String,
    pub caveats: Vec<Caveat>,
    /// The omissions of its document as formatted text, such as "hidden sheets were left out".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omissions: Vec<String>,
    /// The snapshot that holds its text. A page that changes keeps its `number` and gets a new snapshot.
    #[serde(rename = "copy")]
    pub snapshot_id: u32,
}

impl Source {
    pub fn is_recalled(&self) -> bool {
        self.caveats.contains(&Caveat::Recalled)
    }

    /// `None` for a local file, whose path must not reach a model or an export.
    pub fn get_web_url(&self) -> Option<&Url> {
        Some(&self.url).filter(|url| url.scheme().starts_with("http"))
    }

    /// The URL of a web page, or the relative path of a file, as shown to the model and in exports.
    pub fn get_display_location(&self) -> &str {
        self.get_web_url().map_or(&self.site, Url::as_str)
    }
}

/// How a source's text was obtained.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Origin {
    Web,
    /// The Wayback Machine's capture of `date`, used because the live page is unavailable.
    Archive {
        #[serde(rename = "day")]
        #[ts(type = "string")]
        date: Date,
    },
    File,
    /// Text that the user pasted for a page or file that could not be read.
    Pasted,
}

impl Origin {
    pub fn is_from_user(self) -> bool {
        matches!(self, Self::File | Self::Pasted)
    }
}

/// How much of a source's text was available to the answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    /// Only the search engine's excerpt.
    Snippet,
    /// The passages that ranked highest for the question.
    Part,
    Full,
}

/// A limitation that is shown with a source. The serialized names are part of the command line's JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum Caveat {
    #[serde(rename = "retracted")]
    Retracted,
    #[serde(rename = "preprint")]
    Preprint,
    #[serde(rename = "abstract only")]
    AbstractOnly,
    #[serde(rename = "snippet only")]
    SnippetOnly,
    /// Only the passages that another conversation used.
    #[serde(rename = "from earlier research")]
    Recalled,
}

/// A page or file that could not be fetched or parsed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FailedSource {
    #[ts(type = "string")]
    pub url: Url,
    /// The URL without its scheme, or a file's name.
    pub name: String,
    /// The formatted error.
    pub reason: String,
    /// Set if this entry stands for several files with the same `reason`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub file_count: Option<u32>,
    /// Whether it is a file or directory that no longer exists.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub is_missing: bool,
}

impl FailedSource {
    pub fn new(url: Url, name: String, reason: String) -> Self {
        Self { url, name, reason, file_count: None, is_missing: false }
    }
}

/// Input that the user adds to a question. It remains available to the conversation's later turns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Attachment {
    /// A file or a directory.
    Path {
        #[ts(type = "string")]
        url: Url,
    },
    /// `text` replaces the page or file at `url`, which could not be read.
    Pasted {
        #[ts(type = "string")]
        url: Url,
        text: String,
    },
    /// The built-in user guide.
    Guide,
}

impl Attachment {
    /// The id of its stored object, and of the consent given for it. Attaching a path again gives the same id.
    pub fn compute_id(&self) -> ContentHash {
        match self {
            Self::Path { url } => ContentHash::from_parts(&[b"path", url.as_str().as_bytes()]),
            Self::Pasted { url, text } => {
                ContentHash::from_parts(&[b"pasted", url.as_str().as_bytes(), text.as_bytes()])
            }
            Self::Guide => ContentHash::from_parts(&[b"guide", b""]),
        }
    }
}

/// The file name of a `file:` URL, or a web URL without its scheme, `www.` and fragment.
pub fn format_short_name(url: &Url) -> String {
    // Not `to_file_path`, which rejects the URLs of another platform, as in a restored backup.
    let last_segment = url.path().rsplit('/').find(|segment| !segment.is_empty());
    match last_segment.filter(|_| url.scheme() == "file") {
        Some(file_name) => normalize_whitespace(&percent_decode_str(file_name).decode_utf8_lossy()),
        None => url[Position::BeforeHost..Position::AfterQuery].trim_start_matches("www.").into(),
    }
}

/// The file metadata that is compared to detect a change without reading the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileVersion {
    #[serde(rename = "bytes")]
    pub size_bytes: u64,
    #[serde(rename = "modified")]
    pub modified_at: Option<Timestamp>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_a_file_url_of_any_platform() {
        for url in ["file:///home/a/Plan%20B", "file:///C:/Users/a/Plan%20B/", "file://server/share/Plan%20B"] {
            assert_eq!(format_short_name(&url.parse().unwrap()), "Plan B", "{url}");
        }
    }
}
