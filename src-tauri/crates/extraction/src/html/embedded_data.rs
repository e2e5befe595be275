//! Recovers the text of a page that scripts would render from the JSON that is embedded in it.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

/// The properties that hold content in schema.org and in content management systems. Others hold labels and settings.
const CONTENT_PROPERTIES: [&str; 9] =
    ["articleBody", "reviewBody", "body", "bodyHtml", "content", "contentHtml", "html", "text", "rendered"];
const MIN_STRING_BYTES: usize = 40;
/// With less text, the data is a summary or a message of the user interface.
const MIN_CONTENT_BYTES: usize = 150;

static JSON_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?is)<script[^<>]*type=["']?application/(?:ld\+)?json[^<>]*>(.*?)</script"#)
        .expect("JSON_SCRIPT is a valid regex")
});
static BLOCK_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("<(?:p|div|h[1-6]|li|br|table)[ />]").expect("BLOCK_TAG is a valid regex"));

/// Returns the content in the JSON scripts of `markup` as an HTML fragment, or `None` if there is too little.
pub fn build_fragment(markup: &str) -> Option<String> {
    let scripts = JSON_SCRIPT.captures_iter(markup).filter_map(|script| serde_json::from_str(&script[1]).ok());
    let scripts: Vec<Value> = scripts.collect();
    let mut strings = Vec::new();
    for script in &scripts {
        collect_content(script, false, &mut strings);
    }
    let fragment = strings.into_iter().unique().map(to_markup).join("");
    (fragment.len() >= MIN_CONTENT_BYTES).then_some(fragment)
}

/// The JSON parser limits the depth of `value`.
fn collect_content<'a>(value: &'a Value, is_content: bool, strings: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_content && text.len() >= MIN_STRING_BYTES && !text.starts_with(['{', '[']) => {
            strings.push(text);
        }
        Value::Array(items) => items.iter().for_each(|item| collect_content(item, is_content, strings)),
        Value::Object(properties) => {
            for (name, value) in properties {
                let lowercase_name = name.to_ascii_lowercase();
                if !["i18n", "translation", "messages", "cookie", "consent"].iter().any(|w| lowercase_name.contains(w))
                {
                    collect_content(value, CONTENT_PROPERTIES.contains(&name.as_str()), strings);
                }
            }
        }
        _ => {}
    }
}

fn to_markup(text: &str) -> String {
    if BLOCK_TAG.is_match(text) {
        format!("<div>{text}</div>")
    } else {
        format!("<p>{}</p>", text.replace('<', "&lt;").replace('\n', "<br>"))
    }
}
