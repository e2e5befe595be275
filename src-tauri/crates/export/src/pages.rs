//! The page numbers of an in-text citation.

use footnote_domain::{CheckedClaim, JudgeLabel, Source, Verdict};
use itertools::Itertools;

/// Formats the pages of `source` on which `claims` rest, such as "4–5, 9". Returns `None` if none is known.
pub fn format_cited_pages(source: &Source, claims: &[&CheckedClaim]) -> Option<String> {
    let file_pages = claims.iter().filter_map(|claim| find_file_page(source.number, claim));
    let printed_pages = file_pages.filter_map(|page| to_printed_page(page, source.publication.pages.as_deref()));
    Some(format_ranges(&printed_pages.sorted().dedup().collect_vec())).filter(|pages| !pages.is_empty())
}

/// Prefers the line that the judge named to the most similar passage, which is no support for a doubted claim.
fn find_file_page(source_number: u32, checked_claim: &CheckedClaim) -> Option<u32> {
    let judgement = checked_claim.judgement.iter().filter(|judgement| judgement.label == JudgeLabel::Supported);
    let judged_evidence = judgement.flat_map(|judgement| judgement.evidence.iter().chain(&judgement.further_evidence));
    let is_doubted = checked_claim.warning.is_some() || checked_claim.claim.verdict == Verdict::NotFound;
    let similar_evidence = checked_claim.claim.evidence.iter().filter(|_| !is_doubted);
    judged_evidence.chain(similar_evidence).find(|evidence| evidence.source_number == source_number)?.page
}

/// The third page of an article with the `page_range` "45-58" is page 47. Returns `None` beyond the range.
fn to_printed_page(file_page: u32, page_range: Option<&str>) -> Option<u32> {
    let bounds = page_range.and_then(|range| range.split_once(['-', '–'])).and_then(|(first, last)| {
        Some((first.trim().parse::<u32>().ok()?, last.trim_matches(['-', ' ']).parse::<u32>().ok()?))
    });
    let Some((first_page, last_page)) = bounds else { return Some(file_page) };
    // An abbreviated range, such as "345-58", has no usable upper bound.
    first_page.checked_add(file_page.checked_sub(1)?).filter(|page| *page <= last_page || last_page < first_page)
}

/// `pages` is in ascending order.
fn format_ranges(pages: &[u32]) -> String {
    let format_range = |range: &[u32]| match range {
        [first, .., last] => format!("{first}–{last}"),
        _ => range[0].to_string(),
    };
    pages.chunk_by(|left, right| right - left == 1).map(format_range).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_file_page_into_page_range() {
        let ranges = [None, Some("45-58"), Some("45–46"), Some("e1002"), Some("345--58")];
        assert_eq!(ranges.map(|range| to_printed_page(3, range)), [Some(3), Some(47), None, Some(3), Some(347)]);
    }

    #[test]
    fn joins_consecutive_pages() {
        assert_eq!(format_ranges(&[2, 4, 5, 6, 9]), "2, 4–6, 9");
    }
}
