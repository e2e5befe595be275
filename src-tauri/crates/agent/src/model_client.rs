//! What every model call needs: the egress gate, a cost reservation, retries, and a usage event however it ends.

use std::sync::Arc;

use footnote_domain::{Activity, AppError, EgressDescription, Event, Limits, Message, Reply, Taint, Usage};
use footnote_models::{ModelRequest, StreamEvent, TokenCounts, estimate_tokens};
use footnote_web::{RequestError, retry_with_backoff};

use crate::{
    about_me::format_about_me,
    budget::{Budget, CallLimits, Reservation},
    egress::{ConsentConfig, EgressGate, GatedModel},
    event_sink::EventSink,
    model_roles::ModelRoles,
    user_input::UserInput,
};

/// Makes model calls within a budget and logs them.
pub struct ModelClient {
    pub(crate) sink: Arc<dyn EventSink>,
    pub(crate) models: Arc<ModelRoles>,
    pub(crate) budget: Arc<Budget>,
    /// Replaced with a placeholder in logged prompts.
    pub(crate) about_me: String,
    pub(crate) gate: Arc<EgressGate>,
}

impl ModelClient {
    /// Creates a client for calls outside a turn, with a budget of its own. `taint` is the private text that the calls
    /// can contain. A grant that `consent` lacks is requested through `user_input`, if `consent` allows that.
    pub fn new(
        sink: Arc<dyn EventSink>,
        models: Arc<ModelRoles>,
        limits: Limits,
        about_me: String,
        consent: ConsentConfig,
        user_input: Arc<UserInput>,
        taint: Taint,
    ) -> Self {
        let budget = Arc::new(Budget::new(sink.clone(), limits));
        let gate = Arc::new(EgressGate::new(sink.clone(), consent, user_input, budget.clone(), taint));
        Self { sink, models, budget, gate, about_me }
    }

    /// Describes `request` for the egress log.
    pub(crate) fn describe_request(&self, request: &ModelRequest) -> EgressDescription {
        let contains_line = |line: String| {
            request.system.contains(&line) || matches!(request.messages, [Message::User(text)] if text.contains(&line))
        };
        let has_about_me = format_about_me(&self.about_me).is_some_and(contains_line);
        EgressDescription::Conversation { has_about_me, has_files: self.gate.has_private_text() }
    }

    /// Retries `attempt_call` with backoff, and shows a countdown in the activity line during each delay.
    pub(crate) async fn retry_call<T, Attempt: Future<Output = Result<T, RequestError>> + Send>(
        &self,
        model: &GatedModel,
        attempt_call: impl FnMut() -> Attempt + Send,
    ) -> Result<T, AppError> {
        let sink = self.sink.clone();
        let provider = model.get_provider_name();
        let report_countdown =
            move |seconds| sink.report_activity(Activity::RetryingModelCall { provider: provider.into(), seconds });
        let result = retry_with_backoff(self.models.get_max_retries(), report_countdown, attempt_call).await;
        result.map_err(|error| error.cause)
    }

    /// Reserves the cost of `request` and lowers its `max_tokens` to what the budget allows. The returned guard logs
    /// the result of `build_event` when it is dropped.
    pub(crate) async fn start_call<'a, BuildEvent: FnMut(Option<Reply>, Usage) -> Event>(
        &'a self,
        model: &'a GatedModel,
        request: &mut ModelRequest<'_>,
        limits: CallLimits,
        build_event: BuildEvent,
    ) -> Result<UsageGuard<'a, BuildEvent>, AppError> {
        self.budget.wait_for_call_funds(model, request, limits).await;
        let grant =
            self.budget.reserve_call(model, request, limits).ok_or_else(|| self.budget.build_cost_limit_error())?;
        request.max_tokens = grant.max_output_tokens;
        Ok(UsageGuard {
            sink: &*self.sink,
            model,
            build_event,
            estimated_tokens: None,
            reported_tokens: TokenCounts::default(),
            reply: None,
            _reservation: grant.reservation,
        })
    }
}

/// Logs the usage of a call on drop, because a cancelled or failed call is billed too.
pub struct UsageGuard<'a, BuildEvent: FnMut(Option<Reply>, Usage) -> Event> {
    sink: &'a dyn EventSink,
    model: &'a GatedModel,
    build_event: BuildEvent,
    /// For providers that report no usage, or report it only at the end. `None` until the first stream event.
    estimated_tokens: Option<TokenCounts>,
    reported_tokens: TokenCounts,
    reply: Option<Reply>,
    _reservation: Reservation<'a>,
}

impl<BuildEvent: FnMut(Option<Reply>, Usage) -> Event> UsageGuard<'_, BuildEvent> {
    pub fn track_stream_event(&mut self, request: &ModelRequest, event: &StreamEvent) {
        let estimate = self
            .estimated_tokens
            .get_or_insert_with(|| TokenCounts { input: request.estimate_input_tokens(), ..TokenCounts::default() });
        match event {
            StreamEvent::Text(text) => {
                estimate.output = request.max_tokens.min(estimate.output + estimate_tokens(text));
            }
            StreamEvent::Usage(tokens) => self.reported_tokens = *tokens,
            StreamEvent::Done(reply) => self.reply = Some(reply.clone()),
            StreamEvent::ToolCall(_) => {}
        }
    }

    fn compute_usage(&self) -> Usage {
        let Some(estimate) = self.estimated_tokens else {
            return Usage { cost_usd: Some(0.0), ..Usage::default() };
        };
        let tokens = if self.reported_tokens.count_input_tokens() == 0 {
            estimate
        } else if self.reply.is_none() {
            // The stream ended before the final usage report.
            TokenCounts { output: self.reported_tokens.output.max(estimate.output), ..self.reported_tokens }
        } else {
            self.reported_tokens
        };
        self.model.compute_usage(tokens)
    }
}

impl<BuildEvent: FnMut(Option<Reply>, Usage) -> Event> Drop for UsageGuard<'_, BuildEvent> {
    fn drop(&mut self) {
        let usage = self.compute_usage();
        self.sink.record_event((self.build_event)(self.reply.take(), usage));
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::test_support::{MemorySink, build_reply, create_model, create_model_client};

    /// Returns the logged input and output token counts of a call that ends after `events`.
    fn compute_logged_tokens(events: &[StreamEvent]) -> (u32, u32) {
        let sink = Arc::new(MemorySink::default());
        let models = Arc::new(ModelRoles::new(create_model("model", 100_000), None, None));
        let client = create_model_client(&sink, models.clone());
        let mut request =
            ModelRequest { system: "", tools: &[], messages: &[], allow_tool_calls: true, max_tokens: 500 };
        let model = models.get_primary();
        let limits = CallLimits { min_output_tokens: 1, reserved_usd: 0.0 };
        let build_event = |reply, usage| Event::ModelCallFinished { reply, usage };

        let mut usage_guard =
            client.start_call(&model, &mut request, limits, build_event).now_or_never().unwrap().unwrap();
        for event in events {
            usage_guard.track_stream_event(&request, event);
        }
        drop(usage_guard);
        let usage = sink.collect_events(Event::get_usage)[0];
        (usage.input_tokens, usage.output_tokens)
    }

    #[test]
    fn logs_no_usage_for_a_call_without_a_response() {
        assert_eq!(compute_logged_tokens(&[]), (0, 0));
    }

    #[test]
    fn estimates_usage_until_the_provider_reports_the_final_count() {
        let text = StreamEvent::Text("abc".repeat(30));
        let report = StreamEvent::Usage(TokenCounts { input: 700, output: 1, ..TokenCounts::default() });
        let done = StreamEvent::Done(build_reply("", Vec::new()));
        std::assert_matches!(compute_logged_tokens(std::slice::from_ref(&text)), (1.., 30));
        assert_eq!(compute_logged_tokens(&[report.clone(), text.clone()]), (700, 30));
        assert_eq!(compute_logged_tokens(&[report, text, done]), (700, 1));
    }
}
