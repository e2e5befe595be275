//! Detects that a passage has a claim's words but states something different.

mod aligned_passage;
mod negation;
mod numbers;
mod periods;
mod substitution;

pub use aligned_passage::AlignedPassage;
pub use negation::find_negation_conflict;
pub use numbers::find_number_conflict;
pub use periods::find_period_conflict;
pub use substitution::find_substitution_conflict;
