//! Selects the cells of a quoted row that a claim or a question is about. Evidence names only the row.

use std::collections::HashSet;

use footnote_text::{NumericValue, TextLocale, is_stop_word, normalize_word, parse_numbers, split_words, stem_word};
use itertools::Itertools;

/// Returns indexes of `cells`, in ascending order: the cells that hold an amount of `focus_text`, or else those that it
/// names by their column or content. `column_names` has one element for each cell.
pub fn find_cited_cells(cells: &[String], column_names: &[String], focus_text: &str) -> Vec<u32> {
    let focus_stems = collect_stems(focus_text);
    let count_shared_stems = |text: &str| collect_stems(text).intersection(&focus_stems).count();
    // The first cell is the label of the row.
    let value_indexes = || (usize::from(cells.len() > 1)..cells.len()).filter(|index| !cells[*index].is_empty());

    let locale = TextLocale::from_text(focus_text);
    let cell_numbers: Vec<_> = cells.iter().map(|cell| parse_numbers(cell, locale)).collect();
    let mut cited_indexes = Vec::new();
    for amount in parse_numbers(focus_text, locale).iter().filter(|number| number.is_amount()) {
        // The scale and the unit may be in the header instead of the cell.
        let is_equal = |number: &NumericValue| amount.unscaled_value == number.unscaled_value;
        let is_match = |number: &NumericValue| is_equal(number) || amount.is_supported_by(number);
        let matching_indexes = value_indexes().filter(|index| cell_numbers[*index].iter().any(is_match));
        cited_indexes.extend(matching_indexes.max_set_by_key(|index| {
            (count_shared_stems(&column_names[*index]), cell_numbers[*index].iter().any(is_equal))
        }));
    }
    if cited_indexes.is_empty() {
        let compute_score =
            |index: &usize| count_shared_stems(&column_names[*index]) + count_shared_stems(&cells[*index]);
        cited_indexes = value_indexes().filter(|index| compute_score(index) > 0).max_set_by_key(compute_score);
    }
    cited_indexes.into_iter().map(|index| index as u32).sorted().dedup().collect()
}

fn collect_stems(text: &str) -> HashSet<String> {
    let words = split_words(text).map(normalize_word).filter(|word| !is_stop_word(word));
    words.map(|word| stem_word(&word).to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_cells_by_amount_and_then_by_name() {
        let column_names =
            ["Route", "Passengers 2025", "Passengers 2026", "Fares (millions)", "Master"].map(String::from);
        let cells = ["Route 9", "41,250", "41,250", "3.2", "Berg"].map(String::from);
        for (focus_text, expected_indexes) in [
            ("It carried 41,250 passengers in 2026.", vec![2]),
            ("It carried about 41,000 passengers in 2025, and took 3.2 million in fares.", vec![1, 3]),
            ("It carried 41,250 passengers in both years.", vec![1, 2]),
            ("Berg is in command.", vec![4]),
            ("What did route 9 take in fares?", vec![3]),
            ("", vec![]),
        ] {
            assert_eq!(find_cited_cells(&cells, &column_names, focus_text), expected_indexes, "{focus_text}");
        }
    }
}
