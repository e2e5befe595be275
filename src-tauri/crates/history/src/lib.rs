//! Conversation storage. A conversation is an append-only log, a summary, and references to its sources' snapshots.
//!
//! Records are written to a plain-text recovery file and, encrypted, to sled, from which they are read. `keys.rs`
//! lists them. The integration tests are in the `sources` crate, because they use its document store.

mod backup;
mod codec;
mod database;
mod deletion;
mod document_storage;
mod edit_drafts;
mod encryption;
mod files;
mod flush;
mod history;
mod key_ring;
mod keys;
mod migration;
mod namespace;
mod originals;
mod project_import;
mod projects;
mod recovery;
mod redaction;
mod restore;
mod search_index;
mod snapshots;
mod spending;
mod store;

pub use document_storage::DocumentStorage;
pub use history::{EmbeddedMemory, History};
pub use namespace::{generate_conversation_id, is_private};
pub use restore::RestoredBackup;
