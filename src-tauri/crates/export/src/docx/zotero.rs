//! The field instructions and document properties with which Zotero's word processor plugin takes over the citations.

use footnote_domain::{CitationStyle, ContentHash, to_plain_text};
use serde_json::{Value, json};

use crate::{
    citation_styles::get_style_id,
    report::{Bibliography, CitedItem},
};

pub const BIBLIOGRAPHY_INSTRUCTION: &str =
    r#"ADDIN ZOTERO_BIBL {"uncited":[],"omitted":[],"custom":[]} CSL_BIBLIOGRAPHY"#;
const CITATION_SCHEMA_URL: &str = "https://github.com/citation-style-language/schema/raw/master/csl-citation.json";
/// Word's limit for a custom property.
const MAX_PROPERTY_BYTES: usize = 255;
const ITEM_KEY_LENGTH: usize = 8;

/// `citation_number` starts at 1. Zotero reports a citation as edited unless `plainCitation` equals the field's text.
pub fn format_citation_instruction(bibliography: &Bibliography, citation_number: u32) -> String {
    let citation = &bibliography.citations[citation_number as usize - 1];
    let text = to_plain_text(&citation.content);
    let items: Vec<Value> = citation.items.iter().map(|item| build_item(bibliography, item)).collect();
    let field = json!({
        "citationID": format!("footnote{citation_number}"),
        "properties": { "formattedCitation": text, "plainCitation": text, "noteIndex": 0 },
        "citationItems": items,
        "schema": CITATION_SCHEMA_URL,
    });
    format!("ADDIN ZOTERO_ITEM CSL_CITATION {field}")
}

/// The URI is in no library, so Zotero uses `itemData`. It derives from that data, so that it stays distinct when text
/// from two exports is pasted into one document.
fn build_item(bibliography: &Bibliography, CitedItem { source_number, pages }: &CitedItem) -> Value {
    let item_data = &bibliography.csl_items[source_number];
    let key = ContentHash::from_parts(&[item_data.to_string().as_bytes()]).to_string().to_uppercase();
    let uri = format!("http://zotero.org/users/local/footnote/items/{}", &key[..ITEM_KEY_LENGTH]);
    let mut item = json!({ "id": item_data["id"], "uris": [uri], "itemData": item_data });
    if let Some(pages) = pages {
        item["locator"] = json!(pages);
        item["label"] = json!("page");
    }
    item
}

/// Returns the names and values of the custom properties that select `style`.
pub fn list_preference_properties(style: CitationStyle) -> Vec<(String, String)> {
    let preferences = format!(
        r#"<data data-version="3" zotero-version="7.0"><session id="footnote"/><style id="{}" locale="en-US" hasBibliography="1" bibliographyStyleHasBeenSet="1"/><prefs><pref name="fieldType" value="Field"/></prefs></data>"#,
        get_style_id(style)
    );
    let chunks =
        preferences.as_bytes().chunks(MAX_PROPERTY_BYTES).map(|chunk| String::from_utf8_lossy(chunk).into_owned());
    (1..).map(|number| format!("ZOTERO_PREF_{number}")).zip(chunks).collect()
}
