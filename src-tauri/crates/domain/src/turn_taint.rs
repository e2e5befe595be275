//! Derives from a conversation's log which private text each turn used, and which turns the last one may use.
//!
//! Everything that a turn wrote has that turn's taint: its answer, notes, summary, suggestions and memory record.

use std::collections::HashSet;

use crate::{Attachment, ContentHash, Event, LogEntry, Taint, derive_turn_taint, get_last_turn, split_turns};

/// Returns one taint for each turn of `log`.
pub fn collect_turn_taints(log: &[LogEntry]) -> Vec<Taint> {
    let mut taints = Vec::new();
    let mut earlier_taint = Taint::default();
    for turn_log in split_turns(log) {
        let taint = merge_admitted_taints(turn_log).unwrap_or_else(|| derive_turn_taint(turn_log, &earlier_taint));
        earlier_taint.add_taint(&taint);
        taints.push(taint);
    }
    taints
}

fn list_admitted_taints(turn_log: &[LogEntry]) -> impl Iterator<Item = &Taint> {
    turn_log.iter().filter_map(|entry| match &entry.event {
        Event::PrivateTextAdmitted { taint } => Some(taint),
        _ => None,
    })
}

fn merge_admitted_taints(turn_log: &[LogEntry]) -> Option<Taint> {
    let mut taints = list_admitted_taints(turn_log);
    let mut merged_taint = taints.next()?.clone();
    taints.for_each(|taint| merged_taint.add_taint(taint));
    Some(merged_taint)
}

/// The private text that the last turn was allowed at its start. Later recalls do not extend it, because the model's
/// context is append-only. `None` for a turn of format 1, which could use everything.
fn find_initial_taint(log: &[LogEntry]) -> Option<&Taint> {
    list_admitted_taints(get_last_turn(log)).next()
}

/// One turn's entries, as seen from the last turn of the log.
pub struct ScopedTurn<'a> {
    pub entries: &'a [LogEntry],
    /// Whether the last turn must not use anything that this turn wrote or read.
    pub is_withheld: bool,
}

pub fn list_scoped_turns(log: &[LogEntry]) -> Vec<ScopedTurn<'_>> {
    let initial_taint = find_initial_taint(log);
    let taints = collect_turn_taints(log);
    let turns = split_turns(log).zip(&taints).enumerate().map(|(turn_index, (entries, taint))| {
        let is_last_turn = turn_index + 1 == taints.len();
        let is_withheld = !is_last_turn && initial_taint.is_some_and(|allowed| !taint.is_subset_of(allowed));
        ScopedTurn { entries, is_withheld }
    });
    turns.collect()
}

/// Returns every attachment of `log` in order of attachment, including duplicates and removed ones.
pub fn list_attachments(log: &[LogEntry]) -> impl Iterator<Item = &Attachment> {
    log.iter().flat_map(|entry| match &entry.event {
        Event::TurnStarted { attachments, .. } => &attachments[..],
        _ => &[],
    })
}

/// Returns the distinct attachments that the user has not removed.
pub fn list_active_attachments(log: &[LogEntry]) -> Vec<&Attachment> {
    let mut skipped_ids = collect_removed_ids(log);
    list_attachments(log).filter(|attachment| skipped_ids.insert(attachment.compute_id())).collect()
}

/// Returns the active attachments that are not withheld from the last turn.
pub fn list_usable_attachments(log: &[LogEntry]) -> Vec<&Attachment> {
    let mut attachments = list_active_attachments(log);
    if let Some(taint) = find_initial_taint(log) {
        attachments.retain(|attachment| {
            **attachment == Attachment::Guide || taint.contains_attachment(attachment.compute_id())
        });
    }
    attachments
}

/// Returns the ids of the attachments that were removed and not attached again.
pub fn collect_removed_ids(log: &[LogEntry]) -> HashSet<ContentHash> {
    collect_ids_since_attached(log, |event| match event {
        Event::AttachmentRemoved { attachment_id } => IdChange::Insert(std::slice::from_ref(attachment_id)),
        _ => IdChange::None,
    })
}

/// Returns the ids of the attachments that the user refused to send to `refused_host`, and has neither allowed nor
/// attached since.
pub fn collect_refused_ids(log: &[LogEntry], refused_host: &str) -> HashSet<ContentHash> {
    collect_ids_since_attached(log, |event| match event {
        Event::ConsentRefused { host, attachment_ids } if host == refused_host => IdChange::Insert(attachment_ids),
        Event::RefusalRevoked { host, attachment_ids } if host == refused_host => IdChange::Remove(attachment_ids),
        _ => IdChange::None,
    })
}

/// The effect of one event on a set of attachment ids.
enum IdChange<'a> {
    Insert(&'a [ContentHash]),
    Remove(&'a [ContentHash]),
    None,
}

fn collect_ids_since_attached<'a>(
    log: &'a [LogEntry],
    get_change: impl Fn(&'a Event) -> IdChange<'a>,
) -> HashSet<ContentHash> {
    let mut ids = HashSet::new();
    for LogEntry { event, .. } in log {
        match get_change(event) {
            IdChange::Insert(inserted_ids) => ids.extend(inserted_ids),
            IdChange::Remove(removed_ids) => ids.retain(|id| !removed_ids.contains(id)),
            IdChange::None => {}
        }
        if let Event::TurnStarted { attachments, .. } = event {
            for attachment in attachments {
                ids.remove(&attachment.compute_id());
            }
        }
    }
    ids
}

/// Returns the index of the first turn that suggested `question` as a follow-up.
pub fn find_suggesting_turn(log: &[LogEntry], question: &str) -> Option<usize> {
    let suggests_question = |entry: &LogEntry| match &entry.event {
        Event::FollowUpsSuggested { questions } => questions.iter().any(|suggestion| suggestion.trim() == question),
        _ => false,
    };
    split_turns(log).position(|turn_log| turn_log.iter().any(suggests_question))
}

/// If a model suggested the question of the last turn, returns the taint of the turn that did. `None` if the user typed
/// the question.
pub fn find_suggestion_taint(log: &[LogEntry]) -> Option<Taint> {
    let turn_log = get_last_turn(log);
    let Event::TurnStarted { question, .. } = &turn_log.first()?.event else { return None };
    let earlier_log = &log[..log.len() - turn_log.len()];
    let turn_index = find_suggesting_turn(earlier_log, question)?;
    Some(collect_turn_taints(earlier_log).swap_remove(turn_index))
}

/// Returns the questions of `log` that the user typed, as opposed to follow-ups that a model suggested.
pub fn list_typed_questions(log: &[LogEntry]) -> Vec<&str> {
    let mut suggestions = HashSet::new();
    let mut typed_questions = Vec::new();
    for LogEntry { event, .. } in log {
        match event {
            Event::FollowUpsSuggested { questions } => suggestions.extend(questions.iter().map(|text| text.trim())),
            Event::TurnStarted { question, .. } if !suggestions.contains(question.as_str()) => {
                typed_questions.push(question.as_str());
            }
            _ => {}
        }
    }
    typed_questions
}
