//! The `Engine` type and its construction.

use std::sync::Arc;

use footnote_agent::{Corpus, PageCache, PromptVariant};
use footnote_domain::Notice;
use footnote_history::History;
use footnote_sources::{DocumentStore, LibraryService, ObjectStore};

use crate::{
    Result, active_turns::ActiveTurns, consent_service::ConsentService, diagnostics::DiagnosticLog,
    eval_config::EvalConfig, files::create_private_directory, memory_service::MemoryService, services::Services,
};

/// A handle to the state of one data directory. Clones share that state.
#[derive(Clone)]
pub struct Engine {
    pub(crate) services: Arc<Services>,
    pub(crate) history: History,
    pub(crate) libraries: Arc<LibraryService>,
    pub(crate) consent: Arc<ConsentService>,
    pub(crate) diagnostic_log: Arc<DiagnosticLog>,
    pub(crate) memory: Arc<MemoryService>,
    pub(crate) active_turns: Arc<ActiveTurns>,
    /// Set only on an engine returned by `with_eval_config`.
    pub(crate) eval_config: Option<EvalConfig>,
}

impl Engine {
    /// Opens the directory in `FOOTNOTE_DATA_DIR`, or the default data directory, and creates it if it is missing.
    pub fn from_environment() -> Result<Self> {
        let services = Services::from_environment()?;
        let data_directory = &services.environment.data_directory;
        create_private_directory(data_directory)?;
        let objects = Arc::new(ObjectStore::new(data_directory.join("sources")));
        let documents = DocumentStore::new(objects.clone());
        let history = History::open(&data_directory.join("history"), documents.clone())?;
        let memory = MemoryService::new(history.clone(), services.environment.embedding_model_directory.clone());
        let diagnostic_log = DiagnosticLog::new(&data_directory.join("logs"));
        let libraries =
            LibraryService::new(objects.clone(), documents, Some(services.environment.models_directory.clone()));
        Ok(Self {
            services: Arc::new(services),
            history,
            libraries: Arc::new(libraries),
            consent: Arc::new(ConsentService::new(objects)),
            diagnostic_log: Arc::new(diagnostic_log),
            memory: Arc::new(memory),
            active_turns: Arc::default(),
            eval_config: None,
        })
    }

    /// Returns an engine for evaluation runs, whose turns use `prompt_variant` and, if given, search `corpus` instead
    /// of the web. Fails if `prompt_variant` names an unknown tool.
    pub fn with_eval_config(&self, prompt_variant: PromptVariant, corpus: Option<Arc<dyn Corpus>>) -> Result<Self> {
        prompt_variant.validate_tool_names()?;
        let archive_url = self.services.environment.archive_url.clone();
        let page_cache = PageCache::new(self.services.http_client.clone(), archive_url, corpus);
        Ok(Self { eval_config: Some(EvalConfig::new(prompt_variant, page_cache)), ..self.clone() })
    }

    /// Returns and clears the pending storage notices, which report repairs and records that could not be parsed.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.history.take_notices()
    }
}
