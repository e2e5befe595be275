//! Clients for model providers, each normalized to one stream of [`StreamEvent`]s. To add a wire protocol, add a
//! module; to add a provider, add an entry to [`PROVIDERS`].

mod anthropic;
mod chat;
mod client;
mod errors;
#[cfg(test)]
mod fuzz;
mod json;
mod list_models;
mod model;
mod ollama;
mod pricing;
mod providers;
mod request;
mod request_options;
mod responses;
mod stream;
mod text_tools;

pub use client::ProviderClient;
pub use model::Model;
pub use pricing::{TokenCounts, get_list_price};
pub use providers::{OPENAI, PROVIDERS, Protocol, Provider};
pub use request::{ModelRequest, estimate_tokens};
pub use stream::{EventStream, StreamEvent};
