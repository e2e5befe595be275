//! Reference-counted storage on disk.

mod documents;
mod objects;

pub use documents::DocumentStore;
pub use objects::ObjectStore;
pub(crate) use objects::default_if_not_found;
