//! Derives from a log the versions of each answer: the original, and the user's edits.

use std::collections::BTreeMap;

use crate::{AnswerEdit, Block, CitedPassage, Claim, ClaimReview, Event, Judgement, LogEntry, split_turns};

/// The original answer of a turn or one edit of it, with the results that were logged while it was current.
#[derive(Debug, Clone, Default)]
pub struct AnswerVersion<'a> {
    pub answer: &'a [Block],
    pub claims: &'a [Claim],
    pub passages: &'a [CitedPassage],
    pub edited_claim_indexes: &'a [u32],
    /// The latest judgement of each claim, keyed by claim index.
    pub judgements: BTreeMap<u32, &'a Judgement>,
    /// Keyed by claim index.
    pub reviews: BTreeMap<u32, &'a ClaimReview>,
}

impl<'a> AnswerVersion<'a> {
    fn from_edit(edit: &'a AnswerEdit) -> Self {
        Self {
            answer: &edit.answer,
            claims: &edit.claims,
            passages: &edit.passages,
            edited_claim_indexes: &edit.edited_claim_indexes,
            judgements: edit.judgements.iter().map(|judgement| (judgement.claim_index, judgement)).collect(),
            reviews: edit.reviews.iter().map(|(claim_index, review)| (*claim_index, review)).collect(),
        }
    }
}

/// All versions of one turn's answer. The original is empty until the turn has ended.
#[derive(Debug, Clone, Default)]
pub struct AnswerVersions<'a> {
    pub original: AnswerVersion<'a>,
    /// Oldest first.
    pub edits: Vec<AnswerVersion<'a>>,
}

impl<'a> AnswerVersions<'a> {
    pub fn get_current(&self) -> &AnswerVersion<'a> {
        self.edits.last().unwrap_or(&self.original)
    }

    fn get_current_mut(&mut self) -> &mut AnswerVersion<'a> {
        self.edits.last_mut().unwrap_or(&mut self.original)
    }

    /// False again once the original has been restored.
    pub fn is_edited(&self) -> bool {
        self.edits.last().is_some_and(|edit| edit.answer != self.original.answer || !edit.passages.is_empty())
    }
}

/// Returns the versions of each turn's answer, keyed by turn index.
pub fn collect_answer_versions(log: &[LogEntry]) -> BTreeMap<u32, AnswerVersions<'_>> {
    let mut versions_by_turn: BTreeMap<u32, AnswerVersions> = BTreeMap::new();
    for (enclosing_index, entries) in (0..).zip(split_turns(log)) {
        for LogEntry { event, .. } in entries {
            let versions = versions_by_turn.entry(event.get_turn_index().unwrap_or(enclosing_index)).or_default();
            match event {
                Event::TurnEnded { answer, claims, .. } => {
                    versions.original.answer = answer;
                    versions.original.claims = claims;
                }
                Event::AnswerEdited { edit, .. } => versions.edits.push(AnswerVersion::from_edit(edit)),
                Event::ClaimsJudged { judgements, .. } => {
                    let entries = judgements.iter().map(|judgement| (judgement.claim_index, judgement));
                    versions.get_current_mut().judgements.extend(entries);
                }
                Event::ClaimReviewed { claim_index, review, .. } => {
                    let reviews = &mut versions.get_current_mut().reviews;
                    match review {
                        Some(review) => reviews.insert(*claim_index, review),
                        None => reviews.remove(claim_index),
                    };
                }
                _ => {}
            }
        }
    }
    versions_by_turn
}

/// Empty if `log` has no turn `turn_index`.
pub fn find_answer_versions(log: &[LogEntry], turn_index: u32) -> AnswerVersions<'_> {
    collect_answer_versions(log).remove(&turn_index).unwrap_or_default()
}
