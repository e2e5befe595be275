//! Removes noise that no tag or class identifies from the main content: link lists, duplicates and boilerplate phrases.

use std::sync::LazyLock;

use footnote_domain::normalize_whitespace;
use footnote_text::contains_price;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::{
    flat_dom::{FlatDom, Node},
    main_content::MainContent,
    tags,
};

/// A page with a higher percentage of its text in links is an index page, whose links are its content.
const INDEX_PAGE_LINK_PERCENT: usize = 40;
/// Shorter lines repeat legitimately, for example in the feature lists of two pricing plans.
const MIN_DUPLICATE_BYTES: usize = 60;
const MIN_QUOTED_TEXT_BYTES: usize = 20;

static BOILERPLATE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        "advertisement|anzeige|werbung|publicité|publicidad|reklama|sponsored|skip to .*|back to top",
        "share( this( [a-z]+)?| on [a-z]+)?|teilen|partager|(read|learn|show|see|view|load) (more|less|all)",
        "weiterlesen|mehr erfahren|add to (cart|bag|basket|wishlist)|quick (view|shop|add)|click to expand",
        "was this (page |article )?helpful|.*all rights reserved",
    ];
    Regex::new(&format!("^[ -]*({})[ .:…?>»→-]*$", patterns.join("|"))).expect("BOILERPLATE_LINE is a valid regex")
});
static RELATED_CONTENT_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        "related (articles?|posts?|stories|products|content|news|items|reading)|similar (products|items|posts)",
        "you (may|might)( also)? (like|be interested)|(customers|people) (also|who)|recently viewed",
        "recommended for you",
        "frequently bought|more (stories|articles|like this)|most (read|popular) (stories|articles)|read next",
        "(zum )?weiterlesen|empfohlene|weitere (artikel|beiträge|meldungen)|zobacz (też|także)|te puede interesar",
        "(sign up for|subscribe to|join) (our|the) |leave a (reply|comment)",
        "mehr zum thema|ähnliche (artikel|beiträge)|das könnte (sie|dich) auch|lesen sie auch|(à )?lire aussi",
    ];
    Regex::new(&format!("^({})", patterns.join("|"))).expect("RELATED_CONTENT_HEADING is a valid regex")
});

pub fn remove_noise(dom: &mut FlatDom, content: &MainContent, is_thread: bool) {
    let root = content.root;
    if is_thread {
        dom.remove_nodes(&find_quoted_posts(dom, root));
    }
    if !content.is_article {
        dom.remove_nodes(&find_duplicate_blocks(dom, root));
    }
    dom.remove_nodes(&find_boilerplate_phrases(dom, root));
    let stats = dom[root].stats;
    if stats.link_bytes * 100 <= stats.text_bytes * INDEX_PAGE_LINK_PERCENT {
        dom.remove_nodes(&find_link_lists(dom, content));
        dom.remove_nodes(&find_orphaned_headings(dom, root));
    }
}

fn find_link_lists(dom: &FlatDom, content: &MainContent) -> Vec<usize> {
    let price_nodes: Vec<_> = dom.iter_subtree(content.root).filter(|&index| contains_price(dom[index].text)).collect();
    let has_price_descendant = |index| {
        let next_price_node = price_nodes.get(price_nodes.partition_point(|&price_node| price_node < index));
        next_price_node.is_some_and(|&price_node| dom.contains_node(index, price_node))
    };
    let is_link_list = |&index: &usize| {
        let Node { tag, stats, is_in_cell_or_code, .. } = dom[index];
        let max_link_percent = match tag {
            "p" => 90,
            "ul" | "ol" => 80,
            "div" | "section" | "header" | "center" => 65,
            _ => return false,
        };
        // Outside an article, links with long text or a price are the entries of a listing.
        let is_listing_entry =
            !content.is_article && (stats.text_bytes >= stats.link_count * 20 || has_price_descendant(index));
        !is_listing_entry
            && !is_in_cell_or_code
            && stats.landmark_count == 0
            && stats.prose_bytes < 200
            && stats.link_bytes * 100 > stats.text_bytes * max_link_percent
    };
    dom.iter_subtree(content.root).skip(1).filter(is_link_list).collect()
}

/// Finds the trailing headings whose sections have been removed.
fn find_orphaned_headings(dom: &FlatDom, root: usize) -> Vec<usize> {
    let mut blocks: Vec<_> = dom.iter_subtree(root).filter(|&index| dom[index].is_text_block()).collect();
    let Some(last_body_position) = blocks.iter().rposition(|&index| !tags::is_heading(dom[index].tag)) else {
        return Vec::new();
    };
    let Some(last_removed_node) = (root..dom[root].end).rfind(|&index| dom[index].is_removed) else {
        return Vec::new();
    };
    let mut trailing_headings = blocks.split_off(last_body_position + 1);
    trailing_headings.retain(|&index| index < last_removed_node);
    trailing_headings
}

/// Carousels and responsive layouts contain the same text more than once.
fn find_duplicate_blocks(dom: &FlatDom, root: usize) -> Vec<usize> {
    let mut seen_texts = FxHashSet::<String>::default();
    let mut duplicates = Vec::new();
    for index in dom.iter_subtree(root) {
        let node = &dom[index];
        let inline_bytes = node.inline_stats.text_bytes;
        let is_long_line =
            node.is_block && inline_bytes >= MIN_DUPLICATE_BYTES && inline_bytes == node.stats.text_bytes;
        if is_long_line && !node.is_in_cell_or_code {
            let text = dom.iter_subtree(index).flat_map(|descendant| dom[descendant].text.split_whitespace()).collect();
            if !seen_texts.insert(text) {
                duplicates.push(index);
            }
        }
    }
    duplicates
}

/// Finds the quotations of earlier posts, with their attributions. Their text would otherwise be attributed to the
/// author of the reply. A quotation from elsewhere stays.
fn find_quoted_posts(dom: &FlatDom, root: usize) -> Vec<usize> {
    let mut seen_texts = FxHashSet::default();
    let mut quotes = Vec::new();
    let mut current_quote = None;
    for index in dom.iter_subtree(root) {
        let node = &dom[index];
        let is_quote = node.tag == "blockquote" || node.class.contains("quote");
        current_quote = current_quote.filter(|&quote| dom.contains_node(quote, index)).or(is_quote.then_some(index));
        let text = node.text.trim();
        if text.len() >= MIN_QUOTED_TEXT_BYTES && !seen_texts.insert(text) {
            // A whole reply can have a class such as `has-quote`, so only a <blockquote> is removed entirely.
            quotes.extend(current_quote.map(|quote| if dom[quote].tag == "blockquote" { quote } else { index }));
        }
    }
    quotes
}

/// Finds lines such as "Advertisement", and the small sections under headings such as "You may also like".
fn find_boilerplate_phrases(dom: &FlatDom, root: usize) -> Vec<usize> {
    let is_candidate = |node: &Node| {
        node.is_text_block() && node.stats.text_bytes < 80 && node.stats.landmark_count == 0 && !node.is_in_cell_or_code
    };
    let mut boilerplate_nodes = Vec::new();
    for index in dom.iter_subtree(root).filter(|&index| is_candidate(&dom[index])) {
        let text = normalize_whitespace(&dom.collect_short_text(index)).to_lowercase();
        if BOILERPLATE_LINE.is_match(&text) {
            boilerplate_nodes.push(index);
        } else if tags::is_heading(dom[index].tag) && RELATED_CONTENT_HEADING.is_match(&text) {
            boilerplate_nodes.push(find_minor_section(dom, index, root).unwrap_or(index));
        }
    }
    boilerplate_nodes
}

/// Finds the section that starts with `heading`, provided that it has less than half of the prose of `root`.
fn find_minor_section(dom: &FlatDom, heading: usize, root: usize) -> Option<usize> {
    let has_body = |&ancestor: &usize| dom[ancestor].stats.text_bytes > dom[heading].stats.text_bytes + 30;
    let section = dom.iter_self_and_ancestors(heading).take(6).find(has_body)?;
    let first_block = dom.iter_subtree(section).take(40).find(|&index| dom[index].is_text_block());
    let is_minor = dom[section].stats.prose_bytes * 2 < dom[root].stats.prose_bytes;
    (first_block == Some(heading) && is_minor).then_some(section)
}
