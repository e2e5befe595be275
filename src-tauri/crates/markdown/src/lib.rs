//! Converts model-written Markdown to the answer tree, with resolved citations, and back. Makes no network requests.

mod escaping;
mod formula;
mod markers;
mod mathml;
mod normalize;
mod parse;
mod render;
mod urls;

pub use mathml::convert_latex;
pub use normalize::{normalize_answer, remove_claims};
pub use parse::{SourceResolver, parse_markdown};
pub use render::{render_markdown, render_markdown_with};
pub use urls::{find_urls, is_same_page, parse_url};
