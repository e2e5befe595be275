//! [`SourceLog`]: the interface to the conversation in which a registry keeps its events and snapshots.

use footnote_domain::{Document, Event, LogEntry};

pub trait SourceLog: Send + Sync {
    /// Calls `visitor` exactly once with the log of the whole conversation. `visitor` must not record events.
    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry]));
    fn record_event(&self, event: Event);
    fn save_snapshot(&self, snapshot_id: u32, document: &Document);
    /// Keeps the `bytes` of the file that snapshot `snapshot_id` was parsed from, if possible.
    fn save_original(&self, snapshot_id: u32, bytes: &[u8]);
    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document>;
}
