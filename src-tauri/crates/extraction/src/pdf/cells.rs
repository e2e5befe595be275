//! The table and row types that both table detectors produce, with cell classification and header detection.

use std::sync::LazyLock;

use footnote_text::{CURRENCY_SYMBOLS, is_year};
use itertools::Itertools;
use regex::Regex;

use super::spans::{Span, TextStyle};

/// How many lines can precede the first data row and still be classified individually as header lines.
const MAX_LINES_BEFORE_DATA: usize = 6;
/// In a table without numeric data and with fewer columns, the first row is a header only if it is bold.
const MIN_PLAIN_HEADER_COLUMNS: usize = 3;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("^[-−–+(<>≤≥±~\u{fffd}{CURRENCY_SYMBOLS} ]*[0-9.][0-9.,'’ ]*[kKmMbBx]?[)%€*~⁰¹²³⁴-⁹ ]*$"))
        .unwrap()
});
static LEADING_PRICE_OR_PERCENTAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("^(?:[{CURRENCY_SYMBOLS}] ?[0-9]|[0-9.]+%)")).unwrap());

/// Cell texts keep the page's line breaks.
pub struct Table {
    pub title: Option<String>,
    pub header: Option<Vec<String>>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// Merges `header_rows` into a single header, so that each column has its full name.
    pub fn from_rows(header_rows: &[Row], body_rows: Vec<Row>) -> Self {
        let mut header_lines: Vec<Vec<String>> = header_rows.iter().map(Row::expand_merged_cells).collect();
        for index in 1..header_lines.len() {
            if let Some(groups) = align_group_names(&header_rows[index - 1].cells, &header_lines[index]) {
                header_lines[index - 1] = groups;
            }
        }
        let header = header_lines.into_iter().reduce(|mut header, lower_cells| {
            append_cell_lines(&mut header, &lower_cells);
            header
        });
        Self { title: None, header, rows: body_rows.into_iter().map(|row| row.cells).collect() }
    }
}

/// Repeats each of `group_names` over its columns, if `column_names` repeat once per group as in `Q1 Q2 Q1 Q2`. Without
/// ruling lines, the position of a name shows only one of its columns.
fn align_group_names(group_names: &[String], column_names: &[String]) -> Option<Vec<String>> {
    let start = (0..column_names.len())
        .find(|&index| !column_names[index].is_empty() && column_names[index + 1..].contains(&column_names[index]))?;
    let period = 1 + column_names[start + 1..].iter().position(|name| *name == column_names[start])?;
    let groups = column_names[start..].chunks_exact(period);
    let group_count = groups.take_while(|group| *group == &column_names[start..start + period]).count();
    let mut aligned_names = group_names.to_vec();
    for names in aligned_names[start..start + group_count * period].chunks_exact_mut(period) {
        let name = names.iter().filter(|name| !name.is_empty()).exactly_one().ok()?.clone();
        names.fill(name);
    }
    (group_count > 1 && period > 1).then_some(aligned_names)
}

/// One line of a table, or several lines after [`Row::append_line`].
#[derive(Clone)]
pub struct Row {
    pub cells: Vec<String>,
    /// For each column, the first column of the merged cell that covers it, or its own index.
    pub merge_origins: Vec<usize>,
    pub baseline: f64,
    pub style: TextStyle,
    /// The range of [`Span::draw_index`] in the row's first line.
    pub min_draw_index: usize,
    pub max_draw_index: usize,
}

impl Row {
    pub fn new(column_count: usize, baseline: f64, style: TextStyle) -> Self {
        Self {
            cells: vec![String::new(); column_count],
            merge_origins: (0..column_count).collect(),
            baseline,
            style,
            min_draw_index: usize::MAX,
            max_draw_index: 0,
        }
    }

    /// Appends `span` to the cell that covers `first_column..=last_column`.
    pub fn add_span(&mut self, span: &Span, first_column: usize, last_column: usize) {
        append_text(&mut self.cells[first_column], ' ', &span.text);
        self.merge_origins[first_column..=last_column].fill(first_column);
        self.min_draw_index = self.min_draw_index.min(span.draw_index);
        self.max_draw_index = self.max_draw_index.max(span.draw_index);
    }

    /// Appends each cell of `line` to the cell in the same column, after a line break.
    pub fn append_line(&mut self, line: &Self) {
        append_cell_lines(&mut self.cells, &line.cells);
        for (origin, line_origin) in self.merge_origins.iter_mut().zip(&line.merge_origins) {
            *origin = (*origin).min(*line_origin);
        }
        self.baseline = line.baseline;
    }

    /// Producers draw a table cell by cell, so the later lines of a wrapped cell are drawn before its row ends.
    pub fn is_drawn_within(&self, other: &Self) -> bool {
        other.min_draw_index < self.min_draw_index && self.max_draw_index < other.max_draw_index
    }

    pub fn is_started_before_end_of(&self, other: &Self) -> bool {
        self.min_draw_index < other.max_draw_index
    }

    pub fn count_filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether some column has a number directly above a number in `next`, which never occurs in a wrapped cell.
    pub fn has_number_above_number(&self, next: &Self) -> bool {
        let mut cell_pairs = self.cells.iter().zip(&next.cells);
        cell_pairs.any(|(upper, lower)| upper.lines().last().is_some_and(is_number) && is_number(lower))
    }

    /// Whether any cell after the first satisfies [`is_data_value`].
    pub fn has_data(&self) -> bool {
        self.cells.iter().skip(1).any(|cell| is_data_value(cell))
    }

    /// Whether the first cell is not empty.
    pub fn has_label(&self) -> bool {
        !self.cells[0].is_empty()
    }

    fn is_label_only(&self) -> bool {
        self.count_filled_cells() == 1 && self.has_label()
    }

    /// Returns the cells with the text of each merged cell repeated in every column that it covers.
    pub fn expand_merged_cells(&self) -> Vec<String> {
        let cells = self.cells.iter().zip(&self.merge_origins);
        cells.map(|(cell, &origin)| if cell.is_empty() { &self.cells[origin] } else { cell }).cloned().collect()
    }
}

fn append_cell_lines(cells: &mut [String], lines: &[String]) {
    for (cell, line) in cells.iter_mut().zip(lines) {
        append_text(cell, '\n', line);
    }
}

fn append_text(cell: &mut String, separator: char, text: &str) {
    if !cell.is_empty() && !text.is_empty() {
        cell.push(separator);
    }
    cell.push_str(text);
}

/// Whether `text` is only a number, with an optional sign, currency, scale suffix or footnote marker.
pub fn is_number(text: &str) -> bool {
    NUMBER.is_match(text)
}

/// Whether `text` is a number, or starts with a price or a percentage. Years and units such as "$000" are excluded,
/// because they are more likely column names.
pub fn is_data_value(text: &str) -> bool {
    let is_unit = text.trim_start_matches(['(', '$', '€', '£', '\'', '’']).starts_with("000");
    (is_number(text) || LEADING_PRICE_OR_PERCENTAGE.is_match(text)) && !is_year(text) && !is_unit
}

/// Returns how many of the leading `rows` are header rows.
pub fn count_header_rows(rows: &[Row]) -> usize {
    let (Some(first_row), Some(last_row)) = (rows.first(), rows.last()) else { return 0 };
    let is_form = rows.iter().take(2).all(|row| row.cells[0].ends_with(':') && row.count_filled_cells() > 1);
    if is_form || is_data_value(&first_row.cells[0]) {
        return 0;
    }
    let middle_row = &rows[rows.len() / 2];
    let is_first_row_bold =
        first_row.style.is_bolder_than(middle_row.style) || first_row.style.is_bolder_than(last_row.style);
    if first_row.has_data() {
        let has_empty_corner = !first_row.has_label() && rows[1..].iter().all(Row::has_label);
        let is_total_row = first_row.cells[0].to_lowercase().contains("total");
        return usize::from(has_empty_corner || (is_first_row_bold && !is_total_row));
    }
    let Some(first_data_index) = rows.iter().position(Row::has_data).filter(|index| *index <= MAX_LINES_BEFORE_DATA)
    else {
        return usize::from(is_first_row_bold || first_row.cells.len() >= MIN_PLAIN_HEADER_COLUMNS);
    };

    let mut is_first_column_named = false;
    for (index, row) in rows[..first_data_index].iter().enumerate() {
        // After the line that names the first column, a line that fills every column is in the body, unless it is bold
        // like the header.
        let is_full = row.count_filled_cells() == row.cells.len();
        let has_header_style = is_first_row_bold && row.style.is_bolder_than(last_row.style);
        if row.is_label_only() {
            return index;
        }
        if is_first_column_named && is_full && !has_header_style {
            // The body starts with words, so a row between a complete header and this one is in the body too.
            let is_header_complete = !first_row.has_label() && first_row.cells[1..].iter().all(|cell| !cell.is_empty());
            return if is_header_complete && rows[1].has_label() { 1 } else { index };
        }
        is_first_column_named |= row.has_label();
    }
    first_data_index
}
