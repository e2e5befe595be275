//! Removes from a JSON export where the user's files are. A file keeps its name from the attachment down.

use std::{cmp::Reverse, collections::BTreeSet};

use footnote_domain::{Attachment, LogEntry, list_attachments};
use serde_json::Value;
use url::Url;

const FILE_URL_PREFIX: &str = "file://";
/// Stands for a directory in a path.
const DIRECTORY_PLACEHOLDER: &str = "~";

/// One spelling of a local directory, without a trailing separator.
struct Replacement {
    pattern: String,
    substitute: String,
}

/// Replaces, in every string of `export`, the directory around each attachment of `log` and each other file that
/// `export` refers to, and the home directory. URLs stay valid and distinct, so that the export can be replayed.
pub fn redact_local_paths(export: &mut Value, log: &[LogEntry]) {
    let attached_urls: Vec<&Url> = list_attachments(log)
        .filter_map(|attachment| match attachment {
            Attachment::Path { url } => Some(url),
            Attachment::Pasted { .. } | Attachment::Guide => None,
        })
        .collect();
    let is_attached = |url: &Url| {
        let is_inside = |root: &&Url| {
            url.as_str().strip_prefix(root.as_str().trim_end_matches('/')).is_some_and(|rest| rest.starts_with('/'))
        };
        attached_urls.iter().any(is_inside)
    };
    let mut directory_urls: BTreeSet<Url> = attached_urls.iter().copied().filter_map(get_parent_url).collect();
    visit_strings(export, "", &mut |_, text| {
        let file_url = text.starts_with(FILE_URL_PREFIX).then(|| Url::parse(text).ok()).flatten();
        directory_urls.extend(file_url.filter(|url| !is_attached(url)).as_ref().and_then(get_parent_url));
    });
    directory_urls.extend(dirs::home_dir().and_then(|path| Url::from_file_path(path).ok()));

    let mut replacements: Vec<Replacement> = (1..).zip(&directory_urls).flat_map(list_replacements).collect();
    replacements.sort_by_key(|replacement| Reverse(replacement.pattern.len()));
    for (key, value) in export.as_object_mut().into_iter().flatten() {
        // Spans are byte offsets into the text of a snapshot, and replay compares the quotations from it.
        let has_snapshots = key == "copies";
        visit_strings(value, "", &mut |field_name, text| {
            let should_keep_length = field_name == "quote" || has_snapshots && field_name == "text";
            for replacement in &replacements {
                replace_directory(text, replacement, should_keep_length);
            }
        });
    }
}

/// The result has no trailing slash.
fn get_parent_url(url: &Url) -> Option<Url> {
    let mut parent_url = url.clone();
    parent_url.set_query(None);
    parent_url.set_fragment(None);
    parent_url.path_segments_mut().ok()?.pop_if_empty().pop();
    Some(parent_url)
}

/// Returns the directory as a URL, as a path, and as a path inside a JSON string, unless it is the root.
fn list_replacements((number, directory_url): (u32, &Url)) -> Vec<Replacement> {
    if directory_url.path() == "/" {
        return Vec::new();
    }
    let mut replacements =
        vec![Replacement { pattern: directory_url.to_string(), substitute: format!("{FILE_URL_PREFIX}/~{number}") }];
    if let Ok(path) = directory_url.to_file_path() {
        let path = path.display().to_string();
        let spellings = BTreeSet::from([path.replace('\\', r"\\"), path.replace('\\', "/"), path]);
        replacements.extend(
            spellings.into_iter().map(|pattern| Replacement { pattern, substitute: DIRECTORY_PLACEHOLDER.into() }),
        );
    }
    replacements
}

/// Skips an occurrence inside a longer name or path, such as `/home` in `https://a.example/home` and `/homework`.
fn replace_directory(text: &mut String, Replacement { pattern, substitute }: &Replacement, should_keep_length: bool) {
    if !text.contains(pattern.as_str()) {
        return;
    }
    let is_name_character = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    let mut redacted_text = String::new();
    let mut copied_offset = 0;
    for (offset, _) in text.match_indices(pattern.as_str()) {
        let end_offset = offset + pattern.len();
        if text[..offset].ends_with(is_name_character) || text[end_offset..].starts_with(is_name_character) {
            continue;
        }
        redacted_text += &text[copied_offset..offset];
        redacted_text +=
            &if should_keep_length { DIRECTORY_PLACEHOLDER.repeat(pattern.len()) } else { substitute.clone() };
        copied_offset = end_offset;
    }
    *text = redacted_text + &text[copied_offset..];
}

/// Calls `visitor` on each string in `value`, with the name of the innermost field that holds it.
fn visit_strings(value: &mut Value, field_name: &str, visitor: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => visitor(field_name, text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_strings(item, field_name, visitor)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| visit_strings(field, name, visitor)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn replaces_directories_but_not_similar_text() {
        let mut export = json!({
            "turns": ["file:///srv/a%20b/x.pdf", "file:///srv/c/x.pdf", "Read /srv/a b/x.pdf", "https://a.example/srv/c /srv/cd"],
            "copies": { "text": "See /srv/c/x.pdf" },
        });
        redact_local_paths(&mut export, &[]);
        let texts = export["turns"].as_array().unwrap();
        assert_ne!(texts[0], texts[1]);
        assert!(texts[..2].iter().all(|url| url.as_str().unwrap().starts_with("file:///~")), "{texts:?}");
        assert_eq!(texts[2..], ["Read ~/x.pdf", "https://a.example/srv/c /srv/cd"]);
        assert_eq!(export["copies"]["text"], "See ~~~~~~/x.pdf");
    }
}
