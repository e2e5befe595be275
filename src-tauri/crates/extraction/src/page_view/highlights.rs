//! Converts highlighted spans of a page's text to boxes on the page.

use footnote_domain::{HighlightBox, PageBounds, Span};
use hayro_interpret::kurbo::{Affine, Rect, Size};

use super::alignment::{PageSymbols, Symbol, normalize_character};
use crate::pdf::PageCharacter;

/// The text on each side of a highlight that is aligned with it, to tell repeated words and equal cells apart.
const CONTEXT_BYTES: usize = 300;
/// With a smaller share of its characters on the page, a highlight's matches are likely accidental.
const MIN_MATCHED_RATIO: f64 = 0.6;
/// A box ends where it would exceed this multiple of its character height, so that a skewed line becomes several.
const MAX_BOX_HEIGHT_RATIO: f64 = 1.5;

#[derive(Default)]
pub struct LocatedHighlights {
    pub boxes: Vec<HighlightBox>,
    pub has_unlocated_highlight: bool,
}

/// Each of `highlights` is an index and a span of `page_text`. `page_size` is in the unit of the characters' bounds.
pub fn locate_highlights(
    page_text: &str,
    highlights: &[(u32, Span)],
    characters: &[PageCharacter],
    page_size: Size,
) -> LocatedHighlights {
    let page = PageSymbols::new(characters);
    let mut located = LocatedHighlights::default();
    for (highlight_index, span) in highlights {
        let Some(symbols) = find_symbols(&page, page_text, span) else {
            located.has_unlocated_highlight = true;
            continue;
        };
        let to_box = |rect| HighlightBox { highlight_index: *highlight_index, bounds: to_page_bounds(rect, page_size) };
        located.boxes.extend(merge_into_lines(&symbols).into_iter().map(to_box));
    }
    located
}

pub fn to_page_bounds(rect: Rect, page_size: Size) -> PageBounds {
    let [left, right] = [rect.x0, rect.x1].map(|x| (x / page_size.width).clamp(0.0, 1.0));
    let [top, bottom] = [rect.y0, rect.y1].map(|y| (y / page_size.height).clamp(0.0, 1.0));
    PageBounds { left, top, right, bottom }
}

/// Returns the symbols of `page_text[span]` in reading order, or `None` if too few of them are on the page.
fn find_symbols<'a>(page: &'a PageSymbols, page_text: &str, span: &Span) -> Option<Vec<&'a Symbol>> {
    let expected_count = page_text.get(span.clone())?.chars().flat_map(normalize_character).count();
    let context_start = page_text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let context_end = page_text.floor_char_boundary(span.end + CONTEXT_BYTES);
    let mut matches = page.align_text(&page_text[context_start..context_end]);
    matches.retain(|(offset, _)| span.contains(&(context_start + offset)));
    let list_symbols = |&(_, index): &(usize, usize)| {
        &page.symbols[index..=index + usize::from(page.symbols[index].is_before_final_hyphen)]
    };
    let is_located = matches.len() as f64 >= MIN_MATCHED_RATIO * expected_count as f64;
    is_located.then(|| matches.iter().flat_map(list_symbols).collect())
}

/// Returns the bounds on the page of each run of `symbols` on one line. A table row becomes one box.
fn merge_into_lines(symbols: &[&Symbol]) -> Vec<Rect> {
    let mut runs: Vec<(Rect, f64, &Symbol)> = Vec::new();
    for &symbol in symbols {
        let height = symbol.bounds.height();
        match runs.last_mut() {
            Some((bounds, max_height, last_symbol))
                if symbol.is_on_line_of(last_symbol)
                    && bounds.union(symbol.bounds).height() < MAX_BOX_HEIGHT_RATIO * max_height.max(height) =>
            {
                (*bounds, *max_height, *last_symbol) = (bounds.union(symbol.bounds), max_height.max(height), symbol);
            }
            _ => runs.push((symbol.bounds, height, symbol)),
        }
    }
    let rotate_to_page = |(bounds, _, symbol): (Rect, f64, &Symbol)| {
        Affine::rotate(f64::from(symbol.angle_degrees).to_radians()).transform_rect_bbox(bounds)
    };
    runs.into_iter().map(rotate_to_page).collect()
}
