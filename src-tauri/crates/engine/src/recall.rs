//! The engine's API for recall: searching memory records, and downloading the embedding model for semantic search.

use std::sync::Arc;

use footnote_agent::Memory;
use footnote_domain::{MemoryRecord, SettingsView};
use footnote_memory::MODEL_FILES;

use crate::{Result, blocking::run_blocking, engine::Engine, memory_service::ConversationMemory};

impl Engine {
    /// Returns `None` if memory is disabled in the settings. `conversation_id` is `None` outside a conversation.
    pub(crate) fn build_agent_memory(&self, conversation_id: Option<&str>) -> Option<Arc<dyn Memory>> {
        if !self.services.get_effective_settings().uses_memory {
            return None;
        }
        let conversation_id = conversation_id.map(String::from);
        Some(Arc::new(ConversationMemory { service: self.memory.clone(), conversation_id }))
    }

    /// Returns up to `limit` recallable records: those most similar to `query`, or the newest if `query` is blank.
    pub fn search_memories(&self, query: &str, limit: usize) -> Result<Vec<MemoryRecord>> {
        if !query.trim().is_empty() {
            let matches = self.memory.find_similar_records(query, None, limit);
            return Ok(matches.into_iter().map(|(record, _similarity)| record).collect());
        }
        let records = self
            .list_conversations()?
            .into_iter()
            .flat_map(|summary| self.history.load_memories(&summary.id))
            .map(|(record, _embedding)| record);
        Ok(records.filter(|record| !record.passages.is_empty()).take(limit).collect())
    }

    /// Downloads the model files, verifies their checksums, and embeds the existing records. `on_progress` receives the
    /// downloaded fraction, from 0 to 1.
    pub async fn download_embedding_model(&self, on_progress: impl FnMut(f32) + Send) -> Result<SettingsView> {
        self.services
            .create_model_downloader()
            .download_files(&MODEL_FILES, &self.memory.model_directory, on_progress)
            .await?;
        let memory = self.memory.clone();
        run_blocking(move || memory.backfill_embeddings()).await?;
        Ok(self.get_settings_view())
    }
}
