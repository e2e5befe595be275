//! The agent loop: call the model, run its tool calls, and repeat until it answers or a limit is reached.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use footnote_domain::{
    AgentError, AppError, ErrorCode, Event, Message, ModelError, Reply, StopReason, ToolSpec, get_last_turn,
};
use footnote_models::ModelRequest;

use crate::{
    about_me::redact_about_me,
    agent_context::AgentContext,
    budget::{CallLimits, MIN_REPLY_TOKENS, estimate_likely_cost, estimate_max_cost},
    context::{build_messages, condense_findings},
    egress::GatedModel,
    model_step::{is_awaiting_tool_results, run_step},
    summary::summarize_history,
};

/// Estimates for the cost reserve: the output of a reply that calls tools, of a brief answer and of a full one, and the
/// input that a step's tool results add.
const TYPICAL_CALL_TOKENS: u32 = 200;
const BRIEF_ANSWER_TOKENS: u32 = 600;
const FULL_ANSWER_TOKENS: u32 = 1200;
const TYPICAL_TOOL_RESULT_TOKENS: u32 = 3500;
/// Each call reserves the cost of its longest possible reply, and subagents run concurrently.
const MAX_SUBAGENT_OUTPUT_TOKENS: u32 = 3000;
const MAX_CONTEXT_OVERFLOWS: usize = 3;
pub const FINAL_ANSWER_PROMPT: &str = include_str!("../prompts/final_answer.txt");

pub struct AgentLoop<'a> {
    agent: &'a AgentContext,
    model: Arc<GatedModel>,
    system_prompt: String,
    tools: Vec<ToolSpec>,
    remaining_steps: u32,
    /// The number of times that the provider has rejected the context as too long.
    context_overflow_count: usize,
    /// Whether the context has been restarted because the provider rejected its thinking signatures.
    has_discarded_thinking: bool,
    forwarded_guidance_count: usize,
    /// The amount that must remain for work after this loop.
    pub reserved_usd: f64,
    /// The limit that ended the research before the model chose to answer.
    pub limit_error: Option<AppError>,
}

impl<'a> AgentLoop<'a> {
    /// Creates the loop and starts its first context.
    pub async fn new(agent: &'a AgentContext, system_prompt: String, tools: Vec<ToolSpec>, max_steps: u32) -> Self {
        let agent_loop = Self {
            agent,
            model: agent.turn.get_models().get_primary(),
            system_prompt,
            tools,
            remaining_steps: max_steps,
            context_overflow_count: 0,
            has_discarded_thinking: false,
            forwarded_guidance_count: 0,
            reserved_usd: agent.turn.estimate_judge_cost(),
            limit_error: None,
        };
        agent_loop.start_context().await;
        agent_loop
    }

    /// Appends `text` to the context as a user message.
    pub fn add_instruction(&self, text: &str) {
        self.agent.sink.record_event(Event::InstructionAdded { text: text.trim().into() });
    }

    pub async fn run_until_answer(&mut self) -> Result<Reply, AppError> {
        loop {
            self.forward_guidance();
            let mut messages = self.build_messages();
            if self.is_context_full(&messages) {
                self.restart_context().await;
                messages = self.build_messages();
            }
            if let Some(error) = self.check_limits(&messages) {
                self.force_final_answer(error);
                messages = self.build_messages();
            }
            let request = self.build_request(&messages);
            match run_step(self.agent, &self.model, request, self.update_call_limits(&request)).await {
                Err(error) => self.recover_from_error(error).await?,
                Ok(reply) if !request.allow_tool_calls => return Ok(reply),
                Ok(reply) if is_awaiting_tool_results(&reply) && self.remaining_steps > 0 => self.remaining_steps -= 1,
                Ok(reply) if reply.stop_reason == StopReason::Length && reply.text.trim().is_empty() => {
                    self.force_final_answer(AgentError::ReplyTruncated.into());
                }
                Ok(reply) => {
                    // The cost limit lowered `max_tokens`, so it is the reason for the truncation.
                    let budget = &self.agent.turn.budget;
                    if reply.stop_reason == StopReason::Length && !self.can_afford_answer(&request) {
                        self.limit_error = Some(budget.build_cost_limit_error());
                    }
                    return Ok(reply);
                }
            }
        }
    }

    fn forward_guidance(&mut self) {
        for text in self.agent.collect_guidance().into_iter().skip(self.forwarded_guidance_count) {
            self.add_instruction(&text);
            self.forwarded_guidance_count += 1;
        }
    }

    fn build_messages(&self) -> Vec<Message> {
        self.agent.sink.read_log(|log| build_messages(log, self.agent.agent_id))
    }

    fn build_request<'r>(&'r self, messages: &'r [Message]) -> ModelRequest<'r> {
        let is_answer_requested = self.agent.turn.config.user_input.answer_now.is_cancelled();
        ModelRequest {
            system: &self.system_prompt,
            tools: &self.tools,
            messages,
            allow_tool_calls: self.limit_error.is_none() && !is_answer_requested,
            max_tokens: if self.agent.is_main_agent() { u32::MAX } else { MAX_SUBAGENT_OUTPUT_TOKENS },
        }
    }

    /// Whether `cost_usd` leaves enough for the work after this loop. Concurrent calls are ignored, because they release
    /// most of what they have reserved.
    fn can_afford(&self, cost_usd: f64) -> bool {
        cost_usd == 0.0 || cost_usd + self.reserved_usd <= self.agent.turn.budget.get_remaining_usd()
    }

    fn can_afford_answer(&self, request: &ModelRequest) -> bool {
        self.can_afford(estimate_max_cost(&self.model, request.estimate_input_tokens(), MIN_REPLY_TOKENS))
    }

    /// Whether the model may still choose between answering and calling tools: if it calls them, a forced final answer
    /// without their results must remain affordable.
    fn can_afford_step(&self, request: &ModelRequest) -> bool {
        let input_tokens = request.estimate_input_tokens();
        let call_tokens = TYPICAL_CALL_TOKENS.max(self.get_previous_output_tokens());
        let step_usd = estimate_likely_cost(&self.model, input_tokens, call_tokens);
        self.can_afford(step_usd + estimate_max_cost(&self.model, input_tokens + call_tokens, MIN_REPLY_TOKENS))
    }

    /// The output token count of this agent's latest call in the turn, or 0.
    fn get_previous_output_tokens(&self) -> u32 {
        self.agent.sink.read_log(|log| {
            let mut entries = get_last_turn(log).iter().rev().filter(|entry| entry.agent_id == self.agent.agent_id);
            let output_tokens = entries.find_map(|entry| match &entry.event {
                Event::ModelCallFinished { usage, .. } => Some(usage.output_tokens),
                _ => None,
            });
            output_tokens.unwrap_or_default()
        })
    }

    /// Returns the limits for `request`, and stores in `AgentContext::reserved_usd` what its tool calls must leave for
    /// the final answer. The call itself leaves that amount too, unless that would truncate an answer.
    fn update_call_limits(&self, request: &ModelRequest) -> CallLimits {
        let limits = CallLimits { min_output_tokens: MIN_REPLY_TOKENS, reserved_usd: self.reserved_usd };
        if self.limit_error.is_some() || self.tools.is_empty() {
            return limits;
        }
        let input_tokens = request.estimate_input_tokens();
        let answer_usd = estimate_max_cost(&self.model, input_tokens + TYPICAL_TOOL_RESULT_TOKENS, BRIEF_ANSWER_TOKENS);
        *self.agent.reserved_usd.lock() = self.reserved_usd + answer_usd;

        let next_usd = answer_usd + self.agent.turn.config.search.estimate_max_cost(&Default::default());
        // The output is billed again as the input of the next call.
        let step_usd = estimate_max_cost(&self.model, input_tokens + FULL_ANSWER_TOKENS, FULL_ANSWER_TOKENS);
        if self.can_afford(step_usd + next_usd) {
            CallLimits { reserved_usd: self.reserved_usd + next_usd, ..limits }
        } else {
            limits
        }
    }

    /// Returns the error for a newly reached step, repetition, time or cost limit.
    fn check_limits(&self, messages: &[Message]) -> Option<AppError> {
        if self.limit_error.is_some() || self.tools.is_empty() {
            return None;
        }
        let budget = &self.agent.turn.budget;
        if self.remaining_steps == 0 {
            Some(AgentError::StepLimitReached.into())
        } else if self.agent.context_cache.lock().has_repeated_calls() {
            Some(AgentError::RepeatedToolCalls.into())
        } else if budget.get_elapsed_time() >= budget.research_deadline {
            Some(AgentError::TurnTimedOut.into())
        } else if self.agent.has_unaffordable_tool_call.load(Relaxed)
            || !self.can_afford_step(&self.build_request(messages))
        {
            Some(budget.build_cost_limit_error())
        } else {
            None
        }
    }

    fn force_final_answer(&mut self, limit_error: AppError) {
        self.limit_error = Some(limit_error);
        self.add_instruction(FINAL_ANSWER_PROMPT);
    }

    fn is_context_full(&self, messages: &[Message]) -> bool {
        let input_tokens = self.build_request(messages).estimate_input_tokens();
        input_tokens + self.model.get_max_output_tokens() / 2 > self.model.get_context_window()
    }

    /// Prepares another attempt, or returns `error` if none can succeed.
    async fn recover_from_error(&mut self, error: AppError) -> Result<(), AppError> {
        let models = self.agent.turn.get_models();
        match error.get_code() {
            // A retry or a concurrent call spent the budget after `check_limits` had passed.
            ErrorCode::Budget | ErrorCode::MonthlyBudget if self.limit_error.is_none() => {
                self.force_final_answer(error);
                return Ok(());
            }
            ErrorCode::TooLong
                if self.context_overflow_count < MAX_CONTEXT_OVERFLOWS && self.build_messages().len() > 1 =>
            {
                self.context_overflow_count += 1;
            }
            _ if matches!(error, AppError::Model(ModelError::StaleThinkingSignature { .. }))
                && !self.has_discarded_thinking =>
            {
                self.has_discarded_thinking = true;
            }
            _ if models.switch_to_fallback(&self.model, &error, &self.agent.turn.gate, &*self.agent.sink).await => {
                self.model = models.get_primary();
            }
            _ => return Err(error),
        }
        self.restart_context().await;
        Ok(())
    }

    /// In tokens. After an overflow the declared window is unreliable, so the current input is the upper bound.
    fn estimate_context_window(&self) -> u32 {
        let declared_tokens = self.model.get_context_window();
        if self.context_overflow_count == 0 {
            return declared_tokens;
        }
        declared_tokens.min(self.build_request(&self.build_messages()).estimate_input_tokens())
    }

    async fn start_context(&self) {
        if self.agent.is_main_agent() {
            let client = self.agent.create_model_client();
            summarize_history(&client, self.agent.turn.get_turn_index(), self.estimate_context_window() / 4).await;
        }
        self.agent.sink.record_event(Event::ContextStarted {
            model: self.model.get_name().into(),
            system_prompt: redact_about_me(&self.system_prompt, &self.agent.turn.config.about_me),
            tools: self.tools.clone(),
        });
    }

    /// Starts a new context from the findings so far. A context cannot be edited: thinking blocks are signed,
    /// and the provider rejects a modified history.
    async fn restart_context(&self) {
        // At about 3 bytes per token, `max_bytes` fills a third of the context window.
        let max_bytes = self.estimate_context_window() as usize;
        let findings =
            self.agent.sink.read_log(|log| condense_findings(get_last_turn(log), self.agent.agent_id, max_bytes));
        self.start_context().await;
        self.agent.context_cache.lock().shown_spans.clear();
        if let Some(findings) = findings {
            self.add_instruction(&findings);
        }
        if self.limit_error.is_some() {
            self.add_instruction(FINAL_ANSWER_PROMPT);
        }
    }
}
