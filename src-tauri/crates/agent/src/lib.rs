//! Researches one question: the agent loop, the modes built on it, and their tools.
//!
//! [`run_turn`] is the entry point. State has three scopes: [`TurnConfig`] holds the settings and services,
//! `TurnContext` what all agents of a turn share, and `AgentContext` the state of the main agent or of one subagent.
//! Model calls outside a turn need only a [`ModelClient`].

mod about_me;
mod agent_context;
mod agent_loop;
mod allowed_urls;
mod answer_check;
pub mod answer_edit;
mod attachments;
mod auxiliary_call;
mod blocking;
mod budget;
mod check_mode;
mod checked_text;
mod config;
pub mod context;
mod context_cache;
mod draft;
mod egress;
mod eval_config;
mod event_sink;
mod json;
mod judge;
mod memory;
mod model_client;
mod model_roles;
mod model_step;
mod modes;
mod outcome;
mod page_cache;
mod page_loader;
mod repair;
pub mod replay;
mod source_index_cache;
mod summary;
#[cfg(test)]
mod test_support;
mod tools;
mod truncate;
mod turn_context;
mod user_input;
mod word_overlap;

pub use attachments::USER_GUIDE;
pub use auxiliary_call::{AuxiliaryRequest, request_completion};
pub use check_mode::{add_ruling_labels, list_heading_claims};
pub use config::{TurnConfig, TurnRequest, WeatherUrls};
pub use egress::{ConsentConfig, ConsentStore, GatedModel, GatedSearch, look_up_doi};
pub use eval_config::{Corpus, PromptVariant};
pub use event_sink::EventSink;
pub use footnote_sources::{resolve_attachment, validate_attachments};
pub use json::extract_json;
pub use judge::{double_check_claims, judge_selected_claims};
pub use memory::Memory;
pub use model_client::ModelClient;
pub use model_roles::ModelRoles;
pub use modes::{compile_schema, run_turn};
pub use outcome::TurnOutcome;
pub use page_cache::PageCache;
pub use tools::{ToolError, ToolOutput, run_standalone_tool, validate_tool_name};
pub use user_input::UserInput;
