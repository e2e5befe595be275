//! Infers the role of an element from the words in its `class` and `id` attributes.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

/// In ascending order of precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    None,
    /// Boilerplate if the element is small. The same words are also used for content.
    Detail,
    /// Boilerplate, or a layout wrapper that can also contain the content.
    Layout,
    Comments,
    Boilerplate,
}

const DETAIL_WORDS: &str = "author byline meta metadata dateline timestamp postmeta caption credit credits tags tag \
    categories toolbar tools actions buttons btn button search follow print pager more next prev previous avatar bio \
    profile date copyright disclaimer disclosure feedback vote votes reactions edit editsection headerlink cta \
    overlay dropdown login signin gallery slideshow anzeige werbung bildunterschrift imagedescription skip back \
    tooltip";
const LAYOUT_WORDS: &str = "sidebar aside rail widget nav navbar navigation menu submenu megamenu topbar masthead \
    banner header ad ads advert advertisement advertising sponsor sponsored promo social subscribe subscription \
    signup modal popup drawer filter filters facet facets popular trending latest recent";
const COMMENT_WORDS: &str = "comment comments commentlist kommentar kommentare disqus respond";
const BOILERPLATE_WORDS: &str = "footer breadcrumb breadcrumbs cookie cookies consent gdpr newsletter related \
    relatedposts recommended recommendations share sharing sharedaddy sharebar shariff pagination navbox toc \
    signature noprint nocontent outbrain taboola upsell minicart postprofile";

/// The words with a hint that do not occur in the subject of a section.
#[rustfmt::skip]
const ROLE_ONLY_WORDS: [&str; 31] = [
    "author", "bio", "byline", "meta", "caption", "credit", "copyright", "disclaimer", "disclosure", "cta", "sidebar",
    "aside", "widget", "nav", "navbar", "menu", "banner", "promo", "subscribe", "signup", "modal", "popup", "footer",
    "newsletter", "comment", "commentlist", "kommentar", "disqus", "respond", "signature", "nocontent",
];

static HINTS_BY_WORD: LazyLock<FxHashMap<&str, Hint>> = LazyLock::new(|| {
    [
        (DETAIL_WORDS, Hint::Detail),
        (LAYOUT_WORDS, Hint::Layout),
        (COMMENT_WORDS, Hint::Comments),
        (BOILERPLATE_WORDS, Hint::Boilerplate),
    ]
    .into_iter()
    .flat_map(|(words, hint)| words.split_ascii_whitespace().map(move |word| (word, hint)))
    .collect()
});

/// Caches the hint of each attribute value, because a page repeats the same few classes many times.
#[derive(Default)]
pub struct ClassHints<'a>(FxHashMap<&'a str, Hint>);

impl<'a> ClassHints<'a> {
    /// The hint with the highest precedence among the space-separated names in `attribute_value`.
    pub fn get_hint(&mut self, attribute_value: &'a str) -> Hint {
        let compute_hint = || attribute_value.split_ascii_whitespace().map(classify_name).max().unwrap_or(Hint::None);
        *self.0.entry(attribute_value).or_insert_with(compute_hint)
    }
}

fn classify_name(name: &str) -> Hint {
    // Taxonomy classes (`tag-social`), modifiers (`has-sidebar`), embeds and utility classes do not name a role.
    static NON_ROLE_NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(tag|category)-|(^|-)(has|no|with)-|embed|[\[:(]").expect("NON_ROLE_NAME is a valid regex")
    });
    if NON_ROLE_NAME.is_match(name) {
        return Hint::None;
    }
    // A generated name such as `b-7f3c-ad31` contains words by chance.
    let is_hexadecimal = |part: &&str| part.contains(char::is_numeric) && part.bytes().all(|b| b.is_ascii_hexdigit());
    let words = normalize_name(&name.split(['-', '_']).filter(|part| !is_hexadecimal(part)).join("-"));
    // Page builders (Elementor, HubSpot) use "widget" and "meta" for every block of content.
    let is_page_builder_block = words.starts_with("elementor") || words.starts_with("hs ");
    let role_words = words.split(' ').filter(|word| !(is_page_builder_block && matches!(*word, "widget" | "meta")));
    role_words.filter_map(|word| HINTS_BY_WORD.get(word).copied()).max().unwrap_or(Hint::None)
}

/// Converts a camelCase, kebab-case or snake_case `name` to lowercase words separated by spaces.
fn normalize_name(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut previous_char = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous_char.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        previous_char = c;
    }
    words
}

/// Whether each word of `attribute_value` that has a hint can name a subject too, as in `market-share`.
pub fn can_name_subject(attribute_value: &str) -> bool {
    let names = attribute_value.split_ascii_whitespace().filter(|name| classify_name(name) != Hint::None);
    names.map(normalize_name).all(|words| !words.split(' ').any(|word| ROLE_ONLY_WORDS.contains(&word)))
}
