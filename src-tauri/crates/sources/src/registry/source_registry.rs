//! The conversation's source registry: the number and the snapshot of each source.

use std::sync::Arc;

use footnote_domain::{
    Coverage, Document, Event, FailedSource, LogEntry, Origin, ReadError, SiteRules, Source, Span, collect_shown_spans,
    format_short_name, list_scoped_turns,
};
use footnote_extraction::merge_spans;
use footnote_markdown::{SourceResolver, is_same_page};
use parking_lot::Mutex;
use url::Url;

use super::{loaded_document::LoadedDocument, source_candidate::SourceCandidate, source_log::SourceLog};

/// The URL and snapshot id of a placeholder for a source that is withheld, or missing from a damaged log.
const PLACEHOLDER_URL: &str = "about:lost";
const PLACEHOLDER_SNAPSHOT_ID: u32 = 0;

pub struct SourceRegistry {
    log: Box<dyn SourceLog>,
    site_rules: SiteRules,
    state: Mutex<RegistryState>,
}

#[derive(Default)]
struct RegistryState {
    /// Source `number` is at index `number - 1`.
    records: Vec<SourceRecord>,
    last_snapshot_id: u32,
}

struct SourceRecord {
    source: Source,
    /// The URL before redirects.
    requested_url: Url,
    /// The snapshot. For a source of an earlier turn it is loaded on first use.
    document: Option<Arc<Document>>,
    /// The spans shown in this turn, merged.
    shown_spans: Vec<Span>,
}

impl From<Source> for SourceRecord {
    fn from(source: Source) -> Self {
        Self { requested_url: source.url.clone(), source, document: None, shown_spans: Vec::new() }
    }
}

impl RegistryState {
    /// Of a withheld turn only the source numbers and snapshot ids are kept, so that they are not assigned again.
    fn from_log(log: &[LogEntry]) -> Self {
        let mut state = Self::default();
        for turn in list_scoped_turns(log) {
            turn.entries.iter().for_each(|entry| state.apply_event(&entry.event, turn.is_withheld));
        }
        state
    }

    fn apply_event(&mut self, event: &Event, is_withheld: bool) {
        match event {
            // Only format 1 has these snapshots.
            Event::FileParsed { snapshot_id: Ok(snapshot_id), .. } => {
                self.last_snapshot_id = self.last_snapshot_id.max(*snapshot_id);
            }
            Event::SourceShown { source, .. } if is_withheld => self.reserve_number(source),
            Event::SourceShown { source, .. } => self.insert_record(source.clone().into()),
            _ => {}
        }
    }

    fn find_record_index(&self, url: &Url) -> Option<usize> {
        self.records
            .iter()
            .position(|record| is_same_page(&record.source.url, url) || is_same_page(&record.requested_url, url))
    }

    /// Stores `record` at the index given by its source number, replacing any existing record.
    fn insert_record(&mut self, record: SourceRecord) {
        self.reserve_number(&record.source);
        let index = record.source.number as usize - 1;
        self.records[index] = record;
    }

    /// Adds placeholders up to the number of `source`, so that later numbers do not shift when a source is withheld or
    /// missing from a damaged log.
    fn reserve_number(&mut self, source: &Source) {
        self.last_snapshot_id = self.last_snapshot_id.max(source.snapshot_id);
        while self.records.len() < source.number as usize {
            let placeholder = Source {
                number: self.records.len() as u32 + 1,
                url: PLACEHOLDER_URL.parse().expect("PLACEHOLDER_URL must be a valid URL"),
                title: String::new(),
                site: String::new(),
                snapshot_id: PLACEHOLDER_SNAPSHOT_ID,
                ..source.clone()
            };
            self.records.push(placeholder.into());
        }
    }
}

impl SourceRegistry {
    /// Rebuilds the registry from `log`.
    pub fn new(log: impl SourceLog + 'static, site_rules: SiteRules) -> Self {
        let registry = Self::without_sources(log, site_rules);
        registry.load_from_log();
        registry
    }

    /// For a turn, which calls [`Self::load_from_log`] later.
    pub fn without_sources(log: impl SourceLog + 'static, site_rules: SiteRules) -> Self {
        Self { log: Box::new(log), site_rules, state: Mutex::default() }
    }

    /// Must be called after the gate has decided which turns are withheld, and before any source is added.
    pub fn load_from_log(&self) {
        let mut state = RegistryState::default();
        self.log.visit_log(&mut |log| state = RegistryState::from_log(log));
        *self.state.lock() = state;
    }

    /// Assigns `candidate` a source number, saves its text unless that is already saved, and logs `spans` as shown.
    /// A page that was added before keeps its number, and gets a new snapshot if its text has changed. The snapshot of
    /// a search snippet also holds the page's earlier snippets.
    pub fn add_source(&self, candidate: &SourceCandidate, spans: &[Span]) -> Source {
        let mut state = self.state.lock();
        let index = state
            .find_record_index(&candidate.content.url)
            .or_else(|| state.find_record_index(&candidate.requested_url))
            .unwrap_or(state.records.len());

        let mut content = candidate.content.clone();
        let mut spans = spans.to_vec();
        if candidate.is_snippet
            && !candidate.is_recalled
            && let Some(record) = state.records.get_mut(index)
        {
            spans.extend(self.append_earlier_snippets(record, &mut content));
        }
        let (snapshot_id, mut shown_spans) = self.resolve_snapshot(&mut state, index, &content);
        shown_spans.extend_from_slice(&spans);
        let shown_spans = merge_spans(&content.document.text, shown_spans);

        let previous_source = state.records.get(index).map(|record| &record.source);
        let source = candidate.build_source(index as u32 + 1, snapshot_id, &shown_spans, previous_source);
        state.insert_record(SourceRecord {
            source: source.clone(),
            requested_url: candidate.requested_url.clone(),
            document: Some(content.document.clone()),
            shown_spans,
        });
        self.log.record_event(Event::SourceShown { source: source.clone(), shown_spans: spans });
        source
    }

    /// If `record` is a search snippet, appends to `content` the parts of it that were shown and that `content` lacks,
    /// and returns their new spans. Existing spans of `content` stay valid. Recalled text is not copied, because
    /// deleting its conversation removes it only from the snapshot that recall saved.
    fn append_earlier_snippets(&self, record: &mut SourceRecord, content: &mut LoadedDocument) -> Vec<Span> {
        let is_search_snippet = record.source.coverage == Coverage::Snippet && !record.source.is_recalled();
        if !is_search_snippet || content.snapshot_id.is_some() {
            return Vec::new();
        }
        let Some(earlier_document) = self.load_document(record) else { return Vec::new() };
        let mut earlier_spans = Vec::new();
        self.log.visit_log(&mut |log| earlier_spans = collect_shown_spans(log, record.source.snapshot_id));
        let mut appended_spans = Vec::new();
        for part in &earlier_document.parts {
            let text = &earlier_document.text[part.span.clone()];
            let was_shown = earlier_spans.iter().any(|span| span.start < part.span.end && part.span.start < span.end);
            if was_shown && !content.document.text.contains(text) {
                let document = Arc::make_mut(&mut content.document);
                document.push_part(part.kind, text);
                appended_spans.extend(document.parts.last().map(|part| part.span.clone()));
            }
        }
        appended_spans
    }

    /// Returns the id of a snapshot that holds `content`, saving one if necessary, and the spans of it that this turn
    /// has shown so far. `index` is the index of the record that `content` will replace, if there is one.
    fn resolve_snapshot(&self, state: &mut RegistryState, index: usize, content: &LoadedDocument) -> (u32, Vec<Span>) {
        if let Some(record) = state.records.get_mut(index) {
            let is_unchanged = content.snapshot_id == Some(record.source.snapshot_id)
                || self.load_document(record).as_ref() == Some(&content.document);
            if is_unchanged {
                return (record.source.snapshot_id, std::mem::take(&mut record.shown_spans));
            }
        }
        let snapshot_id = content.snapshot_id.unwrap_or_else(|| self.append_snapshot(state, content));
        (snapshot_id, Vec::new())
    }

    /// Returns an unused snapshot id, under which the caller saves a snapshot.
    pub fn reserve_snapshot_id(&self) -> u32 {
        let mut state = self.state.lock();
        state.last_snapshot_id += 1;
        state.last_snapshot_id
    }

    fn append_snapshot(&self, state: &mut RegistryState, content: &LoadedDocument) -> u32 {
        state.last_snapshot_id += 1;
        self.log.save_snapshot(state.last_snapshot_id, &content.document);
        if !content.document.page_offsets.is_empty()
            && let Some(bytes) = content.original.as_ref().and_then(|original| original.load_bytes())
        {
            self.log.save_original(state.last_snapshot_id, &bytes);
        }
        state.last_snapshot_id
    }

    pub fn record_failure(&self, url: &Url, error: &ReadError) {
        let failed_source = FailedSource::new(url.clone(), format_short_name(url), error.to_string());
        self.log.record_event(Event::SourceFailed { failed_source });
    }

    pub fn get_source(&self, number: u32) -> Option<Source> {
        let index = (number as usize).checked_sub(1)?;
        Some(self.state.lock().records.get(index)?.source.clone())
    }

    pub fn load_source_with_document(&self, number: u32) -> Option<(Source, Arc<Document>)> {
        let index = (number as usize).checked_sub(1)?;
        let mut state = self.state.lock();
        let record = state.records.get_mut(index)?;
        Some((record.source.clone(), self.load_document(record)?))
    }

    pub fn count_sources(&self) -> usize {
        self.state.lock().records.len()
    }

    pub fn has_web_pages(&self) -> bool {
        self.state.lock().records.iter().any(|record| !record.source.origin.is_from_user())
    }

    /// The URL of each source, before and after redirects.
    pub fn list_urls(&self) -> Vec<Url> {
        let state = self.state.lock();
        state.records.iter().flat_map(|record| [&record.requested_url, &record.source.url]).cloned().collect()
    }

    /// Returns the snapshot of a page that was read earlier in the conversation. A snippet does not count.
    pub fn find_saved_page(&self, url: &Url) -> Option<LoadedDocument> {
        let mut state = self.state.lock();
        let index = state.find_record_index(url)?;
        let candidate = self.load_candidate(&mut state.records[index])?;
        (!candidate.is_snippet).then_some(candidate.content)
    }

    /// Returns the id of the snapshot with exactly the text of `candidate`, if this turn has shown any of it.
    pub fn find_shown_snapshot_id(&self, candidate: &SourceCandidate) -> Option<u32> {
        let document = &candidate.content.document;
        let state = self.state.lock();
        let record = &state.records[state.find_record_index(&candidate.content.url)?];
        if record.shown_spans.is_empty() {
            return None;
        }
        let snapshot = record.document.as_ref()?;
        (Arc::ptr_eq(snapshot, document) || snapshot == document).then_some(record.source.snapshot_id)
    }

    /// Loads the snapshots of all web pages in the conversation.
    pub fn load_web_pages(&self) -> Vec<SourceCandidate> {
        self.load_candidates(|record| !record.source.origin.is_from_user())
    }

    /// Loads the sources of which this turn has shown at least one passage.
    pub fn load_shown_sources(&self) -> Vec<SourceCandidate> {
        self.load_candidates(|record| !record.shown_spans.is_empty())
    }

    fn load_candidates(&self, should_include: impl Fn(&SourceRecord) -> bool) -> Vec<SourceCandidate> {
        let mut state = self.state.lock();
        let records = state.records.iter_mut().filter(|record| should_include(record));
        records.filter_map(|record| self.load_candidate(record)).collect()
    }

    fn load_candidate(&self, record: &mut SourceRecord) -> Option<SourceCandidate> {
        let document = self.load_document(record).filter(|_| self.is_allowed(&record.source))?;
        let Source { url, site, origin, fetched_at, snapshot_id, title, coverage, .. } = record.source.clone();
        Some(SourceCandidate {
            requested_url: record.requested_url.clone(),
            content: LoadedDocument {
                url,
                site,
                origin,
                document,
                fetched_at,
                snapshot_id: Some(snapshot_id),
                original: None,
            },
            search_title: title,
            is_snippet: coverage == Coverage::Snippet,
            is_recalled: record.source.is_recalled(),
            paper: None,
        })
    }

    fn load_document(&self, record: &mut SourceRecord) -> Option<Arc<Document>> {
        if record.document.is_none() {
            record.document = self.log.load_snapshot(record.source.snapshot_id).map(Arc::new);
        }
        record.document.clone()
    }

    /// Applies the current site rules, which may have changed since `source` was read.
    fn is_allowed(&self, source: &Source) -> bool {
        source.snapshot_id != PLACEHOLDER_SNAPSHOT_ID
            && !self.site_rules.is_excluded(&source.url)
            && (source.origin != Origin::Web || self.site_rules.is_allowed(&source.url))
    }
}

impl SourceResolver for SourceRegistry {
    fn is_source(&self, number: u32) -> bool {
        self.get_source(number).is_some_and(|source| self.is_allowed(&source))
    }

    fn find_source_by_url(&self, url: &Url) -> Option<u32> {
        let number = self.state.lock().find_record_index(url)? as u32 + 1;
        self.is_source(number).then_some(number)
    }

    fn find_linked_url(&self, url: &Url) -> Option<Url> {
        self.state.lock().records.iter_mut().rev().find_map(|record| {
            let document = self.load_document(record)?;
            document.links.iter().find(|link| is_same_page(&link.url, url)).map(|link| link.url.clone())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::registry::test_support::{MemoryLog, build_page, parse_test_url};

    fn create_registry(log: &Arc<MemoryLog>) -> SourceRegistry {
        SourceRegistry::new(log.clone(), SiteRules::default())
    }

    fn show_span(registry: &SourceRegistry, candidate: &SourceCandidate, span: Span) -> Source {
        registry.add_source(candidate, &[span])
    }

    #[test]
    fn keeps_the_number_and_saves_a_new_snapshot_when_a_page_changes() {
        let registry = create_registry(&Arc::default());
        let add_page = |url, text| {
            let source = registry.add_source(&build_page(url, text), &[]);
            (source.number, source.snapshot_id)
        };
        assert_eq!(add_page("https://a.test/", "Old."), (1, 1));
        assert_eq!(add_page("https://b.test/", "Other."), (2, 2));
        assert_eq!(add_page("https://a.test/", "Old."), (1, 1));
        assert_eq!(add_page("https://a.test/", "New."), (1, 3));
    }

    #[test]
    fn keeps_numbers_stable_and_snapshots_correct_across_turns() {
        let mut rng = fastrand::Rng::with_seed(2);
        let log = Arc::new(MemoryLog::default());
        let mut expected_numbers = HashMap::new();
        let mut snapshot_texts = HashMap::new();
        for _ in 0..30 {
            let registry = create_registry(&log);
            for _ in 0..10 {
                let url = format!("https://site{}.test/", rng.u8(..20));
                let text = format!("{url} version {}\n", rng.u8(..3));
                let source = registry.add_source(&build_page(&url, &text), &[]);
                let next_number = expected_numbers.len() as u32 + 1;
                assert_eq!(source.number, *expected_numbers.entry(url).or_insert(next_number));
                assert_eq!(log.load_snapshot(source.snapshot_id).unwrap().text, text);
                assert_eq!(*snapshot_texts.entry(source.snapshot_id).or_insert(text.clone()), text);
            }
        }
    }

    #[test]
    fn identifies_a_source_by_its_url_before_redirects() {
        let registry = create_registry(&Arc::default());
        registry.add_source(&build_page("https://short.test/", "Snippet."), &[]);
        let requested_url = parse_test_url("https://short.test/");
        let redirected_page = SourceCandidate { requested_url, ..build_page("https://long.test/", "Page.") };
        assert_eq!(registry.add_source(&redirected_page, &[]).number, 1);
        assert_eq!(registry.find_source_by_url(&parse_test_url("https://short.test/")), Some(1));
    }

    #[test]
    fn accumulates_coverage_within_a_turn_but_not_across_turns() {
        let log = Arc::new(MemoryLog::default());
        let page = build_page("https://a.test/", "First one.\nSecond one.");
        let registry = create_registry(&log);
        assert_eq!(show_span(&registry, &page, 0..10).coverage, Coverage::Part);
        assert_eq!(show_span(&registry, &page, 11..22).coverage, Coverage::Full);

        let next_registry = create_registry(&log);
        assert!(next_registry.load_shown_sources().is_empty());
        assert_eq!(show_span(&next_registry, &page, 0..10).coverage, Coverage::Part);
    }

    #[test]
    fn preserves_later_numbers_when_the_log_lacks_a_source() {
        let log = Arc::new(MemoryLog::default());
        let registry = create_registry(&log);
        registry.add_source(&build_page("https://a.test/", "A."), &[]);
        registry.add_source(&build_page("https://b.test/", "B."), &[]);
        log.entries.lock().remove(0);

        let registry = create_registry(&log);
        assert!(!registry.is_source(1));
        assert_eq!(registry.find_source_by_url(&parse_test_url("https://b.test/")), Some(2));
        assert_eq!(registry.add_source(&build_page("https://c.test/", "C."), &[]).number, 3);
    }

    #[test]
    fn treats_links_separately_from_source_urls() {
        let registry = create_registry(&Arc::default());
        let link_url = parse_test_url("https://b.test/");
        let mut page = build_page("https://a.test/", "Link.");
        Arc::make_mut(&mut page.content.document)
            .links
            .push(footnote_domain::Link { span: 0..4, url: link_url.clone() });
        registry.add_source(&page, &[]);
        assert!(!registry.list_urls().contains(&link_url));
        assert_eq!(registry.find_linked_url(&link_url), Some(link_url));
    }

    #[test]
    fn hides_an_earlier_source_whose_site_is_now_blocked() {
        let log = Arc::new(MemoryLog::default());
        let source = create_registry(&log).add_source(&build_page("https://a.test/", "A."), &[]);
        assert!(create_registry(&log).find_saved_page(&source.url).is_some());

        let registry =
            SourceRegistry::new(log, SiteRules { blocked_sites: vec!["a.test".into()], ..Default::default() });
        assert!(!registry.is_source(1));
        assert!(registry.find_saved_page(&source.url).is_none());
    }

    #[test]
    fn accumulates_the_snippets_of_a_page_across_searches_and_turns() {
        let log = Arc::new(MemoryLog::default());
        let add_snippet = |text: &str| {
            let snippet = SourceCandidate { is_snippet: true, ..build_page("https://a.test/", text) };
            let source = show_span(&create_registry(&log), &snippet, 0..text.len());
            let document = log.load_snapshot(source.snapshot_id).unwrap();
            let shown_spans = merge_spans(&document.text, collect_shown_spans(&log.entries.lock(), source.snapshot_id));
            assert!(footnote_extraction::is_whole_document(&document, &shown_spans));
            (source.snapshot_id, document.text)
        };
        assert_eq!(add_snippet("First."), (1, "First.\n".into()));
        assert_eq!(add_snippet("Second."), (2, "Second.\nFirst.\n".into()));
        assert_eq!(add_snippet("Second."), (2, "Second.\nFirst.\n".into()));
        assert_eq!(add_snippet("First."), (3, "First.\nSecond.\n".into()));
    }
}
