//! Selects and builds the view of a source in its original form.

use footnote_domain::{EngineError, OriginalQuery, OriginalView};
use footnote_extraction::render_page_image;

use crate::{Result, engine::Engine, grid_view::build_grid_view, transcript::find_last_shown_spans};

impl Engine {
    /// Returns `None` if the source is neither a table of a sheet nor a paginated file whose original is stored. A
    /// `query.position` beyond the end selects the last page or rows.
    pub fn get_original_view(&self, conversation_id: &str, query: &OriginalQuery) -> Result<Option<OriginalView>> {
        let document = self.history.load_snapshot(conversation_id, query.snapshot_id)?;
        if document.page_offsets.is_empty() && document.sheet_tables.is_empty() {
            return Ok(None);
        }
        let focus_span = match query.highlights.first() {
            Some(span) => span.clone(),
            None => {
                let log = self.history.load_log(conversation_id)?;
                let shown_spans = find_last_shown_spans(&log, query.turn_index, query.snapshot_id);
                shown_spans.first().cloned().unwrap_or(0..document.text.len())
            }
        };
        let Some(original) = self.history.load_original(conversation_id, query.snapshot_id) else {
            return Ok(build_grid_view(&document, &focus_span, query).map(|grid| OriginalView::Grid { grid }));
        };
        let page_count = document.page_offsets.len() as u32;
        let page_number = query.position.or_else(|| document.get_page_number(focus_span.start));
        let page_number = page_number.unwrap_or(1).min(page_count).max(1);
        let image = render_page_image(original, &document, page_number, &query.highlights, query.width_pixels)
            .map_err(|cause| EngineError::PageRenderFailed { page_number, cause })?;
        Ok(Some(OriginalView::Page { page_number, page_count, image }))
    }
}
