//! Lenient accessors for the JSON responses of search engines, in which any field may be absent or null.

use footnote_domain::normalize_whitespace;
use serde_json::Value;

pub fn parse_json(body: &str) -> Option<Value> {
    serde_json::from_str(body).ok()
}

pub fn get_str_or_empty(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The string in `value` with its whitespace normalized. `None` if it is blank or not a string.
pub fn extract_text(value: &Value) -> Option<String> {
    let text = normalize_whitespace(value.as_str()?);
    (!text.is_empty()).then_some(text)
}

/// Yields nothing if `value` is not an array.
pub fn iterate_array(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
