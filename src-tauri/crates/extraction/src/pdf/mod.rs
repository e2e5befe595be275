//! PDF text extraction. Each page's glyphs are grouped into spans, columns and lines, and then into paragraphs and
//! tables. In constant names, `_PT` means points and `_EM` means multiples of the font size.

mod aligned_rows;
mod aligned_tables;
mod annotations;
mod canvas;
mod cells;
mod drawn_marks;
#[cfg(test)]
mod file_tests;
mod fonts;
mod glyph;
mod inline_rules;
mod layout;
mod line_numbers;
mod lines;
mod metadata;
mod normalize;
mod page;
mod page_numbers;
mod paragraphs;
mod positions;
mod reading_order;
mod recognized_text;
mod ruled_rows;
mod ruled_tables;
mod scripts;
mod spans;
mod table_columns;
#[cfg(test)]
mod tests;
mod visibility;
mod writer;
mod xmp;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use footnote_domain::{Document, OmissionKind, OmissionLocation, RecognizedPage, RecognizedPages};
use hayro_interpret::hayro_syntax::{
    DecryptionError, LoadPdfError, Pdf,
    object::{self, Array, Dict},
    page::Page,
};
use layout::Block;
use page::{PageInterpreter, PageText};
pub use positions::{PageCharacter, PagePositions, read_page_positions};
use rayon::prelude::*;

use crate::{ExtractError, ExtractLimit};

const MAX_PAGES: usize = 5_000;
/// Pages are processed in parallel, but each interpreter loads the fonts again.
const MIN_PAGES_PER_INTERPRETER: usize = 8;

#[derive(Default)]
struct PageContent {
    blocks: Vec<Block>,
    /// Whether the page shows content that is missing from `blocks`, such as a scan.
    is_unreadable: bool,
    is_scan: bool,
    /// The number of glyphs in `blocks`.
    glyph_count: usize,
    omissions: Vec<OmissionKind>,
}

impl PageContent {
    /// Replaces the content with `page`, unless that has less text. Returns whether it did.
    fn apply_recognized_page(&mut self, page: &RecognizedPage) -> bool {
        let character_count: usize = page.lines.iter().map(|line| line.text.chars().count()).sum();
        // OCR reads the typed text too, so an improvement is a multiple of it.
        let is_improvement = character_count > if self.is_unreadable { 0 } else { 2 * self.glyph_count };
        if is_improvement {
            let omissions = page.has_illegible_text.then_some(OmissionKind::UndecodableText).into_iter().collect();
            *self = Self { blocks: recognized_text::build_recognized_blocks(page), omissions, ..Self::default() };
        }
        is_improvement
    }
}

/// Calls `on_progress` before each page with the number of pages started so far and the page count.
pub fn read_pdf(body: &[u8], on_progress: &(dyn Fn(u32, u32) + Sync)) -> Result<Document, ExtractError> {
    read_pdf_with_scans(body, &RecognizedPages::new(), on_progress).and_then(reject_pending_scan)
}

/// Fails if `document` has no text until OCR has run.
pub fn reject_pending_scan(document: Document) -> Result<Document, ExtractError> {
    if document.parts.is_empty() { Err(ExtractError::Scanned) } else { Ok(document) }
}

/// Like [`read_pdf`], but takes the text of scans from `recognized_pages`. A document with pending pages can be empty.
pub fn read_pdf_with_scans(
    body: &[u8],
    recognized_pages: &RecognizedPages,
    on_progress: &(dyn Fn(u32, u32) + Sync),
) -> Result<Document, ExtractError> {
    let pdf = Pdf::new(body.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) | LoadPdfError::Invalid => ExtractError::Damaged,
        LoadPdfError::Decryption(_) => ExtractError::PasswordProtected,
    })?;
    let page_count = pdf.pages().len();
    if page_count > MAX_PAGES {
        return Err(ExtractLimit::Pages { max_pages: MAX_PAGES }.into());
    }

    let (mut document, first_page) = assemble_pages(read_pages(&pdf, on_progress), recognized_pages)?;
    if let Some(kind) = detect_embedded_content(&pdf) {
        document.add_omission(kind, None);
    }
    Ok(Document { metadata: metadata::extract_metadata(&pdf, &first_page, &document.text), ..document })
}

/// Builds the document of an image file, each of whose `page_count` frames is a scanned page.
pub fn read_scanned_pages(page_count: u32, recognized_pages: &RecognizedPages) -> Result<Document, ExtractError> {
    let contents =
        (0..page_count).map(|_| Some(PageContent { is_unreadable: true, is_scan: true, ..Default::default() }));
    Ok(assemble_pages(contents.collect(), recognized_pages)?.0)
}

/// Returns the document and the blocks of its first page. An element of `page_contents` is `None` for a damaged page.
fn assemble_pages(
    page_contents: Vec<Option<PageContent>>,
    recognized_pages: &RecognizedPages,
) -> Result<(Document, Vec<Block>), ExtractError> {
    let has_damaged_page = page_contents.iter().any(Option::is_none);
    let mut pages = Vec::with_capacity(page_contents.len());
    let mut unreadable_pages = Vec::new();
    let mut pending_pages = Vec::new();
    let mut used_pages = RecognizedPages::new();
    let mut omissions = Vec::new();
    for (page_number, mut content) in (1..).zip(page_contents) {
        if let Some(content) = content.as_mut().filter(|content| content.is_scan) {
            match recognized_pages.get(&page_number) {
                Some(page) if content.apply_recognized_page(page) => _ = used_pages.insert(page_number, page.clone()),
                Some(page) if page.error.is_some() => {
                    omissions.push((OmissionKind::DamagedPart, OmissionLocation::Page(page_number)))
                }
                Some(_) => {}
                None => pending_pages.push(page_number),
            }
        }
        match &content {
            Some(content) if !content.is_unreadable => {
                omissions.extend(content.omissions.iter().map(|&kind| (kind, OmissionLocation::Page(page_number))));
            }
            _ => unreadable_pages.push(page_number),
        }
        pages.push(content.map_or_default(|content| content.blocks));
    }

    page_numbers::remove_page_numbers(&mut pages);
    let mut document = writer::build_document(&pages);
    if document.parts.is_empty() || unreadable_pages.len() == pages.len() {
        if !pending_pages.is_empty() {
            return Ok((Document { pending_pages, ..Document::default() }, Vec::new()));
        }
        return Err(match recognized_pages.values().find_map(|page| page.error.clone()) {
            Some(error) => error,
            None if has_damaged_page => ExtractError::Damaged,
            None if recognized_pages.is_empty() => ExtractError::Scanned,
            None => ExtractError::Illegible,
        });
    }
    for (kind, location) in omissions {
        document.add_omission(kind, Some(location));
    }
    let document = Document { unreadable_pages, pending_pages, recognized_pages: used_pages, ..document };
    Ok((document, pages.swap_remove(0)))
}

/// The pages of a portfolio or of a dynamic XFA form are only a cover for the content.
fn detect_embedded_content(pdf: &Pdf) -> Option<OmissionKind> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id())?;
    if catalog.get(b"NeedsRendering") == Some(true) {
        return Some(OmissionKind::EmbeddedObject);
    }
    let files = catalog.get::<Dict>(b"Names")?.get::<Dict>(b"EmbeddedFiles")?;
    // Acrobat Distiller embeds its own settings.
    let is_content =
        |file: Dict| file.get::<object::String>(b"F").is_none_or(|name| !name.as_bytes().ends_with(b".joboptions"));
    let has_entries = |key: &[u8]| files.get::<Array>(key).is_some_and(|list| list.filter_iter().any(is_content));
    (has_entries(b"Names") || has_entries(b"Kids")).then_some(OmissionKind::Attachment)
}

/// Returns one element per page, which is `None` if the page is damaged.
fn read_pages(pdf: &Pdf, on_progress: &(dyn Fn(u32, u32) + Sync)) -> Vec<Option<PageContent>> {
    let page_count = pdf.pages().len() as u32;
    let started_count = AtomicU32::new(0);
    let pages = pdf.pages().par_iter().with_min_len(MIN_PAGES_PER_INTERPRETER);
    let contents = pages.map_init(PageInterpreter::default, |interpreter, page| {
        on_progress(started_count.fetch_add(1, Relaxed), page_count);
        catch_unwind(AssertUnwindSafe(|| read_page(interpreter, page))).unwrap_or_else(|_| {
            // The panic may have left the font caches in an inconsistent state.
            *interpreter = PageInterpreter::default();
            None
        })
    });
    contents.collect()
}

/// Returns `None` if the page refers to a content stream that cannot be loaded.
fn read_page<'a>(interpreter: &mut PageInterpreter<'a>, page: &Page<'a>) -> Option<PageContent> {
    if page.raw().contains_key(b"Contents") && page.page_stream().is_none() {
        return None;
    }
    let PageText { layers, is_unreadable, is_scan, omissions } = interpreter.read_text(page);
    let glyph_count = layers.iter().map(|layer| layer.glyphs.len()).sum();
    let blocks = layers.into_iter().flat_map(layout::build_blocks).collect();
    Some(PageContent { blocks, is_unreadable, is_scan, glyph_count, omissions })
}
