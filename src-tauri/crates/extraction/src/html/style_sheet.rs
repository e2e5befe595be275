//! Indexes the rules of a page's `<style>` elements by class and id.
//!
//! There is no selector matching and no cascade. An element is hidden or struck through only by an unconditional rule
//! whose selector is a single class or id, whereas any rule that names it can make it visible again.

use rustc_hash::FxHashMap;

use super::{
    css::{self, Rule, SelectorName},
    flat_dom::Node,
    style::Style,
};
use crate::symbol_fonts::SymbolFont;

/// The classes of Tailwind, Bootstrap and shop templates, whose rules are in external style sheets.
const STRIKETHROUGH_CLASSES: [&str; 5] =
    ["line-through", "text-decoration-line-through", "strikethrough", "old-price", "price-old"];

#[derive(Default)]
pub struct StyleSheet {
    effects_by_class: FxHashMap<String, RuleEffects>,
    effects_by_id: FxHashMap<String, RuleEffects>,
}

/// What any of the rules that name one class or id do.
#[derive(Default)]
struct RuleEffects {
    has_hiding_rule: bool,
    has_showing_rule: bool,
    has_strikethrough: bool,
    is_superscript: bool,
    symbol_font: Option<SymbolFont>,
    has_tiny_font: bool,
    has_readable_font: bool,
    /// A row with `font-size: 0`, which closes the gaps between its columns, sets a font size on its descendants.
    has_readable_font_in_descendants: bool,
}

impl StyleSheet {
    pub fn add_rules(&mut self, source: &str) {
        css::visit_rules(source, &mut |rule| self.add_rule(&rule));
    }

    fn add_rule(&mut self, rule: &Rule) {
        let style = Style::from_declarations(rule.declarations);
        let is_hiding = style.is_collapsed || style.is_invisible();
        let is_strikethrough = style.has_strikethrough == Some(true);
        let has_text_effect = style.is_superscript || style.symbol_font.is_some();
        if !(is_hiding
            || is_strikethrough
            || has_text_effect
            || style.is_explicitly_visible
            || style.has_tiny_font.is_some())
        {
            return;
        }
        for selector in css::parse_selectors(rule.selector_list) {
            let is_unconditional = !rule.is_nested && selector.is_single_name;
            let subject_names = &selector.subject_names;
            if is_unconditional && is_hiding {
                self.update_effects(subject_names, |effects| effects.has_hiding_rule = true);
            } else if is_unconditional && style.has_tiny_font == Some(true) {
                self.update_effects(subject_names, |effects| effects.has_tiny_font = true);
            } else if !is_hiding && style.is_explicitly_visible {
                self.update_effects(subject_names, |effects| effects.has_showing_rule = true);
            }
            if is_unconditional && is_strikethrough {
                self.update_effects(subject_names, |effects| effects.has_strikethrough = true);
            }
            if has_text_effect && subject_names.len() == 1 && selector.context_names.is_empty() && !selector.has_pseudo
            {
                self.update_effects(subject_names, |effects| {
                    effects.is_superscript |= style.is_superscript;
                    effects.symbol_font = style.symbol_font.or(effects.symbol_font);
                });
            }
            if style.has_tiny_font == Some(false) && !selector.has_pseudo {
                self.update_effects(subject_names, |effects| effects.has_readable_font = true);
                self.update_effects(&selector.context_names, |effects| effects.has_readable_font_in_descendants = true);
            }
        }
    }

    fn update_effects(&mut self, names: &[SelectorName], apply_update: impl Fn(&mut RuleEffects)) {
        for name in names {
            let entry = match name {
                SelectorName::Class(class) => self.effects_by_class.entry(String::from(&**class)),
                SelectorName::Id(id) => self.effects_by_id.entry(String::from(&**id)),
            };
            apply_update(entry.or_default());
        }
    }

    fn iter_effects(&self, node: &Node) -> impl Iterator<Item = &RuleEffects> {
        let class_effects = node.class.split_ascii_whitespace().filter_map(|class| self.effects_by_class.get(class));
        class_effects.chain(self.effects_by_id.get(node.id))
    }

    pub fn is_hidden(&self, node: &Node) -> bool {
        self.iter_effects(node).any(|effects| effects.has_hiding_rule && !effects.has_showing_rule)
    }

    /// The inline style of `node` takes precedence over its tag and classes.
    pub fn has_strikethrough(&self, node: &Node) -> bool {
        node.inline_style.has_strikethrough.unwrap_or_else(|| {
            matches!(node.tag, "del" | "s" | "strike")
                || node.class.split_ascii_whitespace().any(|class| STRIKETHROUGH_CLASSES.contains(&class))
                || self.iter_effects(node).any(|effects| effects.has_strikethrough)
        })
    }

    pub fn is_superscript(&self, node: &Node) -> bool {
        node.inline_style.is_superscript || self.iter_effects(node).any(|effects| effects.is_superscript)
    }

    /// Fonts are not inherited, because the rules that would override them are unknown.
    pub fn find_symbol_font(&self, node: &Node) -> Option<SymbolFont> {
        let face_font = || node.get_attribute("face").and_then(SymbolFont::from_family);
        node.inline_style
            .symbol_font
            .or_else(face_font)
            .or_else(|| self.iter_effects(node).find_map(|effects| effects.symbol_font))
    }

    pub fn has_readable_font_in_descendants(&self, node: &Node) -> bool {
        self.iter_effects(node).any(|effects| effects.has_readable_font_in_descendants)
    }

    /// Like [`Style::has_tiny_font`]. The result is `Some(true)` if any class or id of `node` has only tiny sizes.
    pub fn has_tiny_font(&self, node: &Node) -> Option<bool> {
        let font_effects = self.iter_effects(node).filter(|effects| effects.has_tiny_font || effects.has_readable_font);
        font_effects.map(|effects| !effects.has_readable_font).max()
    }
}
