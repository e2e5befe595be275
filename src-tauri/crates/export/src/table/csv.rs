//! Renders one table of an answer as CSV, with protection against formula injection.

use footnote_domain::{Turn, to_plain_text};
use itertools::Itertools;

use super::evidence::{RowEvidence, collect_row_evidence, list_tables};

/// Without it, Excel decodes the file with the system's legacy encoding instead of UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Spreadsheet applications evaluate a cell that starts with one of these.
const FORMULA_PREFIXES: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// Some spreadsheet applications split cells at these too.
const ALTERNATIVE_DELIMITERS: [char; 2] = [';', '\t'];

/// Renders the table at `table_index` among all tables of `turns`, with two extra columns for each row's sources and
/// warning. Returns `None` if there is no such table.
pub fn render_csv(turns: &[Turn], table_index: usize) -> Option<Vec<u8>> {
    let (turn, rows) = list_tables(turns).nth(table_index)?;
    let mut writer = csv::Writer::from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());
    for (row_index, row) in rows.iter().enumerate() {
        let RowEvidence { sources, warnings } = collect_row_evidence(turn, row, &rows[0]);
        let locations = sources.iter().map(|source| source.get_display_location()).join(" ");
        let extra_cells =
            if row_index == 0 { ["Sources".into(), format!("Warning {warnings}")] } else { [locations, warnings] };
        let cells = row.iter().map(|cell| to_plain_text(cell)).chain(extra_cells);
        writer.write_record(cells.map(|cell| escape_formula(cell.trim()))).ok()?;
    }
    writer.into_inner().ok()
}

/// Inserts an apostrophe before each segment of `cell` that a spreadsheet would evaluate. A signed quantity is unchanged.
fn escape_formula(cell: &str) -> String {
    let is_number_character = |character: char| character.is_ascii_digit() || ".,% ".contains(character);
    // A unit after the number makes it no valid formula, unless an operator or a parenthesis follows.
    let (number, unit) = cell.split_once(' ').unwrap_or((cell, ""));
    let is_unit_character =
        |character: char| character.is_alphabetic() || is_number_character(character) || character == '°';
    if number.trim_start_matches(['-', '+']).chars().all(is_number_character)
        && (unit.is_empty() || number.contains(char::is_numeric))
        && unit.chars().all(is_unit_character)
    {
        return cell.into();
    }
    let mut escaped_cell = String::new();
    for segment in cell.split_inclusive(ALTERNATIVE_DELIMITERS) {
        if segment.trim_start_matches([' ', '"']).starts_with(FORMULA_PREFIXES) {
            escaped_cell.push('\'');
        }
        escaped_cell.push_str(segment);
    }
    escaped_cell
}

#[cfg(test)]
mod tests {
    use super::escape_formula;

    #[test]
    fn escapes_formulas() {
        let cells = ["=1+1", "@SUM(A1)", "-2+3", "a;=B1"];
        assert_eq!(cells.map(escape_formula), ["'=1+1", "'@SUM(A1)", "'-2+3", "a;'=B1"]);
    }

    #[test]
    fn leaves_signed_numbers_and_text_unchanged() {
        let cells = ["-4.5%", "-5 °C", "+1,200", "a - b"];
        assert_eq!(cells.map(escape_formula), cells);
    }
}
