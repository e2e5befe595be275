//! Edits a finished answer: its draft, its new versions, and the user's reviews of its claims.

use footnote_agent::answer_edit::{EditInput, build_answer_content};
use footnote_domain::{
    AnswerContent, AppError, ClaimReview, EditError, EngineError, Event, LogEntry, Turn, find_answer_versions,
    normalize_whitespace,
};
use footnote_markdown::render_markdown;
use jiff::Timestamp;

use crate::{
    Result,
    active_turns::Frontend,
    engine::Engine,
    key_detection::reject_api_key,
    recording::Recording,
    turn_view::{build_turn, find_turn_range},
};

/// About 80,000 words of Markdown.
pub const MAX_ANSWER_BYTES: usize = 500_000;
const MAX_NOTE_CHARS: usize = 1000;

impl Engine {
    /// Returns the stored draft of the answer if there is one, or else its current version.
    pub fn load_answer_content(&self, conversation_id: &str, turn_index: u32) -> Result<AnswerContent> {
        let log = self.history.load_log(conversation_id)?;
        let turn = build_editable_turn(&log, turn_index)?;
        let draft = self.history.load_edit_draft(conversation_id, turn_index);
        Ok(draft
            .unwrap_or_else(|| build_answer_content(find_answer_versions(&log, turn_index).get_current(), turn.mode)))
    }

    pub fn load_original_answer(&self, conversation_id: &str, turn_index: u32) -> Result<AnswerContent> {
        let log = self.history.load_log(conversation_id)?;
        let turn = build_editable_turn(&log, turn_index)?;
        Ok(build_answer_content(&find_answer_versions(&log, turn_index).original, turn.mode))
    }

    /// Removes the draft if `draft` is `None`. The draft of a private conversation is not stored.
    pub fn save_edit_draft(&self, conversation_id: &str, turn_index: u32, draft: Option<&AnswerContent>) -> Result<()> {
        draft.map(validate_content).transpose()?;
        self.history.save_edit_draft(conversation_id, turn_index, draft)
    }

    /// Makes `input` the current version of the answer, checked by the rules, and returns once it is on disk.
    /// `EditInput::Content` comes from the editor, so it also removes the draft.
    pub fn edit_answer(&self, conversation_id: &str, turn_index: u32, input: EditInput) -> Result<Turn> {
        match &input {
            EditInput::Content(content) => validate_content(content)?,
            EditInput::Markdown(markdown) => validate_markdown(markdown)?,
            EditInput::Original => {}
        }
        let _guard = self.active_turns.lock_conversation(conversation_id, Frontend::Headless)?;
        let recording = Recording::from_history(self, conversation_id)?;
        build_editable_turn(&recording.log, turn_index)?;
        let is_from_editor = matches!(input, EditInput::Content(_));
        let edit = recording.check_edit(turn_index, input)?;

        let versions = find_answer_versions(&recording.log, turn_index);
        let current_version = versions.get_current();
        if edit.answer != current_version.answer || edit.passages != current_version.passages {
            self.append_event(conversation_id, Event::AnswerEdited { turn_index, edit })?;
        }
        let mut turn = self.get_turn(conversation_id, turn_index)?;
        self.memory.replace_turn(conversation_id, &turn);
        self.history.flush()?;
        if is_from_editor {
            self.history.save_edit_draft(conversation_id, turn_index, None)?;
            turn.has_edit_draft = false;
        }
        Ok(turn)
    }

    /// Clears the warning of a claim, or replaces the note of its review. `None` removes the review.
    pub fn review_claim(
        &self,
        conversation_id: &str,
        turn_index: u32,
        claim_index: u32,
        note: Option<&str>,
    ) -> Result<Turn> {
        if let Some(note) = note {
            if note.chars().nth(MAX_NOTE_CHARS).is_some() {
                return Err(EditError::NoteTooLong { max_chars: MAX_NOTE_CHARS }.into());
            }
            reject_key_in_text(note)?;
        }
        let _guard = self.active_turns.lock_conversation(conversation_id, Frontend::Headless)?;
        let claim = self.get_turn(conversation_id, turn_index)?.claims.into_iter().nth(claim_index as usize);
        let cleared_label = claim
            .and_then(|claim| {
                claim.warning.map(|warning| warning.label).or(claim.review.map(|review| review.cleared_label))
            })
            .ok_or(EditError::NoWarning { claim_number: claim_index.saturating_add(1) })?;
        let review = note.map(|note| ClaimReview {
            note: normalize_whitespace(note),
            reviewed_at: Timestamp::now(),
            cleared_label,
        });
        self.append_event(conversation_id, Event::ClaimReviewed { turn_index, claim_index, review })?;
        self.history.flush()?;
        self.get_turn(conversation_id, turn_index)
    }

    /// The caller holds the conversation's lock, and flushes.
    fn append_event(&self, conversation_id: &str, event: Event) -> Result<()> {
        let summary = self.history.get_summary(conversation_id)?;
        self.history.append_entry(&summary, &LogEntry { elapsed_ms: 0, agent_id: 0, event })
    }
}

/// Fails unless the turn has ended with a text answer.
fn build_editable_turn(log: &[LogEntry], turn_index: u32) -> Result<Turn> {
    let turn = build_turn(log, turn_index, find_turn_range(log, turn_index)?);
    if turn.data.is_some() {
        return Err(EditError::StructuredAnswer.into());
    }
    if turn.answer.is_empty() { Err(EditError::NoAnswer.into()) } else { Ok(turn) }
}

fn validate_content(content: &AnswerContent) -> Result<()> {
    // The renderer escapes the underscores of a key.
    validate_markdown(&render_markdown(&footnote_markdown::remove_claims(content.blocks.clone())).replace('\\', ""))
}

fn validate_markdown(markdown: &str) -> Result<()> {
    if markdown.len() > MAX_ANSWER_BYTES {
        return Err(EditError::AnswerTooLong { max_bytes: MAX_ANSWER_BYTES }.into());
    }
    reject_key_in_text(markdown)
}

fn reject_key_in_text(text: &str) -> Result<()> {
    reject_api_key(text).map_err(|error| match error {
        AppError::Engine(EngineError::KeyInQuestion { service_name }) => EditError::KeyInText { service_name }.into(),
        error => error,
    })
}
