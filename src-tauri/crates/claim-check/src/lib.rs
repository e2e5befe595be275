//! Checks the claims of an answer against the text of their cited sources with lexical rules. It can show that a number
//! or quotation is absent, but not that a claim is true. It performs no network access.

mod answer;
mod calculation;
mod conflicts;
mod conversion;
mod derivation;
mod findings;
mod fingerprint;
mod number_match;
mod operands;
mod parsed_claim;
mod passage_ref;
mod quotations;
mod remark;
mod retrieval;
mod sentence;
mod sentence_split;
mod source_index;
mod table;
mod terms;
mod verdict;
mod warning;

pub use answer::{CheckContext, CheckedAnswer, check_answer, check_value};
pub use calculation::Calculation;
pub use fingerprint::Fingerprint;
pub use passage_ref::build_evidence;
pub use quotations::locate_quotation;
pub use source_index::SourceIndex;
pub use verdict::check_sentence;
pub use warning::{apply_review, apply_warning_policy, build_tally};
