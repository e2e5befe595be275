//! The interface to the reference-counted store in which conversations keep their snapshots. The `sources` crate,
//! which is above this one, implements it.

use std::{collections::BTreeSet, io};

use footnote_domain::{ContentHash, Document};

/// An object is a document, an original or an attachment, and is removed with its last reference. `owner` is the id of
/// a conversation or a project.
pub trait DocumentStorage: Send + Sync {
    /// Adds a reference from `owner`, and writes `document` unless an intact copy is stored. It survives a process
    /// crash when this returns, and a power failure after [`Self::sync_objects`].
    fn save_document(&self, owner: &str, document: &Document) -> io::Result<ContentHash>;
    /// As [`Self::save_document`], for `bytes` from [`Self::load_document_bytes`]. Fails with `InvalidData` if they do
    /// not hash to `id`.
    fn save_document_bytes(&self, owner: &str, id: ContentHash, bytes: &[u8]) -> io::Result<()>;
    /// The document's JSON. Fails with `InvalidData` if it does not hash to `id`.
    fn load_document_bytes(&self, id: ContentHash) -> io::Result<Vec<u8>>;
    /// As [`Self::save_document`], for the `bytes` of the file that a document was parsed from. Fails with
    /// `StorageFull` rather than use the last free space. [`Self::sync_objects`] does not sync the content.
    fn save_original(&self, owner: &str, bytes: &[u8]) -> io::Result<ContentHash>;
    /// Fails with `InvalidData` if the content does not hash to `id`.
    fn load_original(&self, id: ContentHash) -> io::Result<Vec<u8>>;
    fn add_reference(&self, owner: &str, id: ContentHash) -> io::Result<()>;
    fn list_references(&self, owner: &str) -> io::Result<BTreeSet<ContentHash>>;
    fn remove_reference(&self, owner: &str, id: ContentHash) -> io::Result<()>;
    /// Removes every reference of `owner`. Needs no free space, and can be repeated after a crash.
    fn release_owner(&self, owner: &str) -> io::Result<()>;
    /// Makes the references from `owner` to `ids` durable, and the documents among `ids`.
    fn sync_objects(&self, owner: &str, ids: &BTreeSet<ContentHash>) -> io::Result<()>;

    fn load_document(&self, id: ContentHash) -> io::Result<Document> {
        Ok(serde_json::from_slice(&self.load_document_bytes(id)?)?)
    }
}
