//! Fetches the pages of search results concurrently, and stops waiting for slow pages once the rest cover the query.

use std::time::Duration;

use footnote_domain::ReadError;
use footnote_extraction::{Ranking, RankingInput};
use footnote_sources::LoadedDocument;
use footnote_web::{SearchHit, UrlSource};
use futures_util::{FutureExt, StreamExt, stream::FuturesUnordered};
use itertools::Itertools;
use tokio::time::{Instant, timeout_at};

use crate::{agent_context::AgentContext, blocking::run_blocking, page_loader::load_page};

/// The bounds on the timeout, measured from the start of the fetches.
const MIN_FETCH_TIMEOUT: Duration = Duration::from_millis(600);
const MAX_FETCH_TIMEOUT: Duration = Duration::from_secs(4);
/// Papers are long PDFs, and an abstract is a poor substitute.
const MAX_PAPER_FETCH_TIMEOUT: Duration = Duration::from_secs(8);
/// The timeout is shortened only after this many pages, or half of those that can still load, have loaded. This keeps
/// an answer from depending on the fastest site alone.
const MIN_LOADED_PAGES: usize = 3;
/// Pairs of a minimum query coverage and the remaining wait once it is reached, in descending order of coverage.
const GRACE_PERIODS: [(f32, Duration); 2] = [(0.6, Duration::ZERO), (0.42, Duration::from_millis(400))];

/// Returns one result for each of `hits`. It is `None` for a page that is still loading and for a closed-access paper.
pub async fn fetch_result_pages(
    agent: &AgentContext,
    hits: &[SearchHit],
    query: &str,
) -> Vec<Option<Result<LoadedDocument, ReadError>>> {
    let started_at = Instant::now();
    let mut pending_loads: FuturesUnordered<_> = hits
        .iter()
        .enumerate()
        .filter(|(_, hit)| !is_closed_access(hit))
        .map(|(index, hit)| load_page(agent, &hit.url, UrlSource::Search).map(move |result| (index, result)))
        .collect();
    let has_papers = hits.iter().any(|hit| hit.paper.is_some());
    let mut deadline = started_at + if has_papers { MAX_PAPER_FETCH_TIMEOUT } else { MAX_FETCH_TIMEOUT };

    let mut results = vec![None; hits.len()];
    while let Ok(Some((index, result))) = timeout_at(deadline, pending_loads.next()).await {
        results[index] = Some(result);
        let pages: Vec<LoadedDocument> = results.iter().flatten().flatten().cloned().collect();
        let required_page_count = MIN_LOADED_PAGES.min((pages.len() + pending_loads.len()).div_ceil(2));
        if pending_loads.is_empty() || pages.len() < required_page_count {
            continue;
        }
        let coverage = compute_query_coverage(pages, query.to_owned()).await;
        if let Some((_, grace_period)) = GRACE_PERIODS.iter().find(|(min_coverage, _)| coverage >= *min_coverage) {
            deadline = deadline.min((Instant::now() + *grace_period).max(started_at + MIN_FETCH_TIMEOUT));
        }
    }
    results
}

pub fn is_closed_access(hit: &SearchHit) -> bool {
    hit.paper.as_ref().is_some_and(|paper| !paper.is_open_access)
}

async fn compute_query_coverage(pages: Vec<LoadedDocument>, query: String) -> f32 {
    let coverage = run_blocking(move || {
        let inputs =
            pages.iter().map(|page| RankingInput { document: &page.document, excluded_spans: &[] }).collect_vec();
        Ranking::new(&inputs, query.as_str().into()).compute_query_coverage()
    });
    coverage.await.unwrap_or_default()
}
