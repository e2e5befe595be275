//! [`Judge`]: sends the claims of one turn to the model, and keeps their rulings.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use footnote_claim_check::Fingerprint;
use footnote_domain::{
    AgentError, AppError, CallPurpose, Document, ErrorCode, Event, JudgeLabel, Judgement, JudgementReason, LogEntry,
    Mode, Source, Span, StorageError, collect_citations, collect_shown_spans, find_answer_versions, get_last_turn,
    list_scoped_turns, normalize_whitespace, split_turns,
};
use footnote_models::estimate_tokens;
use futures_util::{FutureExt, StreamExt, stream};
use itertools::Itertools;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    claim_input::ClaimInput,
    reply::parse_reply,
    request::{JUDGE_PROMPT, JudgeRequest, RequestPlanner},
    source_lines::SourceLines,
};
use crate::{
    auxiliary_call::{AuxiliaryRequest, request_completion},
    budget::estimate_max_cost,
    model_client::ModelClient,
    outcome::TurnOutcome,
    truncate::truncate_text,
};

const HOSTED_TIMEOUT: Duration = Duration::from_secs(30);
const LOCAL_TIMEOUT: Duration = Duration::from_secs(240);
/// The typical length of one ruling.
const RULING_TOKENS: u32 = 30;
const MAX_CONCURRENT_REQUESTS: usize = 6;
/// The user's latest messages are sent, so that the judge can recognize the user's own figures.
const MAX_QUESTIONS: usize = 3;
const MAX_QUESTION_BYTES: usize = 1200;

pub struct Judge {
    pub(super) client: ModelClient,
    pub(super) turn_index: u32,
    mode: Mode,
    /// In Check mode, the question, whose copies are not evidence.
    checked_text: Option<Fingerprint>,
    /// The indexes of the claims to judge. `None` selects all.
    selected_indexes: Option<HashSet<u32>>,
    state: Mutex<JudgeState>,
}

#[derive(Default)]
struct JudgeState {
    judgements: HashMap<ClaimInput, Judgement>,
    /// The claims that have been sent at least once.
    requested_claims: HashSet<ClaimInput>,
    /// Keyed by snapshot id.
    documents: HashMap<u32, Arc<Document>>,
    /// The error of the latest failed request.
    error: Option<AppError>,
    /// Of the requests that have been started.
    estimated_cost_usd: f64,
}

/// Judges the claims of `outcome`, the stored result of turn `turn_index`, and records a `ClaimsJudged` event. Fails if
/// a claim is left without a ruling for a reason other than `cancellation`.
pub async fn double_check_claims(
    client: ModelClient,
    turn_index: u32,
    outcome: &TurnOutcome,
    cancellation: &CancellationToken,
) -> Result<(), AppError> {
    if outcome.claims.is_empty() {
        return Err(AgentError::NoCitedClaims.into());
    }
    let judge = Judge::new(client, turn_index);
    judge.resume_from_log(outcome);
    judge.judge_stored_answer(outcome, cancellation).await
}

/// Like [`double_check_claims`], but sends only the claims at `claim_indexes`.
pub async fn judge_selected_claims(
    client: ModelClient,
    turn_index: u32,
    outcome: &TurnOutcome,
    claim_indexes: &[u32],
    cancellation: &CancellationToken,
) -> Result<(), AppError> {
    let mut judge = Judge::new(client, turn_index);
    judge.selected_indexes = Some(claim_indexes.iter().copied().collect());
    judge.judge_stored_answer(outcome, cancellation).await
}

impl Judge {
    pub fn new(client: ModelClient, turn_index: u32) -> Self {
        let (mode, checked_text) = client.sink.read_log(|log| {
            match get_last_turn(truncate_log(log, turn_index)).first().map(|entry| &entry.event) {
                Some(Event::TurnStarted { mode, question, .. }) => {
                    (*mode, (*mode == Mode::Check).then(|| Fingerprint::from_text(question)))
                }
                _ => (Mode::default(), None),
            }
        });
        Self { client, turn_index, mode, checked_text, selected_indexes: None, state: Mutex::default() }
    }

    async fn judge_stored_answer(
        &self,
        outcome: &TurnOutcome,
        cancellation: &CancellationToken,
    ) -> Result<(), AppError> {
        self.run_with_timeout(cancellation, self.judge_answer(outcome, std::future::ready(()))).await;
        match self.record_judgements(outcome) {
            Some(error) if !cancellation.is_cancelled() => Err(error),
            _ => Ok(()),
        }
    }

    /// Yields the selected claims of `outcome` with their indexes.
    fn list_claims(&self, outcome: &TurnOutcome) -> impl Iterator<Item = (u32, ClaimInput)> {
        let claims = (0..).zip(ClaimInput::list_for_outcome(outcome, self.mode));
        claims.filter(|(index, _)| self.selected_indexes.as_ref().is_none_or(|indexes| indexes.contains(index)))
    }

    /// Adopts the stored judgements of `outcome` if some claims lack one, so that a check that timed out continues.
    fn resume_from_log(&self, outcome: &TurnOutcome) {
        let mut stored_judgements: HashMap<u32, Judgement> = self.client.sink.read_log(|log| {
            let versions = find_answer_versions(log, self.turn_index);
            versions.get_current().judgements.iter().map(|(index, judgement)| (*index, (*judgement).clone())).collect()
        });
        if stored_judgements.len() >= outcome.claims.len() {
            return;
        }
        let mut state = self.state.lock();
        for (index, claim) in (0..).zip(ClaimInput::list_for_outcome(outcome, self.mode)) {
            if let Some(judgement) = stored_judgements.remove(&index) {
                state.requested_claims.insert(claim.clone());
                state.judgements.insert(claim, judgement);
            }
        }
    }

    pub fn get_estimated_cost_usd(&self) -> f64 {
        self.state.lock().estimated_cost_usd
    }

    pub fn is_on_local_server(&self) -> bool {
        self.client.models.get_judge().is_on_local_server()
    }

    /// Returns `None`, and keeps the cause for [`Self::record_judgements`], if `future` is cancelled or exceeds the
    /// judge's timeout or the turn's.
    pub async fn run_with_timeout<T>(
        &self,
        cancellation: &CancellationToken,
        future: impl Future<Output = T>,
    ) -> Option<T> {
        let budget = &self.client.budget;
        let timeout = if self.is_on_local_server() { LOCAL_TIMEOUT } else { HOSTED_TIMEOUT };
        let deadline = budget.turn_deadline.min(budget.get_elapsed_time() + timeout);
        let error = match cancellation.run_until_cancelled(budget.run_until_deadline(deadline, future)).await {
            Some(Some(output)) => return Some(output),
            Some(None) => AgentError::JudgeTimedOut,
            None => AgentError::JudgeStopped,
        };
        self.state.lock().error = Some(error.into());
        None
    }

    /// Returns the claims of `outcome` that have not been sent yet.
    pub fn list_new_claims(&self, outcome: &TurnOutcome) -> Vec<ClaimInput> {
        let mut claims = self.list_claims(outcome).map(|(_, claim)| claim).collect_vec();
        let state = self.state.lock();
        claims.retain(|claim| !state.requested_claims.contains(claim));
        claims
    }

    /// Obtains a ruling on each claim of `outcome` that has none. `earlier_requests` completes when the requests that
    /// were started on drafts have. A claim that was skipped or cut off is sent once more.
    pub async fn judge_answer(&self, outcome: &TurnOutcome, earlier_requests: impl Future<Output = ()>) {
        let (error, ()) = tokio::join!(self.judge_claims(self.list_new_claims(outcome), outcome), earlier_requests);
        // Other errors have been retried already. A cost limit can be due to the reservations of concurrent requests.
        if error.is_some_and(|error| !matches!(error.get_code(), ErrorCode::Budget | ErrorCode::MonthlyBudget)) {
            return;
        }
        let mut claims = self.list_claims(outcome).map(|(_, claim)| claim).collect_vec();
        claims.retain(|claim| !self.state.lock().judgements.contains_key(claim));
        self.judge_claims(claims, outcome).await;
    }

    /// Sends `claims`, which belong to `outcome`, and returns the error of a request that failed. The claims count as
    /// sent from this call on, before the future is polled.
    pub fn judge_claims<'a>(
        &'a self,
        mut claims: Vec<ClaimInput>,
        outcome: &TurnOutcome,
    ) -> impl Future<Output = Option<AppError>> + Send + use<'a> {
        self.state.lock().requested_claims.extend(claims.iter().cloned());
        let sources = self.load_sources(&claims, outcome);
        claims.retain(|claim| self.admit_claim(claim, &sources));
        async move {
            let models = &self.client.models;
            let context_tokens = models.get_judge().get_context_window().min(models.get_primary().get_context_window());
            let planner = RequestPlanner { sources: &sources, questions: &self.list_questions(), context_tokens };
            let requests = planner.plan_requests(&claims.iter().unique().collect_vec());
            let calls = requests.iter().map(|request| self.send_request(request).boxed()).collect_vec();
            let concurrency = if self.is_on_local_server() { 1 } else { MAX_CONCURRENT_REQUESTS };
            let results: Vec<_> = stream::iter(calls).buffer_unordered(concurrency).collect().await;
            results.into_iter().find_map(Result::err)
        }
    }

    /// Returns whether `claim` is to be sent. If not, stores its ruling or the reason why it has none.
    fn admit_claim(&self, claim: &ClaimInput, sources: &BTreeMap<u32, SourceLines>) -> bool {
        let mut state = self.state.lock();
        if claim.is_checked_text && claim.citations.is_empty() {
            let reason = JudgementReason::NoIndependentSource.to_string();
            let judgement = Judgement {
                claim_index: 0,
                label: JudgeLabel::NoEvidence,
                reason,
                evidence: None,
                further_evidence: Vec::new(),
            };
            state.judgements.insert(claim.clone(), judgement);
            return false;
        }
        let has_sources = claim.citations.iter().all(|number| sources.contains_key(number));
        if !has_sources {
            state.error = Some(StorageError::SnapshotNotFound.into());
        }
        has_sources
    }

    async fn send_request(&self, request: &JudgeRequest<'_>) -> Result<(), AppError> {
        let output_tokens = request.claims.len() as u32 * RULING_TOKENS;
        self.state.lock().estimated_cost_usd +=
            estimate_max_cost(&self.client.models.get_judge(), estimate_tokens(&request.prompt), output_tokens);
        let auxiliary_request = AuxiliaryRequest {
            turn_index: self.turn_index,
            purpose: CallPurpose::CheckMeaning,
            system_prompt: JUDGE_PROMPT.trim(),
            prompt: request.prompt.clone(),
        };
        let result = request_completion(&self.client, auxiliary_request).await;
        let mut state = self.state.lock();
        let reply = result.inspect_err(|error| state.error = Some(error.clone()))?;
        for (index, judgement) in parse_reply(request, &reply) {
            state.judgements.insert(request.claims[index].clone(), judgement);
        }
        Ok(())
    }

    /// Returns the judgements that the claims of `outcome` have so far, in order.
    pub fn list_judgements(&self, outcome: &TurnOutcome) -> Vec<Judgement> {
        let claims = self.list_claims(outcome);
        let state = self.state.lock();
        let judgements = claims.filter_map(|(claim_index, claim)| {
            Some(Judgement { claim_index, ..state.judgements.get(&claim)?.clone() })
        });
        judgements.collect()
    }

    /// Logs the judgements of `outcome`. If a claim has none, also logs and returns the cause.
    pub fn record_judgements(&self, outcome: &TurnOutcome) -> Option<AppError> {
        let judgements = self.list_judgements(outcome);
        let claim_count = self.selected_indexes.as_ref().map_or(outcome.claims.len(), HashSet::len);
        let error = (judgements.len() < claim_count)
            .then(|| self.state.lock().error.take().unwrap_or(AgentError::NoValidJudgement.into()));
        self.client.sink.record_event(Event::ClaimsJudged {
            turn_index: self.turn_index,
            judgements,
            error: error.clone(),
        });
        error
    }

    /// Loads the sources that `claims` cite. For an uncited claim these are all that `outcome` cites or, if it cites
    /// none, all that the turn was shown.
    fn load_sources(&self, claims: &[ClaimInput], outcome: &TurnOutcome) -> BTreeMap<u32, SourceLines> {
        let mut numbers: BTreeSet<u32> = claims.iter().flat_map(|claim| claim.citations.clone()).collect();
        let has_uncited_claim = claims.iter().any(|claim| claim.citations.is_empty());
        if has_uncited_claim {
            numbers.extend(collect_citations(&outcome.answer));
        }
        let sources = self.client.sink.read_log(|log| {
            let log = truncate_log(log, self.turn_index);
            if has_uncited_claim && numbers.is_empty() {
                numbers.extend(list_sources(get_last_turn(log)).map(|source| source.number));
            }
            find_shown_sources(log, &numbers)
        });
        let sources = sources.into_iter().filter_map(|(source, shown_spans)| {
            let document = self.load_document(source.snapshot_id)?;
            let matched_spans = claims.iter().flat_map(|claim| &claim.matched_spans);
            let matched_spans =
                matched_spans.filter(|(id, _)| *id == source.snapshot_id).map(|(_, span)| span.clone()).collect();
            Some((
                source.number,
                SourceLines::new(source, document, shown_spans, matched_spans, self.checked_text.as_ref()),
            ))
        });
        sources.collect()
    }

    fn load_document(&self, snapshot_id: u32) -> Option<Arc<Document>> {
        if let Some(document) = self.state.lock().documents.get(&snapshot_id) {
            return Some(document.clone());
        }
        let document = Arc::new(self.client.sink.load_snapshot(snapshot_id)?);
        self.state.lock().documents.insert(snapshot_id, document.clone());
        Some(document)
    }

    /// In Check mode the question is the text under test, which the judge must not see as the user's own figures.
    fn list_questions(&self) -> Vec<String> {
        if self.mode == Mode::Check {
            return Vec::new();
        }
        let max_bytes = self.client.models.scale_to_context(MAX_QUESTION_BYTES);
        self.client.sink.read_log(|log| {
            let usable_turns =
                list_scoped_turns(truncate_log(log, self.turn_index)).into_iter().filter(|turn| !turn.is_withheld);
            let questions = usable_turns.flat_map(|turn| turn.entries).filter_map(|entry| match &entry.event {
                Event::TurnStarted { question: text, .. } | Event::GuidanceReceived { text } => Some(text),
                _ => None,
            });
            questions.tail(MAX_QUESTIONS).map(|text| normalize_whitespace(&truncate_text(text, max_bytes))).collect()
        })
    }
}

/// Returns `log` up to the end of turn `turn_index`. A later turn may have replaced a source's snapshot.
fn truncate_log(log: &[LogEntry], turn_index: u32) -> &[LogEntry] {
    &log[..split_turns(log).take(turn_index as usize + 1).map(<[_]>::len).sum()]
}

fn list_sources(entries: &[LogEntry]) -> impl Iterator<Item = &Source> {
    entries.iter().filter_map(|entry| match &entry.event {
        Event::SourceShown { source, .. } => Some(source),
        _ => None,
    })
}

/// Returns the latest version of each of the sources `numbers` that the last turn of `log` may use, with the spans of
/// it that any turn was shown.
fn find_shown_sources(log: &[LogEntry], numbers: &BTreeSet<u32>) -> Vec<(Source, Vec<Span>)> {
    let usable_turns = list_scoped_turns(log).into_iter().filter(|turn| !turn.is_withheld);
    let versions =
        usable_turns.flat_map(|turn| list_sources(turn.entries)).filter(|source| numbers.contains(&source.number));
    let sources: BTreeMap<u32, &Source> = versions.map(|source| (source.number, source)).collect();
    sources.into_values().map(|source| (source.clone(), collect_shown_spans(log, source.snapshot_id))).collect()
}
