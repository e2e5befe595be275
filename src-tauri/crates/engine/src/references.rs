//! Lists and corrects the references of a conversation, and looks up DOIs.

use std::sync::Arc;

use footnote_domain::{Event, LogEntry, ReferenceError, ReferenceRecord, ReferenceView, Source, Turn};
use footnote_export::{Reference, build_reference_record};
use footnote_web::Endpoint;
use jiff::tz::TimeZone;

use crate::{
    Result,
    active_turns::Frontend,
    corrections::{parse_doi, validate_record},
    engine::Engine,
    event_sink::TurnEventSink,
    service_catalog::find_service,
};

impl Engine {
    /// Returns the references that one turn cites, or that any turn cites, in order of first citation.
    pub fn list_references(&self, conversation_id: &str, turn_index: Option<u32>) -> Result<Vec<ReferenceView>> {
        let mut turns = self.get_conversation(conversation_id)?.turns;
        turns.retain(|turn| turn_index.is_none_or(|turn_index| turn_index == turn.index));
        let references = Reference::collect_cited(&turns, &TimeZone::system());
        Ok(references.iter().map(|reference| build_view(reference.source)).collect())
    }

    pub fn get_reference(&self, conversation_id: &str, source_number: u32) -> Result<ReferenceView> {
        Ok(build_view(find_source(&self.get_conversation(conversation_id)?.turns, source_number)?.1))
    }

    /// Replaces the reference of a source in every turn, or restores it if `record` is `None`. Fails while the
    /// conversation has a running turn.
    pub fn correct_reference(
        &self,
        conversation_id: &str,
        source_number: u32,
        record: Option<ReferenceRecord>,
    ) -> Result<()> {
        let record = record.map(validate_record).transpose()?.map(Box::new);
        let _guard = self.active_turns.lock_conversation(conversation_id, Frontend::Headless)?;
        self.get_reference(conversation_id, source_number)?;
        let entry = LogEntry { elapsed_ms: 0, agent_id: 0, event: Event::ReferenceCorrected { source_number, record } };
        self.history.append_entry(&self.history.get_summary(conversation_id)?, &entry)?;
        self.history.flush()
    }

    /// Returns Crossref's record of `doi`, without saving it. Call it only on the user's request. The request is
    /// logged with the last turn that has the source.
    pub async fn look_up_doi(&self, conversation_id: &str, source_number: u32, doi: &str) -> Result<ReferenceRecord> {
        let doi = parse_doi(doi)?;
        let _guard = self.active_turns.lock_conversation(conversation_id, Frontend::Headless)?;
        let turn_index = find_source(&self.get_conversation(conversation_id)?.turns, source_number)?.0;
        let summary = self.history.get_summary(conversation_id)?;
        let event_sink = Arc::new(TurnEventSink::for_conversation(self, summary, Box::new(drop))?);
        let endpoint = Endpoint { base_url: self.services.resolve_base_url(find_service("crossref")?)?, api_key: None };
        let http_client = &self.services.http_client;
        let result = footnote_agent::look_up_doi(event_sink.clone(), http_client, &endpoint, doi, turn_index).await;
        event_sink.flush_history().await?;
        result
    }
}

/// Returns the latest version of a source with the index of its turn.
fn find_source(turns: &[Turn], source_number: u32) -> Result<(u32, &Source)> {
    let mut sources = turns.iter().rev().flat_map(|turn| turn.sources.iter().map(|source| (turn.index, source)));
    let source = sources.find(|(_, source)| source.number == source_number);
    source.ok_or_else(|| ReferenceError::SourceNotFound { source_number }.into())
}

fn build_view(source: &Source) -> ReferenceView {
    ReferenceView {
        source_number: source.number,
        location: source.get_display_location().into(),
        record: build_reference_record(source),
        is_corrected: source.publication.correction.is_some(),
    }
}
