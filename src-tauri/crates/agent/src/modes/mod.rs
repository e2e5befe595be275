//! The research modes. Every mode except Quotes is built on `AgentLoop`.

mod check;
mod deep;
mod dispatch;
mod explore;
mod finish;
mod judging;
mod notes;
mod plan;
mod quote_block;
mod quotes;
mod setup;
mod structured;
mod table;

pub use dispatch::run_turn;
pub use structured::compile_schema;
