//! The part of a passage that a claim is compared with.

use crate::{parsed_claim::ParsedClaim, passage_ref::PassageRef, sentence::Word};

/// A whole sentence, or the label of a table row and the cells whose column headers best match the claim.
pub struct AlignedPassage<'a> {
    pub passage: PassageRef<'a>,
    pub words: Vec<&'a Word>,
    pub has_negator: bool,
}

impl<'a> AlignedPassage<'a> {
    pub fn new(claim: &ParsedClaim, passage: PassageRef<'a>) -> Self {
        let sentence = passage.get_sentence();
        let is_in_claim =
            |word: &&Word| claim.sentence.contains_term(word.term) || claim.context.contains_term(word.term);
        let count_header_matches = |cell_index| passage.iter_column_words(cell_index).filter(is_in_claim).count();
        let max_match_count = (1..sentence.cell_count).map(count_header_matches).max().unwrap_or_default();
        let is_cell_included: Vec<bool> = (0..sentence.cell_count)
            .map(|cell_index| cell_index == 0 || count_header_matches(cell_index) == max_match_count)
            .collect();
        Self {
            passage,
            words: sentence.words.iter().filter(|word| is_cell_included[word.cell_index]).collect(),
            has_negator: sentence.negator_cells.iter().any(|cell_index| is_cell_included[*cell_index]),
        }
    }
}
