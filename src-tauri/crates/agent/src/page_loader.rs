//! Loads a page for a turn: from the conversation's snapshots if possible, or else through the page cache.

use std::{mem::DropGuard, sync::atomic::Ordering::Relaxed};

use footnote_domain::{Activity, ReadError};
use footnote_sources::LoadedDocument;
use footnote_web::UrlSource;
use url::Url;

use crate::{agent_context::AgentContext, turn_context::TurnContext};

/// Returns the saved version of `url` if it is fresh or the fetch fails, and otherwise the fetched page. The fetch
/// starts before the returned future is polled.
pub fn load_page(
    agent: &AgentContext,
    url: &Url,
    url_source: UrlSource,
) -> impl Future<Output = Result<LoadedDocument, ReadError>> + use<> {
    let turn = &agent.turn;
    let site_rules = &turn.config.site_rules;
    let pasted_page = turn.get_attachments().documents.iter().find(|document| document.url == *url);
    // Pasted text is already in memory, so loading it does not block.
    let saved_page =
        pasted_page.and_then(|page| page.load_content_blocking()).or_else(|| turn.sources.find_saved_page(url));

    let mut fetch = None;
    if !saved_page.as_ref().is_some_and(|page| is_fresh(turn, page)) {
        fetch = Some(turn.config.page_cache.spawn_fetch(
            url,
            url_source,
            turn.cache_cutoff,
            site_rules,
            &turn.cancellation,
            turn.gate.open_page_log(url),
        ));
    }

    let checked_text = turn.checked_text.clone();
    async move {
        let page = match fetch {
            Some(fetch) => fetch.await.or_else(|error| saved_page.ok_or(error))?,
            None => saved_page.expect("the fetch is skipped only if saved_page is Some"),
        };
        if checked_text.is_some_and(|fingerprint| fingerprint.is_copied_by(&page.document.text)) {
            return Err(ReadError::CopyOfCheckedText);
        }
        Ok(page)
    }
}

fn is_fresh(turn: &TurnContext, saved_page: &LoadedDocument) -> bool {
    // A paginated document is slow to parse and rarely changes, so it expires only on an explicit refresh.
    let is_paginated = !saved_page.document.page_offsets.is_empty();
    saved_page.fetched_at >= turn.cache_cutoff
        || saved_page.origin.is_from_user()
        || (is_paginated && !turn.request.should_refresh)
}

/// Awaits `future` while the activity line counts its `page_count` pages together with those of concurrent calls.
pub async fn track_page_loads<T>(turn: &TurnContext, page_count: usize, future: impl Future<Output = T>) -> T {
    let total_page_count = turn.loading_page_count.fetch_add(page_count, Relaxed) + page_count;
    turn.sink.report_activity(Activity::ReadingPages { page_count: total_page_count });
    // Also runs if a timeout drops this future.
    let _count_guard = DropGuard::new(&turn.loading_page_count, |count| _ = count.fetch_sub(page_count, Relaxed));
    future.await
}

#[cfg(test)]
mod tests {
    use std::{future::pending, sync::Arc};

    use futures_util::FutureExt;

    use super::*;
    use crate::test_support::{create_agent, create_config};

    #[tokio::test]
    async fn stops_counting_the_pages_of_a_dropped_call() {
        let turn = create_agent(&Arc::default(), create_config(Vec::new())).turn;
        assert_eq!(track_page_loads(&turn, 3, pending::<()>()).now_or_never(), None);
        assert_eq!(turn.loading_page_count.load(Relaxed), 0);
    }
}
