//! The probes of the models and the search engines. Each sends one request and does not retry it.

use std::time::Duration;

use footnote_domain::{Message, ModelChoice, ProbeFinding, ProbeKind, ProbeName, ProbeStatus, Spending};
use footnote_models::{Model, ModelRequest, StreamEvent, TokenCounts};
use footnote_web::{SCHOLARLY_ENGINES, SearchChain, SearchEngine, SearchEngineClient, SearchQuery};
use futures_util::{StreamExt, future::join_all};

use super::{cost_ledger::CostLedger, probe::Probe};
use crate::{
    Result,
    service_catalog::{find_general_engine, find_service},
    services::Services,
};

const SYSTEM_PROMPT: &str = "This is a connection test.";
const USER_MESSAGE: &str = "Reply with the word OK.";
/// A reply that is cut off at this limit passes too.
const MAX_REPLY_TOKENS: u32 = 64;
/// A word for which every general and scholarly engine has results.
const SEARCH_TEXT: &str = "water";
/// Includes the time in which a local server loads the model.
const MODEL_TIMEOUT: Duration = Duration::from_secs(90);

/// A real request is sent, because listing the models succeeds for an account without credit too.
pub async fn probe_models(services: &Services, ledger: &CostLedger<'_>) -> Vec<Probe> {
    let settings = services.get_effective_settings();
    let Some(main_model) = settings.model else {
        return vec![Probe::new(ProbeKind::Model, ProbeName::MainModel, ProbeFinding::NoModel)];
    };
    let optional_models =
        [(ProbeName::AuxiliaryModel, settings.auxiliary_model), (ProbeName::FallbackModel, settings.fallback_model)];
    let mut probes = vec![probe_model(services, ledger, ProbeName::MainModel, main_model)];
    probes.extend(
        optional_models.into_iter().filter_map(|(name, choice)| Some(probe_model(services, ledger, name, choice?))),
    );
    join_all(probes).await
}

async fn probe_model(services: &Services, ledger: &CostLedger<'_>, name: ProbeName, choice: ModelChoice) -> Probe {
    let is_optional = !matches!(name, ProbeName::MainModel);
    let base_url = find_service(&choice.provider).and_then(|service| services.resolve_base_url(service)).ok();
    let test = async { test_model(&services.build_model(choice).await?, ledger).await };
    Probe { is_optional, base_url, ..Probe::measure_test(ProbeKind::Model, name, test).await }
}

async fn test_model(model: &Model, ledger: &CostLedger<'_>) -> Result<ProbeFinding> {
    let messages = [Message::User(USER_MESSAGE.into())];
    let request = ModelRequest {
        system: SYSTEM_PROMPT,
        tools: &[],
        messages: &messages,
        allow_tool_calls: true,
        max_tokens: MAX_REPLY_TOKENS,
    };
    let max_tokens =
        TokenCounts { input: request.estimate_input_tokens(), output: MAX_REPLY_TOKENS, ..Default::default() };
    if let Err(finding) = ledger.reserve_cost(model.compute_usage(max_tokens).to_spending().to_budget_usd()) {
        return Ok(*finding);
    }
    let mut billed_tokens = None;
    let result = tokio::time::timeout(MODEL_TIMEOUT, read_reply(model, request, &mut billed_tokens)).await;
    // Some servers report no usage.
    if let Some(tokens) = billed_tokens.or(matches!(result, Ok(Ok(()))).then_some(max_tokens)) {
        ledger.record_spending(model.compute_usage(tokens).to_spending());
    }
    let Ok(result) = result else { return Ok(ProbeFinding::TimedOut { timeout_seconds: MODEL_TIMEOUT.as_secs() }) };
    result.map(|()| ProbeFinding::ModelReplied {
        provider: model.client.get_name().into(),
        model: model.get_name().into(),
    })
}

/// Discards the reply's text. `billed_tokens` is set on failure too.
async fn read_reply(model: &Model, request: ModelRequest<'_>, billed_tokens: &mut Option<TokenCounts>) -> Result<()> {
    let mut events = model.stream_reply(request).await.map_err(|error| error.cause)?;
    while let Some(event) = events.next().await {
        match event.map_err(|error| error.cause)? {
            StreamEvent::Usage(tokens) => *billed_tokens = Some(tokens),
            StreamEvent::Done(_) => break,
            _ => {}
        }
    }
    Ok(())
}

/// A general engine's failure is a warning if another one works. That of a scholarly engine always is.
pub async fn probe_search_engines(services: &Services, ledger: &CostLedger<'_>) -> Vec<Probe> {
    let engine_ids = services.get_effective_settings().search_engines;
    let mut engines: Vec<_> = engine_ids.iter().filter_map(|engine_id| find_general_engine(engine_id)).collect();
    let general_count = engines.len();
    if services.environment.search_engine_id.is_none() {
        engines.extend(SCHOLARLY_ENGINES);
    }
    let probe_futures: Vec<_> =
        engines.into_iter().map(|engine| probe_search_engine(services, ledger, engine)).collect();
    let mut probes = join_all(probe_futures).await;
    let can_search = probes[..general_count].iter().any(|probe| probe.get_status() == ProbeStatus::Passed);
    for (index, probe) in probes.iter_mut().enumerate() {
        probe.is_optional = can_search || index >= general_count;
    }
    probes
}

async fn probe_search_engine(services: &Services, ledger: &CostLedger<'_>, engine: &'static SearchEngine) -> Probe {
    let name = ProbeName::SearchEngine { engine: engine.service.name };
    let probe = Probe::measure_test(ProbeKind::SearchEngine, name, test_search_engine(services, ledger, engine)).await;
    Probe { base_url: services.resolve_base_url(&engine.service).ok(), ..probe }
}

async fn test_search_engine(
    services: &Services,
    ledger: &CostLedger<'_>,
    engine: &'static SearchEngine,
) -> Result<ProbeFinding> {
    let client = SearchEngineClient { engine, endpoint: services.resolve_endpoint(&engine.service).await? };
    let query = SearchQuery::new(SEARCH_TEXT, 1, None);
    let chain = SearchChain {
        http_client: services.http_client.clone(),
        rate_limiter: services.rate_limiter.clone(),
        general_engines: vec![client.clone()],
        scholarly_engines: Vec::new(),
    };
    let cost_usd = chain.estimate_max_cost(&query);
    if let Err(finding) = ledger.reserve_cost(cost_usd) {
        return Ok(*finding);
    }
    let hits = client.run_search(&services.http_client, &query, &|_| {}).await.map_err(|error| error.cause)?;
    ledger.record_spending(Spending { usd: cost_usd, ..Spending::default() });
    Ok(if hits.is_empty() { ProbeFinding::SearchReturnedNothing } else { ProbeFinding::SearchReturnedResults })
}
