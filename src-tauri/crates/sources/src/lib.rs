//! The one owner of source text: it is stored once, by content, and removed with its last reference.

mod consent;
mod library;
mod registry;
mod store;

pub use consent::ConsentFiles;
pub use library::*;
pub use registry::*;
pub use store::{DocumentStore, ObjectStore};
