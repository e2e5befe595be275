//! The plain types that all crates share: events, sources, claims, settings and errors.
//!
//! Many are stored or exported. A `#[serde(rename)]` keeps the spelling of storage format 1, and `tests/format_1.rs`
//! fails if a spelling changes.

mod about_me;
mod answer;
mod claim;
mod consent;
mod content_hash;
mod conversation;
mod document;
mod error;
mod error_code;
mod event;
mod format_1;
mod library;
mod log;
mod memory;
mod messages;
mod model_message;
mod notice;
mod omission;
mod project;
mod provenance;
mod request;
mod research;
mod service;
mod settings;
mod snapshot;
mod source;
mod tool_details;
mod turn_taint;
mod usage;
mod user_input;

pub use about_me::*;
pub use answer::*;
pub use claim::*;
pub use consent::*;
pub use content_hash::*;
pub use conversation::*;
pub use document::*;
pub use error::*;
pub use error_code::*;
pub use event::*;
pub use format_1::*;
pub use library::*;
pub use log::*;
pub use memory::*;
pub use messages::*;
pub use model_message::*;
pub use notice::*;
pub use omission::*;
pub use project::*;
pub use provenance::*;
pub use request::*;
pub use research::*;
pub use service::*;
pub use settings::*;
pub use snapshot::*;
pub use source::*;
pub use tool_details::*;
pub use turn_taint::*;
pub use usage::*;
pub use user_input::*;
