//! The interface through which the `recall` tool searches the user's other conversations.

use footnote_domain::{AppError, MemoryRecord, Taint};

pub trait Memory: Send + Sync {
    fn has_records(&self) -> bool;
    /// Returns up to `max_results` records with their similarity to `query`, most similar first.
    fn find_similar_records(&self, query: &str, max_results: usize) -> Vec<(MemoryRecord, f32)>;
    /// Returns the taint of the turn that wrote `record`, or `None` if that turn cannot be loaded.
    fn load_taint(&self, record: &MemoryRecord) -> Option<Taint>;

    /// Records that `lines` of conversation `origin_conversation_id` will be copied into snapshot `snapshot_id` of the
    /// current conversation, so that deleting the origin also erases the copy. No copy may be made if this fails.
    fn record_recall(&self, origin_conversation_id: &str, snapshot_id: u32, lines: &[String]) -> Result<(), AppError>;
}
