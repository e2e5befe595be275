//! Detects the format of a document. File names and content types are often wrong, so the content takes precedence.

use std::sync::LazyLock;

use infer::MatcherType;
use regex::{Regex, bytes};

use crate::{ExtractError, FileKind, Input, decode, delimited};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Html,
    Markdown,
    /// CSV, TSV and other delimiter-separated values.
    Delimited,
    Text,
    /// PDF, RTF, and the formats that are ZIP or compound files. They are parsed in a child process.
    Container,
    /// E-mail and saved pages, which are parsed in a child process too.
    Mime,
}

pub const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// The container of Office files from before 2007, and of any password-protected Office file.
pub const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// The length of the prefix that detection inspects.
const PREFIX_BYTES: usize = 8192;
/// The length of the suffix that is searched for a PDF trailer.
const PDF_TRAILER_BYTES: usize = 1024;

const EXTENSIONS: [(Format, &[&str]); 6] = [
    (Format::Html, &["html", "htm", "xhtml"]),
    (Format::Markdown, &["md", "markdown"]),
    (Format::Delimited, &["csv", "tsv"]),
    (Format::Text, &["txt", "text", "json", "xml"]),
    (
        Format::Container,
        &[
            "pdf", "docx", "doc", "rtf", "odt", "xlsx", "xlsm", "xlsb", "xls", "ods", "pptx", "ppt", "odp", "epub",
            "msg",
        ],
    ),
    (Format::Mime, &["eml", "mhtml", "mht"]),
];
/// HEIC cannot be decoded, but is listed so that a photo from a phone gets an error that says what to do.
const IMAGE_EXTENSIONS: [&str; 10] = ["jpg", "jpeg", "png", "tif", "tiff", "webp", "bmp", "gif", "heic", "heif"];

static PDF_HEADER: LazyLock<bytes::Regex> = LazyLock::new(|| bytes::Regex::new(r"%PDF-[12]\.[0-9]").unwrap());
static PDF_TRAILER: LazyLock<bytes::Regex> =
    LazyLock::new(|| bytes::Regex::new(r"(?-u)startxref\s+\d+\s+%%EOF").unwrap());
static FIRST_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?is)\A(?:\s|<\?[^>]*>|<!--.*?-->)*<(?:!doctype\s+)?([a-z0-9:]+)").unwrap());
/// The header lines at the start of a message, after the separator line of a mailbox if there is one.
static HEADER_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A\s*(?:From .*\n)?[A-Za-z][A-Za-z0-9_-]*:.*\n(?:(?:[!-9;-~]+:|[ \t]).*\n)*").unwrap()
});
static MIME_HEADER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)^(?:mime-version|message-id|received: from|return-path)\b").unwrap());

pub fn detect_format(input: Input) -> Result<Format, ExtractError> {
    let body = input.body;
    if body.is_empty() {
        return Err(ExtractError::Empty);
    }
    if body.starts_with(ZIP_SIGNATURE) || body.starts_with(COMPOUND_FILE_SIGNATURE) || is_pdf(body) || is_rtf(body) {
        return Ok(Format::Container);
    }
    let prefix = decode::decode_for_sniffing(&body[..body.len().min(PREFIX_BYTES)]);
    // Failed copies and old programs pad text files with NUL bytes.
    let unpadded_prefix = prefix.trim_end_matches('\0');
    let control_count = unpadded_prefix.chars().filter(|c| matches!(c, '\0'..='\x08' | '\x0e'..='\x19')).count();
    // A signature alone is not sufficient: the text "BMW" starts with the signature of a bitmap.
    if (control_count > 0 || prefix.starts_with(char::REPLACEMENT_CHARACTER))
        && let Some(kind) = detect_kind_by_signature(body)
    {
        return Err(kind.into());
    }
    let is_all_nul = !prefix.is_empty() && unpadded_prefix.is_empty();
    if is_all_nul || control_count > 2 + prefix.len() / 50 {
        return Err(match find_declared_format(input) {
            Some(Format::Container) => ExtractError::Damaged,
            _ => FileKind::Unknown.into(),
        });
    }
    detect_text_format(&prefix, input)
}

pub fn is_rtf(body: &[u8]) -> bool {
    body.trim_prefix(UTF8_BOM).trim_ascii_start().starts_with(b"{\\rtf")
}

pub fn is_pdf(body: &[u8]) -> bool {
    if body.trim_ascii_start().starts_with(b"%PDF") {
        return true;
    }
    // Some servers emit warnings before the header. A text that only mentions the header has no trailer.
    PDF_HEADER.is_match(&body[..body.len().min(PREFIX_BYTES)])
        && PDF_TRAILER.is_match(&body[body.len().saturating_sub(PDF_TRAILER_BYTES)..])
}

/// Whether `body` is a PDF itself, rather than a container that stores one uncompressed.
pub fn is_pdf_file(body: &[u8]) -> bool {
    is_pdf(body) && !body.starts_with(ZIP_SIGNATURE) && !body.starts_with(COMPOUND_FILE_SIGNATURE) && !is_rtf(body)
}

/// The name of the format of an image, such as `HEIC`. SVG is the only one that is detected without a magic number.
pub fn find_image_format_name(body: &[u8]) -> String {
    let file_type = infer::get(body).filter(|file_type| file_type.matcher_type() != MatcherType::Text);
    file_type.map_or("svg", |file_type| file_type.extension()).replace("heif", "heic").to_uppercase()
}

/// Identifies an unsupported binary format by its magic number.
fn detect_kind_by_signature(body: &[u8]) -> Option<FileKind> {
    let file_type = infer::get(body)?;
    Some(match file_type.matcher_type() {
        MatcherType::Image => FileKind::Image,
        MatcherType::Audio => FileKind::Audio,
        MatcherType::Video => FileKind::Video,
        MatcherType::App => FileKind::Executable,
        MatcherType::Font => FileKind::Font,
        MatcherType::Book => FileKind::Ebook,
        MatcherType::Archive => match file_type.extension() {
            "sqlite" => FileKind::Database,
            "dcm" | "ps" => FileKind::Image,
            _ => FileKind::Archive,
        },
        _ => return None,
    })
}

fn detect_text_format(prefix: &str, input: Input) -> Result<Format, ExtractError> {
    if is_mime_message(prefix, find_declared_format(input)) {
        return Ok(Format::Mime);
    }
    let first_tag = FIRST_TAG.captures(prefix).map(|captures| captures[1].to_lowercase());
    Ok(match (first_tag.as_deref(), find_declared_format(input)) {
        (Some("html" | "head" | "body"), _) => Format::Html,
        // Markdown often starts with an HTML tag.
        (_, Some(Format::Markdown)) => Format::Markdown,
        (_, Some(Format::Html)) if input.body.contains(&b'<') => Format::Html,
        (Some("svg"), _) => return Err(FileKind::Image.into()),
        (None, _) if delimited::is_table(prefix) => Format::Delimited,
        (_, Some(Format::Text)) => Format::Text,
        (Some("table" | "div" | "p" | "h1" | "meta" | "title" | "style" | "script" | "article"), _) => Format::Html,
        (None, Some(Format::Delimited)) => Format::Delimited,
        // Many programs export tab-separated text with Excel's extension.
        (None, _) if input.url.path().to_lowercase().ends_with(".xls") => Format::Delimited,
        _ => Format::Text,
    })
}

/// A memo can start with "From:" and "Subject:" too, so an undeclared message needs a header that only programs write.
fn is_mime_message(prefix: &str, declared_format: Option<Format>) -> bool {
    let prefix = prefix.replace("\r\n", "\n").replace('\r', "\n");
    let Some(headers) = HEADER_BLOCK.find(&prefix) else { return false };
    declared_format == Some(Format::Mime) || MIME_HEADER.is_match(headers.as_str())
}

/// The format according to the content type, or to the file extension if the content type is not specific.
fn find_declared_format(input: Input) -> Option<Format> {
    let media_type = input.content_type.and_then(|header| header.split(';').next()).unwrap_or_default().to_lowercase();
    let contains_any = |keywords: &[&str]| keywords.iter().any(|keyword| media_type.contains(keyword));
    if contains_any(&["rfc822", "multipart/related", "mimearchive"]) {
        Some(Format::Mime)
    } else if contains_any(&["html"]) {
        Some(Format::Html)
    } else if contains_any(&["markdown"]) {
        Some(Format::Markdown)
    } else if contains_any(&["csv", "separated-values"]) {
        Some(Format::Delimited)
    } else {
        find_format_by_extension(input.url.path())
            .or(contains_any(&["pdf", "officedocument"]).then_some(Format::Container))
    }
}

fn find_format_by_extension(file_name: &str) -> Option<Format> {
    let extension = file_name.rsplit_once('.')?.1.to_lowercase();
    EXTENSIONS.iter().find(|(_, extensions)| extensions.contains(&extension.as_str())).map(|(format, _)| *format)
}

/// Whether `file_name` has the extension of a format whose extracted text is about as large as the file.
pub fn has_plain_text_extension(file_name: &str) -> bool {
    matches!(find_format_by_extension(file_name), Some(Format::Markdown | Format::Delimited | Format::Text))
}

/// Whether `file_name` has the extension of a supported format. Such files are extracted from an attached directory,
/// and are safe to open on a click.
pub fn has_document_extension(file_name: &str) -> bool {
    // Office creates a lock file named `~$<name>` next to each open document.
    let is_image =
        file_name.rsplit_once('.').is_some_and(|(_, extension)| IMAGE_EXTENSIONS.contains(&&*extension.to_lowercase()));
    (is_image || find_format_by_extension(file_name).is_some()) && !file_name.starts_with("~$")
}
