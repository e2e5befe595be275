//! Reads e-books (.epub): every document of the spine, in reading order.

use std::{io::Cursor, sync::LazyLock};

use footnote_domain::{Document, Metadata, OmissionKind, OmissionLocation, Publication, WorkKind};
use itertools::Itertools;
use rbook::Epub;
use regex::Regex;
use rustc_hash::FxHashSet;
use url::Url;

use crate::{
    ExtractError, FileKind, Input,
    decode::decode_html,
    grid::check_text_size,
    html,
    metadata::parse_date_prefix,
    nested::{LOCAL_BASE_URL, append_document},
};

/// An HTML parser takes `<title/>` for a start tag, and the remainder of the chapter for its content.
static EMPTY_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(a|div|iframe|p|script|span|style|sub|sup|td|textarea|th|title)(\s[^<>]*)?/>").unwrap()
});
/// Books without copy protection also encrypt their fonts.
static ENCRYPTED_CHAPTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)URI=["'][^"']*\.(x?html?|xml)["']"#).unwrap());

/// `encryption_xml` is the content of `META-INF/encryption.xml`, or empty.
pub fn read_epub(body: &[u8], encryption_xml: &str, on_progress: &dyn Fn(u32, u32)) -> Result<Document, ExtractError> {
    if ENCRYPTED_CHAPTER.is_match(encryption_xml) {
        return Err(FileKind::ProtectedEbook.into());
    }
    let book = Epub::options().skip_toc(true).read(Cursor::new(body.to_vec())).map_err(|_| ExtractError::Damaged)?;
    let style_sheets: Vec<(String, String)> = (book.manifest().styles())
        .filter_map(|resource| Some((resource.href().name().as_str().into(), resource.read_str().ok()?)))
        .collect();
    let mut document = Document::default();
    let mut seen_ids = FxHashSet::default();
    for (number, entry) in (1..).zip(book.spine().iter().filter(|entry| seen_ids.insert(entry.idref()))) {
        on_progress(0, 0);
        let location = Some(OmissionLocation::Chapter(number));
        let bytes = entry.manifest_entry().and_then(|resource| resource.read_bytes().ok());
        match bytes.ok_or(ExtractError::Damaged).and_then(|bytes| read_chapter(&bytes, &style_sheets, &LOCAL_BASE_URL))
        {
            Ok(chapter) => append_document(&mut document, chapter, location),
            Err(ExtractError::Damaged) => document.add_omission(OmissionKind::DamagedPart, location),
            Err(error) => return Err(error),
        }
        check_text_size(document.text.len())?;
    }
    let metadata = book.metadata();
    document.metadata = Metadata {
        title: metadata.title().map(|title| title.value().into()),
        author: Some(metadata.creators().map(|creator| creator.value()).join("; ")).filter(|names| !names.is_empty()),
        published: metadata.published_entry().and_then(|date| parse_date_prefix(date.value())),
        publication: Publication { kind: Some(WorkKind::Book), ..Publication::default() },
        ..Metadata::default()
    };
    Ok(document)
}

/// `style_sheets` are pairs of a file name and a source. Those that the chapter's head names are applied.
fn read_chapter(body: &[u8], style_sheets: &[(String, String)], url: &Url) -> Result<Document, ExtractError> {
    let markup = decode_html(Input { body, content_type: None, url });
    let markup = EMPTY_ELEMENT.replace_all(&markup, "<$1$2></$1>");
    let (head, remainder) = markup.split_at(markup.find("</head>").unwrap_or(0));
    let linked_sheets = style_sheets.iter().filter(|(file_name, _)| head.contains(file_name));
    let style_elements =
        linked_sheets.map(|(_, source)| format!("<style>{}</style>", source.replace('<', ""))).join("");
    html::extract_fragment(&[head, &style_elements, remainder].concat(), url)
}
