//! Selects the passages of one or more documents that are relevant to a query.

mod bm25;
mod duplicates;
mod extent;
mod quotes;
mod ranking;
mod select;
mod spans;
#[cfg(test)]
mod tests;
mod units;

pub use duplicates::find_duplicates;
pub use extent::{compute_extent, is_whole_document};
pub use quotes::Quote;
pub use ranking::{Ranking, RankingInput, RankingQuery};
pub use select::PassageBudget;
pub use spans::{merge_spans, split_into_parts, split_spans_by_page};
pub use units::{TextUnit, split_into_units};
