//! What the event log records about a conversation's attachments.

use std::collections::BTreeMap;

use footnote_domain::{
    AgentLabel, Attachment, ContentHash, Event, LogEntry, Origin, Status, collect_turn_taints, list_active_attachments,
    list_scoped_turns, list_usable_attachments,
};
use footnote_extraction::{Input, extract_document, parse_plain_text};
use footnote_sources::LoadedDocument;
use jiff::{SignedDuration, Timestamp};
use url::Url;

pub const USER_GUIDE: &str = include_str!("../../../../../docs/guide.md");

/// An attached file or directory.
pub struct AttachedRoot {
    pub url: Url,
    attachment_id: ContentHash,
    /// The end of the first turn that used it and gave an answer, since it was last attached.
    pub first_used_at: Option<Timestamp>,
}

/// A snapshot of an attached file in the conversation.
pub struct SavedFile {
    pub name: String,
    pub saved_at: Timestamp,
    pub snapshot_id: u32,
}

#[derive(Default)]
pub struct AttachmentLogState {
    pub roots: Vec<AttachedRoot>,
    /// The attached paths that the turn may not use.
    withheld_urls: Vec<Url>,
    /// The attachments that are not on disk: pasted text and the user guide.
    pub inline_documents: Vec<LoadedDocument>,
    /// The last snapshot of each file: of all that format 1 parsed, and otherwise of those that were shown.
    saved_files: BTreeMap<Url, SavedFile>,
    /// Whether the last turn added an attachment.
    pub has_new_attachments: bool,
}

impl AttachmentLogState {
    pub fn from_log(log: &[LogEntry]) -> Self {
        let usable_attachments = list_usable_attachments(log);
        let withheld_urls = list_active_attachments(log)
            .into_iter()
            .filter_map(|attachment| match attachment {
                Attachment::Path { url } if !usable_attachments.contains(&attachment) => Some(url.clone()),
                _ => None,
            })
            .collect();
        let mut state = Self { withheld_urls, ..Self::default() };
        for (turn, taint) in list_scoped_turns(log).into_iter().zip(collect_turn_taints(log)) {
            if let Some(Event::TurnStarted { attachments, started_at, .. }) =
                turn.entries.first().map(|entry| &entry.event)
            {
                state.has_new_attachments = false;
                for attachment in attachments.iter().filter(|attachment| usable_attachments.contains(attachment)) {
                    state.has_new_attachments = true;
                    state.add_attachment(attachment, *started_at);
                }
                let answered_at = find_answer_duration(turn.entries).map(|duration| *started_at + duration);
                for root in state.roots.iter_mut().filter(|root| taint.contains_attachment(root.attachment_id)) {
                    root.first_used_at = root.first_used_at.or(answered_at);
                }
            }
            if !turn.is_withheld {
                state.saved_files.extend(turn.entries.iter().filter_map(|entry| find_saved_file(&entry.event)));
            }
        }
        state
    }

    pub fn list_saved_files(&self, root_url: &Url) -> impl Iterator<Item = (&Url, &SavedFile)> {
        self.saved_files.iter().filter(move |(url, _)| is_under_root(url, root_url))
    }

    /// Whether the innermost attachment that contains `url` is withheld from the turn.
    pub fn is_withheld(&self, url: &Url) -> bool {
        self.withheld_urls.iter().filter(|withheld_url| is_under_root(url, withheld_url)).any(|withheld_url| {
            !self.roots.iter().any(|root| is_under_root(url, &root.url) && is_under_root(&root.url, withheld_url))
        })
    }

    fn add_attachment(&mut self, attachment: &Attachment, started_at: Timestamp) {
        match attachment {
            Attachment::Path { url } => match self.roots.iter_mut().find(|root| root.url == *url) {
                Some(root) => root.first_used_at = None,
                None => self.roots.push(AttachedRoot {
                    url: url.clone(),
                    attachment_id: attachment.compute_id(),
                    first_used_at: None,
                }),
            },
            Attachment::Guide => self.inline_documents.extend(load_user_guide()),
            Attachment::Pasted { url, text } => {
                let document = LoadedDocument::new(url.clone(), Origin::Pasted, parse_plain_text(text));
                self.inline_documents.retain(|previous_document| previous_document.url != *url);
                self.inline_documents.push(LoadedDocument { fetched_at: started_at, ..document });
            }
        }
    }
}

fn is_under_root(url: &Url, root_url: &Url) -> bool {
    let suffix = url.as_str().strip_prefix(root_url.as_str().trim_end_matches('/'));
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('/'))
}

/// `None` unless the turn ended with an answer, which implies that it refreshed its libraries.
fn find_answer_duration(turn_log: &[LogEntry]) -> Option<SignedDuration> {
    let is_answer =
        |entry: &&LogEntry| matches!(entry.event, Event::TurnEnded { status: Status::Answered | Status::Partial, .. });
    turn_log.iter().find(is_answer).map(|entry| SignedDuration::from_millis(entry.elapsed_ms.into()))
}

fn find_saved_file(event: &Event) -> Option<(Url, SavedFile)> {
    let (url, name, saved_at, snapshot_id) = match event {
        Event::FileParsed { url, name, parsed_at, snapshot_id: Ok(snapshot_id), .. } => {
            (url, name, *parsed_at, *snapshot_id)
        }
        Event::SourceShown { source, .. } if source.origin == Origin::File && !source.is_recalled() => {
            (&source.url, &source.site, source.fetched_at, source.snapshot_id)
        }
        _ => return None,
    };
    Some((url.clone(), SavedFile { name: name.clone(), saved_at, snapshot_id }))
}

fn load_user_guide() -> Option<LoadedDocument> {
    let url = Url::parse("footnote:guide.md").ok()?;
    let input = Input { body: USER_GUIDE.as_bytes(), content_type: Some("text/markdown"), url: &url };
    let document = extract_document(input, &|_, _| true).ok()?;
    Some(LoadedDocument { site: AgentLabel::UserGuide.to_string(), ..LoadedDocument::new(url, Origin::File, document) })
}
