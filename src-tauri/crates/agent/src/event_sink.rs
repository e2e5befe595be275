//! The interface to the engine, which stores the event log and the snapshots and forwards progress to the front end.

use std::sync::Arc;

use footnote_domain::{Activity, AgentNotice, Block, Document, Event, Judgement, LogEntry, Source, UserInputRequest};
use footnote_sources::SourceLog;

use crate::outcome::TurnOutcome;

/// The `agent_id` of the main agent. Subagents are numbered from 1.
pub const MAIN_AGENT_ID: u32 = 0;

pub trait EventSink: Send + Sync {
    /// Appends `event` to the log on behalf of agent `agent_id`.
    fn record_thread_event(&self, agent_id: u32, event: Event);
    /// Calls `visitor` exactly once with the log. This is the dyn-compatible form of `read_log`.
    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry]));
    fn save_snapshot(&self, snapshot_id: u32, document: &Document);
    /// See [`SourceLog::save_original`].
    fn save_original(&self, snapshot_id: u32, bytes: &[u8]);
    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document>;
    /// The amount that counts against the monthly cost limit.
    fn get_monthly_spending_usd(&self) -> f64;
    /// Replaces the live activity line.
    fn report_activity(&self, activity: Activity);
    /// Replaces the displayed draft of the answer.
    fn publish_draft(&self, blocks: Vec<Block>, cited_sources: Vec<Source>);
    /// Displays the complete answer while the turn is still running, with the `judgements` made so far.
    fn publish_checked_answer(&self, outcome: &TurnOutcome, judgements: Vec<Judgement>);
    /// Shows `request` to the user. `None` dismisses the current request.
    fn set_input_request(&self, request: Option<UserInputRequest>);

    fn record_event(&self, event: Event) {
        self.record_thread_event(MAIN_AGENT_ID, event);
    }
}

impl dyn EventSink + '_ {
    /// Applies `reader` to the log of the whole conversation, including the current turn. The log is locked during the
    /// call, so `reader` must not record events.
    pub(crate) fn read_log<T>(&self, reader: impl FnOnce(&[LogEntry]) -> T) -> T {
        let mut reader = Some(reader);
        let mut result = None;
        self.visit_log(&mut |log| result = reader.take().map(|reader| reader(log)));
        result.expect("EventSink::visit_log must call its visitor exactly once")
    }

    pub(crate) fn record_notice(&self, notice: AgentNotice) {
        self.record_event(Event::Notice { notice: notice.into() });
    }
}

/// The part of a sink that a `SourceRegistry` uses.
pub struct SinkLog(pub Arc<dyn EventSink>);

impl SourceLog for SinkLog {
    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry])) {
        self.0.visit_log(visitor);
    }

    fn record_event(&self, event: Event) {
        self.0.record_event(event);
    }

    fn save_snapshot(&self, snapshot_id: u32, document: &Document) {
        self.0.save_snapshot(snapshot_id, document);
    }

    fn save_original(&self, snapshot_id: u32, bytes: &[u8]) {
        self.0.save_original(snapshot_id, bytes);
    }

    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document> {
        self.0.load_snapshot(snapshot_id)
    }
}

/// The sink of one subagent. It tags events with `agent_id` and drops drafts, which are not the turn's answer.
pub struct SubagentSink {
    pub parent: Arc<dyn EventSink>,
    pub agent_id: u32,
}

impl EventSink for SubagentSink {
    fn record_event(&self, event: Event) {
        self.parent.record_thread_event(self.agent_id, event);
    }

    fn publish_draft(&self, _: Vec<Block>, _: Vec<Source>) {}

    fn publish_checked_answer(&self, _: &TurnOutcome, _: Vec<Judgement>) {}

    fn record_thread_event(&self, agent_id: u32, event: Event) {
        self.parent.record_thread_event(agent_id, event);
    }

    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry])) {
        self.parent.visit_log(visitor);
    }

    fn save_snapshot(&self, snapshot_id: u32, document: &Document) {
        self.parent.save_snapshot(snapshot_id, document);
    }

    fn save_original(&self, snapshot_id: u32, bytes: &[u8]) {
        self.parent.save_original(snapshot_id, bytes);
    }

    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document> {
        self.parent.load_snapshot(snapshot_id)
    }

    fn get_monthly_spending_usd(&self) -> f64 {
        self.parent.get_monthly_spending_usd()
    }

    fn report_activity(&self, activity: Activity) {
        self.parent.report_activity(activity);
    }

    fn set_input_request(&self, request: Option<UserInputRequest>) {
        self.parent.set_input_request(request);
    }
}
