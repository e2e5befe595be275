//! Writes an e-mail of either format to a document: its headers, its body, and then each attachment.

use std::cell::Cell;

use footnote_domain::{Document, Metadata, OmissionKind, OmissionLocation, PartKind, normalize_whitespace};

use crate::{
    ExtractError, Input,
    grid::check_text_size,
    metadata::parse_date_prefix,
    nested::{LOCAL_BASE_URL, append_document},
};

/// Counts the attachments of attached messages too.
const MAX_ATTACHMENTS: u32 = 200;
const MAX_NESTING_DEPTH: u32 = 8;
/// A smaller picture in the body is taken to be a logo or a signature.
const MIN_REPORTED_PICTURE_BYTES: usize = 20_000;

/// Parses the attachments of one file, within the limits on their count and nesting.
pub struct AttachmentParser<'a> {
    parse_file: &'a dyn Fn(Input, &AttachmentParser) -> Result<Document, ExtractError>,
    attachment_count: Cell<u32>,
    depth: Cell<u32>,
}

impl<'a> AttachmentParser<'a> {
    /// `parse_file` detects the format of an attachment and parses it in this process.
    pub fn new(parse_file: &'a dyn Fn(Input, &AttachmentParser) -> Result<Document, ExtractError>) -> Self {
        Self { parse_file, attachment_count: Cell::new(0), depth: Cell::new(0) }
    }

    pub(super) fn parse_bytes(&self, name: &str, content_type: Option<&str>, body: &[u8]) -> Option<Document> {
        let mut url = LOCAL_BASE_URL.clone();
        url.path_segments_mut().ok()?.push(name);
        (self.parse_file)(Input { body, content_type, url: &url }, self).ok()
    }

    /// Returns `None` without calling `parse` if a limit is reached.
    fn parse_within_limits(&self, parse: impl FnOnce() -> Option<Document>) -> Option<Document> {
        if self.attachment_count.get() >= MAX_ATTACHMENTS || self.depth.get() >= MAX_NESTING_DEPTH {
            return None;
        }
        self.attachment_count.update(|count| count + 1);
        self.depth.update(|depth| depth + 1);
        let document = parse();
        self.depth.update(|depth| depth - 1);
        document
    }
}

/// An absent header is empty.
pub(super) struct Headers {
    pub subject: String,
    pub from: String,
    pub to: String,
    pub cc: String,
    /// RFC 3339.
    pub date: String,
}

pub(super) struct MessageWriter<'a> {
    pub document: Document,
    parser: &'a AttachmentParser<'a>,
    attachment_count: u32,
}

impl<'a> MessageWriter<'a> {
    pub fn new(headers: Headers, parser: &'a AttachmentParser<'a>) -> Self {
        let Headers { subject, from, to, cc, date } = headers;
        let to_optional = |text: &str| Some(normalize_whitespace(text)).filter(|text| !text.is_empty());
        let mut document = Document::default();
        document.push_part(PartKind::Heading, &normalize_whitespace(&subject));
        for (name, value) in [("From", &from), ("To", &to), ("Cc", &cc), ("Date", &date.replace('T', " "))] {
            if let Some(value) = to_optional(value) {
                document.push_part(PartKind::Paragraph, &format!("{name}: {value}"));
            }
        }
        document.metadata = Metadata {
            title: to_optional(&subject),
            author: to_optional(&from),
            published: parse_date_prefix(&date),
            ..Metadata::default()
        };
        Self { document, parser, attachment_count: 0 }
    }

    pub fn write_body(&mut self, body: Document) {
        append_document(&mut self.document, body, None);
    }

    pub fn report_inline_picture(&mut self, size_bytes: usize) {
        if size_bytes >= MIN_REPORTED_PICTURE_BYTES {
            self.document.add_omission(OmissionKind::Image, None);
        }
    }

    /// `parse` returns `None` if the attachment cannot be read, which is then reported as an omission.
    pub fn write_attachment(&mut self, name: &str, parse: impl FnOnce() -> Option<Document>) {
        self.attachment_count += 1;
        let location = Some(OmissionLocation::Attachment(self.attachment_count));
        let heading = normalize_whitespace(&format!("Attachment {}: {name}", self.attachment_count));
        self.document.push_part(PartKind::Heading, heading.trim_end_matches(':'));
        let attachment = self.parser.parse_within_limits(parse);
        match attachment.filter(|attachment| check_text_size(self.document.text.len() + attachment.text.len()).is_ok())
        {
            Some(mut attachment) => {
                // An attached message was read, even if one of its own attachments was not.
                let omissions = std::mem::take(&mut attachment.omissions);
                for omission in omissions {
                    let is_attachment = omission.kind == OmissionKind::Attachment;
                    attachment
                        .add_omission(if is_attachment { OmissionKind::EmbeddedObject } else { omission.kind }, None);
                }
                append_document(&mut self.document, attachment, location);
            }
            None => self.document.add_omission(OmissionKind::Attachment, location),
        }
    }
}

pub(super) fn format_address(name: &str, address: &str) -> String {
    if name.is_empty() || address.is_empty() || name == address {
        (if name.is_empty() { address } else { name }).into()
    } else {
        format!("{name} <{address}>")
    }
}
