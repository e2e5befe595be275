//! Detects the signs that the text of a page is only the start of an article behind a paywall.

use std::sync::LazyLock;

use footnote_text::split_words;
use regex::Regex;
use serde_json::Value;

use super::{
    consent::is_button,
    flat_dom::FlatDom,
    head::{Head, as_value_list},
};

/// A longer text is the whole article, which metered sites send along with their paywall.
const MAX_TEASER_BYTES: usize = 6_000;
/// An article that is marked as not free, and has no other sign of a paywall, is complete if it is longer than this.
const MAX_UNCONFIRMED_TEASER_BYTES: usize = 2_000;
const MAX_PROMPT_BYTES: usize = 250;
const MAX_PROMPT_NODES: usize = 100;
/// A text with less than this share of its declared word count is incomplete.
const MIN_WORD_COUNT_PERCENT: u64 = 60;

/// Matches lowercase text.
pub static PAYWALL_PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        "^(please )?(subscribe|sign in|log in|register|create)[a-z ]{0,25} to (continue|keep) reading",
        "^(please )?(subscribe|sign in|log in)[a-z ]{0,25} to (read|unlock) (the|this) (full|rest|article|story)",
        "^to (continue|keep) reading[a-z ,]{0,30}(subscribe|sign in|log in)|^subscribe( now)? to (continue|read)[.!]?$",
        "^(the rest of )?this (article|story|content|post) is ([a-z]+ ){0,2}(for|to) ([a-z]+ ){0,2}(subscribers|members)",
        "you( have|'ve) (reached|used)[a-z0-9 ]{0,30} free (articles?|stories)|^continue reading (with|by) [a-z ]*subscri",
        "réservée? aux abonnés|abonnez-vous pour (lire|continuer)|il vous reste [0-9.,]+ ?% de cet article",
        "(nur|exklusiv) für abonnent|^(jetzt )?weiterlesen mit |um weiterzulesen|^jetzt abonnieren und weiterlesen",
        "exclusivo para (suscriptores|assinantes)|suscríbete para (seguir|continuar)|assine para continuar",
        "riservat[oa] agli abbonati|abbonati per (continuare|leggere)|(alleen|exclusief) voor abonnees",
    ];
    Regex::new(&patterns.join("|")).expect("PAYWALL_PHRASE is a valid regex")
});
static PAYWALL_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i-u)(pay|reg)-?wall").expect("PAYWALL_NAME is a valid regex"));

pub fn is_declared_paid(head: &Head) -> bool {
    let is_paid = |entity: &Value| {
        let value = &entity["isAccessibleForFree"];
        *value == false || value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("false"))
    };
    head.entities.iter().any(|entity| is_paid(entity) || as_value_list(&entity["hasPart"]).iter().any(is_paid))
        || head.get_meta_values(&["article:content_tier"]).any(|tier| tier == "locked")
}

/// `visible_nodes` are the indexes of the nodes that remained in `dom` before boilerplate was removed.
pub fn is_teaser(text: &str, head: &Head, dom: &FlatDom, visible_nodes: &[usize]) -> bool {
    let is_paid = is_declared_paid(head);
    if is_paid && let Some(declared_count) = find_declared_word_count(head) {
        return (split_words(text).count() as u64) < declared_count.saturating_mul(MIN_WORD_COUNT_PERCENT) / 100;
    }
    if text.len() > MAX_TEASER_BYTES {
        return false;
    }
    let is_prompt = |&index: &usize| {
        let node = &dom[index];
        let has_paywall_name = || PAYWALL_NAME.is_match(node.class) || PAYWALL_NAME.is_match(node.id);
        if node.is_element() {
            // The same names are given to the container of the paid text, which has more prose than a prompt.
            node.is_block
                && node.stats.text_bytes > 0
                && node.stats.prose_bytes < MAX_PROMPT_BYTES
                && has_paywall_name()
                && dom.iter_subtree(index).take(MAX_PROMPT_NODES).any(|i| dom[i].is_in_link || is_button(&dom[i]))
        } else {
            (15..MAX_PROMPT_BYTES).contains(&node.stats.text_bytes)
                && PAYWALL_PHRASE.is_match(&node.text.trim().to_lowercase().replace('’', "'"))
        }
    };
    (is_paid && text.len() < MAX_UNCONFIRMED_TEASER_BYTES) || visible_nodes.iter().any(is_prompt)
}

fn find_declared_word_count(head: &Head) -> Option<u64> {
    let counts = head.entities.iter().map(|entity| &entity["wordCount"]);
    counts.filter_map(|count| count.as_u64().or_else(|| count.as_str()?.parse().ok())).find(|count| *count > 0)
}
