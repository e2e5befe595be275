//! The engine's `EventSink`: appends a running turn's events to the history and publishes updates to the front end.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use footnote_agent::{EventSink, TurnOutcome};
use footnote_domain::{
    Activity, AppError, Block, ConversationSummary, Document, Event, Judgement, LogEntry, Source, Turn, TurnUpdate,
    Usage, UserInputRequest,
};
use footnote_history::{History, is_private};
use parking_lot::Mutex;

use crate::{
    Result,
    blocking::run_blocking,
    diagnostics::DiagnosticLog,
    engine::Engine,
    turn_view::{build_last_turn, build_provisional_turn},
};

pub type UpdateCallback = Box<dyn Fn(TurnUpdate) + Send + Sync>;

enum Storage {
    /// Events and snapshots are written to the conversation `summary.id`.
    History { history: History, summary: ConversationSummary },
    /// Nothing is written. `snapshots` holds those of a recording, keyed by snapshot id.
    Memory { snapshots: BTreeMap<u32, Document> },
}

pub struct TurnEventSink {
    storage: Storage,
    /// `None` for a private conversation and for `Storage::Memory`.
    diagnostic_log: Option<Arc<DiagnosticLog>>,
    on_update: UpdateCallback,
    started_at: Instant,
    /// The log of the whole conversation, including earlier turns.
    log: Mutex<Vec<LogEntry>>,
    previous_draft: Mutex<Vec<Block>>,
    /// The complete answer of a turn that is still being judged.
    checked_answer: Mutex<Option<(TurnOutcome, Vec<Judgement>)>>,
    /// The first failed write. The turn continues after it, so that the user gets the answer along with the error.
    write_error: OnceLock<AppError>,
    /// Set once a log entry could not be written, so that the stored log never has a gap. Without its `TurnStarted`,
    /// for example, an event would be stored as part of the previous turn.
    is_storage_disabled: AtomicBool,
}

impl TurnEventSink {
    /// Loads the stored log of the conversation `summary.id`, to which new events are appended.
    pub fn for_conversation(engine: &Engine, summary: ConversationSummary, on_update: UpdateCallback) -> Result<Self> {
        let history = engine.history.clone();
        let log = history.load_log(&summary.id)?;
        let diagnostic_log = (!is_private(&summary.id)).then(|| engine.diagnostic_log.clone());
        Ok(Self { diagnostic_log, on_update, ..Self::new(Storage::History { history, summary }, log) })
    }

    pub fn in_memory() -> Self {
        Self::from_recording(Vec::new(), BTreeMap::new())
    }

    pub fn from_recording(log: Vec<LogEntry>, snapshots: BTreeMap<u32, Document>) -> Self {
        Self::new(Storage::Memory { snapshots }, log)
    }

    fn new(storage: Storage, log: Vec<LogEntry>) -> Self {
        Self {
            storage,
            diagnostic_log: None,
            on_update: Box::new(drop),
            started_at: Instant::now(),
            log: Mutex::new(log),
            previous_draft: Mutex::default(),
            checked_answer: Mutex::default(),
            write_error: OnceLock::new(),
            is_storage_disabled: AtomicBool::new(false),
        }
    }

    pub fn compute_total_usage(&self) -> Usage {
        self.log.lock().iter().filter_map(|entry| entry.event.get_usage()).sum()
    }

    /// Returns once every recorded event is on disk. Fails if any earlier write failed.
    pub async fn flush_history(&self) -> Result<()> {
        if let Storage::History { history, .. } = &self.storage {
            let history = history.clone();
            run_blocking(move || history.flush()).await?;
        }
        match self.write_error.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    pub fn build_current_turn(&self) -> Turn {
        build_last_turn(&self.log.lock())
    }

    pub fn publish_turn_ended(&self, turn: Turn) {
        (self.on_update)(TurnUpdate::Ended { conversation: self.get_conversation_id(), turn });
    }

    fn publish_running_turn(&self, log: &[LogEntry]) {
        let turn = match self.checked_answer.lock().clone() {
            Some((outcome, judgements)) => build_provisional_turn(log, outcome, &judgements),
            None => build_last_turn(log),
        };
        (self.on_update)(TurnUpdate::Turn { conversation: self.get_conversation_id(), turn });
    }

    /// Empty for `Storage::Memory`.
    fn get_conversation_id(&self) -> String {
        match &self.storage {
            Storage::History { summary, .. } => summary.id.clone(),
            Storage::Memory { .. } => String::new(),
        }
    }

    /// Keeps the first error of `write_record` in `write_error`. Does nothing for `Storage::Memory`.
    fn write_to_history(&self, write_record: impl FnOnce(&History, &ConversationSummary) -> Result<()>) {
        if let Storage::History { history, summary } = &self.storage
            && !self.is_storage_disabled.load(Ordering::Relaxed)
            && let Err(error) = write_record(history, summary)
        {
            self.write_error.set(error).ok();
        }
    }
}

impl EventSink for TurnEventSink {
    fn record_thread_event(&self, agent_id: u32, event: Event) {
        let should_publish = should_publish_update(&event);
        let elapsed_ms = self.started_at.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        let entry = LogEntry { elapsed_ms, agent_id, event };
        if let Some(diagnostic_log) = &self.diagnostic_log {
            diagnostic_log.write_entry(&entry);
        }
        // The lock is held until the update is published, so that updates arrive in log order.
        let mut log = self.log.lock();
        self.write_to_history(|history, summary| {
            history
                .append_entry(summary, &entry)
                .inspect_err(|_| self.is_storage_disabled.store(true, Ordering::Relaxed))
        });
        if let (Event::TurnEnded { .. }, Storage::History { history, summary }) = (&entry.event, &self.storage)
            && self.is_storage_disabled.load(Ordering::Relaxed)
        {
            history.release_turn(&summary.id);
        }
        log.push(entry);
        if should_publish {
            self.publish_running_turn(&log);
        }
    }

    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry])) {
        visitor(&self.log.lock());
    }

    fn save_snapshot(&self, snapshot_id: u32, document: &Document) {
        self.write_to_history(|history, summary| history.save_snapshot(&summary.id, snapshot_id, document));
    }

    fn save_original(&self, snapshot_id: u32, bytes: &[u8]) {
        // A failure is no error of the turn, because the source can still be shown as text.
        self.write_to_history(|history, summary| history.save_original(&summary.id, snapshot_id, bytes).or(Ok(())));
    }

    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document> {
        match &self.storage {
            Storage::History { history, summary } => history.load_snapshot(&summary.id, snapshot_id).ok(),
            Storage::Memory { snapshots } => snapshots.get(&snapshot_id).cloned(),
        }
    }

    fn get_monthly_spending_usd(&self) -> f64 {
        let Storage::History { history, .. } = &self.storage else { return 0.0 };
        let daily_spending = history.load_month_spending().unwrap_or_default();
        daily_spending.into_iter().map(|(_, spending)| spending.to_budget_usd()).sum()
    }

    fn set_input_request(&self, request: Option<UserInputRequest>) {
        (self.on_update)(TurnUpdate::Prompt { prompt: request });
    }

    fn report_activity(&self, activity: Activity) {
        (self.on_update)(TurnUpdate::Activity { text: activity.to_string() });
    }

    fn publish_checked_answer(&self, outcome: &TurnOutcome, judgements: Vec<Judgement>) {
        *self.checked_answer.lock() = Some((outcome.clone(), judgements));
        self.publish_running_turn(&self.log.lock());
    }

    /// Publishes only the blocks after the prefix that `blocks` shares with the previous draft.
    fn publish_draft(&self, blocks: Vec<Block>, sources: Vec<Source>) {
        let mut previous_draft = self.previous_draft.lock();
        let common_prefix_length =
            previous_draft.iter().zip(&blocks).take_while(|(old_block, new_block)| old_block == new_block).count();
        (self.on_update)(TurnUpdate::Draft {
            kept_block_count: common_prefix_length as u32,
            blocks: blocks[common_prefix_length..].to_vec(),
            sources,
        });
        *previous_draft = blocks;
    }
}

/// Source events occur by the dozen, so they are published with the next of these events instead of one by one.
fn should_publish_update(event: &Event) -> bool {
    matches!(
        event,
        Event::TurnStarted { .. }
            | Event::ModelCallStarted
            | Event::ModelCallFinished { .. }
            | Event::ToolCallStarted { .. }
            | Event::ToolCallFinished { .. }
            | Event::Notice { .. }
            | Event::PlanUpdated { .. }
            | Event::GuidanceReceived { .. }
    )
}
