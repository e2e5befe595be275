//! Everything that leaves the computer during a turn passes through this module.
//!
//! The rest of the crate holds models and search engines only as [`GatedModel`] and [`GatedSearch`], whose clients are
//! private, and a page fetch needs a [`PageRequestLog`]. So no request can be sent without an [`EgressGate`].

mod consent;
mod doi;
mod gate;
mod gated_model;
mod model;
mod page;
mod search;
#[cfg(test)]
mod tests;

pub use consent::{ConsentConfig, ConsentStore};
pub use doi::look_up_doi;
pub use gate::EgressGate;
pub use gated_model::GatedModel;
pub use page::PageRequestLog;
pub use search::{GatedSearch, SearchOptions};
