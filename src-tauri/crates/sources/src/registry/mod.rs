//! A conversation's sources: the documents that it has shown, with their numbers and snapshots.

mod loaded_document;
mod source_candidate;
mod source_log;
mod source_registry;
#[cfg(test)]
mod test_support;

pub use loaded_document::LoadedDocument;
pub use source_candidate::SourceCandidate;
pub use source_log::SourceLog;
pub use source_registry::SourceRegistry;
