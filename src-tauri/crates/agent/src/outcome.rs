//! The result of a turn.

use footnote_domain::{AppError, Block, Claim, Status};

#[derive(Clone)]
pub struct TurnOutcome {
    pub status: Status,
    pub answer: Vec<Block>,
    pub claims: Vec<Claim>,
    pub error: Option<AppError>,
}

impl TurnOutcome {
    pub fn without_answer(status: Status, error: Option<AppError>) -> Self {
        Self { status, answer: Vec::new(), claims: Vec::new(), error }
    }
}
