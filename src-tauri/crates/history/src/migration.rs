//! Migration from format 1, which stored each snapshot inside its conversation and did not encrypt sled.
//!
//! Every step is idempotent, and a conversation is readable before and after its atomic rewrite. So a migration that
//! was interrupted is repeated from the beginning at the next start.

use std::io;

use footnote_domain::{AppError, LogEntry, redact_format_1_about_me};

use crate::{
    codec::{Records, decode_value, encode_value},
    history::History,
    keys::{LOG_PREFIX, RECALL_PREFIX},
    project_import::Format1Projects,
    store::to_write_error,
};

impl History {
    /// Does nothing unless a migration is pending.
    pub(crate) fn finish_migration(&self) -> Result<(), AppError> {
        if !self.store.is_migration_pending() {
            return Ok(());
        }
        let format_1_projects = self.migrate_conversations().map_err(to_write_error)?;
        self.import_format_1_projects(format_1_projects)?;
        Ok(self.store.complete_migration().map_err(to_write_error)?)
    }

    fn migrate_conversations(&self) -> io::Result<Format1Projects> {
        self.store.retire_format_1_database()?;
        let mut format_1_projects = Format1Projects::default();
        for namespace in self.store.list_namespaces()? {
            self.store.rewrite_records(&namespace, |records| {
                self.import_records(&namespace, records, &mut format_1_projects)
            })?;
        }
        Ok(format_1_projects)
    }

    /// Gives `records`, which come from format 1 or a backup, what a conversation gets while it is being written.
    /// The caller then imports `format_1_projects`.
    pub(crate) fn import_records(
        &self,
        conversation_id: &str,
        records: &mut Records,
        format_1_projects: &mut Format1Projects,
    ) -> io::Result<()> {
        format_1_projects.add_conversation(conversation_id, records);
        if records.keys().any(|key| key.starts_with(RECALL_PREFIX)) {
            self.store.allocate_reserve();
        }
        redact_about_me(records);
        self.snapshots.import_records(conversation_id, records)
    }
}

/// Format 1 copied About me into each logged prompt, where clearing the setting would not remove it.
fn redact_about_me(records: &mut Records) {
    for (_, bytes) in records.iter_mut().filter(|(key, _)| key.starts_with(LOG_PREFIX)) {
        if let Ok(mut entry) = decode_value::<LogEntry>(bytes)
            && redact_format_1_about_me(&mut entry.event)
        {
            *bytes = encode_value(&entry);
        }
    }
}
