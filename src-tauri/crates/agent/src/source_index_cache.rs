//! Builds the claim-check index of each source on first use.

use std::cell::OnceCell;

use footnote_claim_check::SourceIndex;
use footnote_domain::collect_shown_spans;
use footnote_extraction::merge_spans;
use footnote_sources::SourceRegistry;

use crate::event_sink::EventSink;

/// The number of most recent sources that are searched for values that a claim's own citations do not contain.
const MAX_RECENT_SOURCES: usize = 30;

pub struct SourceIndexCache<'a> {
    sink: &'a dyn EventSink,
    sources: &'a SourceRegistry,
    /// Source `number` is at index `number - 1`. A cell holds `None` if the snapshot cannot be loaded.
    indexes: Vec<OnceCell<Option<SourceIndex>>>,
}

impl<'a> SourceIndexCache<'a> {
    pub fn new(sink: &'a dyn EventSink, sources: &'a SourceRegistry) -> Self {
        Self { sink, sources, indexes: (0..sources.count_sources()).map(|_| OnceCell::new()).collect() }
    }

    pub fn get_index(&self, source_number: u32) -> Option<&SourceIndex> {
        let cell = self.indexes.get((source_number as usize).checked_sub(1)?)?;
        cell.get_or_init(|| self.build_index(source_number)).as_ref()
    }

    /// Returns the indexes of the last [`MAX_RECENT_SOURCES`] sources, newest first.
    pub fn list_recent_indexes(&self) -> Vec<&SourceIndex> {
        let source_numbers = (1..=self.indexes.len() as u32).rev().take(MAX_RECENT_SOURCES);
        source_numbers.filter_map(|number| self.get_index(number)).collect()
    }

    fn build_index(&self, source_number: u32) -> Option<SourceIndex> {
        let (source, document) = self.sources.load_source_with_document(source_number)?;
        let shown_spans = self.sink.read_log(|log| collect_shown_spans(log, source.snapshot_id));
        let shown_spans = merge_spans(&document.text, shown_spans);
        let label = format!("{}; {}", source.title, source.site);
        Some(SourceIndex::new(source_number, source.snapshot_id, document, &shown_spans, &label))
    }
}
