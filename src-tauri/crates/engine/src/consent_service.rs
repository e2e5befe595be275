//! The record of which attachments may be sent to which hosts, on disk and in memory.

use std::{
    collections::{BTreeSet, HashMap},
    io,
    sync::Arc,
};

use footnote_agent::ConsentStore;
use footnote_domain::{Attachment, ConsentGrant, ContentHash, list_attachments};
use footnote_history::{History, is_private};
use footnote_sources::{ConsentFiles, ObjectStore};
use parking_lot::Mutex;

pub struct ConsentService {
    files: ConsentFiles,
    /// The grants that are not on disk, keyed by the id of the only conversation to which they apply: those of a
    /// private conversation, and those whose file could not be written.
    memory_grants: Mutex<HashMap<String, BTreeSet<ConsentGrant>>>,
}

impl ConsentService {
    pub fn new(objects: Arc<ObjectStore>) -> Self {
        Self { files: ConsentFiles::new(objects), memory_grants: Mutex::default() }
    }

    /// Also discards the memory grants of each conversation that `history` no longer has.
    pub fn list_grants(&self, history: &History) -> Vec<ConsentGrant> {
        let mut grants = BTreeSet::from_iter(self.files.list_grants());
        let mut memory_grants = self.memory_grants.lock();
        memory_grants.retain(|conversation_id, _| history.get_summary(conversation_id).is_ok());
        grants.extend(memory_grants.values().flatten().cloned());
        grants.into_iter().collect()
    }

    pub fn remove_grant(&self, attachment_id: ContentHash, host: &str) -> io::Result<()> {
        for grants in self.memory_grants.lock().values_mut() {
            grants.retain(|grant| grant.attachment_id != attachment_id || grant.host != host);
        }
        self.files.remove_grant(attachment_id, host)
    }
}

/// The grants that apply to one conversation.
pub struct ConversationConsent {
    pub service: Arc<ConsentService>,
    pub history: History,
    pub conversation_id: String,
}

impl ConsentStore for ConversationConsent {
    fn has_grant(&self, attachment_id: ContentHash, host: &str) -> bool {
        let is_match = |grant: &ConsentGrant| grant.attachment_id == attachment_id && grant.host == host;
        let has_memory_grant = self
            .service
            .memory_grants
            .lock()
            .get(&self.conversation_id)
            .is_some_and(|grants| grants.iter().any(is_match));
        has_memory_grant || self.service.files.has_grant(attachment_id, host)
    }

    fn add_grant(&self, grant: ConsentGrant) {
        if is_private(&self.conversation_id) || self.service.files.save_grant(&grant).is_err() {
            self.service.memory_grants.lock().entry(self.conversation_id.clone()).or_default().insert(grant);
        }
    }

    fn find_attachment(&self, conversation_id: &str, attachment_id: ContentHash) -> Option<Attachment> {
        let log = self.history.load_log(conversation_id).ok()?;
        list_attachments(&log).find(|attachment| attachment.compute_id() == attachment_id).cloned()
    }
}
