//! Scores one configuration, or compares two, on a suite of questions.

mod config;
mod corpus;
mod evaluation;
mod files;
mod judge;
mod report;
mod score;
mod statistics;
mod suite;

pub use config::RunConfig;
pub use corpus::LocalCorpus;
pub use evaluation::Evaluation;
pub use report::Report;
pub use suite::Suite;
