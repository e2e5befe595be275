//! The judge: a model that rules on the meaning of each claim, given the source lines and none of the writer's context.

mod claim_input;
mod repair;
mod reply;
mod request;
mod session;
mod source_lines;
#[cfg(test)]
mod tests;

pub use claim_input::ClaimInput;
pub use repair::repair_contradictions;
pub use session::{Judge, double_check_claims, judge_selected_claims};
