//! Detects interstitials that are served instead of the requested page: paywalls, bot checks, consent prompts and
//! notices that JavaScript is required.
//!
//! An interstitial is short, addresses the visitor and has little other text. An article about interstitials does not
//! meet these conditions.

use std::sync::LazyLock;

use footnote_domain::{Document, PartKind};
use regex::Regex;

use super::{
    consent,
    flat_dom::FlatDom,
    head::Head,
    paywall::{self, PAYWALL_PHRASE},
};
use crate::ExtractError;

/// A page with more text than this has content, whichever phrases it contains.
const MAX_INTERSTITIAL_BYTES: usize = 2000;
/// Replaces [`MAX_INTERSTITIAL_BYTES`] for a consent prompt, which may list its purposes and partners.
const MAX_CONSENT_PROMPT_BYTES: usize = 6000;
/// Any button completes a consent prompt that is shorter than this, so that its label need not be understood.
const MAX_BRIEF_PROMPT_BYTES: usize = 700;
/// A shorter preview of an article before a paywall is refused. A longer one is labelled as partial.
const MAX_TEASER_BYTES: usize = 900;
/// A longer line counts as content even if it contains an interstitial phrase.
const MAX_PROMPT_BYTES: usize = 250;
/// A shorter line with a number is a version or a progress indicator.
const MIN_FACT_BYTES: usize = 20;
/// Longer text nodes are not searched for phrases.
const MAX_SNIPPET_BYTES: usize = 600;

fn build_alternation(patterns: &[&str]) -> Regex {
    Regex::new(&patterns.join("|")).expect("each of the patterns is a valid regex")
}

static BOT_CHECK_PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    build_alternation(&[
        "(verify|verifying|confirm|prove|make sure)( that)? you( are|'re) (a |not a )?(human|robot|bot)",
        "are you a (human|robot)|checking (your browser|if the site connection)|unusual (traffic|activity) from your",
        "complete the (security check|captcha)|you have been blocked|you don't have permission to access",
        "review the security of your connection|think you (were|are) a bot|enable javascript and cookies to continue",
        "^request unsuccessful|^the requested url was rejected|press (&|and) hold to confirm",
        "sie (ein mensch|kein roboter) sind|vous (êtes (un )?humain|n'êtes pas un robot)|no eres un robot",
    ])
});
static BOT_CHECK_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    build_alternation(&[
        "^(just a moment|attention required|access denied|robot check|pardon our interruption)([.!…]|$)",
    ])
});
static JAVASCRIPT_PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    build_alternation(&[
        "(please|you need to|you must) (enable|turn on|activate) (javascript|js)|^enable javascript",
        "^javascript (is |must be )?(required|disabled|not available|not enabled|enabled)",
        "(this|our) [a-z ]{0,20}(requires|needs) javascript|without javascript enabled",
        "aktivieren sie javascript|activer javascript|^loading[. …]*$",
    ])
});

struct Page<'a> {
    head: &'a Head<'a>,
    dom: &'a FlatDom<'a>,
    /// The normalized main text, without headings.
    lines: Vec<String>,
    /// The total length of `lines`.
    text_bytes: usize,
    /// The normalized short text nodes that are visible, which may be part of the boilerplate.
    snippets: Vec<String>,
    visible_nodes: &'a [usize],
}

/// `visible_nodes` are the indexes of the nodes that remained in `dom` before boilerplate was removed.
pub fn detect_interstitial(
    document: &Document,
    head: &Head,
    dom: &FlatDom,
    visible_nodes: &[usize],
) -> Option<ExtractError> {
    let is_short = document.text.len() <= MAX_INTERSTITIAL_BYTES;
    if document.text.len() > MAX_CONSENT_PROMPT_BYTES
        || !(is_short || consent::is_consent_request(&document.text.to_lowercase()))
    {
        return None;
    }
    let page = Page::new(document, head, dom, visible_nodes);
    let is_article = page.text_bytes > 0 && visible_nodes.iter().any(|&index| dom[index].tag == "article");
    if !is_short {
        (!is_article && page.is_consent_prompt()).then_some(ExtractError::Blocked)
    } else if page.is_paywall() {
        Some(ExtractError::Paywalled)
    } else if is_article {
        None
    } else if page.is_bot_check() {
        Some(ExtractError::Blocked)
    } else if page.is_javascript_notice() {
        Some(ExtractError::NeedsJavaScript)
    } else if page.is_consent_prompt() {
        Some(ExtractError::Blocked)
    } else if document.parts.is_empty() {
        Some(if head.has_scripts { ExtractError::NeedsJavaScript } else { ExtractError::Empty })
    } else {
        None
    }
}

fn normalize_text(text: &str) -> String {
    text.trim().to_lowercase().replace('’', "'")
}

/// A phrase in quotation marks is reported speech, not a message to the visitor.
fn contains_unquoted_phrase(line: &str, phrase: &Regex) -> bool {
    phrase.find(line).is_some_and(|phrase_match| !line[..phrase_match.start()].ends_with(['"', '“', '\'', '‘']))
}

fn contains_any_keyword(text: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| text.contains(keyword))
}

impl<'a> Page<'a> {
    fn new(document: &Document, head: &'a Head<'a>, dom: &'a FlatDom<'a>, visible_nodes: &'a [usize]) -> Self {
        let body_parts = document.parts.iter().filter(|part| part.kind != PartKind::Heading);
        let lines: Vec<String> = body_parts.map(|part| normalize_text(&document.text[part.span.clone()])).collect();
        let snippets = visible_nodes
            .iter()
            .filter(|&&index| (5..MAX_SNIPPET_BYTES).contains(&dom[index].text.trim().len()))
            .map(|&index| normalize_text(dom[index].text))
            .collect();
        Self { head, dom, text_bytes: lines.iter().map(String::len).sum(), lines, snippets, visible_nodes }
    }

    fn contains_phrase(&self, phrase: &Regex) -> bool {
        self.snippets.iter().chain(&self.lines).any(|line| contains_unquoted_phrase(line, phrase))
    }

    /// Whether the page contains `phrase`, and short lines with it make up at least a third of the main text.
    fn is_dominated_by(&self, phrase: &Regex) -> bool {
        let is_prompt = |line: &&String| line.len() <= MAX_PROMPT_BYTES && contains_unquoted_phrase(line, phrase);
        let prompt_bytes: usize = self.lines.iter().filter(is_prompt).map(String::len).sum();
        self.text_bytes <= prompt_bytes * 3 && self.contains_phrase(phrase)
    }

    fn is_bot_check(&self) -> bool {
        let has_check_title =
            self.head.title.as_deref().is_some_and(|title| BOT_CHECK_TITLE.is_match(&normalize_text(title)));
        let has_captcha = self.head.embed_urls.iter().any(|url| contains_any_keyword(url, &["captcha", "challenge"]));
        self.is_dominated_by(&BOT_CHECK_PHRASE)
            || (has_check_title && (self.text_bytes < 60 || self.contains_phrase(&BOT_CHECK_PHRASE)))
            || (has_captcha && self.text_bytes < 300 && self.contains_phrase(&BOT_CHECK_PHRASE))
            || (has_captcha && self.text_bytes > 0 && self.is_dominated_by(&JAVASCRIPT_PHRASE))
    }

    fn is_paywall(&self) -> bool {
        if paywall::is_declared_paid(self.head) {
            self.text_bytes < MAX_TEASER_BYTES / 2 || self.contains_phrase(&PAYWALL_PHRASE)
        } else {
            self.text_bytes < MAX_TEASER_BYTES && self.contains_phrase(&PAYWALL_PHRASE)
        }
    }

    fn is_javascript_notice(&self) -> bool {
        // This includes hidden text, such as that of <noscript>.
        let mut texts = self.dom.nodes.iter().map(|node| node.text).filter(|text| text.len() < MAX_SNIPPET_BYTES);
        let is_fact = |line: &String| {
            line.contains(char::is_numeric)
                && line.len() >= MIN_FACT_BYTES
                && !contains_any_keyword(line, &["javascript", "browser", "©", "copyright", "error", " id"])
        };
        (self.is_dominated_by(&JAVASCRIPT_PHRASE) && !self.lines.iter().any(is_fact))
            || (self.text_bytes == 0
                && texts.any(|text| contains_unquoted_phrase(&normalize_text(text), &JAVASCRIPT_PHRASE)))
    }

    /// A cookie policy has the same topics, but its buttons are in banners and menus that were removed as boilerplate.
    fn is_consent_prompt(&self) -> bool {
        let is_in_boilerplate = |index: usize| {
            let mut ancestors = self.dom.iter_self_and_ancestors(index).take(12).map(|ancestor| &self.dom[ancestor]);
            ancestors.any(|node| {
                node.is_removed && (node.stats.text_bytes > 60 || matches!(node.tag, "nav" | "header" | "footer"))
            })
        };
        let has_button = self.visible_nodes.iter().any(|&index| {
            (consent::is_accept_control(self.dom, index)
                || (self.text_bytes < MAX_BRIEF_PROMPT_BYTES && consent::is_button(&self.dom[index])))
                && (self.text_bytes == 0 || !is_in_boilerplate(index))
        });
        let topic_bytes: usize = self.lines.iter().filter(|line| consent::has_any_topic(line)).map(String::len).sum();
        let text = if self.text_bytes == 0 { &self.snippets } else { &self.lines }.join(" ");
        has_button && topic_bytes * 3 >= self.text_bytes * 2 && consent::is_consent_request(&text)
    }
}
