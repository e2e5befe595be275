//! A document that is about to be shown to the model, and the [`Source`] metadata derived from it.

use footnote_domain::{
    Author, Caveat, Coverage, Origin, Publication, Source, SourceExtent, Span, format_omissions, format_short_name,
    normalize_whitespace, remove_tracking_parameters, strip_retraction_prefix,
};
use footnote_extraction::{RankingInput, compute_extent, is_whole_document};
use footnote_text::parse_byline;
use footnote_web::PaperMetadata;
use url::Url;

use super::loaded_document::LoadedDocument;

/// The limit for a source's title and author.
const MAX_LABEL_CHARS: usize = 160;

#[derive(Clone)]
pub struct SourceCandidate {
    /// The URL before redirects.
    pub requested_url: Url,
    pub content: LoadedDocument,
    /// The title in the search results, used if the page has none.
    pub search_title: String,
    /// Whether `content` is only an excerpt: a search snippet, an abstract or recalled passages.
    pub is_snippet: bool,
    pub is_recalled: bool,
    pub paper: Option<PaperMetadata>,
}

impl From<LoadedDocument> for SourceCandidate {
    fn from(content: LoadedDocument) -> Self {
        Self {
            requested_url: content.url.clone(),
            content,
            search_title: String::new(),
            is_snippet: false,
            is_recalled: false,
            paper: None,
        }
    }
}

impl SourceCandidate {
    pub fn to_ranking_input(&self) -> RankingInput<'_> {
        RankingInput { document: &self.content.document, excluded_spans: &[] }
    }

    /// `shown_spans` must be merged. `previous_source` is the existing source with this `number`, if any.
    pub fn build_source(
        &self,
        number: u32,
        snapshot_id: u32,
        shown_spans: &[Span],
        previous_source: Option<&Source>,
    ) -> Source {
        let LoadedDocument { url, site, origin, document, fetched_at, .. } = &self.content;
        let metadata = &document.metadata;
        let publication = self.build_publication(previous_source);
        let author =
            format_label(&publication.authors.join("; ")).or_else(|| metadata.author.as_deref().and_then(format_label));
        Source {
            number,
            url: remove_tracking_parameters(url),
            title: self.select_title(),
            site: site.clone(),
            origin: *origin,
            author,
            published: self.paper.as_ref().and_then(|paper| paper.publication_date).or(metadata.published),
            caveats: self.collect_caveats(&publication),
            omissions: format_omissions(&document.omissions),
            publication: Box::new(publication),
            fetched_at: *fetched_at,
            coverage: self.compute_coverage(shown_spans),
            extent: self.compute_extent(shown_spans).to_string(),
            snapshot_id,
        }
    }

    /// Metadata from a scholarly index takes precedence over the page's own, including on a later read of the page.
    fn build_publication(&self, previous_source: Option<&Source>) -> Publication {
        let metadata = &self.content.document.metadata;
        let previous_publication = previous_source.map(|source| &*source.publication);
        let mut publication = match (&self.paper, previous_publication) {
            (Some(paper), _) => Publication { title: Some(self.search_title.clone()), ..paper.publication.clone() },
            (None, Some(previous)) if previous.doi.is_some() || !previous.authors.is_empty() => previous.clone(),
            _ => metadata.publication.clone(),
        };
        publication.title.take_if(|title| title.is_empty());
        publication.title =
            publication.title.or_else(|| metadata.title.clone().filter(|title| *title != self.select_title()));
        publication.is_retracted |=
            publication.title.iter().chain(&metadata.title).any(|title| strip_retraction_prefix(title).is_some());
        publication.site_name = metadata.site.clone().filter(|name| !name.contains("://"));
        publication.year =
            publication.year.or(self.paper.as_ref().and_then(|paper| Some(paper.publication_date?.year())));
        // `Source::author` is truncated, and a reference needs every name.
        if let Some(byline) = metadata.author.as_ref().filter(|byline| byline.chars().count() > MAX_LABEL_CHARS)
            && publication.authors.is_empty()
        {
            let authors = parse_byline(byline, &publication.organization_names);
            publication.authors = authors.iter().map(Author::format_full_name).collect();
        }
        publication
    }

    fn select_title(&self) -> String {
        let LoadedDocument { url, site, origin, document, .. } = &self.content;
        // Users know their files by name, and the embedded title often comes from a template.
        if *origin == Origin::File && url.scheme() == "file" {
            return format_short_name(url);
        }
        let page_title = document.metadata.title.as_deref().filter(|_| self.paper.is_none());
        let title = page_title.and_then(format_label).or_else(|| format_label(&self.search_title));
        title.or_else(|| derive_title_from_url(url)).unwrap_or_else(|| site.clone())
    }

    fn collect_caveats(&self, publication: &Publication) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        if publication.is_retracted {
            caveats.push(Caveat::Retracted);
        }
        if publication.is_preprint {
            caveats.push(Caveat::Preprint);
        }
        if self.is_snippet {
            let is_paper = self.paper.is_some() || publication.doi.is_some() || publication.is_preprint;
            caveats.push(if self.is_recalled {
                Caveat::Recalled
            } else if is_paper {
                Caveat::AbstractOnly
            } else {
                Caveat::SnippetOnly
            });
        }
        caveats
    }

    fn compute_coverage(&self, shown_spans: &[Span]) -> Coverage {
        if self.is_snippet {
            Coverage::Snippet
        } else if is_whole_document(&self.content.document, shown_spans) {
            Coverage::Full
        } else {
            Coverage::Part
        }
    }

    fn compute_extent(&self, shown_spans: &[Span]) -> SourceExtent {
        if self.is_snippet { SourceExtent::Excerpt } else { compute_extent(&self.content.document, shown_spans) }
    }
}

/// Returns the decoded last segment of the path of `url`, such as `annual report.pdf`.
fn derive_title_from_url(url: &Url) -> Option<String> {
    let segment = url.path_segments()?.rfind(|segment| !segment.is_empty())?;
    let pairs = url::form_urlencoded::parse(segment.as_bytes()).map(|(name, value)| format!("{name} {value}"));
    format_label(&pairs.collect::<String>())
}

/// Returns `text` as one line of at most [`MAX_LABEL_CHARS`], or `None` if it is blank.
fn format_label(text: &str) -> Option<String> {
    let label: String = normalize_whitespace(text).chars().take(MAX_LABEL_CHARS).collect();
    (!label.is_empty()).then_some(label)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::test_support::{build_document, build_page, parse_test_url};

    fn build_titled_candidate(url: &str, origin: Origin, title: &str) -> SourceCandidate {
        let mut document = build_document("Text.");
        document.metadata.title = Some(title.into());
        LoadedDocument::new(parse_test_url(url), origin, document).into()
    }

    fn build_paper() -> PaperMetadata {
        let publication =
            Publication { authors: vec!["A".into(), "B".into()], is_retracted: true, ..Default::default() };
        PaperMetadata { publication, publication_date: None, is_open_access: true }
    }

    #[test]
    fn selects_the_title_by_precedence() {
        let search_title = String::from("Listed");
        let page =
            SourceCandidate { search_title, ..build_titled_candidate("https://a.test/", Origin::Web, " Own\ntitle") };
        assert_eq!(page.select_title(), "Own title");
        assert_eq!(SourceCandidate { paper: Some(build_paper()), ..page }.select_title(), "Listed");
        assert_eq!(build_titled_candidate("https://www.a.test/", Origin::Web, " ").select_title(), "a.test");
        let untitled_pdf = build_titled_candidate("https://a.test/files/%C3%A5rs%20plan.pdf?v=2", Origin::Web, "");
        assert_eq!(untitled_pdf.select_title(), "års plan.pdf");

        let file_url = Url::from_file_path(std::env::temp_dir().join("plan.docx")).unwrap();
        assert_eq!(build_titled_candidate(file_url.as_str(), Origin::File, "Template").select_title(), "plan.docx");
    }

    #[test]
    fn keeps_index_metadata_when_the_page_is_read_later() {
        let page = build_page("https://a.test/", "Full text.");
        let abstract_candidate = SourceCandidate { paper: Some(build_paper()), is_snippet: true, ..page.clone() };
        let first_source = abstract_candidate.build_source(1, 1, &[], None);
        assert_eq!(first_source.caveats, [Caveat::Retracted, Caveat::AbstractOnly]);
        assert_eq!(first_source.coverage, Coverage::Snippet);

        let second_source = page.build_source(1, 2, &[], Some(&first_source));
        assert_eq!(second_source.caveats, [Caveat::Retracted]);
        assert_eq!(second_source.author.as_deref(), Some("A; B"));
    }
}
