//! The state of the main agent or of one subagent.

use std::sync::{Arc, atomic::AtomicBool};

use footnote_domain::{AppError, Block, Event, Repair, Status, collect_citations, get_last_turn};
use parking_lot::Mutex;

use crate::{
    context_cache::ContextCache,
    draft::Draft,
    event_sink::{EventSink, MAIN_AGENT_ID, SubagentSink},
    model_client::ModelClient,
    outcome::TurnOutcome,
    turn_context::TurnContext,
};

pub struct AgentContext {
    pub turn: Arc<TurnContext>,
    pub agent_id: u32,
    /// The user's question, or the sub-question of a subagent.
    pub question: String,
    /// Tags events with `agent_id`.
    pub sink: Arc<dyn EventSink>,
    pub context_cache: Mutex<ContextCache>,
    /// The estimated cost of the final answer, which tool calls must leave unspent.
    pub reserved_usd: Mutex<f64>,
    /// Set when a tool call is refused for lack of funds, which ends the research.
    pub has_unaffordable_tool_call: AtomicBool,
    pub draft: Mutex<Draft>,
}

impl AgentContext {
    /// Creates the main agent of `turn`.
    pub fn new(turn: TurnContext) -> Self {
        let question = turn.request.question.clone();
        let sink = turn.sink.clone();
        Self::from_parts(Arc::new(turn), MAIN_AGENT_ID, question, sink)
    }

    /// Creates a subagent that shares the sources and the budget of `turn`.
    pub fn new_subagent(turn: Arc<TurnContext>, agent_id: u32, question: String) -> Self {
        let sink = Arc::new(SubagentSink { parent: turn.sink.clone(), agent_id });
        Self::from_parts(turn, agent_id, question, sink)
    }

    fn from_parts(turn: Arc<TurnContext>, agent_id: u32, question: String, sink: Arc<dyn EventSink>) -> Self {
        Self {
            turn,
            agent_id,
            question,
            sink,
            context_cache: Mutex::default(),
            reserved_usd: Mutex::default(),
            has_unaffordable_tool_call: AtomicBool::new(false),
            draft: Mutex::default(),
        }
    }

    pub fn is_main_agent(&self) -> bool {
        self.agent_id == MAIN_AGENT_ID
    }

    /// Creates a client that spends from the turn's budget and logs under `agent_id`.
    pub fn create_model_client(&self) -> ModelClient {
        ModelClient {
            sink: self.sink.clone(),
            models: self.turn.get_models().clone(),
            budget: self.turn.budget.clone(),
            about_me: self.turn.config.about_me.clone(),
            gate: self.turn.gate.clone(),
        }
    }

    /// Logs newly submitted guidance, and returns all guidance of this turn.
    pub fn collect_guidance(&self) -> Vec<String> {
        for text in self.turn.config.user_input.take_pending_guidance() {
            self.sink.record_event(Event::GuidanceReceived { text });
        }
        self.sink.read_log(|log| {
            let texts = get_last_turn(log).iter().filter_map(|entry| match &entry.event {
                Event::GuidanceReceived { text } => Some(text.clone()),
                _ => None,
            });
            texts.collect()
        })
    }

    pub fn parse_draft(&self) -> Vec<Block> {
        let text = self.draft.lock().get_text().to_owned();
        self.turn.create_answer_checker().parse_answer(&text)
    }

    pub fn publish_draft(&self) {
        let blocks = self.parse_draft();
        let citations = collect_citations(&blocks);
        let cited_sources = citations.into_iter().filter_map(|number| self.turn.sources.get_source(number)).collect();
        self.sink.publish_draft(blocks, cited_sources);
    }

    /// Discards the streamed text. An accepted answer is kept.
    pub fn discard_draft(&self) {
        let discarded_text = std::mem::take(&mut self.draft.lock().streamed_text);
        if !discarded_text.is_empty() {
            self.publish_draft();
        }
    }

    /// Makes `markdown` the accepted answer, and logs it with the `repairs` that the user is shown.
    pub fn revise_answer(&self, markdown: String, repairs: Vec<Repair>) {
        self.draft.lock().accepted_answer = Some(markdown.clone());
        self.sink.record_event(Event::AnswerRevised { markdown, repairs });
        self.publish_draft();
    }

    /// Runs the claim check on the current draft, and returns it as the outcome of the turn.
    pub fn build_outcome(&self, status: Status, error: Option<AppError>) -> TurnOutcome {
        self.turn.create_answer_checker().build_outcome(self.parse_draft(), status, error)
    }
}
