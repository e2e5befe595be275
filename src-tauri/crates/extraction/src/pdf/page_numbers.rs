//! Removes printed page numbers, which would read as figures between the sentences of adjacent pages.

use itertools::Itertools;

use super::layout::Block;

/// How many pages must agree on the difference between their printed number and their position in the file.
const MIN_NUMBERED_PAGES: usize = 3;

/// Removes each number that is the first or last block of its page and counts up with the pages.
pub fn remove_page_numbers(pages: &mut [Vec<Block>]) {
    let mut candidates = Vec::new();
    for (page_index, blocks) in pages.iter().enumerate() {
        let mut outer_indexes = [blocks.len().saturating_sub(1), 0].into_iter();
        candidates.extend(outer_indexes.find_map(|block_index| {
            let number: u16 = blocks.get(block_index)?.as_paragraph()?.text.parse().ok()?;
            Some((i64::from(number) - page_index as i64, (page_index, block_index)))
        }));
    }
    let sequences = candidates.into_iter().into_group_map().into_values();
    for (page_index, block_index) in sequences.filter(|positions| positions.len() >= MIN_NUMBERED_PAGES).flatten() {
        pages[page_index].remove(block_index);
    }
}
