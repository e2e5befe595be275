//! An attached document, whose text is loaded on use.

use std::sync::Arc;

use footnote_domain::Origin;
use footnote_sources::{LibraryView, LoadedDocument};
use url::Url;

use crate::blocking::run_blocking;

#[derive(Clone)]
pub struct AttachedDocument {
    pub url: Url,
    /// See [`LoadedDocument::site`].
    pub site: String,
    /// The length of the text.
    pub text_bytes: usize,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Loaded(Box<LoadedDocument>),
    Library { view: Arc<LibraryView>, record_index: usize },
}

impl From<LoadedDocument> for AttachedDocument {
    fn from(content: LoadedDocument) -> Self {
        Self {
            url: content.url.clone(),
            site: content.site.clone(),
            text_bytes: content.document.text.len(),
            content: Content::Loaded(Box::new(content)),
        }
    }
}

impl AttachedDocument {
    /// Returns `None` unless the file of record `record_index` is read.
    pub(super) fn from_library(view: &Arc<LibraryView>, record_index: usize) -> Option<Self> {
        let record = &view.get_records()[record_index];
        Some(Self {
            text_bytes: record.status.get_current_parse()?.text_bytes,
            url: record.file.url.clone(),
            site: record.file.name.clone(),
            content: Content::Library { view: view.clone(), record_index },
        })
    }

    /// The name by which the model refers to it: a file's relative path, or the URL of pasted text.
    pub fn get_attachment_name(&self) -> &str {
        if self.url.scheme() == "file" { &self.site } else { self.url.as_str() }
    }

    /// Returns `None` if neither the stored document nor the file can be read.
    pub async fn load_content(&self) -> Option<LoadedDocument> {
        let document = self.clone();
        run_blocking(move || document.load_content_blocking()).await.ok()?
    }

    pub fn load_content_blocking(&self) -> Option<LoadedDocument> {
        match &self.content {
            Content::Loaded(content) => Some((**content).clone()),
            Content::Library { view, record_index } => Some(LoadedDocument {
                url: self.url.clone(),
                site: self.site.clone(),
                origin: Origin::File,
                document: view.load_document(*record_index)?,
                fetched_at: view.get_records()[*record_index].status.get_current_parse()?.parsed_at,
                snapshot_id: None,
                original: view.get_original(*record_index),
            }),
        }
    }
}
