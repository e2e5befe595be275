//! Every error, notice and label that Rust code shows to the user, as enums with their values.
//!
//! This is the only module that turns them into English. Other code matches on variants, never on text.

mod agent;
mod agent_label;
mod agent_notice;
mod calculator;
mod claim;
mod cli;
mod desktop;
mod doctor;
mod edit;
mod engine;
mod engine_notice;
mod eval;
mod export;
mod extent;
mod extraction;
mod model;
mod omission;
mod project;
mod python;
mod reference;
mod source;
mod storage;
mod web;

pub use agent::*;
pub use agent_label::*;
pub use agent_notice::*;
pub use calculator::*;
pub use claim::*;
pub use cli::*;
pub use desktop::*;
pub use doctor::*;
pub use edit::*;
pub use engine::*;
pub use engine_notice::*;
pub use eval::*;
pub use export::*;
pub use extent::*;
pub use extraction::*;
pub use model::*;
pub use omission::*;
pub use project::*;
pub use python::*;
pub use reference::*;
pub use storage::*;
pub use web::*;
