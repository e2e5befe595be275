//! Determines the reading order of a page by recursively splitting its spans at the gutters between text columns.

use std::{cmp::Reverse, ops::Range};

use itertools::Itertools;

use super::{
    cells::is_number,
    lines::group_by_baseline,
    spans::{Span, UNKNOWN_DRAW_INDEX},
};

const MAX_SPLIT_DEPTH: usize = 6;
const MIN_GUTTER_WIDTH_PT: f64 = 5.0;
const MIN_GUTTER_ROWS: usize = 3;
/// How many of the most frequent left edges are tested as the start of a column.
const MAX_CANDIDATE_EDGES: usize = 8;
/// Left edges that differ by less than this are the same edge.
const EDGE_TOLERANCE_PT: f64 = 0.7;
/// How far to the left of a column's edge the page is split.
const SPLIT_OFFSET_PT: f64 = 1.5;
/// A row that is farther from the previous one starts a separate block.
const MIN_BLOCK_SPACING_EM: f64 = 2.0;
/// Every span of a running header is at most this long.
const MAX_RUNNING_HEADER_BYTES: usize = 29;

const MIN_COLUMN_SPANS: usize = 2;
/// With this many spans on both sides of a gutter, the sides are text columns even if their spans are short.
const MIN_SHORT_COLUMN_SPANS: usize = 10;
/// A page that is drawn column by column crosses the gutter once, plus at most once per this many rows.
const ROWS_PER_EXTRA_CROSSING: usize = 15;
/// Spans on opposite sides of a gutter are aligned if their baselines differ by less than this.
const ALIGNMENT_TOLERANCE_PT: f64 = 1.0;
const MIN_TABLE_ALIGNED_ROWS_PERCENT: usize = 70;
const MIN_TABLE_NUMBER_RATIO: f64 = 0.5;

const MIN_PROSE_SPAN_BYTES: usize = 26;
const MIN_PROSE_SPANS: usize = 3;
const MIN_WRAPPED_TEXT_SPANS: usize = 5;
/// The width of a full line, relative to its column.
const MIN_FULL_LINE_WIDTH_RATIO: f64 = 0.3;
const MIN_FULL_LINE_RATIO: f64 = 0.7;
const MIN_MID_SENTENCE_LINE_RATIO: f64 = 0.55;
const MIN_SCANNED_MID_SENTENCE_RATIO: f64 = 0.25;
const SCANNED_ALIGNMENT_TOLERANCE_EM: f64 = 0.25;

/// Splits `spans` into single-column regions, in reading order.
pub fn split_into_regions(spans: Vec<Span>) -> Vec<Vec<Span>> {
    split_region(spans, MAX_SPLIT_DEPTH)
}

/// A vertical strip to the left of `x` that no span of the rows in `row_range` intersects.
struct Gutter {
    x: f64,
    row_range: Range<usize>,
}

fn split_region(spans: Vec<Span>, remaining_depth: usize) -> Vec<Vec<Span>> {
    let rows = group_by_baseline(spans);
    let gutter = if remaining_depth > 0 { find_tallest_gutter(&rows) } else { None };
    let Some(gutter) = gutter else { return vec![rows.into_iter().flatten().collect()] };

    let [mut top, mut left, mut right, mut bottom]: [Vec<Span>; 4] = Default::default();
    for (row_index, row) in rows.into_iter().enumerate() {
        for span in row {
            if row_index < gutter.row_range.start {
                top.push(span);
            } else if row_index >= gutter.row_range.end {
                bottom.push(span);
            } else if span.left >= gutter.x {
                right.push(span);
            } else {
                left.push(span);
            }
        }
    }
    let regions = [top, left, right, bottom].into_iter().filter(|region| !region.is_empty());
    regions.flat_map(|region| split_region(region, remaining_depth - 1)).collect()
}

fn find_tallest_gutter(rows: &[Vec<Span>]) -> Option<Gutter> {
    let gutters = find_split_candidates(rows).into_iter().flat_map(|x| find_gutters(rows, x));
    gutters.filter(|gutter| is_between_text_columns(gutter, rows)).max_by_key(|gutter| gutter.row_range.len())
}

/// Returns x coordinates just left of the most frequent left edges, excluding the left margin, and just left of the
/// text that follows the widest empty strip. The latter precedes hanging list markers.
fn find_split_candidates(rows: &[Vec<Span>]) -> Vec<f64> {
    let mut left_edges: Vec<f64> = rows.iter().flatten().map(|span| span.left).collect();
    left_edges.sort_by(f64::total_cmp);
    let clusters = left_edges.chunk_by(|a, b| b - a < EDGE_TOLERANCE_PT);
    let mut clusters: Vec<&[f64]> = clusters.skip(1).filter(|cluster| cluster.len() > 1).collect();
    clusters.sort_by_key(|cluster| Reverse(cluster.len()));
    let edges = clusters.iter().take(MAX_CANDIDATE_EDGES).map(|cluster| cluster[0]);
    edges.chain(find_widest_strip_end(rows)).map(|edge| edge - SPLIT_OFFSET_PT).collect()
}

/// Returns the right edge of the widest vertical strip between spans that no span intersects.
fn find_widest_strip_end(rows: &[Vec<Span>]) -> Option<f64> {
    let mut spans = rows.iter().flatten().sorted_by(|a, b| a.left.total_cmp(&b.left));
    let mut right = spans.next()?.right;
    let strips = spans.map(|span| {
        let width = span.left - right;
        right = right.max(span.right);
        (width, span.left)
    });
    strips.filter(|(width, _)| *width > MIN_GUTTER_WIDTH_PT).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, edge)| edge)
}

/// Returns a gutter for each run of consecutive rows in which no span crosses `x`.
fn find_gutters(rows: &[Vec<Span>], x: f64) -> Vec<Gutter> {
    let has_gap = |row: &[Span]| row.iter().all(|span| span.left >= x || span.right < x - MIN_GUTTER_WIDTH_PT);
    let mut gutters = Vec::new();
    let mut start_index = 0;
    for run in rows.chunk_by(|a, b| has_gap(a) == has_gap(b)) {
        let row_range = start_index..start_index + run.len();
        start_index = row_range.end;
        if has_gap(&run[0]) && run.len() >= MIN_GUTTER_ROWS {
            let row_range = exclude_header_and_footer(rows, row_range);
            gutters.push(Gutter { x, row_range: exclude_following_blocks(rows, row_range, x) });
        }
    }
    gutters
}

/// A running header or footer is part of neither column.
fn exclude_header_and_footer(rows: &[Vec<Span>], mut row_range: Range<usize>) -> Range<usize> {
    if row_range.start == 0
        && is_block_start(rows, 1)
        && rows[0].iter().all(|span| span.text.len() <= MAX_RUNNING_HEADER_BYTES)
    {
        row_range.start += 1;
    }
    if row_range.end == rows.len() && is_block_start(rows, row_range.end - 1) {
        row_range.end -= 1;
    }
    row_range
}

/// Excludes blocks below the left column that are drawn after the right column, such as the next section's heading.
fn exclude_following_blocks(rows: &[Vec<Span>], row_range: Range<usize>, x: f64) -> Range<usize> {
    let right_spans = rows[row_range.clone()].iter().flatten().filter(|span| span.left >= x);
    let last_right_draw_index = right_spans.map(|span| span.draw_index).max();
    let mut end_index = row_range.end;
    for row_index in row_range.clone().skip(1).rev() {
        let is_drawn_later = rows[row_index].iter().all(|span| Some(span.draw_index) > last_right_draw_index);
        if !is_drawn_later {
            break;
        }
        if is_block_start(rows, row_index) {
            end_index = row_index;
        }
    }
    row_range.start..end_index
}

fn is_block_start(rows: &[Vec<Span>], row_index: usize) -> bool {
    let (upper, lower) = (&rows[row_index - 1][0], &rows[row_index][0]);
    lower.baseline - upper.baseline > MIN_BLOCK_SPACING_EM * upper.style.font_size.max(lower.style.font_size)
}

/// Whether the two sides of `gutter` are read one after the other, unlike the columns of a table.
fn is_between_text_columns(gutter: &Gutter, rows: &[Vec<Span>]) -> bool {
    let rows = &rows[gutter.row_range.clone()];
    let (left, right): (Vec<&Span>, Vec<&Span>) = rows.iter().flatten().partition(|span| span.left < gutter.x);
    let min_span_count = left.len().min(right.len());
    if min_span_count < MIN_COLUMN_SPANS {
        return false;
    }
    if left.iter().any(|span| span.draw_index == UNKNOWN_DRAW_INDEX) {
        return are_scanned_text_columns(&left, &right);
    }
    if is_drawn_row_by_row(rows, gutter.x) {
        return is_wrapped_text(&left) && is_wrapped_text(&right);
    }
    let is_table = has_aligned_rows(rows, gutter.x) && (is_mostly_numeric(&left) || is_mostly_numeric(&right));
    !is_table && (contains_prose(&left) || contains_prose(&right) || min_span_count >= MIN_SHORT_COLUMN_SPANS)
}

/// Without a draw order, both sides must be running text, or one side with the other not lined up against it.
fn are_scanned_text_columns(left: &[&Span], right: &[&Span]) -> bool {
    let is_independent = |side: &[&Span], other: &[&Span]| {
        let is_aligned = |span: &Span| {
            let tolerance = SCANNED_ALIGNMENT_TOLERANCE_EM * span.style.font_size;
            other.iter().any(|partner| (partner.baseline - span.baseline).abs() < tolerance)
        };
        100.0 * compute_match_ratio(side, is_aligned) < MIN_TABLE_ALIGNED_ROWS_PERCENT as f64
    };
    match (has_running_text(left), has_running_text(right)) {
        (true, true) => true,
        (true, false) => is_independent(right, left),
        (false, true) => is_independent(left, right),
        (false, false) => false,
    }
}

/// Whether several of `spans` are long lines that start in the middle of a sentence, unlike the cells of a table.
fn has_running_text(spans: &[&Span]) -> bool {
    let lines: Vec<&Span> = spans.iter().copied().filter(|span| span.text.len() >= MIN_PROSE_SPAN_BYTES).collect();
    lines.len() >= MIN_PROSE_SPANS && compute_match_ratio(&lines, is_mid_sentence) > MIN_SCANNED_MID_SENTENCE_RATIO
}

fn is_mid_sentence(span: &Span) -> bool {
    span.text.starts_with(|character: char| character.is_alphabetic() && !character.is_uppercase())
}

fn is_drawn_row_by_row(rows: &[Vec<Span>], x: f64) -> bool {
    let mut spans: Vec<&Span> = rows.iter().flatten().collect();
    spans.sort_by_key(|span| span.draw_index);
    let crossing_count = spans.array_windows().filter(|[span, next]| span.left < x && next.left >= x).count();
    crossing_count > 1 + rows.len() / ROWS_PER_EXTRA_CROSSING
}

/// Whether most rows have spans with the same baseline on both sides of `x`.
fn has_aligned_rows(rows: &[Vec<Span>], x: f64) -> bool {
    let is_aligned = |row: &[Span]| {
        let (first, last) = (&row[0], &row[row.len() - 1]);
        first.left < x && last.left >= x && (first.baseline - last.baseline).abs() < ALIGNMENT_TOLERANCE_PT
    };
    let aligned_count = rows.iter().filter(|row| is_aligned(row)).count();
    aligned_count * 100 >= rows.len() * MIN_TABLE_ALIGNED_ROWS_PERCENT
}

fn is_mostly_numeric(spans: &[&Span]) -> bool {
    compute_match_ratio(spans, |span| is_number(&span.text)) > MIN_TABLE_NUMBER_RATIO
}

fn contains_prose(spans: &[&Span]) -> bool {
    spans.iter().filter(|span| span.text.len() >= MIN_PROSE_SPAN_BYTES).count() >= MIN_PROSE_SPANS
}

/// Whether most of `spans` are full lines, and most start in the middle of a sentence.
fn is_wrapped_text(spans: &[&Span]) -> bool {
    let column_left = spans.iter().map(|span| span.left).fold(f64::MAX, f64::min);
    let column_right = spans.iter().map(|span| span.right).fold(f64::MIN, f64::max);
    let min_width = MIN_FULL_LINE_WIDTH_RATIO * (column_right - column_left);
    let is_full_line = |span: &Span| span.text.len() >= MIN_PROSE_SPAN_BYTES && span.right - span.left > min_width;
    spans.len() >= MIN_WRAPPED_TEXT_SPANS
        && compute_match_ratio(spans, is_full_line) > MIN_FULL_LINE_RATIO
        && compute_match_ratio(spans, is_mid_sentence) > MIN_MID_SENTENCE_LINE_RATIO
}

fn compute_match_ratio(spans: &[&Span], predicate: impl Fn(&Span) -> bool) -> f64 {
    spans.iter().filter(|span| predicate(span)).count() as f64 / spans.len() as f64
}
