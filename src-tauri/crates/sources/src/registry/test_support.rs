//! Fixtures for the registry's tests.

use std::{collections::HashMap, sync::Arc};

use footnote_domain::{Document, Event, LogEntry, Origin, PartKind};
use parking_lot::Mutex;
use url::Url;

use super::{loaded_document::LoadedDocument, source_candidate::SourceCandidate, source_log::SourceLog};

#[derive(Default)]
pub struct MemoryLog {
    pub entries: Mutex<Vec<LogEntry>>,
    snapshots: Mutex<HashMap<u32, Document>>,
}

impl SourceLog for Arc<MemoryLog> {
    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry])) {
        visitor(&self.entries.lock());
    }

    fn record_event(&self, event: Event) {
        self.entries.lock().push(LogEntry { elapsed_ms: 0, agent_id: 0, event });
    }

    fn save_snapshot(&self, snapshot_id: u32, document: &Document) {
        self.snapshots.lock().insert(snapshot_id, document.clone());
    }

    fn save_original(&self, _: u32, _: &[u8]) {}

    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document> {
        self.snapshots.lock().get(&snapshot_id).cloned()
    }
}

pub fn parse_test_url(url: &str) -> Url {
    url.parse().unwrap()
}

/// Each line of `text` becomes a paragraph.
pub fn build_document(text: &str) -> Document {
    let mut document = Document::default();
    text.lines().for_each(|line| document.push_part(PartKind::Paragraph, line));
    document
}

pub fn build_page(url: &str, text: &str) -> SourceCandidate {
    LoadedDocument::new(parse_test_url(url), Origin::Web, build_document(text)).into()
}
