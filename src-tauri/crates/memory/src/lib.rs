//! Lexical and semantic search over earlier conversations. It performs no network access and has no storage of its own.

mod embedder;
mod index;

pub use embedder::{Embedder, MODEL_FILES};
pub use index::{MemoryIndex, TurnMatch};
