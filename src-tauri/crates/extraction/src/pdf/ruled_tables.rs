//! Detects tables whose cells are delimited by ruling lines.

use hayro_interpret::kurbo::{Point, Rect};
use itertools::Itertools;

use super::{
    cells::{Row, Table, count_header_rows, is_data_value, is_number},
    lines::group_by_baseline,
    ruled_rows::merge_wrapped_lines,
    spans::{MIN_WORD_GAP_EM, Span, is_vertical_rule},
};

/// Ruling lines at most this far apart are connected.
const CONNECTION_TOLERANCE_PT: f64 = 3.0;
/// Parallel ruling lines closer than this are the same cell edge.
const EDGE_TOLERANCE_PT: f64 = 2.0 * CONNECTION_TOLERANCE_PT;
/// A shorter horizontal edge is the side of a check box that touches the grid.
const MIN_ROW_EDGE_LENGTH_PT: f64 = 25.0;
/// How far beyond its ends a vertical ruling line still separates cells.
const RULE_END_TOLERANCE_PT: f64 = 1.0;
/// Added to a span's left edge, so that text that touches a ruling line is assigned to the cell on its right.
const SPAN_INSET_PT: f64 = 1.0;
/// A cell with more lines is a frame around a text column.
const MAX_CELL_LINES: usize = 30;
/// A sparser grid is the background of a chart.
const MIN_FILLED_CELLS_PERCENT: usize = 25;
/// Counts the filled cells after the first of each row. One wide row suffices, as after a page break.
const MIN_VALUE_CELLS: usize = 2;
/// A cell that spans rows is repeated in each of them, unless it is longer than this.
const MAX_REPEATED_CELL_BYTES: usize = 120;
/// Replaces [`MAX_REPEATED_CELL_BYTES`] for a cell that spans columns.
const MAX_REPEATED_VALUE_BYTES: usize = 30;

pub struct RuledTable {
    pub bounds: Rect,
    pub table: Table,
}

/// Returns the tables that `rules` delimit, and removes their spans from `spans`.
pub fn extract_ruled_tables(spans: &mut Vec<Span>, rules: &[Rect]) -> Vec<RuledTable> {
    let mut tables = Vec::new();
    for grid in group_connected_rules(rules).into_iter().filter_map(RuleGrid::from_group) {
        let grid_spans = spans.iter().filter(|span| grid.contains_span(span)).cloned().collect();
        if let Some(table) = grid.build_table(grid_spans) {
            spans.retain(|span| !grid.contains_span(span));
            tables.push(RuledTable { bounds: grid.bounds, table });
        }
    }
    tables
}

/// A connected component of ruling lines.
struct RuleGroup {
    bounds: Rect,
    rules: Vec<Rect>,
}

impl RuleGroup {
    fn has_rule_in(&self, area: Rect) -> bool {
        self.bounds.overlaps(area) && self.rules.iter().rev().any(|rule| rule.overlaps(area))
    }

    fn merge_group(mut self, other: Self) -> Self {
        self.bounds = self.bounds.union(other.bounds);
        self.rules.extend(other.rules);
        self
    }
}

fn group_connected_rules(rules: &[Rect]) -> Vec<RuleGroup> {
    let mut groups: Vec<RuleGroup> = Vec::new();
    for &rule in rules {
        let search_area = rule.inflate(CONNECTION_TOLERANCE_PT, CONNECTION_TOLERANCE_PT);
        let connected_groups = groups.extract_if(.., |group| group.has_rule_in(search_area));
        let new_group = RuleGroup { bounds: rule, rules: vec![rule] };
        let merged_group = connected_groups.chain([new_group]).reduce(RuleGroup::merge_group);
        groups.extend(merged_group);
    }
    groups
}

struct RuleGrid {
    bounds: Rect,
    vertical_rules: Vec<Rect>,
    /// Sorted from top to bottom.
    horizontal_rules: Vec<Rect>,
    /// Sorted x coordinates, including the outer edges.
    column_edges: Vec<f64>,
    /// Sorted y coordinates, including the outer edges.
    row_edges: Vec<f64>,
}

impl RuleGrid {
    /// Returns `None` unless the ruling lines delimit at least two columns and one row.
    fn from_group(RuleGroup { bounds, rules }: RuleGroup) -> Option<Self> {
        let (vertical_rules, mut horizontal_rules): (Vec<Rect>, Vec<Rect>) =
            rules.into_iter().partition(is_vertical_rule);
        let column_rules = vertical_rules.iter().map(|rule| (rule.center().x, rule.height()));
        let row_rules = horizontal_rules.iter().map(|rule| (rule.center().y, rule.width()));
        let column_edges = merge_edges(column_rules, [bounds.x0, bounds.x1], 0.0);
        let row_edges = merge_edges(row_rules, [bounds.y0, bounds.y1], MIN_ROW_EDGE_LENGTH_PT);
        horizontal_rules.sort_by(|a, b| a.center().y.total_cmp(&b.center().y));
        let grid = Self { bounds, vertical_rules, horizontal_rules, column_edges, row_edges };
        (grid.count_columns() >= 2 && grid.count_rows() >= 1).then_some(grid)
    }

    fn count_columns(&self) -> usize {
        self.column_edges.len() - 1
    }

    fn count_rows(&self) -> usize {
        self.row_edges.len() - 1
    }

    fn contains_span(&self, span: &Span) -> bool {
        self.bounds.contains(Point::new(span.left.midpoint(span.right), span.get_center_y()))
    }

    /// Returns `None` if the grid is a frame, a chart, or a table in which only some columns are ruled.
    fn build_table(&self, spans: Vec<Span>) -> Option<Table> {
        let mut spans_by_grid_row = vec![Vec::new(); self.count_rows()];
        for span in spans {
            spans_by_grid_row[find_interval(&self.row_edges, span.get_center_y())].push(span);
        }
        let filled_row_count = spans_by_grid_row.iter().filter(|spans| !spans.is_empty()).count();
        let mut rows = Vec::new();
        let mut collision_count = 0;
        for row_spans in spans_by_grid_row {
            let lines = group_by_baseline(row_spans);
            let lines = lines.iter().map(|line| self.build_row(line, &mut collision_count)).collect();
            let is_first_row = rows.is_empty();
            rows.extend(merge_wrapped_lines(lines, is_first_row, filled_row_count));
        }
        let is_partly_ruled = collision_count > rows.len() / 2;
        if is_partly_ruled || !self.is_tabular(&rows) {
            return None;
        }

        // A first row that is one cell across all columns is a title, and the header follows it.
        let has_title = rows[0].count_filled_cells() == 1 && rows[0].merge_origins.iter().all(|origin| *origin == 0);
        let title = has_title.then(|| rows.remove(0).cells.concat());
        let mut body_rows = rows.split_off(count_header_rows(&rows));
        self.repeat_row_spanning_cells(&mut body_rows);
        body_rows.iter_mut().for_each(repeat_column_spanning_cells);
        Some(Table { title, ..Table::from_rows(&rows, body_rows) })
    }

    /// Repeats the text of a cell that spans rows in each of them, so that every row keeps its label.
    fn repeat_row_spanning_cells(&self, rows: &mut [Row]) {
        let find_grid_row = |row: &Row| find_interval(&self.row_edges, row.baseline - SPAN_INSET_PT);
        for (column, [left, right]) in self.column_edges.array_windows().enumerate() {
            let is_merged = |upper: &Row, lower: &Row| {
                let edge_index = find_grid_row(lower);
                find_grid_row(upper) + 1 == edge_index
                    && !self.has_horizontal_rule_at(edge_index, left.midpoint(*right))
            };
            for group in rows.chunk_by_mut(is_merged).filter(|group| group.len() > 1) {
                let texts = group.iter().map(|row| &*row.cells[column]).filter(|text| !text.is_empty()).collect_vec();
                let is_one_cell = texts.iter().skip(1).all(|text| text.starts_with(char::is_lowercase))
                    && (texts.len() == 1 || texts.len() < group.len());
                let text = texts.join("\n");
                // An amount must not be counted twice.
                if is_one_cell && text.len() <= MAX_REPEATED_CELL_BYTES && (column == 0 || !is_data_value(&text)) {
                    group.iter_mut().for_each(|row| row.cells[column].clone_from(&text));
                }
            }
        }
    }

    fn has_horizontal_rule_at(&self, edge_index: usize, x: f64) -> bool {
        let count_above = |y: f64| self.horizontal_rules.partition_point(|rule| rule.center().y < y);
        let y = self.row_edges[edge_index];
        let rules = &self.horizontal_rules[count_above(y - EDGE_TOLERANCE_PT)..count_above(y + EDGE_TOLERANCE_PT)];
        rules.iter().any(|rule| (rule.x0..rule.x1).contains(&x))
    }

    fn is_tabular(&self, rows: &[Row]) -> bool {
        let is_frame = rows.iter().flat_map(|row| &row.cells).any(|cell| cell.lines().count() > MAX_CELL_LINES);
        let filled_cell_count: usize = rows.iter().map(Row::count_filled_cells).sum();
        let is_chart = filled_cell_count * 100 < self.count_rows() * self.count_columns() * MIN_FILLED_CELLS_PERCENT;
        let value_cell_count: usize = rows.iter().map(|row| row.count_filled_cells().saturating_sub(1)).sum();
        !is_frame && !is_chart && value_cell_count >= MIN_VALUE_CELLS
    }

    /// Increments `collision_count` for each number that is assigned to a cell that already contains a number, which
    /// indicates that only some columns are ruled.
    fn build_row(&self, line: &[Span], collision_count: &mut usize) -> Row {
        let column_count = self.count_columns();
        let mut row = Row::new(column_count, line[0].baseline, line[0].style);
        // A glyph from a fallback font, such as a minus sign, can be drawn after the remainder of its word.
        let is_same_word = |left: &Span, right: &Span| {
            (right.left - left.right).abs() < MIN_WORD_GAP_EM * left.style.font_size
                && self.find_column(left) == self.find_column(right)
        };
        for fragments in line.chunk_by(is_same_word) {
            let mut span = fragments[0].clone();
            fragments[1..].iter().for_each(|fragment| span.append_span(fragment));
            // A merged cell extends to the nearest edges that have a ruling line at the span's height.
            let is_ruled = |edge_index: &usize| self.has_vertical_rule_at(*edge_index, span.get_center_y());
            let column = self.find_column(&span);
            let first_column = (1..=column).rev().find(is_ruled).unwrap_or(0);
            let end_column = (column + 1..column_count).find(is_ruled).unwrap_or(column_count);
            if is_number(&row.cells[first_column]) && is_number(&span.text) {
                *collision_count += 1;
            }
            row.add_span(&span, first_column, end_column - 1);
        }
        row
    }

    fn find_column(&self, span: &Span) -> usize {
        find_interval(&self.column_edges, span.left + SPAN_INSET_PT)
    }

    fn has_vertical_rule_at(&self, edge_index: usize, y: f64) -> bool {
        let point = Point::new(self.column_edges[edge_index], y);
        self.vertical_rules.iter().any(|rule| rule.inflate(EDGE_TOLERANCE_PT, RULE_END_TOLERANCE_PT).contains(point))
    }
}

/// Repeats a short value that spans columns in each of them, unless it is an amount.
fn repeat_column_spanning_cells(row: &mut Row) {
    for (column, text) in row.expand_merged_cells().into_iter().enumerate() {
        if row.has_label()
            && row.merge_origins[column] > 0
            && text.len() <= MAX_REPEATED_VALUE_BYTES
            && !is_data_value(&text)
        {
            row.cells[column] = text;
        }
    }
}

/// Returns the sorted coordinates of `outer_edges` and of `rules`, which are pairs of a coordinate and a length. Rules
/// within [`EDGE_TOLERANCE_PT`] form one edge, which is omitted if their total length is below `min_length`.
fn merge_edges(rules: impl Iterator<Item = (f64, f64)>, outer_edges: [f64; 2], min_length: f64) -> Vec<f64> {
    let mut edges = rules.chain(outer_edges.map(|edge| (edge, min_length))).collect_vec();
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let merged_edges = edges.into_iter().coalesce(|previous, edge| {
        let is_same_edge = edge.0 - previous.0 < EDGE_TOLERANCE_PT;
        if is_same_edge { Ok((previous.0, previous.1 + edge.1)) } else { Err((previous, edge)) }
    });
    merged_edges.filter(|(_, length)| *length >= min_length).map(|(coordinate, _)| coordinate).collect()
}

/// Returns the index of the interval between `edges` that contains `coordinate`, clamped to the outer intervals.
fn find_interval(edges: &[f64], coordinate: f64) -> usize {
    edges[1..edges.len() - 1].partition_point(|edge| *edge <= coordinate)
}
