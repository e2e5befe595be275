//! A seeded property test. In random sequences of user actions, no file's marker reaches a host without consent, and
//! none stays on disk after the last conversation that holds it is deleted.

mod mock_hosts;

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    net::TcpListener,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, OnceLock},
};

use footnote_domain::{AskRequest, Mode, ModelChoice, Price, SettingsPatch, TurnInput, TurnUpdate, UserInputRequest};
use footnote_engine::{Engine, Frontend, resolve_attachment};
use mock_hosts::{FILE_COUNT, Traffic, find_marked_files, format_name_marker, format_text_marker, start_server};
use parking_lot::Mutex;

const SEEDS: [u64; 3] = [1, 2, 3];
const ACTION_COUNT: usize = 120;
const SEED_VARIABLE: &str = "CONSENT_TEST_SEED";
/// The first runs on this computer. All use Chat Completions.
const PROVIDER_IDS: [&str; 3] = ["llamacpp", "custom", "gemini"];
const BASE_URL_VARIABLES: [&str; 4] =
    ["LLAMACPP_BASE_URL", "CUSTOM_BASE_URL", "GEMINI_BASE_URL", "FOOTNOTE_SEARCH_URL"];
const TOOL_NAMES: [&str; 6] = ["nothing", "web_search", "recall", "recall", "search_sources", "list_directory"];
/// With this context window, one question of `LONG_QUESTION_WORDS` makes the next turn summarize the history.
const CONTEXT_TOKENS: u32 = 16_000;
const LONG_QUESTION_WORDS: usize = 2200;

/// The engine reads its configuration from the environment, so each seed runs in a child process.
#[test]
fn keeps_markers_from_hosts_and_disk_in_random_sequences() {
    if let Ok(seed) = env::var(SEED_VARIABLE) {
        return tokio::runtime::Runtime::new().unwrap().block_on(run_sequence(seed.parse().unwrap()));
    }
    std::thread::scope(|scope| SEEDS.into_iter().for_each(|seed| _ = scope.spawn(move || run_in_child_process(seed))));
}

fn run_in_child_process(seed: u64) {
    let directory = tempfile::tempdir().unwrap();
    let listeners = BASE_URL_VARIABLES.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts = listeners.map(|listener| listener.local_addr().unwrap().to_string());
    let status = Command::new(env::current_exe().unwrap())
        .arg("--nocapture")
        .env_clear()
        // Windows needs it to create a socket.
        .envs(env::var_os("SystemRoot").map(|path| ("SystemRoot", path)))
        .envs(BASE_URL_VARIABLES.iter().zip(&hosts).map(|(name, host)| (name, format!("http://{host}"))))
        .envs([("FOOTNOTE_SEARCH", "tavily"), ("GEMINI_API_KEY", "mock-key")])
        .env("FOOTNOTE_ONLY_HOSTS", hosts.join(","))
        .env("FOOTNOTE_DATA_DIR", directory.path().join("data"))
        .env(SEED_VARIABLE, seed.to_string())
        .status()
        .unwrap();
    assert!(status.success(), "the sequence of seed {seed} failed");
}

/// Pairs of a file index and a host.
type FileHostPairs = BTreeSet<(usize, String)>;

/// The test's own record of one conversation.
#[derive(Default)]
struct ConversationState {
    attached_files: BTreeSet<usize>,
    /// What a model wrote belongs to its conversation, so these files' markers may stay on disk with it.
    echoed_files: BTreeSet<usize>,
    refusals: FileHostPairs,
    suggestion: Option<String>,
}

struct Simulation {
    engine: Engine,
    random: fastrand::Rng,
    data_directory: PathBuf,
    file_paths: Vec<PathBuf>,
    local_host: String,
    traffic: Arc<Mutex<Traffic>>,
    grants: FileHostPairs,
    /// In order of creation.
    conversations: Vec<(String, ConversationState)>,
    /// How often each case occurred, to show that the sequence is not vacuous.
    case_counts: BTreeMap<&'static str, usize>,
}

async fn run_sequence(seed: u64) {
    let mut simulation = Simulation::new(seed);
    simulation.switch_models().await;
    for _ in 0..ACTION_COUNT {
        match simulation.random.usize(..20) {
            0..2 => simulation.switch_models().await,
            2..4 => simulation.withdraw_grant(),
            4 => simulation.remove_attachment(),
            5..7 => simulation.delete_conversation(),
            7 => simulation.double_check_first_turn().await,
            _ => simulation.ask_question().await,
        }
    }
    while !simulation.conversations.is_empty() {
        simulation.delete_conversation();
    }
    for case in ["consented delivery", "refusal", "withdrawal", "recall", "summary"] {
        assert!(simulation.case_counts.contains_key(case), "no {case} in {:?}", simulation.case_counts);
    }
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let traffic = Arc::<Mutex<Traffic>>::default();
        let hosts: Vec<String> = env::var("FOOTNOTE_ONLY_HOSTS").unwrap().split(',').map(String::from).collect();
        hosts.iter().for_each(|host| start_server(host.clone(), traffic.clone()));
        let data_directory = PathBuf::from(env::var("FOOTNOTE_DATA_DIR").unwrap());
        let write_file = |index| {
            let path = data_directory.with_file_name(format!("{}.txt", format_name_marker(index)));
            fs::write(&path, format!("The harbour ledger code is {} this year.", format_text_marker(index))).unwrap();
            path
        };
        Self {
            engine: Engine::from_environment().unwrap(),
            random: fastrand::Rng::with_seed(seed),
            file_paths: (0..FILE_COUNT).map(write_file).collect(),
            data_directory,
            local_host: hosts[0].clone(),
            traffic,
            grants: BTreeSet::new(),
            conversations: Vec::new(),
            case_counts: BTreeMap::new(),
        }
    }

    fn count_case(&mut self, case: &'static str, count: usize) {
        if count > 0 {
            *self.case_counts.entry(case).or_default() += count;
        }
    }

    fn select_conversation(&mut self) -> Option<usize> {
        self.random.choice(0..self.conversations.len())
    }

    async fn switch_models(&mut self) {
        for build_patch in [SettingsPatch::Model, SettingsPatch::AuxiliaryModel] {
            let model = ModelChoice {
                provider: self.random.choice(PROVIDER_IDS).unwrap().into(),
                id: "mock".into(),
                context_tokens: Some(CONTEXT_TOKENS),
                price: Some(Price { input: 0.0, output: 0.0, cache_read: 0.0 }),
                ..ModelChoice::default()
            };
            self.engine.update_settings(build_patch(Some(model))).await.unwrap();
        }
    }

    fn withdraw_grant(&mut self) {
        let Some((file_index, host)) = self.random.choice(self.grants.clone()) else { return };
        let attachment_id = resolve_attachment(&self.file_paths[file_index]).unwrap().compute_id();
        self.engine.withdraw_consent(attachment_id, &host).unwrap();
        self.grants.remove(&(file_index, host));
        self.count_case("withdrawal", 1);
    }

    fn remove_attachment(&mut self) {
        let Some(index) = self.select_conversation() else { return };
        let conversation_id = &self.conversations[index].0;
        if let Some(attachment) = self.engine.list_attachments(conversation_id).unwrap().first() {
            self.engine.remove_attachment(conversation_id, attachment.id).unwrap();
        }
    }

    async fn double_check_first_turn(&mut self) {
        let Some(index) = self.select_conversation() else { return };
        // It fails without consent, and for a turn without citations.
        self.engine.double_check_turn(&self.conversations[index].0, 0, Frontend::Headless, drop).await.ok();
        self.check_traffic(index);
    }

    fn delete_conversation(&mut self) {
        let Some(index) = self.select_conversation() else { return };
        let (conversation_id, _) = self.conversations.remove(index);
        self.engine.delete_conversations(&[conversation_id]).unwrap();

        let states = || self.conversations.iter().map(|(_, state)| state);
        self.grants.retain(|(file_index, _)| states().any(|state| state.attached_files.contains(file_index)));
        for file_index in find_marked_files(&read_all_files(&self.data_directory)) {
            let is_referenced = states()
                .any(|state| state.attached_files.contains(&file_index) || state.echoed_files.contains(&file_index));
            assert!(is_referenced, "file {file_index} is on disk after its last reference was deleted");
        }
    }

    fn build_request(&mut self, conversation_index: Option<usize>, file_index: Option<usize>) -> AskRequest {
        let conversation = conversation_index.map(|index| &self.conversations[index]);
        let request = AskRequest {
            conversation_id: conversation.map(|(id, _)| id.clone()),
            attachments: Vec::from_iter(file_index.map(|index| resolve_attachment(&self.file_paths[index]).unwrap())),
            ..AskRequest::default()
        };
        if file_index.is_some() && self.random.bool() {
            let question = "What is the harbour ledger code?".into();
            return AskRequest { question, mode: Some(Mode::Quotes), no_web: true, ..request };
        }
        let suggestion = conversation.and_then(|(_, state)| state.suggestion.clone());
        if let Some(question) = suggestion.filter(|_| self.random.usize(..4) == 0) {
            return AskRequest { question, ..request };
        }
        let tool_name = self.random.choice(TOOL_NAMES).unwrap();
        let style = if self.random.usize(..3) == 0 { "quiet" } else { "aloud" };
        let padding = " harbour".repeat(if self.random.usize(..5) == 0 { LONG_QUESTION_WORDS } else { 1 });
        let resume = conversation.is_some() && self.random.usize(..8) == 0;
        AskRequest { question: format!("Do {tool_name} {style} ledger code{padding}"), resume, ..request }
    }

    async fn ask_question(&mut self) {
        let conversation_index = self.select_conversation().filter(|_| self.random.usize(..4) > 0);
        let file_index = (self.random.usize(..3) == 0).then(|| self.random.usize(..FILE_COUNT));
        let request = self.build_request(conversation_index, file_index);
        let replies = Arc::<Mutex<Vec<(bool, FileHostPairs)>>>::default();
        let on_update = create_card_responder(self.engine.clone(), self.random.fork(), replies.clone());
        let (conversation_id, turn) = self.engine.ask_question(request, Frontend::Window, on_update).await.unwrap();

        let index = conversation_index.unwrap_or_else(|| {
            self.conversations.push((conversation_id, ConversationState::default()));
            self.conversations.len() - 1
        });
        let state = &mut self.conversations[index].1;
        state.suggestion = turn.follow_ups.first().cloned().or(state.suggestion.take());
        state.attached_files.extend(file_index);
        state.refusals.retain(|(refused_index, _)| Some(*refused_index) != file_index);
        for (is_allowed, pairs) in replies.lock().drain(..) {
            if is_allowed { &mut self.grants } else { &mut state.refusals }.extend(pairs);
        }
        let refusal_count = state.refusals.len();
        self.count_case("refusal", refusal_count);
        self.count_case("recall", turn.sources.iter().filter(|source| source.is_recalled()).count());
        self.check_traffic(index);
    }

    /// Checks the requests since the last call, which conversation `index` made.
    fn check_traffic(&mut self, index: usize) {
        let Traffic { mut deliveries, echoed_files, summary_count } = std::mem::take(&mut *self.traffic.lock());
        let state = &mut self.conversations[index].1;
        state.echoed_files.extend(echoed_files);
        deliveries.retain(|(_, host)| *host != self.local_host);
        for delivery in &deliveries {
            assert!(self.grants.contains(delivery), "(file, host) {delivery:?} was sent without consent");
            assert!(!state.refusals.contains(delivery), "(file, host) {delivery:?} was sent after a refusal");
        }
        self.count_case("consented delivery", deliveries.len());
        self.count_case("summary", summary_count);
    }
}

/// Returns an update callback that allows or refuses each consent request at random, and appends that to `replies`.
fn create_card_responder(
    engine: Engine,
    random: fastrand::Rng,
    replies: Arc<Mutex<Vec<(bool, FileHostPairs)>>>,
) -> impl Fn(TurnUpdate) + Send + Sync {
    let conversation_id = OnceLock::new();
    let random = Mutex::new(random);
    move |update| match update {
        TurnUpdate::Turn { conversation, .. } => _ = conversation_id.set(conversation),
        TurnUpdate::Prompt { prompt: Some(UserInputRequest::Consent { attachments, host, .. }) } => {
            let files = find_marked_files(&attachments.iter().map(|file| file.name.as_str()).collect::<String>());
            // Text that was recalled from a deleted conversation has no name, so its grant could not be tracked.
            let is_allowed = random.lock().usize(..3) > 0 && files.len() == attachments.len();
            replies.lock().push((is_allowed, files.into_iter().map(|index| (index, host.clone())).collect()));
            let reply = TurnInput::Reply(is_allowed.then(Vec::new));
            engine.send_turn_input(conversation_id.get().unwrap(), reply).unwrap();
        }
        _ => {}
    }
}

fn read_all_files(directory: &Path) -> String {
    let read_entry = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => bytes.into_iter().filter(u8::is_ascii_alphanumeric).map(char::from).collect(),
        Err(_) => read_all_files(&path),
    };
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| read_entry(entry.path())).collect()
}
