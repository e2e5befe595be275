//! Fixtures for the unit tests: an in-memory event sink, a scripted model server, and context builders.

use std::{collections::HashMap, sync::Arc, thread::JoinHandle};

use footnote_domain::{
    Activity, Attachment, Block, Document, Event, Judgement, Limits, Link, LogEntry, Mode, ModelChoice, Origin,
    PartKind, Price, Reply, SiteRules, Source, StopReason, Taint, ToolCall, TurnInput, UserInputRequest,
};
use footnote_models::{Model, OPENAI, Protocol, Provider, ProviderClient};
use footnote_sources::{LoadedDocument, SourceCandidate};
use footnote_web::{Endpoint, HostList, HttpClient, SearchChain, SearchHit};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{
    agent_context::AgentContext,
    config::{TurnConfig, TurnRequest, WeatherUrls},
    egress::{ConsentConfig, GatedModel},
    eval_config::Corpus,
    event_sink::EventSink,
    model_client::ModelClient,
    model_roles::ModelRoles,
    outcome::TurnOutcome,
    page_cache::PageCache,
    tools::{ToolError, ToolOutput, execute_tool_call},
    turn_context::TurnContext,
    user_input::UserInput,
};

/// The base URL of services that a test never calls. The HTTP client's allowlist does not include it.
const UNUSED_URL: &str = "http://unused.test/";
static CHAT_PROVIDER: Provider = OPENAI.with_protocol(Protocol::Chat);

#[derive(Default)]
pub struct MemorySink {
    pub log: Mutex<Vec<LogEntry>>,
    pub snapshots: Mutex<HashMap<u32, Document>>,
    pub monthly_spending_usd: f64,
    pub input_request: Mutex<Option<UserInputRequest>>,
    /// If set, each input request is answered at once with this reply.
    pub automatic_reply: Mutex<Option<(Arc<UserInput>, TurnInput)>>,
}

impl MemorySink {
    pub fn with_question(question: &str) -> Arc<Self> {
        let sink = Arc::new(Self::default());
        sink.start_turn(question, Vec::new());
        sink
    }

    pub fn start_turn(&self, question: &str, attachments: Vec<Attachment>) {
        self.record_event(Event::TurnStarted {
            question: question.into(),
            started_at: Timestamp::now(),
            mode: Mode::Quick,
            attachments,
            is_web_enabled: true,
            is_resumed: false,
        });
    }

    pub fn collect_events<T>(&self, select_event: impl Fn(&Event) -> Option<T>) -> Vec<T> {
        self.log.lock().iter().filter_map(|entry| select_event(&entry.event)).collect()
    }

    pub fn count_events(&self, is_match: impl Fn(&Event) -> bool) -> usize {
        self.log.lock().iter().filter(|entry| is_match(&entry.event)).count()
    }
}

impl EventSink for MemorySink {
    fn record_thread_event(&self, agent_id: u32, event: Event) {
        self.log.lock().push(LogEntry { elapsed_ms: 0, agent_id, event });
    }

    fn visit_log(&self, visitor: &mut dyn FnMut(&[LogEntry])) {
        visitor(&self.log.lock());
    }

    fn save_snapshot(&self, snapshot_id: u32, document: &Document) {
        self.snapshots.lock().insert(snapshot_id, document.clone());
    }

    fn save_original(&self, _: u32, _: &[u8]) {}

    fn load_snapshot(&self, snapshot_id: u32) -> Option<Document> {
        self.snapshots.lock().get(&snapshot_id).cloned()
    }

    fn get_monthly_spending_usd(&self) -> f64 {
        self.monthly_spending_usd
    }

    fn report_activity(&self, _: Activity) {}

    fn publish_draft(&self, _: Vec<Block>, _: Vec<Source>) {}

    fn publish_checked_answer(&self, _: &TurnOutcome, _: Vec<Judgement>) {}

    fn set_input_request(&self, request: Option<UserInputRequest>) {
        if let (Some(_), Some((user_input, reply))) = (&request, &*self.automatic_reply.lock()) {
            user_input.submit_input(reply.clone());
        }
        *self.input_request.lock() = request;
    }
}

pub fn parse_test_url(url: &str) -> Url {
    url.parse().unwrap()
}

/// Each line of `text` becomes a paragraph.
pub fn build_document(text: &str) -> Document {
    let mut document = Document::default();
    for line in text.lines() {
        document.push_part(PartKind::Paragraph, line);
    }
    document
}

pub fn build_page(url: &str, text: &str) -> SourceCandidate {
    LoadedDocument::new(parse_test_url(url), Origin::Web, build_document(text)).into()
}

/// The first four bytes of the page link to each of `link_urls`.
pub fn build_page_with_links(url: &str, link_urls: &[&str]) -> SourceCandidate {
    let mut document = build_document("Here are the links.");
    document.links = link_urls.iter().map(|link_url| Link { span: 0..4, url: parse_test_url(link_url) }).collect();
    LoadedDocument::new(parse_test_url(url), Origin::Web, document).into()
}

pub fn build_reply(text: &str, calls: Vec<ToolCall>) -> Reply {
    Reply { text: text.into(), thinking: String::new(), calls, blocks: Vec::new(), stop_reason: StopReason::Finished }
}

pub fn build_call(id: &str, name: &str, input: Value) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), input }
}

pub async fn call_tool(agent: &AgentContext, name: &str, input: Value) -> Result<ToolOutput, ToolError> {
    execute_tool_call(agent, build_call("call", name, input)).await
}

/// The equivalent of `FOOTNOTE_ONLY_HOSTS=only_hosts`.
fn create_http_client(only_hosts: &str) -> Arc<HttpClient> {
    Arc::new(HttpClient::new(Some(HostList::parse(only_hosts)), HostList::parse("")))
}

/// Creates a model that cannot be called, at $1 per million input tokens and $10 per million output tokens.
pub fn create_model(name: &str, context_tokens: u32) -> GatedModel {
    create_model_at(name, context_tokens, UNUSED_URL, "")
}

fn create_model_at(name: &str, context_tokens: u32, base_url: &str, only_hosts: &str) -> GatedModel {
    let endpoint = Endpoint { base_url: parse_test_url(base_url), api_key: None };
    let client = ProviderClient { http_client: create_http_client(only_hosts), provider: &CHAT_PROVIDER, endpoint };
    let choice = ModelChoice {
        id: name.into(),
        context_tokens: Some(context_tokens),
        price: Some(Price { input: 1.0, output: 10.0, cache_read: 0.1 }),
        ..ModelChoice::default()
    };
    Model::new(client, choice).into()
}

/// Creates a client whose calls contain no private text.
pub fn create_model_client(sink: &Arc<MemorySink>, models: Arc<ModelRoles>) -> ModelClient {
    ModelClient::new(
        sink.clone(),
        models,
        Limits::default(),
        String::new(),
        ConsentConfig::default(),
        Arc::default(),
        Taint::default(),
    )
}

/// Every search returns all pages. A page whose text is `None` cannot be fetched.
pub struct FixedCorpus(pub Vec<CorpusPage>);

pub struct CorpusPage {
    pub url: &'static str,
    pub snippet: &'static str,
    pub text: Option<&'static str>,
}

impl Corpus for FixedCorpus {
    fn search_pages(&self, _: &str, _: usize) -> Vec<SearchHit> {
        let hits = self.0.iter().map(|page| SearchHit {
            url: parse_test_url(page.url),
            title: "Result".into(),
            snippet: page.snippet.into(),
            paper: None,
        });
        hits.collect()
    }

    fn get_page(&self, url: &Url) -> Option<Document> {
        self.0.iter().find(|page| page.url == url.as_str())?.text.map(build_document)
    }
}

/// Creates a configuration without a model, in which `pages` replace the web.
pub fn create_config(pages: Vec<CorpusPage>) -> TurnConfig {
    let http_client = create_http_client("");
    let unused_url = parse_test_url(UNUSED_URL);
    TurnConfig {
        page_cache: PageCache::new(http_client.clone(), unused_url.clone(), Some(Arc::new(FixedCorpus(pages)))),
        search: SearchChain {
            http_client,
            rate_limiter: Arc::default(),
            general_engines: Vec::new(),
            scholarly_engines: Vec::new(),
        }
        .into(),
        libraries: Arc::default(),
        recognition_timeout: None,
        models: None,
        limits: Limits::default(),
        site_rules: SiteRules::default(),
        about_me: String::new(),
        memory: None,
        user_input: Arc::default(),
        prompt_variant: Arc::default(),
        weather_urls: WeatherUrls { geocoding: unused_url.clone(), forecast: unused_url },
        consent: ConsentConfig::default(),
        is_judge_enabled: false,
    }
}

pub fn build_request(question: &str) -> TurnRequest {
    TurnRequest {
        question: question.into(),
        mode: Mode::Quick,
        allows_web: true,
        should_refresh: false,
        should_resume: false,
        schema: None,
    }
}

pub fn create_agent(sink: &Arc<MemorySink>, config: TurnConfig) -> AgentContext {
    let turn = TurnContext::new(build_request("ferry"), config, sink.clone(), CancellationToken::new());
    turn.load_sources();
    AgentContext::new(turn)
}

#[derive(Clone)]
pub enum ScriptedReply {
    Text(&'static str),
    ToolCall(&'static str, Value),
    HttpError(u16),
}

/// A Chat Completions server on a loopback port that sends a fixed sequence of replies.
pub struct MockModelServer {
    server: Arc<tiny_http::Server>,
    request_bodies: Arc<Mutex<Vec<Value>>>,
    thread: Option<JoinHandle<()>>,
}

impl MockModelServer {
    pub fn new(replies: Vec<ScriptedReply>) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let request_bodies = Arc::new(Mutex::new(Vec::new()));
        let thread = std::thread::spawn({
            let server = server.clone();
            let request_bodies = request_bodies.clone();
            move || {
                let mut replies = replies.into_iter();
                for mut request in server.incoming_requests() {
                    request_bodies.lock().push(serde_json::from_reader(request.as_reader()).unwrap());
                    let (status, body) = encode_reply(replies.next().unwrap_or(ScriptedReply::HttpError(400)));
                    request.respond(tiny_http::Response::from_string(body).with_status_code(status)).ok();
                }
            }
        });
        Self { server, request_bodies, thread: Some(thread) }
    }

    pub fn create_model(&self, name: &str) -> GatedModel {
        let host = self.server.server_addr().to_string();
        create_model_at(name, 100_000, &format!("http://{host}/"), &host)
    }

    pub fn get_request_bodies(&self) -> Vec<Value> {
        self.request_bodies.lock().clone()
    }
}

impl Drop for MockModelServer {
    fn drop(&mut self) {
        self.server.unblock();
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

/// Returns the HTTP status and the response body.
fn encode_reply(reply: ScriptedReply) -> (u16, String) {
    let choice = match reply {
        ScriptedReply::HttpError(status) => return (status, "{}".into()),
        ScriptedReply::Text(text) => json!({ "delta": { "content": text }, "finish_reason": "stop" }),
        ScriptedReply::ToolCall(name, input) => {
            let call =
                json!({ "index": 0, "id": "call", "function": { "name": name, "arguments": input.to_string() } });
            json!({ "delta": { "tool_calls": [call] }, "finish_reason": "tool_calls" })
        }
    };
    let chunk = json!({ "choices": [choice], "usage": { "prompt_tokens": 1000, "completion_tokens": 100 } });
    (200, format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}
