//! The unfinished edits of answers, as one file `drafts/CONVERSATION/TURN.json` each.
//!
//! A draft changes several times a second, so it is replaced instead of being appended to the recovery file.

use std::{fs, io, path::PathBuf};

use footnote_domain::{AnswerContent, AppError, CitedPassage};
use footnote_platform::remove_file;

use crate::{
    codec::{decode_value, encode_value},
    files::{list_file_names, remove_replaceable_file, replace_file},
    history::History,
    namespace::is_stored_conversation_id,
    redaction::Redaction,
    store::to_write_error,
};

const DRAFT_EXTENSION: &str = "json";

impl History {
    /// `None` for a private conversation, and for an id that is not safe in a path.
    fn get_draft_path(&self, conversation_id: &str, turn_index: u32) -> Option<PathBuf> {
        let directory =
            is_stored_conversation_id(conversation_id).then(|| self.store.get_draft_directory(conversation_id))?;
        Some(directory.join(format!("{turn_index}.{DRAFT_EXTENSION}")))
    }

    pub fn has_edit_draft(&self, conversation_id: &str, turn_index: u32) -> bool {
        self.get_draft_path(conversation_id, turn_index).is_some_and(|path| path.is_file())
    }

    pub fn load_edit_draft(&self, conversation_id: &str, turn_index: u32) -> Option<AnswerContent> {
        decode_value(&fs::read(self.get_draft_path(conversation_id, turn_index)?).ok()?).ok()
    }

    /// Replaces the draft atomically, or removes it if `draft` is `None`. Does nothing for a private conversation.
    pub fn save_edit_draft(
        &self,
        conversation_id: &str,
        turn_index: u32,
        draft: Option<&AnswerContent>,
    ) -> Result<(), AppError> {
        let Some(path) = self.get_draft_path(conversation_id, turn_index) else { return Ok(()) };
        // Held, so that a deletion cannot run between the existence check and the write.
        let _maintenance_guard = self.maintenance_lock.lock();
        let Some(draft) = draft else { return Ok(remove_replaceable_file(&path).map_err(to_write_error)?) };
        self.get_summary(conversation_id)?;
        fs::create_dir_all(self.store.get_draft_directory(conversation_id)).map_err(to_write_error)?;
        Ok(replace_file(&path, &encode_value(draft)).map_err(to_write_error)?)
    }

    /// The passages of all readable drafts of the conversation.
    pub(crate) fn list_draft_passages(&self, conversation_id: &str) -> io::Result<Vec<CitedPassage>> {
        let directory = self.store.get_draft_directory(conversation_id);
        let mut passages = Vec::new();
        for file_name in list_file_names(&directory)? {
            if let Ok(draft) = decode_value::<AnswerContent>(&fs::read(directory.join(file_name))?) {
                passages.extend(draft.passages);
            }
        }
        Ok(passages)
    }

    /// Removes a file that is not a whole draft, such as the temporary file of an interrupted write.
    pub(crate) fn redact_edit_drafts(&self, conversation_id: &str, redaction: &Redaction) -> io::Result<()> {
        let directory = self.store.get_draft_directory(conversation_id);
        let paths = list_file_names(&directory)?.into_iter().map(|file_name| directory.join(file_name));
        let (draft_paths, other_paths): (Vec<_>, Vec<_>) =
            paths.partition(|path| path.extension().is_some_and(|extension| extension == DRAFT_EXTENSION));
        other_paths.iter().try_for_each(remove_file)?;
        for path in draft_paths {
            match decode_value(&fs::read(&path)?) {
                Ok(mut draft) => {
                    redaction.redact_edit_draft(&mut draft);
                    replace_file(&path, &encode_value(&draft))?;
                }
                Err(_) => remove_file(path)?,
            }
        }
        Ok(())
    }
}
