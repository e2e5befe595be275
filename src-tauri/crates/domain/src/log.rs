//! A conversation's log: its entries, and queries over a slice of them.

use serde::{Deserialize, Serialize};

use crate::{Event, Span};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// Time since the turn started.
    #[serde(rename = "ms")]
    pub elapsed_ms: u32,
    /// The agent that emitted `event`: 0 for the main agent, and from 1 for subagents.
    #[serde(rename = "thread", default, skip_serializing_if = "is_zero")]
    pub agent_id: u32,
    #[serde(flatten)]
    pub event: Event,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

fn is_turn_start(entry: &LogEntry) -> bool {
    matches!(entry.event, Event::TurnStarted { .. })
}

pub fn split_turns(log: &[LogEntry]) -> impl Iterator<Item = &[LogEntry]> {
    log.chunk_by(|_, next_entry| !is_turn_start(next_entry))
}

pub fn get_last_turn(log: &[LogEntry]) -> &[LogEntry] {
    &log[log.iter().rposition(is_turn_start).unwrap_or(0)..]
}

/// The spans of snapshot `snapshot_id` in all `SourceShown` events of `log`, unmerged.
pub fn collect_shown_spans(log: &[LogEntry], snapshot_id: u32) -> Vec<Span> {
    let spans = log.iter().flat_map(|entry| match &entry.event {
        Event::SourceShown { source, shown_spans } if source.snapshot_id == snapshot_id => &shown_spans[..],
        _ => &[],
    });
    spans.cloned().collect()
}
