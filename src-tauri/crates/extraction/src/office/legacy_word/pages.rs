//! Splits the pages of character formatting that office_oxide would skip. Such a page loses its superscripts, and its
//! deleted and hidden text reads as ordinary text.

use super::text::{PAGE_BYTES, PLC_BTE_CHPX, Streams};
use crate::office::binary::read_u32;

/// office_oxide's limit. The format allows 101.
const MAX_RUNS_PER_PAGE: usize = 63;

/// Returns whether any page was split. The new pages and their index are appended to the streams.
pub fn split_dense_pages(streams: &mut Streams) -> bool {
    let count_runs = |page: &[u8]| usize::from(page[PAGE_BYTES - 1]);
    let pages = streams.list_page_offsets(PLC_BTE_CHPX).into_iter();
    let pages: Vec<Vec<u8>> = pages.map(|offset| streams.document[offset..][..PAGE_BYTES].to_vec()).collect();
    if pages.iter().all(|page| count_runs(page) <= MAX_RUNS_PER_PAGE) {
        return false;
    }

    streams.document.resize(streams.document.len().next_multiple_of(PAGE_BYTES), 0);
    let (mut text_offsets, mut page_numbers, mut end_offset) = (Vec::new(), Vec::new(), 0);
    for page in &pages {
        let run_count = count_runs(page);
        let Some(property_offsets) = page.get(4 * (run_count + 1)..5 * run_count + 4) else { continue };
        for (first_run, chunk) in (0..).step_by(MAX_RUNS_PER_PAGE).zip(property_offsets.chunks(MAX_RUNS_PER_PAGE)) {
            // The property lists are at the end of the page, and keep their offsets.
            let header = [&page[4 * first_run..][..4 * (chunk.len() + 1)], chunk].concat();
            text_offsets.push(read_u32(&header, 0));
            end_offset = read_u32(&header, 4 * chunk.len());
            page_numbers.push((streams.document.len() / PAGE_BYTES) as u32);
            streams.document.extend([&header, &page[header.len()..PAGE_BYTES - 1], &[chunk.len() as u8]].concat());
        }
    }
    let index = [text_offsets, vec![end_offset], page_numbers].concat();
    let location = [streams.table.len() as u32, 4 * index.len() as u32].map(u32::to_le_bytes);
    streams.document[PLC_BTE_CHPX..][..8].copy_from_slice(location.as_flattened());
    streams.table.extend(index.into_iter().flat_map(u32::to_le_bytes));
    true
}
