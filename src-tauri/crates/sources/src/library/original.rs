//! [`Original`]: access to the file that a document was parsed from, until it is saved with a snapshot.

use std::sync::Arc;

use footnote_domain::ContentHash;
use footnote_extraction::has_page_images;

use super::walk::FileEntry;

#[derive(Debug, Clone)]
pub enum Original {
    Download(Arc<Vec<u8>>),
    /// A library does not copy its files, so one is read again when a conversation first uses it.
    File {
        file: Box<FileEntry>,
        content_key: ContentHash,
    },
}

impl Original {
    /// Returns `None` unless the pages of `body` can be rendered.
    pub fn from_download(body: Vec<u8>) -> Option<Self> {
        has_page_images(&body).then(|| Self::Download(Arc::new(body)))
    }

    pub fn count_bytes_in_memory(&self) -> usize {
        if let Self::Download(body) = self { body.len() } else { 0 }
    }

    /// Returns `None` if the file has changed or gone since it was parsed, or if its pages cannot be rendered.
    pub(crate) fn load_bytes(&self) -> Option<Arc<Vec<u8>>> {
        match self {
            Self::Download(body) => Some(body.clone()),
            Self::File { file, content_key } => {
                let content = file.read_content().ok()?;
                (has_page_images(&content.body) && content.compute_key() == *content_key).then(|| content.body.into())
            }
        }
    }
}
