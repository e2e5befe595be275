//! Selects the element that contains the main content of a page.

use footnote_domain::normalize_whitespace;
use footnote_text::contains_price;
use rustc_hash::FxHashMap;

use super::{
    flat_dom::{FlatDom, Node, ROOT},
    tags,
};

/// A page with less prose than this is kept in full.
const SHORT_PAGE_BYTES: usize = 300;
const MIN_ARTICLE_BYTES: usize = 500;
const MIN_LEAD_BYTES: usize = 100;
/// The maximum amount of text between the headline of an article and its body.
const MAX_INTRO_BYTES: usize = 700;
const MIN_POST_BYTES: usize = 250;

// Percentages of the prose of the enclosing element.
const MIN_MAIN_PERCENT: usize = 50;
const MIN_REGION_PERCENT: usize = 95;
const MIN_ARTICLE_PERCENT: usize = 55;
const MIN_POSTS_PERCENT: usize = 30;

pub struct MainContent {
    pub root: usize,
    /// Whether the content is one sequence of paragraphs, unlike the mixed blocks of a shop or a home page.
    pub is_article: bool,
}

/// Containers with the same tag and class, such as the sections of an article or the posts of a thread.
/// Groups are ordered by `prose_bytes`, and then by position so that ties are deterministic.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct ContainerGroup {
    prose_bytes: usize,
    /// In document order, and never empty.
    containers: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKey<'a> {
    tag: &'a str,
    class: &'a str,
    /// Containers without a class are grouped only with their siblings.
    parent: Option<usize>,
}

/// Also removes the text under the returned root that is not part of the content.
pub fn select_main_content(dom: &mut FlatDom, title: Option<&str>, is_thread: bool) -> MainContent {
    let main = find_main_element(dom);
    if dom[main].stats.prose_bytes < SHORT_PAGE_BYTES {
        return MainContent { root: main, is_article: false };
    }
    let region = find_prose_region(dom, main);
    if is_thread {
        // The question can be outside the element that has the replies.
        let region = find_headline(dom, title).map_or(region, |headline| dom.find_common_ancestor(headline, region));
        retain_posts(dom, region);
        return MainContent { root: region, is_article: false };
    }

    let article = find_largest_group(dom, region).filter(|group| {
        group.prose_bytes >= MIN_ARTICLE_BYTES
            && group.prose_bytes * 100 >= dom[region].stats.prose_bytes * MIN_ARTICLE_PERCENT
    });
    let is_article = article.is_some();
    let body = match article {
        Some(ContainerGroup { containers, .. }) => {
            dom.find_common_ancestor(containers[0], containers[containers.len() - 1])
        }
        None => region,
    };
    match find_headline(dom, title) {
        Some(headline) if dom.contains_node(main, headline) && !dom.contains_node(body, headline) => {
            extend_to_headline(dom, headline, body, is_article)
        }
        _ => MainContent { root: body, is_article },
    }
}

/// Extends `body` with the content between `headline` and it, such as a lead paragraph or a price.
fn extend_to_headline(dom: &mut FlatDom, headline: usize, body: usize, is_article: bool) -> MainContent {
    let root = dom.find_common_ancestor(headline, body);
    if headline > body {
        return MainContent { root, is_article: false };
    }
    let intro_range = dom[headline].end..body;
    let intro_nodes: Vec<usize> = dom
        .iter_subtree(root)
        .filter(|&index| intro_range.contains(&index) && !dom.contains_node(index, body))
        .collect();
    let intro_text_nodes = intro_nodes.iter().map(|&index| &dom[index]).filter(|node| !node.is_element());
    let intro_bytes: usize = intro_text_nodes.map(|node| node.stats.text_bytes).sum();
    // Prose far below the headline is a note under a catalog, not an article.
    if intro_bytes > MAX_INTRO_BYTES {
        return MainContent { root, is_article: false };
    }

    let is_lead = |index: usize| {
        let Node { tag, inline_stats, .. } = dom[index];
        tag == "table"
            || (inline_stats.text_bytes > 0 && contains_price(&dom.collect_short_text(index)))
            || inline_stats.prose_bytes >= MIN_LEAD_BYTES
    };
    let mut retained_nodes = intro_nodes;
    if is_article {
        // The headline of an article is omitted, because it is already the document's title.
        retained_nodes.retain(|&index| is_lead(index));
    } else {
        retained_nodes.push(headline);
    }
    retained_nodes.push(body);
    retain_text_in(dom, root, &retained_nodes);
    MainContent { root, is_article }
}

/// Returns [`ROOT`] if no `<main>` element has enough of the page's prose.
fn find_main_element(dom: &FlatDom) -> usize {
    let has_most_prose = |node: &Node| node.stats.prose_bytes * 100 > dom[ROOT].stats.prose_bytes * MIN_MAIN_PERCENT;
    dom.iter_subtree(ROOT).find(|&index| dom[index].is_main() && has_most_prose(&dom[index])).unwrap_or(ROOT)
}

/// Finds the innermost container that has nearly all of the prose of `root`.
fn find_prose_region(dom: &FlatDom, root: usize) -> usize {
    let min_prose_bytes = dom[root].stats.prose_bytes * MIN_REGION_PERCENT / 100;
    let is_region = |&index: &usize| dom[index].stats.prose_bytes >= min_prose_bytes && is_container(dom[index].tag);
    let mut region = root;
    while let Some(child) = dom.iter_children(region).find(is_region) {
        region = child;
    }
    region
}

/// Finds the `<h1>` or `<h2>` that matches `title`, or else the first `<h1>`.
fn find_headline(dom: &FlatDom, title: Option<&str>) -> Option<usize> {
    let iter_headings = || {
        dom.iter_subtree(ROOT).filter(|&index| matches!(dom[index].tag, "h1" | "h2") && dom[index].stats.text_bytes > 0)
    };
    let is_title = |&index: &usize| {
        let text = normalize_whitespace(&dom.collect_short_text(index));
        title.is_some_and(|title| title.contains(&text) && text.len() * 2 >= title.len())
    };
    iter_headings().find(is_title).or_else(|| iter_headings().find(|&index| dom[index].tag == "h1"))
}

fn is_container(tag: &str) -> bool {
    !tag.is_empty()
        && !tags::is_heading(tag)
        && !matches!(tag, "p" | "ul" | "ol" | "dl" | "pre" | "blockquote" | "table" | "figure")
}

/// Finds the group of containers in `region` that directly contain the most prose.
fn find_largest_group(dom: &FlatDom, region: usize) -> Option<ContainerGroup> {
    let mut groups = FxHashMap::<GroupKey, ContainerGroup>::default();
    for index in dom.iter_subtree(region) {
        let Node { tag, class, parent, stats, .. } = dom[index];
        if stats.prose_bytes == 0 || !is_container(tag) {
            continue;
        }
        let prose_bytes = count_direct_prose_bytes(dom, index);
        if prose_bytes > 0 {
            let group = groups.entry(GroupKey { tag, class, parent: class.is_empty().then_some(parent) }).or_default();
            group.prose_bytes += prose_bytes;
            group.containers.push(index);
        }
    }
    groups.into_values().max()
}

/// The prose of `container` and of its paragraphs. A child container without a class counts as a paragraph.
fn count_direct_prose_bytes(dom: &FlatDom, container: usize) -> usize {
    let mut prose_bytes = dom[container].inline_stats.prose_bytes;
    for child in dom.iter_children(container).map(|index| &dom[index]).filter(|child| child.is_block) {
        if !is_container(child.tag) {
            prose_bytes += child.stats.prose_bytes;
        } else if child.class.is_empty() {
            prose_bytes += child.inline_stats.prose_bytes;
        }
    }
    prose_bytes
}

/// Removes the user ranks, counters and buttons between the posts of a thread.
fn retain_posts(dom: &mut FlatDom, region: usize) {
    let Some(ContainerGroup { prose_bytes, containers: posts }) = find_largest_group(dom, region) else { return };
    if posts.len() < 2 || prose_bytes * 100 <= dom[region].stats.prose_bytes * MIN_POSTS_PERCENT {
        return;
    }
    let should_retain = |&index: &usize| {
        let node = &dom[index];
        let is_author_name = node.stats.text_bytes < 40
            && (node.class.to_ascii_lowercase().contains("username") || node.get_attribute("itemprop") == Some("name"));
        // The first post often has different markup from the replies.
        let is_in_first_post = index < posts[0]
            && matches!(node.tag, "p" | "pre" | "h1" | "li")
            && node.stats.link_bytes * 2 < node.stats.text_bytes;
        is_author_name || is_in_first_post || node.inline_stats.prose_bytes >= MIN_POST_BYTES
    };
    let mut retained_nodes: Vec<usize> = dom.iter_subtree(region).filter(should_retain).collect();
    retained_nodes.extend(posts);
    retain_text_in(dom, region, &retained_nodes);
}

/// Removes the text nodes under `root` that are outside `retained_nodes`. Elements stay, to preserve the structure.
fn retain_text_in(dom: &mut FlatDom, root: usize, retained_nodes: &[usize]) {
    let mut is_retained = vec![false; dom.nodes.len()];
    for &index in retained_nodes {
        is_retained[index] = true;
    }
    let mut retained_end = 0;
    let mut removed_nodes = Vec::new();
    for index in dom.iter_subtree(root) {
        let node = &dom[index];
        if is_retained[index] {
            retained_end = retained_end.max(node.end);
        } else if index >= retained_end && !node.is_element() && node.stats.text_bytes > 0 {
            removed_nodes.push(index);
        }
    }
    dom.remove_nodes(&removed_nodes);
}
