//! Reads the date, the DOI and the journal from the lines that publishers print on a first page.

use std::sync::LazyLock;

use footnote_domain::{Metadata, Publication, WorkKind, find_doi, normalize_whitespace};
use footnote_text::{PartialDate, parse_date};
use itertools::Itertools;
use jiff::civil::Date;
use regex::Regex;

use super::text_block::TextBlock;

/// A line that is only a date counts in this many blocks after the title. A later one is content.
const MAX_BLOCKS_BEFORE_DATE: usize = 4;

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

static ARXIV_STAMP: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"arXiv:(\S+?)v\d+\s+(?:\[[^\]]+\]\s+)?(\d{1,2} \w{3} \d{4})"));
/// "Orchard Letters 12 (2026) 45–58" and "Orchard Letters (2026) 12:45".
static JOURNAL_LINES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [r"(?<volume>\d+) \((?<year>\d{4})\) ", r"\((?<year>\d{4})\) (?<volume>\d+): ?"].map(|numbers| {
        compile_regex(&format!(
            r"(?:^|/ |et al\. )(?<journal>\p{{Lu}}[\p{{L}} &:-]{{3,90}}),? {numbers}(?<pages>\d+(?:[-–]\d+)?)"
        ))
    })
});
static PROCEEDINGS_LINE: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"^(?<journal>(?:Proceedings|Findings) of .{5,200}?), pages (?<pages>\d+[-–]\d+)"));
static PUBLICATION_YEAR: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?:©|\b(?i:copyright)\b|\bPublished\b|\bAvailable online\b)(?:[^\n;©0-9]|\b[0-9]{1,2}\b){0,40}?\b((?:19|20)\d\d)\b(?:$|[^-–])",
    )
});

/// Fills the empty fields of `metadata` from `page`, in which the title ends before `body_index`.
pub fn read_imprint(metadata: &mut Metadata, page: &[TextBlock], body_index: usize) {
    let publication = &mut metadata.publication;
    let short_blocks = || page.iter().filter(|block| !block.is_prose());
    for block in short_blocks() {
        block.text.lines().for_each(|line| read_citation_line(publication, line));
        if let Some(captures) = PROCEEDINGS_LINE.captures(&normalize_whitespace(&block.text)) {
            publication.kind = Some(WorkKind::ConferencePaper);
            publication.journal = Some(captures["journal"].into());
            publication.pages = Some(captures["pages"].replace('–', "-"));
        }
    }
    // Any other document mentions a DOI only to cite it.
    if publication.journal.is_some() || page.iter().any(TextBlock::starts_abstract) {
        let lines = page.iter().filter(|block| !block.starts_abstract()).flat_map(|block| block.text.lines());
        // A DOI that ends in a hyphen or a slash continues on the next line.
        let dois = lines.filter_map(find_doi).filter(|doi| !doi.ends_with(['-', '/'])).unique();
        publication.doi = publication.doi.take().or_else(|| Some(dois.exactly_one().ok()?.into()));
    }

    let mut printed_date = None;
    if publication.journal.is_none()
        && let Some(captures) = page.iter().find_map(|block| ARXIV_STAMP.captures(&block.text))
    {
        publication.is_preprint = true;
        publication.publisher = Some("arXiv".into());
        publication.doi = Some(format!("10.48550/arXiv.{}", &captures[1]));
        printed_date = parse_date(&captures[2], None);
    }
    let header_blocks = page[body_index..].iter().take(MAX_BLOCKS_BEFORE_DATE).take_while(|block| !block.is_prose());
    let printed_date =
        printed_date.or_else(|| header_blocks.flat_map(|block| block.text.lines()).find_map(parse_date_line));
    let find_stated_year = || page.iter().find_map(|block| PUBLICATION_YEAR.captures(&block.text)?[1].parse().ok());
    publication.year = publication.year.or(printed_date.map(|date| date.year)).or_else(find_stated_year);
    metadata.published = printed_date
        .filter(|date| Some(date.year) == publication.year)
        .and_then(|date| Date::new(date.year, date.month?, date.day?).ok());
}

/// Fills the empty journal, volume, year and pages of `publication`, if `line` states them.
pub fn read_citation_line(publication: &mut Publication, line: &str) {
    if let Some(captures) = JOURNAL_LINES.iter().find_map(|pattern| pattern.captures(line)) {
        publication.journal.get_or_insert_with(|| captures["journal"].trim().into());
        publication.volume.get_or_insert_with(|| captures["volume"].into());
        publication.year = publication.year.or(captures["year"].parse().ok());
        publication.pages.get_or_insert_with(|| captures["pages"].replace('–', "-"));
    }
}

/// Accepts a date alone, after the label "Date:", or after a place or an edition and a comma.
fn parse_date_line(line: &str) -> Option<PartialDate> {
    let line = line.trim().trim_prefix("Date:").trim_prefix("Dated:");
    parse_date(line, None).or_else(|| parse_date(line.split_once(", ")?.1, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` separates the blocks of `page`.
    fn read_page(page: &str) -> Metadata {
        let blocks = page.split('|').map(|text| TextBlock { text: text.into(), font_size: 10.0 }).collect_vec();
        let mut metadata = Metadata::default();
        read_imprint(&mut metadata, &blocks, 0);
        metadata
    }

    #[test]
    fn reads_journal_line_and_doi() {
        let publication = read_page("Orchard Letters 12 (2026) 45–58|https://doi.org/10.5555/ol.45|© 2025").publication;
        let fields = [publication.journal, publication.volume, publication.pages, publication.doi];
        assert_eq!(fields.map(Option::unwrap), ["Orchard Letters", "12", "45-58", "10.5555/ol.45"]);
        assert_eq!(publication.year, Some(2026));
    }

    #[test]
    fn recognizes_preprint_and_conference_paper() {
        let preprint = read_page("arXiv:2601.00001v2 [cs.CV] 21 Jun 2026");
        assert!(preprint.publication.is_preprint);
        assert_eq!(preprint.published, "2026-06-21".parse().ok());
        let paper = read_page("Proceedings of the Frost\nWorkshop, pages 1–9\n©2026 Orchard Society").publication;
        assert_eq!((paper.kind, paper.year), (Some(WorkKind::ConferencePaper), Some(2026)));
    }

    #[test]
    fn ignores_years_and_dois_of_the_content() {
        assert_eq!(read_page("Plan for 2030|See doi:10.5555/ol.45|© 2019-2026"), Metadata::default());
    }
}
