//! The references from conversations into the object store: to the documents of their snapshots, and to their
//! attachments.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, io,
};

use footnote_domain::{Attachment, ContentHash, Document, Event, LogEntry};
use parking_lot::Mutex;
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor, value::MapAccessDeserializer},
};

use crate::{
    codec::{Records, decode_value, encode_value},
    document_storage::DocumentStorage,
    keys::{LOG_PREFIX, SNAPSHOT_PREFIX},
};

/// The value of a snapshot's record.
pub enum SnapshotRecord {
    Stored(ContentHash),
    /// In a private conversation, in one that is not yet migrated from format 1, and after a redaction.
    Inline(Box<Document>),
}

/// `#[serde(untagged)]` buffers its input, and then cannot parse the integer keys of a document's maps.
impl<'de> Deserialize<'de> for SnapshotRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SnapshotRecordVisitor)
    }
}

struct SnapshotRecordVisitor;

impl<'de> Visitor<'de> for SnapshotRecordVisitor {
    type Value = SnapshotRecord;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a content hash or a document")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<SnapshotRecord, E> {
        text.parse().map(SnapshotRecord::Stored).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<SnapshotRecord, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(map)).map(SnapshotRecord::Inline)
    }
}

pub struct SnapshotStore {
    pub documents: Box<dyn DocumentStorage>,
    /// For each conversation, the objects that it has referenced since the last successful sync.
    unsynced_references: Mutex<BTreeMap<String, BTreeSet<ContentHash>>>,
}

/// The ids of the stored documents that `records` refer to, once for each snapshot.
pub fn list_document_ids(records: &Records) -> impl Iterator<Item = ContentHash> {
    records.iter().filter(|(key, _)| key.starts_with(SNAPSHOT_PREFIX)).filter_map(|(_, bytes)| decode_value(bytes).ok())
}

impl SnapshotStore {
    pub fn new(documents: Box<dyn DocumentStorage>) -> Self {
        Self { documents, unsynced_references: Mutex::default() }
    }

    fn mark_unsynced(&self, conversation_id: &str, id: ContentHash) {
        self.unsynced_references.lock().entry(conversation_id.into()).or_default().insert(id);
    }

    pub fn save_document(&self, conversation_id: &str, document: &Document) -> io::Result<ContentHash> {
        let id = self.documents.save_document(conversation_id, document)?;
        self.mark_unsynced(conversation_id, id);
        Ok(id)
    }

    pub fn save_document_bytes(&self, conversation_id: &str, id: ContentHash, bytes: &[u8]) -> io::Result<()> {
        self.documents.save_document_bytes(conversation_id, id, bytes)?;
        self.mark_unsynced(conversation_id, id);
        Ok(())
    }

    pub fn save_original(&self, conversation_id: &str, bytes: &[u8]) -> io::Result<ContentHash> {
        let id = self.documents.save_original(conversation_id, bytes)?;
        self.mark_unsynced(conversation_id, id);
        Ok(id)
    }

    /// `None` if the stored document is missing or corrupt.
    pub fn resolve_record(&self, record: SnapshotRecord) -> Option<Document> {
        match record {
            SnapshotRecord::Stored(id) => self.documents.load_document(id).ok(),
            SnapshotRecord::Inline(document) => Some(*document),
        }
    }

    pub fn add_attachment_references(&self, conversation_id: &str, attachments: &[Attachment]) -> io::Result<()> {
        for id in attachments.iter().map(Attachment::compute_id) {
            self.documents.add_reference(conversation_id, id)?;
            self.mark_unsynced(conversation_id, id);
        }
        Ok(())
    }

    /// Replaces each inline snapshot of `records` with a stored document, and references the attachments of their log.
    /// Both are durable when this returns. A record that fails to deserialize is unchanged.
    pub fn import_records(&self, conversation_id: &str, records: &mut Records) -> io::Result<()> {
        for (key, bytes) in records {
            if key.starts_with(SNAPSHOT_PREFIX)
                && let Ok(document) = decode_value::<Document>(bytes)
            {
                *bytes = encode_value(&self.save_document(conversation_id, &document)?);
            } else if key.starts_with(LOG_PREFIX)
                && let Ok(LogEntry { event: Event::TurnStarted { attachments, .. }, .. }) = decode_value(bytes)
            {
                self.add_attachment_references(conversation_id, &attachments)?;
            }
        }
        self.sync_references()
    }

    /// A reference stays pending until it is synced, so that a concurrent or later call does not skip it.
    pub fn sync_references(&self) -> io::Result<()> {
        let pending_references = self.unsynced_references.lock().clone();
        for (conversation_id, ids) in pending_references {
            self.documents.sync_objects(&conversation_id, &ids)?;
            let mut unsynced_references = self.unsynced_references.lock();
            if unsynced_references.get(&conversation_id) == Some(&ids) {
                unsynced_references.remove(&conversation_id);
            }
        }
        Ok(())
    }
}
