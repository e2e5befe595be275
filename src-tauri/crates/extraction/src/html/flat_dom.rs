//! The DOM as a flat array in document order, so that every pass over it is a loop and none recurses.
//!
//! A node is identified by its index, and its subtree is the range `index..node.end`. Removing a node only sets a flag,
//! so indexes stay valid.

use std::{
    iter,
    ops::{AddAssign, Index},
};

use ego_tree::{NodeRef, iter::Edge};
use scraper::{Html, node::Element};

use super::{style::Style, tags};

/// The index of the synthetic node that contains the whole page.
pub const ROOT: usize = 0;

/// A line with at least this much unlinked text counts fully as prose.
const FULL_LINE_BYTES: usize = 100;
const MAX_SHORT_TEXT_BYTES: usize = 300;
const MAX_SHORT_TEXT_NODES: usize = 40;

/// Text is measured in bytes without whitespace, which weights dense scripts such as Chinese fairly against alphabets.
#[derive(Clone, Copy, Default)]
pub struct TextStats {
    pub text_bytes: usize,
    /// The text inside links.
    pub link_bytes: usize,
    /// The text outside links, discounted in short lines.
    pub prose_bytes: usize,
    pub link_count: usize,
    /// The number of `<main>`, `<h1>` and `articleBody` elements that contain text.
    pub landmark_count: usize,
}

impl TextStats {
    pub fn count_unlinked_bytes(&self) -> usize {
        self.text_bytes - self.link_bytes
    }
}

impl AddAssign for TextStats {
    fn add_assign(&mut self, other: Self) {
        self.text_bytes += other.text_bytes;
        self.link_bytes += other.link_bytes;
        self.prose_bytes += other.prose_bytes;
        self.link_count += other.link_count;
        self.landmark_count += other.landmark_count;
    }
}

/// An element or a text node.
#[derive(Default)]
pub struct Node<'a> {
    element: Option<&'a Element>,
    /// Empty for a text node.
    pub tag: &'a str,
    pub class: &'a str,
    pub id: &'a str,
    pub role: &'a str,
    pub is_article_body: bool,
    /// The parsed `style` attribute.
    pub inline_style: Style,
    /// Empty for an element.
    pub text: &'a str,
    /// Written instead of the node's content, such as the word for an icon.
    pub replacement_text: Option<&'a str>,
    /// For an `<svg>`, its title or the symbol that it uses.
    pub svg_name: &'a str,
    /// The length of `text` without ASCII whitespace.
    non_whitespace_bytes: usize,
    is_landmark: bool,
    pub parent: usize,
    /// The index after the last descendant.
    pub end: usize,
    pub is_block: bool,
    pub is_in_link: bool,
    /// Short lines are normal in table cells and in `<pre>`.
    pub is_in_cell_or_code: bool,
    /// Set only on the root of a removed subtree.
    pub is_removed: bool,
    /// Covers the node and its descendants, except removed ones.
    pub stats: TextStats,
    /// Like `stats`, but without the content of nested blocks.
    pub inline_stats: TextStats,
}

impl<'a> Node<'a> {
    /// `base` has the position of the node and the flags that it inherits from its parent.
    fn from_element(element: &'a Element, base: Self) -> Self {
        let [mut class, mut id, mut style, mut role, mut href, mut item_property] = [None; 6];
        for (name, value) in element.attrs() {
            match name {
                "class" => class = Some(value),
                "id" => id = Some(value),
                "style" => style = Some(value),
                "role" => role = Some(value),
                "href" => href = Some(value),
                "itemprop" => item_property = Some(value),
                _ => {}
            }
        }
        let tag = tags::get_effective_tag(element.name(), role);
        let node = Self {
            element: Some(element),
            tag,
            class: class.unwrap_or_default(),
            id: id.unwrap_or_default(),
            role: role.unwrap_or_default(),
            is_article_body: item_property == Some("articleBody"),
            inline_style: style.map_or_default(Style::from_attribute),
            is_block: tags::is_block(tag),
            is_in_link: base.is_in_link || (tag == "a" && href.is_some()),
            is_in_cell_or_code: base.is_in_cell_or_code || matches!(tag, "td" | "th" | "pre"),
            ..base
        };
        Self { is_landmark: tag == "h1" || node.is_main() || node.is_article_body, ..node }
    }

    pub fn get_attribute(&self, name: &str) -> Option<&'a str> {
        tags::get_attribute(self.element?, name)
    }

    /// The name and value of each attribute.
    pub fn iter_attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.element.into_iter().flat_map(Element::attrs)
    }

    pub fn is_element(&self) -> bool {
        self.element.is_some()
    }

    pub fn is_table_cell(&self) -> bool {
        matches!(self.tag, "td" | "th")
    }

    pub fn is_main(&self) -> bool {
        self.tag == "main" || self.role == "main"
    }

    /// Whether this is a block with text outside its nested blocks.
    pub fn is_text_block(&self) -> bool {
        self.is_block && self.inline_stats.text_bytes > 0
    }

    /// The unlinked inline text of a block, scaled down if it is short, and halved if most of the text is in links.
    fn compute_prose_bytes(&self) -> usize {
        let unlinked_bytes = self.inline_stats.count_unlinked_bytes();
        let min_weight = if self.is_in_cell_or_code { FULL_LINE_BYTES / 2 } else { FULL_LINE_BYTES / 5 };
        let weight = unlinked_bytes.clamp(min_weight, FULL_LINE_BYTES);
        let prose_bytes = (unlinked_bytes * weight).div_ceil(FULL_LINE_BYTES);
        if self.inline_stats.link_bytes > unlinked_bytes { prose_bytes / 2 } else { prose_bytes }
    }
}

fn find_svg_name(svg: NodeRef<'_, scraper::Node>) -> Option<&str> {
    svg.children().take(4).find_map(|child| match child.value().as_element()? {
        element if element.name() == "title" => child.first_child()?.value().as_text().map(|text| &**text),
        element => tags::get_attribute(element, "href").and_then(|url| Some(&url[url.find('#')?..])),
    })
}

pub struct FlatDom<'a> {
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Index<usize> for FlatDom<'a> {
    type Output = Node<'a>;

    fn index(&self, index: usize) -> &Node<'a> {
        &self.nodes[index]
    }
}

impl<'a> FlatDom<'a> {
    /// Omits comments and the subtrees of elements that have no readable text, such as `<script>`.
    pub fn from_html(html: &'a Html) -> Self {
        let mut nodes = Vec::with_capacity(html.tree.values().len());
        nodes.push(Node { is_block: true, ..Node::default() });
        let mut parent = ROOT;
        let mut skipped_subtree = None;
        for edge in html.tree.root().traverse() {
            match edge {
                Edge::Close(tree_node) if skipped_subtree == Some(tree_node.id()) => skipped_subtree = None,
                _ if skipped_subtree.is_some() => {}
                Edge::Open(tree_node) => {
                    let Node { is_in_link, is_in_cell_or_code, .. } = nodes[parent];
                    let base = Node { parent, end: nodes.len() + 1, is_in_link, is_in_cell_or_code, ..Node::default() };
                    match tree_node.value() {
                        scraper::Node::Text(text) => {
                            let non_whitespace_bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
                            nodes.push(Node { text, non_whitespace_bytes, ..base });
                        }
                        scraper::Node::Element(element) if element.name() == "svg" => {
                            let svg_name = find_svg_name(tree_node).unwrap_or_default();
                            nodes.push(Node::from_element(element, Node { svg_name, ..base }));
                            skipped_subtree = Some(tree_node.id());
                        }
                        scraper::Node::Element(element) if tags::has_no_readable_text(element) => {
                            skipped_subtree = Some(tree_node.id());
                        }
                        scraper::Node::Element(element) => {
                            parent = nodes.len();
                            nodes.push(Node::from_element(element, base));
                        }
                        _ => {}
                    }
                }
                Edge::Close(tree_node) if tree_node.value().is_element() => {
                    nodes[parent].end = nodes.len();
                    parent = nodes[parent].parent;
                }
                Edge::Close(_) => {}
            }
        }
        nodes[ROOT].end = nodes.len();
        let mut dom = Self { nodes };
        dom.recompute_stats();
        dom
    }

    pub fn remove_nodes(&mut self, indexes: &[usize]) {
        self.set_removed(indexes, true);
    }

    pub fn restore_nodes(&mut self, indexes: &[usize]) {
        self.set_removed(indexes, false);
    }

    /// Like [`Self::remove_nodes`], but only empties a table cell, so that the following cells keep their columns.
    pub fn remove_nodes_keeping_cells(&mut self, indexes: &[usize]) {
        let mut removed_nodes = Vec::new();
        for &index in indexes {
            if self[index].is_table_cell() {
                removed_nodes.extend(self.iter_children(index));
            } else {
                removed_nodes.push(index);
            }
        }
        self.remove_nodes(&removed_nodes);
    }

    fn set_removed(&mut self, indexes: &[usize], is_removed: bool) {
        for &index in indexes {
            self.nodes[index].is_removed = is_removed;
        }
        if !indexes.is_empty() {
            self.recompute_stats();
        }
    }

    fn recompute_stats(&mut self) {
        for node in &mut self.nodes {
            node.stats = TextStats::default();
            node.inline_stats = TextStats::default();
        }
        // In reverse document order, every descendant is complete before its ancestor.
        for index in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            let mut own_stats = TextStats {
                text_bytes: node.non_whitespace_bytes,
                link_bytes: if node.is_in_link { node.non_whitespace_bytes } else { 0 },
                prose_bytes: 0,
                link_count: usize::from(node.tag == "a" && node.stats.link_bytes > 0),
                landmark_count: usize::from(node.is_landmark && node.stats.text_bytes > 0),
            };
            node.inline_stats += own_stats;
            if node.is_block {
                own_stats.prose_bytes = node.compute_prose_bytes();
                node.inline_stats.prose_bytes = own_stats.prose_bytes;
            }
            node.stats += own_stats;
            let Node { parent, stats, inline_stats, is_block, is_removed, .. } = *node;
            if index != ROOT && !is_removed {
                self.nodes[parent].stats += stats;
                if !is_block {
                    self.nodes[parent].inline_stats += inline_stats;
                }
            }
        }
    }

    pub fn iter_children_including_removed(&self, parent: usize) -> impl Iterator<Item = usize> {
        let is_in_parent = move |index: &usize| *index < self[parent].end;
        let first_child = Some(parent + 1).filter(is_in_parent);
        iter::successors(first_child, move |&child| Some(self[child].end).filter(is_in_parent))
    }

    /// Skips removed children.
    pub fn iter_children(&self, parent: usize) -> impl Iterator<Item = usize> {
        self.iter_children_including_removed(parent).filter(|&child| !self[child].is_removed)
    }

    /// Yields `root` and its descendants in document order, skipping removed descendants and their subtrees.
    pub fn iter_subtree(&self, root: usize) -> impl Iterator<Item = usize> {
        let end = self[root].end;
        iter::successors(Some(root), move |index| {
            let mut next_index = index + 1;
            while next_index < end && self[next_index].is_removed {
                next_index = self[next_index].end;
            }
            (next_index < end).then_some(next_index)
        })
    }

    /// Yields `index` and then its ancestors. The iterator is infinite, because [`ROOT`] is its own parent.
    pub fn iter_self_and_ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(index), |&index| Some(self[index].parent))
    }

    /// A node contains itself.
    pub fn contains_node(&self, ancestor: usize, descendant: usize) -> bool {
        (ancestor..self[ancestor].end).contains(&descendant)
    }

    pub fn find_common_ancestor(&self, first: usize, second: usize) -> usize {
        let mut ancestor = first;
        while !self.contains_node(ancestor, second) {
            ancestor = self[ancestor].parent;
        }
        ancestor
    }

    /// The text of a small subtree, or an empty string for a larger one, so that the cost of a call is bounded.
    pub fn collect_short_text(&self, root: usize) -> String {
        if self[root].stats.text_bytes > MAX_SHORT_TEXT_BYTES || self[root].end - root > MAX_SHORT_TEXT_NODES {
            return String::new();
        }
        self.iter_subtree(root).map(|index| self[index].text).collect()
    }
}
