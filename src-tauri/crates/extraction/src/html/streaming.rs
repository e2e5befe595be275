//! Moves streamed content to where a script would put it. Servers send the slow parts of a page last, in hidden
//! elements, and mark each part's position with an empty `<template>` that is followed by a fallback such as "Loading…".

use ego_tree::{NodeId, NodeRef};
use rustc_hash::FxHashMap;
use scraper::{Html, Node};

use super::tags::get_attribute;

/// Each move inspects the ancestors of its placeholder.
const MAX_SEGMENTS: usize = 10_000;
const MAX_FALLBACK_SIBLINGS: usize = 200;

pub fn insert_streamed_segments(html: &mut Html) {
    let iter_ids =
        || html.tree.nodes().filter_map(|node| Some((get_attribute(node.value().as_element()?, "id")?, node)));
    let templates = html.tree.nodes().filter(|node| has_tag(*node, "template"));
    let placeholders_by_segment_id: FxHashMap<String, NodeId> =
        templates.filter_map(|template| Some((derive_segment_id(template)?, template.id()))).collect();
    if placeholders_by_segment_id.is_empty() {
        return;
    }
    let moves: Vec<(NodeId, NodeId)> = iter_ids()
        .filter_map(|(id, segment)| Some((segment.id(), *placeholders_by_segment_id.get(id)?)))
        .take(MAX_SEGMENTS)
        .collect();
    for (segment, placeholder) in moves {
        move_segment(html, segment, placeholder);
    }
}

fn has_tag(node: NodeRef<Node>, tag: &str) -> bool {
    node.value().as_element().is_some_and(|element| element.name() == tag)
}

/// React pairs the placeholders `B:1` and `P:1` with the segment `S:1`, and Solid pairs `pl-1` with `1`.
fn derive_segment_id(placeholder: NodeRef<Node>) -> Option<String> {
    let id = get_attribute(placeholder.value().as_element()?, "id")?;
    match id.rsplit_once(':') {
        Some((prefix, number)) => Some(format!("{}S:{number}", prefix.strip_suffix(['B', 'P'])?)),
        None => id.strip_prefix("pl-").map(str::to_owned),
    }
}

/// Returns `None` if `placeholder` is inside `segment`, or has been detached as part of a fallback.
fn move_segment(html: &mut Html, segment: NodeId, placeholder: NodeId) -> Option<()> {
    let placeholder_node = html.tree.get(placeholder)?;
    if placeholder_node.parent().is_none() || placeholder_node.ancestors().any(|ancestor| ancestor.id() == segment) {
        return None;
    }
    let fallback = find_fallback(placeholder_node);
    let segment_node = html.tree.get(segment)?;
    // The content of a <template> is in a fragment node.
    let container = segment_node.first_child().filter(|child| child.value().is_fragment()).unwrap_or(segment_node);
    let content: Vec<NodeId> = container.children().map(|child| child.id()).collect();
    for node in fallback {
        html.tree.get_mut(node)?.detach();
    }
    for node in content {
        html.tree.get_mut(node)?.detach();
        html.tree.get_mut(placeholder)?.insert_id_before(node);
    }
    html.tree.get_mut(placeholder)?.detach();
    Some(())
}

/// The fallback ends at the comment that closes the placeholder's boundary. A `P:` placeholder has none.
fn find_fallback(placeholder: NodeRef<Node>) -> Vec<NodeId> {
    let id = placeholder.value().as_element().and_then(|element| get_attribute(element, "id")).unwrap_or_default();
    if id.contains("P:") {
        return Vec::new();
    }
    let mut fallback = Vec::new();
    let mut depth = 0;
    for sibling in placeholder.next_siblings().take(MAX_FALLBACK_SIBLINGS) {
        match sibling.value().as_comment().map(|comment| &**comment) {
            Some(comment) if comment == id || (comment == "/$" && depth == 0) => return fallback,
            Some("/$") => depth -= 1,
            Some("$" | "$?" | "$!") => depth += 1,
            _ => {}
        }
        fallback.push(sibling.id());
    }
    Vec::new()
}
