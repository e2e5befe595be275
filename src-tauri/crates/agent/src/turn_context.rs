//! The state that all agents of one turn share.

use std::{
    sync::{Arc, OnceLock, atomic::AtomicUsize},
    time::Instant,
};

use footnote_claim_check::Fingerprint;
use footnote_domain::{AppError, Mode, Taint, UserInputRequest, split_turns};
use footnote_sources::SourceRegistry;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use crate::{
    allowed_urls::AllowedUrls,
    answer_check::AnswerChecker,
    attachments::{AttachmentLoader, AttachmentSet},
    budget::{Budget, estimate_max_cost},
    config::{TurnConfig, TurnRequest},
    egress::{EgressGate, GatedModel},
    event_sink::{EventSink, SinkLog},
    model_roles::ModelRoles,
    page_cache::CACHE_TTL,
};

/// The judge's input and output for a typical answer, and the largest share of the cost limit that is kept for it.
const JUDGE_INPUT_TOKENS: u32 = 20_000;
const JUDGE_OUTPUT_TOKENS: u32 = 3000;
const MAX_JUDGE_COST_SHARE: f64 = 0.15;

pub struct TurnContext {
    pub request: TurnRequest,
    pub config: TurnConfig,
    /// The sink of the main agent. A subagent records its own events through `AgentContext::sink`.
    pub sink: Arc<dyn EventSink>,
    /// Cancels the spawned tasks, which dropping the turn's future does not stop.
    pub cancellation: CancellationToken,
    /// Searches and pages cached before this time are stale.
    pub cache_cutoff: Timestamp,
    pub budget: Arc<Budget>,
    pub gate: Arc<EgressGate>,
    /// Empty until [`Self::admit_private_text`], like `allowed_urls`.
    pub sources: Arc<SourceRegistry>,
    pub allowed_urls: AllowedUrls,
    /// In Check mode, the fingerprint of the text whose claims are checked.
    pub checked_text: Option<Arc<Fingerprint>>,
    /// The number of pages that tool calls are currently waiting for.
    pub loading_page_count: AtomicUsize,
    attachments: OnceLock<Arc<AttachmentSet>>,
}

impl TurnContext {
    /// The log of `sink` must already contain the `TurnStarted` event of this turn.
    pub fn new(
        request: TurnRequest,
        config: TurnConfig,
        sink: Arc<dyn EventSink>,
        cancellation: CancellationToken,
    ) -> Self {
        let budget = Arc::new(Budget::new(sink.clone(), config.limits));
        let (consent, user_input) = (config.consent.clone(), config.user_input.clone());
        Self {
            gate: Arc::new(EgressGate::new(sink.clone(), consent, user_input, budget.clone(), Taint::default())),
            cache_cutoff: if request.should_refresh { Timestamp::now() } else { Timestamp::now() - CACHE_TTL },
            checked_text: (request.mode == Mode::Check).then(|| Arc::new(Fingerprint::from_text(&request.question))),
            sources: Arc::new(SourceRegistry::without_sources(SinkLog(sink.clone()), config.site_rules.clone())),
            allowed_urls: AllowedUrls::default(),
            budget,
            loading_page_count: AtomicUsize::new(0),
            attachments: OnceLock::new(),
            request,
            config,
            sink,
            cancellation,
        }
    }

    pub fn get_models(&self) -> &Arc<ModelRoles> {
        self.config.models.as_ref().expect("TurnConfig::models must be Some in every mode except Quotes")
    }

    /// The zero-based index of this turn in the conversation.
    pub fn get_turn_index(&self) -> u32 {
        self.sink.read_log(|log| split_turns(log).count() as u32).saturating_sub(1)
    }

    /// `None` if the turn has no model.
    pub fn find_primary_model(&self) -> Option<Arc<GatedModel>> {
        self.config.models.as_ref().map(|models| models.get_primary())
    }

    /// Whether the judge rules on this turn's answer.
    pub fn has_judge(&self) -> bool {
        self.config.is_judge_enabled && self.config.models.is_some()
    }

    /// The amount in USD that research and writing must leave for the judge.
    pub fn estimate_judge_cost(&self) -> f64 {
        if !self.has_judge() {
            return 0.0;
        }
        let cost_usd = estimate_max_cost(&self.get_models().get_judge(), JUDGE_INPUT_TOKENS, JUDGE_OUTPUT_TOKENS);
        cost_usd.min(self.get_judge_cost_share_usd())
    }

    pub fn get_judge_cost_share_usd(&self) -> f64 {
        self.config.limits.turn_cost_usd * MAX_JUDGE_COST_SHARE
    }

    /// Has the gate decide which attachments and earlier turns this turn may use, and loads their sources.
    pub async fn admit_private_text(&self) {
        self.gate.start_turn(self.find_primary_model().as_deref()).await;
        self.load_sources();
    }

    pub(crate) fn load_sources(&self) {
        self.sources.load_from_log();
        self.sink.read_log(|log| self.allowed_urls.add_logged_urls(log));
    }

    /// Loads the conversation's attachments. Must be called before [`Self::get_attachments`] to have any effect.
    pub async fn load_attachments(&self) -> Result<(), AppError> {
        let loader = AttachmentLoader {
            sink: self.sink.clone(),
            libraries: self.config.libraries.clone(),
            site_rules: self.config.site_rules.clone(),
            cancellation: self.cancellation.child_token(),
            should_retry_failures: self.request.should_refresh,
            recognition_deadline: self.config.recognition_timeout.map(|timeout| Instant::now() + timeout),
        };
        // Reading a large directory for the first time can take longer than any deadline for research.
        let _pause_guard = self.budget.pause_clock();
        self.attachments.set(Arc::new(loader.load_attachments().await?)).ok();
        Ok(())
    }

    pub fn get_attachments(&self) -> &Arc<AttachmentSet> {
        self.attachments.get_or_init(Arc::default)
    }

    pub fn create_answer_checker(&self) -> AnswerChecker<'_> {
        let checked_question = (self.request.mode == Mode::Check).then_some(self.request.question.as_str());
        AnswerChecker { sink: &*self.sink, sources: &self.sources, checked_question }
    }

    /// Returns the lines of the user's reply, or `None` if the user declines or the session is not interactive.
    pub async fn ask_user(&self, request: UserInputRequest) -> Option<Vec<String>> {
        self.config.user_input.request_reply(request, &*self.sink, &self.budget).await
    }

    /// Lets the user edit `proposed_items`. Returns `None` if the user declines or removes every item. A
    /// non-interactive session accepts the proposal.
    pub async fn confirm_list(
        &self,
        proposed_items: Vec<String>,
        build_request: impl FnOnce(Vec<String>) -> UserInputRequest,
    ) -> Option<Vec<String>> {
        if !self.config.user_input.is_interactive {
            return Some(proposed_items);
        }
        self.ask_user(build_request(proposed_items)).await.filter(|items| !items.is_empty())
    }
}
