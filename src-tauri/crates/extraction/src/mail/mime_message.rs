//! Reads a MIME message: an e-mail (.eml) or a saved web page (.mhtml).

use std::borrow::Cow;

use encoding_rs::Encoding;
use footnote_domain::{Document, OmissionKind};
use itertools::Itertools;
use mail_parser::{AddressList, MessageParser, MessagePart, MessageRef, PartKind};

use super::writer::{AttachmentParser, Headers, MessageWriter, format_address};
use crate::{
    ExtractError, Input,
    decode::{decode_bytes, decode_html},
    html,
    nested::LOCAL_BASE_URL,
    parse_plain_text,
};

pub fn read_mime_message(body: &[u8], parser: &AttachmentParser) -> Result<Document, ExtractError> {
    // A text editor can add a byte order mark, convert the whole file to UTF-16, or end its lines with CR only.
    let is_converted = Encoding::for_bom(body).is_some() || !body.contains(&b'\n');
    let text = is_converted.then(|| decode_bytes(body).replace("\r\n", "\n").replace('\r', "\n"));
    let body = text.as_ref().map_or(body, |text| text.as_bytes()).trim_ascii_start();
    let message = MessageParser::new().parse(body).ok_or(ExtractError::Damaged)?;
    let root = message.root();
    let first_page = root.parts().find(|part| matches!(part.kind(), PartKind::Html));
    match first_page.filter(|page| page.content_location().is_some() && root.to().is_none()) {
        Some(page) => read_saved_page(root, page),
        None => read_message(root, parser),
    }
}

fn read_saved_page(archive: MessageRef, page: MessagePart) -> Result<Document, ExtractError> {
    let url = page.content_location().and_then(|location| location.parse().ok());
    let mut markup = decode_part(page).into_owned();
    // Browsers move every style sheet to a part of its own, and without them hidden text would be read.
    for style_sheet in archive.parts().filter(|part| part.is_content_type("text", "css")) {
        markup += &format!("<style>{}</style>", decode_part(style_sheet).replace('<', " "));
    }
    html::extract_page(&markup, url.as_ref().unwrap_or(&LOCAL_BASE_URL))
}

fn read_message(message: MessageRef, parser: &AttachmentParser) -> Result<Document, ExtractError> {
    let headers = Headers {
        subject: message.subject().unwrap_or_default().into(),
        from: format_addresses(message.from()),
        to: format_addresses(message.to()),
        cc: format_addresses(message.cc()),
        date: message.date().map_or_default(|date| date.to_rfc3339()),
    };
    let mut writer = MessageWriter::new(headers, parser);
    // The HTML alternative is preferred, because it keeps the columns of tables.
    for part in message.html_body() {
        match part.kind() {
            PartKind::Html => writer.write_body(html::extract_fragment(&decode_part(part), &LOCAL_BASE_URL)?),
            PartKind::Text => writer.write_body(parse_plain_text(decode_part(part).replace("\r\n", "\n").trim())),
            _ => {}
        }
    }
    for part in message.attachments().filter(|part| !is_signature(*part)) {
        let name = part.attachment_name().unwrap_or_default();
        let is_picture = part.content_type().is_some_and(|content_type| content_type.ctype() == "image");
        if is_picture
            && part.content_id().is_some()
            && !part.content_disposition().is_some_and(|value| value.is_attachment())
        {
            writer.report_inline_picture(part.decoded_len());
        } else if let Some(attached_message) = part.nested() {
            writer.write_attachment(name, || read_message(attached_message, parser).ok());
        } else if !(part.is_text() && part.in_html_body()) {
            writer.write_attachment(name, || {
                parser.parse_bytes(name, format_content_type(part).as_deref(), &part.decoded())
            });
        }
    }
    if message.parts().any(|part| part.is_multipart() && part.flags().contains(mail_parser::PartFlags::UNTERMINATED)) {
        writer.document.add_omission(OmissionKind::DamagedPart, None);
    }
    Ok(writer.document)
}

/// Detects the encoding of a part that declares none.
fn decode_part(part: MessagePart<'_>) -> Cow<'_, str> {
    let has_charset = part.content_type().is_some_and(|content_type| content_type.has_attribute("charset"));
    part.text().filter(|_| has_charset).unwrap_or_else(|| {
        decode_html(Input { body: &part.decoded(), content_type: None, url: &LOCAL_BASE_URL }).into_owned().into()
    })
}

fn format_content_type(part: MessagePart) -> Option<String> {
    let content_type = part.content_type()?;
    let charset = content_type.attribute("charset").map_or_default(|charset| format!("; charset={charset}"));
    Some(format!("{}/{}{charset}", content_type.ctype(), content_type.subtype()?))
}

fn is_signature(part: MessagePart) -> bool {
    part.content_type()
        .and_then(|content_type| content_type.subtype())
        .is_some_and(|subtype| subtype.ends_with("-signature"))
}

fn format_addresses(addresses: Option<AddressList>) -> String {
    let mailboxes = addresses.into_iter().flat_map(|addresses| addresses.mailboxes());
    mailboxes
        .map(|mailbox| format_address(mailbox.name().unwrap_or_default(), mailbox.address().unwrap_or_default()))
        .join(", ")
}
