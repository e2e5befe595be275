//! The notes of Deep mode: deriving them from a subagent's findings, and formatting them for the model.

use std::{cmp::Reverse, collections::HashMap};

use footnote_domain::{
    Claim, Event, LogEntry, Note, PlanItem, PlanItemStatus, Source, Verdict, get_last_turn, normalize_whitespace,
};
use footnote_sources::SourceRegistry;
use itertools::Itertools;

use crate::{truncate::truncate_evenly, turn_context::TurnContext};

const MAX_NOTES_PER_CLAIM: usize = 2;
/// The relevance, from 1 to 5, of a note derived from a claim.
const MATCHED_CLAIM_RELEVANCE: u8 = 4;
const UNCLEAR_CLAIM_RELEVANCE: u8 = 2;

/// Converts each claim that has evidence into notes, which saves the subagent a `take_note` call.
pub fn convert_claims_to_notes(claims: Vec<Claim>) -> Vec<Note> {
    let mut notes = Vec::new();
    for claim in claims {
        let relevance = match claim.verdict {
            Verdict::Found | Verdict::Calculated => MATCHED_CLAIM_RELEVANCE,
            Verdict::Unclear => UNCLEAR_CLAIM_RELEVANCE,
            Verdict::Uncited | Verdict::NotFound => continue,
        };
        for evidence in claim.evidence.into_iter().take(MAX_NOTES_PER_CLAIM) {
            notes.push(Note { finding: claim.text.clone(), evidence, relevance });
        }
    }
    notes
}

/// Formats one section for each item of `plan`, in about `max_bytes` before scaling to the context window.
pub fn format_notes(turn: &TurnContext, plan: &[PlanItem], max_bytes: usize) -> String {
    let mut notes_by_agent_id = turn.sink.read_log(group_notes_by_agent);
    let sections = (1..)
        .zip(plan)
        .map(|(agent_id, item)| {
            format_section(&turn.sources, item, notes_by_agent_id.remove(&agent_id).unwrap_or_default())
        })
        .collect_vec();
    let context_window = turn.get_models().get_primary().get_context_window() as usize;
    truncate_evenly(&sections, turn.config.scale_to_context(max_bytes).min(context_window))
}

fn group_notes_by_agent(log: &[LogEntry]) -> HashMap<u32, Vec<Note>> {
    let notes = get_last_turn(log).iter().filter_map(|entry| match &entry.event {
        Event::NoteTaken { note } => Some((entry.agent_id, note.clone())),
        _ => None,
    });
    notes.into_group_map()
}

/// The most relevant notes come first, so that truncation drops the least relevant. Duplicate quotes are omitted.
fn format_section(sources: &SourceRegistry, item: &PlanItem, mut notes: Vec<Note>) -> String {
    notes.sort_by_key(|note| Reverse(note.relevance));
    let findings =
        if item.status == PlanItemStatus::Done { &item.remark } else { "This was not researched to the end." };
    let mut section = format!("## {}\n{findings}", item.text);
    for Note { finding, evidence, .. } in notes {
        let Some(source) = sources.get_source(evidence.source_number) else { continue };
        let quote_line = format!("> {}", normalize_whitespace(&evidence.quote));
        if section.contains(&quote_line) {
            continue;
        }
        let is_new_finding = !section.contains(finding.trim_end_matches('.'));
        section += &format!("\n{}", format_source_label(&source));
        if is_new_finding {
            section += &format!(" Note: {finding}");
        }
        for header in &evidence.table_headers {
            section += &format!("\n> {}", normalize_whitespace(header));
        }
        section += &format!("\n{quote_line}");
    }
    section
}

fn format_source_label(source: &Source) -> String {
    let mut label = format!("[{}] {:?}", source.number, source.title);
    label.extend(source.published.map(|date| format!(", {date}")));
    label.extend(source.format_limitations().iter().map(|limitation| format!(", {limitation}")));
    label
}
