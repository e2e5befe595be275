//! Removes text that a visitor would not see, which is where pages put prompt injections.

use std::{cell::OnceCell, sync::LazyLock};

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{
    flat_dom::{FlatDom, Node, ROOT},
    style_sheet::StyleSheet,
};

/// Conventional class names for text that is positioned off the screen for screen readers.
static SCREEN_READER_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("visually-?hidden|screen-?reader|hidden-accessible|-for-sr|sr-only|sr-text|offscreen")
        .expect("SCREEN_READER_CLASS is a valid regex")
});
/// A page with less visible text than this shows only a placeholder such as "Loading…".
const MIN_CONTENT_BYTES: usize = 16;
const MAX_TWIN_BYTES: usize = 30;
const MAX_TWIN_PARENT_NODES: usize = 40;

pub fn remove_hidden_nodes(dom: &mut FlatDom, style_sheet: &StyleSheet) {
    let hidden_nodes = find_hidden_nodes(dom, style_sheet);
    let stats_before_removal: Vec<_> = hidden_nodes.iter().map(|&index| dom[index].stats).collect();
    dom.remove_nodes(&hidden_nodes);

    // Some pages hide their main content until a script has run. Such content is restored.
    let visible_stats = dom[ROOT].stats;
    let has_visible_headline =
        dom.iter_subtree(ROOT).any(|index| dom[index].tag == "h1" && dom[index].stats.text_bytes > 0);
    let is_page_blank = visible_stats.count_unlinked_bytes() < MIN_CONTENT_BYTES;
    let mut restored_nodes = Vec::new();
    let mut restored_end = 0;
    for (index, stats) in hidden_nodes.into_iter().zip(stats_before_removal) {
        let is_main_content =
            stats.landmark_count > 0 && !has_visible_headline && stats.prose_bytes > visible_stats.prose_bytes * 2;
        let is_noscript_fallback =
            dom[index].tag == "noscript" && stats.prose_bytes > 500.max(visible_stats.prose_bytes * 3);
        let is_only_content = is_page_blank && stats.prose_bytes > 300;
        // Hidden nodes inside a restored one stay removed.
        if index >= restored_end && (is_main_content || is_noscript_fallback || is_only_content) {
            restored_nodes.push(index);
            restored_end = dom[index].end;
        }
    }
    dom.restore_nodes(&restored_nodes);
}

/// Returns the indexes in ascending order.
fn find_hidden_nodes(dom: &FlatDom, style_sheet: &StyleSheet) -> Vec<usize> {
    let toggle_target_ids: FxHashSet<&str> = dom.nodes.iter().filter_map(find_toggle_target_id).collect();
    let collapsible_cache = vec![OnceCell::new(); dom.nodes.len()];
    let is_collapsible = |index: usize| *collapsible_cache[index].get_or_init(|| is_collapsible_panel(&dom[index]));
    let mut has_tiny_font = vec![false; dom.nodes.len()];
    let mut hidden_nodes = Vec::new();
    for (index, node) in dom.nodes.iter().enumerate() {
        has_tiny_font[index] = has_tiny_font[node.parent];
        if !node.is_element() || matches!(node.tag, "html" | "body") {
            if has_tiny_font[index] && !node.text.trim().is_empty() {
                hidden_nodes.push(index);
            }
            continue;
        }
        let style = &node.inline_style;
        let inherited_tiny_font =
            has_tiny_font[index] && !style_sheet.has_readable_font_in_descendants(&dom[node.parent]);
        has_tiny_font[index] =
            style.has_tiny_font.or_else(|| style_sheet.has_tiny_font(node)).unwrap_or(inherited_tiny_font);

        let is_collapsed = style.is_collapsed
            || node.get_attribute("hidden").is_some_and(|value| value != "until-found")
            || (!style.is_explicitly_visible && is_hidden_by_class_or_id(node, style_sheet));
        let can_expand = || toggle_target_ids.contains(node.id) || is_collapsible(index) || is_collapsible(node.parent);
        let is_hidden = node.tag == "noscript"
            || (is_formula_rendering(node) && dom.nodes[node.parent..index].iter().take(4).any(|n| n.tag == "math"))
            || (style.is_invisible() && !has_animation_attribute(node))
            || (is_collapsed && !can_expand() && node.class != "katex-mathml");
        if !is_hidden {
            continue;
        }
        // A cell that is invisible but still in the layout occupies its column.
        if node.is_table_cell() && !style.is_collapsed && node.get_attribute("hidden").is_none() {
            hidden_nodes.extend(dom.iter_children(index));
        } else {
            hidden_nodes.push(find_visual_twin(dom, index).unwrap_or(index));
        }
    }
    hidden_nodes.sort_unstable();
    hidden_nodes.dedup();
    hidden_nodes
}

/// The id of the element that `control` expands.
fn find_toggle_target_id<'a>(control: &Node<'a>) -> Option<&'a str> {
    let id = control.iter_attributes().find_map(|(name, value)| match name {
        "aria-controls" => Some(value),
        "data-target" | "data-bs-target" => value.strip_prefix('#'),
        _ => None,
    });
    id.filter(|id| !id.is_empty())
}

/// Whether a script, such as AOS or Webflow, fades `node` in.
fn has_animation_attribute(node: &Node) -> bool {
    node.iter_attributes().any(|(name, _)| matches!(name, "data-aos" | "data-w-id") || name.starts_with("data-anim"))
}

fn is_collapsible_panel(node: &Node) -> bool {
    let class = node.class.to_ascii_lowercase();
    node.role == "tabpanel"
        || ["accordion", "collaps", "faq", "spoiler", "tab-pane", "tab-content", "tabpanel", "toggle-content"]
            .iter()
            .any(|keyword| class.contains(keyword))
}

fn is_hidden_by_class_or_id(node: &Node, style_sheet: &StyleSheet) -> bool {
    let has_class = |predicate: fn(&str) -> bool| node.class.split_ascii_whitespace().any(predicate);
    (has_class(is_hiding_class) || is_for_screen_readers(node) || style_sheet.is_hidden(node))
        && !has_class(is_responsive_display_class)
}

fn is_hiding_class(class: &str) -> bool {
    matches!(class, "hidden" | "hide" | "d-none" | "is-hidden" | "invisible" | "w-form-done" | "w-form-fail")
}

pub fn is_for_screen_readers(node: &Node) -> bool {
    let is_match = |class: &str| SCREEN_READER_CLASS.is_match(class) && !class.contains("not-");
    // One search of the whole attribute rules out nearly every element.
    !node.class.is_empty()
        && SCREEN_READER_CLASS.is_match(node.class)
        && node.class.split_ascii_whitespace().any(is_match)
}

/// Returns the visual twin of the hidden `index`: an adjacent `aria-hidden` element that shows the same number,
/// but separates its parts only by position. The digits must be equal, so that no hidden value is revealed.
fn find_visual_twin(dom: &FlatDom, index: usize) -> Option<usize> {
    let node = &dom[index];
    if dom[node.parent].end - node.parent > MAX_TWIN_PARENT_NODES || node.stats.text_bytes > MAX_TWIN_BYTES {
        return None;
    }
    let is_twin = |&sibling: &usize| sibling != index && dom[sibling].get_attribute("aria-hidden") == Some("true");
    let twin = dom.iter_children(node.parent).find(is_twin)?;
    let collect_alphanumerics =
        |index| dom.collect_short_text(index).chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let alphanumerics = collect_alphanumerics(index);
    (alphanumerics.contains(char::is_numeric) && alphanumerics == collect_alphanumerics(twin)).then_some(twin)
}

/// KaTeX writes each formula as MathML, and again as positioned glyphs in which a denominator precedes its numerator.
fn is_formula_rendering(node: &Node) -> bool {
    node.class == "katex-html"
}

/// Whether `class` shows an element on wide screens, as in `hidden md:block` and `d-none d-lg-flex`.
fn is_responsive_display_class(class: &str) -> bool {
    (class.contains(':') || class.starts_with("d-"))
        && matches!(class.rsplit([':', '-']).next(), Some("block" | "flex" | "grid" | "inline" | "cell"))
}
