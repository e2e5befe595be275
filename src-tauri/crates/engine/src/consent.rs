//! The engine's API for listing, giving and withdrawing consent.

use std::{collections::BTreeSet, sync::Arc};

use footnote_agent::{ConsentConfig, TurnConfig};
use footnote_domain::{Attachment, ConsentGrant, ContentHash, EngineError};

use crate::{Result, active_turns::Frontend, consent_service::ConversationConsent, engine::Engine};

impl Engine {
    /// Only the window asks for consent.
    pub(crate) fn build_consent_config(&self, conversation_id: &str, frontend: Frontend) -> ConsentConfig {
        let store = ConversationConsent {
            service: self.consent.clone(),
            history: self.history.clone(),
            conversation_id: conversation_id.into(),
        };
        ConsentConfig {
            store: Some(Arc::new(store)),
            should_review_refusals: false,
            can_ask: frontend == Frontend::Window,
        }
    }

    /// Returns the grants of all conversations, sorted by attachment name.
    pub fn list_consent_grants(&self) -> Vec<ConsentGrant> {
        self.consent.list_grants(&self.history)
    }

    /// Takes effect at the next request, also in a running turn.
    pub fn withdraw_consent(&self, attachment_id: ContentHash, host: &str) -> Result<()> {
        let result = self.consent.remove_grant(attachment_id, host);
        result.map_err(|error| EngineError::ConsentWithdrawalFailed { cause: error.kind().to_string() }.into())
    }
}

/// Records the consent that `--attach` gives: for each of `attachments`, to the remote models of `config` and, if
/// `allows_web`, to its search engines. Quotes mode sends no private text, so there it gives none.
pub fn grant_command_line_consent(config: &TurnConfig, attachments: &[Attachment], allows_web: bool) {
    let (Some(store), Some(models)) = (&config.consent.store, &config.models) else { return };
    let mut hosts = BTreeSet::from_iter(models.list_remote_hosts());
    if allows_web {
        hosts.extend(config.search.list_hosts());
    }
    for attachment in attachments {
        let (attachment_id, attachment_name) = (attachment.compute_id(), attachment.get_display_name());
        for host in &hosts {
            store.add_grant(ConsentGrant {
                attachment_name: attachment_name.clone(),
                attachment_id,
                host: host.clone(),
            });
        }
    }
}
