//! Formats in-text citations and a reference list, using the Citation Style Language (CSL) definitions in hayagriva.

use std::{collections::HashMap, sync::LazyLock};

use footnote_domain::{AppError, CitationStyle, EngineError, Inline};
use hayagriva::{
    BibliographyDriver, BibliographyItem, BibliographyRequest, CitationItem, CitationRequest, ElemChild,
    LocatorPayload, Rendered, SpecificLocator,
    archive::{ArchivedStyle, locales},
    citationberg::{FontStyle, IndependentStyle, Locale, Style, json::Item, taxonomy::Locator},
};
use itertools::Itertools;

use crate::{
    reference::Reference,
    report::{Bibliography, CitedItem, InTextCitation, Report},
};

static LOCALES: LazyLock<Vec<Locale>> = LazyLock::new(locales);

/// Returns a report that has only the reference list.
pub fn build_reference_list(references: &[Reference], style: CitationStyle) -> Result<Report, AppError> {
    let citations = references.iter().map(|reference| cite_whole_source(reference.source.number)).collect();
    Ok(Report { bibliography: Some(build_bibliography(references, style, citations)?), ..Report::default() })
}

/// Formats `citations`, which are in document order, and lists those of `references` that they cite.
pub(crate) fn build_bibliography(
    references: &[Reference],
    style: CitationStyle,
    mut citations: Vec<Vec<CitedItem>>,
) -> Result<Bibliography, AppError> {
    let csl_items: HashMap<_, _> =
        references.iter().map(|reference| (reference.source.number, reference.to_csl_json())).collect();
    let items = csl_items.iter().map(|(number, item)| Some((*number, serde_json::from_value(item.clone()).ok()?)));
    let (Style::Independent(mut definition), Some(items)) = (select_archived_style(style).get(), items.collect())
    else {
        return Err(EngineError::Internal.into());
    };
    if matches!(style, CitationStyle::Apa | CitationStyle::Chicago) {
        // CSL's default between the years of one author, which hayagriva does not apply.
        definition.citation.cite_group_delimiter.get_or_insert_with(|| ", ".into());
    }
    let processor = StyleProcessor { definition, items };

    // hayagriva assigns the suffixes of "2026a" and "2026b" in order of citation, and the styles require the order of
    // the list. So each source is first cited once in that order. Equal citations are formatted once.
    let source_numbers = processor.sort_sources(citations.iter().flatten().map(|item| item.source_number).unique());
    let list_indexes: HashMap<u32, usize> = source_numbers.iter().copied().zip(0..).collect();
    for items in &mut citations {
        items.sort_by_key(|item| list_indexes.get(&item.source_number));
    }
    let requests = source_numbers.iter().copied().map(cite_whole_source).chain(citations.iter().cloned());
    let requests = requests.unique().collect_vec();
    let rendered = processor.render_citations(&requests);
    let rendered_citations: HashMap<_, _> = requests.iter().zip(&rendered.citations).collect();

    let references_by_number: HashMap<_, _> =
        references.iter().map(|reference| (reference.source.number, reference)).collect();
    let format_citation = |items: Vec<CitedItem>| {
        // The citation of a work without an author has its title.
        let cited_references = items.iter().map(|item| references_by_number[&item.source_number]).collect_vec();
        let content = if style == CitationStyle::Vancouver && items.iter().any(|item| item.pages.is_some()) {
            vec![Inline::from_text(format_numbers_with_pages(&items, &list_indexes))]
        } else {
            rendered_citations[&items]
                .citation
                .0
                .iter()
                .flat_map(|element| convert_element(element, &cited_references))
                .collect()
        };
        InTextCitation { items, content }
    };
    let citations = citations.into_iter().map(format_citation).collect();
    let entries = rendered.bibliography.iter().flat_map(|list| &list.items);
    let entries = entries
        .map(|item| {
            let reference = item.key.parse().ok().and_then(|number| references_by_number.get(&number).copied());
            convert_bibliography_item(item, reference.as_slice())
        })
        .collect();
    Ok(Bibliography { style, citations, entries, csl_items })
}

/// The id of the definition of `style` in Zotero's style repository.
pub(crate) fn get_style_id(style: CitationStyle) -> &'static str {
    select_archived_style(style).csl_id()
}

fn select_archived_style(style: CitationStyle) -> ArchivedStyle {
    match style {
        CitationStyle::Apa => ArchivedStyle::AmericanPsychologicalAssociation,
        CitationStyle::Mla => ArchivedStyle::ModernLanguageAssociation,
        CitationStyle::Chicago => ArchivedStyle::ChicagoAuthorDate,
        // With the NLM's own Vancouver definition, hayagriva omits the authors.
        CitationStyle::Vancouver => ArchivedStyle::ElsevierVancouver,
    }
}

fn cite_whole_source(source_number: u32) -> Vec<CitedItem> {
    vec![CitedItem { source_number, pages: None }]
}

/// Returns "[1, p. 4; 2]", since the Vancouver definition omits pages. `list_indexes` is keyed by source number.
fn format_numbers_with_pages(items: &[CitedItem], list_indexes: &HashMap<u32, usize>) -> String {
    let format_item = |CitedItem { source_number, pages }: &CitedItem| {
        let list_number = list_indexes.get(source_number)? + 1;
        Some(match pages {
            Some(pages) if pages.parse::<u32>().is_ok() => format!("{list_number}, p. {pages}"),
            Some(pages) => format!("{list_number}, pp. {pages}"),
            None => list_number.to_string(),
        })
    };
    format!("[{}]", items.iter().filter_map(format_item).join("; "))
}

struct StyleProcessor {
    definition: IndependentStyle,
    /// Keyed by source number, which is also each item's id.
    items: HashMap<u32, Item>,
}

impl StyleProcessor {
    /// Sorts `source_numbers` from the order of first citation into the order of the reference list.
    fn sort_sources(&self, source_numbers: impl Iterator<Item = u32>) -> Vec<u32> {
        let rendered = self.render_citations(&source_numbers.map(cite_whole_source).collect_vec());
        rendered.bibliography.iter().flat_map(|list| &list.items).filter_map(|item| item.key.parse().ok()).collect()
    }

    fn render_citations(&self, citations: &[Vec<CitedItem>]) -> Rendered {
        let mut driver = BibliographyDriver::new();
        for cited_items in citations {
            let items = cited_items.iter().map(|CitedItem { source_number, pages }| {
                let locator = pages.as_deref().map(|pages| SpecificLocator(Locator::Page, LocatorPayload::Str(pages)));
                CitationItem::with_locator(&self.items[source_number], locator)
            });
            driver.citation(CitationRequest::from_items(items.collect(), &self.definition, &LOCALES));
        }
        driver.finish(BibliographyRequest::new(&self.definition, None, &LOCALES))
    }
}

fn convert_bibliography_item(item: &BibliographyItem, references: &[&Reference]) -> Vec<Inline> {
    let mut content = Vec::new();
    // A numeric style has the entry's number in `first_field`.
    if let Some(number) = &item.first_field {
        content.extend(convert_element(number, references));
        content.push(Inline::from_text(" "));
    }
    content.extend(item.content.0.iter().flat_map(|element| convert_element(element, references)));
    remove_doubled_punctuation(content)
}

/// Merges adjacent texts, and corrects the ",.", ",)" and "n.d.." that hayagriva leaves around an empty field.
fn remove_doubled_punctuation(content: Vec<Inline>) -> Vec<Inline> {
    let merged_content = content.into_iter().coalesce(|left, right| match (left, right) {
        (Inline::Text { text: left }, Inline::Text { text: right }) => Ok(Inline::from_text(left + &right)),
        pair => Err(pair),
    });
    let correct_text = |inline| match inline {
        Inline::Text { text } => Inline::from_text(text.replace(",.", ".").replace(",)", ")").replace("n.d..", "n.d.")),
        _ => inline,
    };
    merged_content.map(correct_text).collect()
}

/// `references` are those that `element` describes.
fn convert_element(element: &ElemChild, references: &[&Reference]) -> Vec<Inline> {
    let restore_case =
        |text: &String| references.iter().fold(text.clone(), |text, reference| reference.restore_case(&text));
    match element {
        ElemChild::Elem(parent) => {
            parent.children.0.iter().flat_map(|child| convert_element(child, references)).collect()
        }
        ElemChild::Text(run) if run.formatting.font_style == FontStyle::Italic && !run.text.trim().is_empty() => {
            vec![Inline::Emphasis { content: vec![Inline::from_text(restore_case(&run.text))] }]
        }
        ElemChild::Text(run) => vec![Inline::from_text(restore_case(&run.text))],
        ElemChild::Link { text: label, url } => {
            vec![Inline::Link { url: url.clone(), content: vec![Inline::from_text(&label.text)] }]
        }
        ElemChild::Markup(text) => vec![Inline::from_text(text)],
        ElemChild::Transparent { .. } => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_the_comma_before_an_empty_month() {
        let content = ["Berg, A. (2021", ",", "). Tides"].map(Inline::from_text).to_vec();
        assert_eq!(remove_doubled_punctuation(content), [Inline::from_text("Berg, A. (2021). Tides")]);
    }
}
