//! [`EgressGate`]: tracks the private text in a turn, obtains consent for it, and writes the egress log.

use std::sync::Arc;

use footnote_domain::{
    AgentError, AgentLabel, AgentNotice, AppError, Attachment, AttachmentEntry, AttachmentKind, ConsentGrant,
    ContentHash, EgressDescription, Event, LogEntry, Notice, Provenance, Taint, UserInputRequest, collect_refused_ids,
    collect_removed_ids, collect_turn_taints, find_suggestion_taint, get_last_turn, list_attachments,
};
use footnote_sources::build_attachment_entry;
use itertools::Itertools;
use parking_lot::Mutex;
use url::Url;

use super::consent::{ConsentConfig, Recipient};
use crate::{budget::Budget, event_sink::EventSink, user_input::UserInput};

const WITHHELD_PROMPT: &str = include_str!("../../prompts/withheld.txt");

/// The sink for egress records. It becomes `None` when the gate is dropped, because page fetches can outlive the turn.
pub(super) type SharedSink = Arc<Mutex<Option<Arc<dyn EventSink>>>>;

pub struct EgressGate {
    pub(super) sink: Arc<dyn EventSink>,
    pub(super) page_sink: SharedSink,
    consent: ConsentConfig,
    user_input: Arc<UserInput>,
    /// Its clock is paused while the user is asked.
    budget: Arc<Budget>,
    /// The private text from which anything that a model writes in this turn may derive.
    taint: Mutex<Taint>,
    /// Held while consent is checked and requested, so that concurrent requests to one host ask once.
    consent_lock: tokio::sync::Mutex<()>,
}

impl EgressGate {
    /// `taint` is the private text that requests can contain from the start.
    pub fn new(
        sink: Arc<dyn EventSink>,
        consent: ConsentConfig,
        user_input: Arc<UserInput>,
        budget: Arc<Budget>,
        taint: Taint,
    ) -> Self {
        Self {
            page_sink: Arc::new(Mutex::new(Some(sink.clone()))),
            sink,
            consent,
            user_input,
            budget,
            taint: Mutex::new(taint),
            consent_lock: tokio::sync::Mutex::default(),
        }
    }

    pub fn has_private_text(&self) -> bool {
        !self.taint.lock().is_empty()
    }

    /// Returns the text that tells a model why it lacks something, if this turn has withheld anything.
    pub fn find_withholding_instruction(&self) -> Option<&'static str> {
        let is_withholding_notice = |entry: &LogEntry| {
            matches!(entry.event, Event::Notice { notice: Notice::Agent(AgentNotice::PrivateTextWithheld { .. }) })
        };
        self.sink.read_log(|log| get_last_turn(log).iter().any(is_withholding_notice)).then(|| WITHHELD_PROMPT.trim())
    }

    /// Decides which attachments and earlier turns this turn may use: those that `recipient`, its primary model, may
    /// receive. `None` is a model on this computer, or no model. A suggested question keeps its taint regardless, so
    /// without consent the model calls fail.
    pub(super) async fn admit_conversation(&self, recipient: Option<Recipient>) {
        let (conversation_taint, question_taint) = self.sink.read_log(|log| {
            let mut taint: Taint = list_attachments(log).map(Provenance::from).collect();
            collect_turn_taints(log).iter().for_each(|turn_taint| taint.add_taint(turn_taint));
            let removed_ids = collect_removed_ids(log);
            (taint.filter_attachments(|id| !removed_ids.contains(&id)), find_suggestion_taint(log))
        });
        let denied_taint = match recipient {
            Some(recipient) => self.find_denied_taint(&conversation_taint, &recipient).await,
            None => Taint::default(),
        };
        let mut taint = conversation_taint.filter_attachments(|id| !denied_taint.contains_attachment(id));
        taint.add_taint(&question_taint.unwrap_or_default());
        self.add_taint(taint);
    }

    /// Adds recalled text to the turn if `recipient` may receive it, and returns whether it did.
    pub(super) async fn admit_taint(&self, taint: Taint, recipient: Option<Recipient>) -> bool {
        if let Some(recipient) = recipient
            && !self.find_denied_taint(&taint, &recipient).await.is_empty()
        {
            return false;
        }
        if !taint.is_empty() {
            self.add_taint(taint);
        }
        true
    }

    fn add_taint(&self, taint: Taint) {
        self.taint.lock().add_taint(&taint);
        self.sink.record_event(Event::PrivateTextAdmitted { taint });
    }

    /// Fails unless `recipient` may receive all private text of the turn.
    pub(super) async fn authorize_turn_text(&self, recipient: &Recipient) -> Result<(), AppError> {
        let taint = self.taint.lock().clone();
        self.authorize_text(&taint, recipient).await
    }

    pub(super) async fn authorize_text(&self, taint: &Taint, recipient: &Recipient) -> Result<(), AppError> {
        if self.find_denied_taint(taint, recipient).await.is_empty() {
            return Ok(());
        }
        Err(AgentError::ConsentRequired { host: recipient.host.clone() }.into())
    }

    /// Returns the part of `taint` that `recipient` must not receive, and records a notice of it. Asks for what is
    /// neither granted nor refused. A refusal holds for the conversation, even against a grant made in another.
    async fn find_denied_taint(&self, taint: &Taint, recipient: &Recipient) -> Taint {
        if taint.is_empty() {
            return Taint::default();
        }
        let _guard = self.consent_lock.lock().await;
        let host = &recipient.host;
        let mut refused_ids = self.sink.read_log(|log| collect_refused_ids(log, host));
        let final_refused_ids = if self.consent.should_review_refusals {
            self.sink.read_log(|log| collect_refused_ids(get_last_turn(log), host))
        } else {
            refused_ids.clone()
        };
        let has_grant = |id| self.consent.store.as_ref().is_some_and(|store| store.has_grant(id, host));

        let undecided_taint = taint
            .filter_attachments(|id| !final_refused_ids.contains(&id) && (refused_ids.contains(&id) || !has_grant(id)));
        if self.consent.can_ask && !undecided_taint.is_empty() {
            let mut revoked_ids = self.request_consent(&undecided_taint, recipient).await;
            revoked_ids.retain(|id| refused_ids.remove(id));
            if !revoked_ids.is_empty() {
                self.sink.record_event(Event::RefusalRevoked { host: host.clone(), attachment_ids: revoked_ids });
            }
        }
        let denied_taint = taint.filter_attachments(|id| refused_ids.contains(&id) || !has_grant(id));
        if !denied_taint.is_empty() {
            self.record_withheld_notice(&denied_taint, recipient);
        }
        denied_taint
    }

    /// Stores the user's reply: a grant for each accepted attachment of `taint`, and a `ConsentRefused` event for the
    /// others. Returns the ids of the accepted ones.
    async fn request_consent(&self, taint: &Taint, recipient: &Recipient) -> Vec<ContentHash> {
        let Some(store) = &self.consent.store else { return Vec::new() };
        let build_entry = |(id, provenance): (ContentHash, &Provenance)| {
            let attachment = self.find_own_attachment(id).or_else(|| match provenance {
                Provenance::Recalled { conversation_id, .. } => store.find_attachment(conversation_id, id),
                _ => None,
            });
            attachment.as_ref().map(build_attachment_entry).unwrap_or_else(|| AttachmentEntry {
                id,
                name: AgentLabel::RecalledAttachment.to_string(),
                kind: AttachmentKind::File,
            })
        };
        let entries = taint.iter().map(build_entry).sorted_by_key(|entry| (entry.name.clone(), entry.id)).collect_vec();
        let request = UserInputRequest::Consent {
            attachments: entries.clone(),
            has_recalled_text: taint.iter().any(|(id, _)| self.find_own_attachment_name(id).is_none()),
            recipient_kind: recipient.kind,
            service_name: recipient.service_name.into(),
            host: recipient.host.clone(),
        };
        let reply = self.user_input.request_reply(request, &*self.sink, &self.budget).await;
        let is_accepted = |entry: &AttachmentEntry| {
            reply.as_ref().is_some_and(|excluded_ids| !excluded_ids.contains(&entry.id.to_string()))
        };
        let (accepted_entries, refused_entries): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_accepted);
        for AttachmentEntry { id, name, .. } in &accepted_entries {
            store.add_grant(ConsentGrant {
                attachment_name: name.clone(),
                attachment_id: *id,
                host: recipient.host.clone(),
            });
        }
        if !refused_entries.is_empty() {
            let attachment_ids = refused_entries.iter().map(|entry| entry.id).collect();
            self.sink.record_event(Event::ConsentRefused { host: recipient.host.clone(), attachment_ids });
        }
        accepted_entries.iter().map(|entry| entry.id).collect()
    }

    /// The notice is stored, so it omits the names of other conversations' attachments, which would survive a delete.
    fn record_withheld_notice(&self, taint: &Taint, recipient: &Recipient) {
        let names = taint.iter().map(|(attachment_id, _)| self.find_own_attachment_name(attachment_id)).collect_vec();
        self.sink.record_notice(AgentNotice::PrivateTextWithheld {
            service_name: recipient.service_name.into(),
            host: recipient.host.clone(),
            has_recalled_text: names.contains(&None),
            attachment_names: names.into_iter().flatten().sorted().collect(),
        });
    }

    fn find_own_attachment_name(&self, attachment_id: ContentHash) -> Option<String> {
        self.find_own_attachment(attachment_id).as_ref().map(Attachment::get_display_name)
    }

    fn find_own_attachment(&self, attachment_id: ContentHash) -> Option<Attachment> {
        self.sink
            .read_log(|log| list_attachments(log).find(|attachment| attachment.compute_id() == attachment_id).cloned())
    }
}

impl Drop for EgressGate {
    fn drop(&mut self) {
        self.page_sink.lock().take();
    }
}

/// Writes one entry of the egress log. `turn_index` is `None` for the turn that is running.
pub(super) fn record_request(sink: &dyn EventSink, url: &Url, description: EgressDescription, turn_index: Option<u32>) {
    let host = url.host_str().unwrap_or_default().into();
    sink.record_event(Event::RequestSent { host, description: description.to_string(), turn_index });
}
