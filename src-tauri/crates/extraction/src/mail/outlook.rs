//! Reads Outlook messages (.msg), which are compound files with a stream for each property. The property IDs are those
//! of [MS-OXPROPS].

use std::{
    cell::RefCell,
    io::{Cursor, Read},
    path::{Path, PathBuf},
};

use cfb::CompoundFile;
use encoding_rs::Encoding;
use footnote_domain::{Document, OmissionKind};
use itertools::Itertools;
use jiff::Timestamp;

use super::{
    compressed_rtf::decompress_rtf,
    writer::{AttachmentParser, Headers, MessageWriter, format_address},
};
use crate::{
    ExtractError, Input,
    decode::{decode_bytes, decode_html},
    html,
    nested::LOCAL_BASE_URL,
    parse_plain_text, rtf,
};

const SUBJECT: u16 = 0x0037;
const SUBMIT_TIME: u16 = 0x0039;
const RECIPIENT_TYPE: u16 = 0x0C15;
const SENDER_NAME: u16 = 0x0C1A;
/// The SMTP address, and then an address that may be an Exchange directory path.
const SENDER_ADDRESSES: [u16; 2] = [0x5D01, 0x0C1F];
const RECIPIENT_ADDRESSES: [u16; 2] = [0x39FE, 0x3003];
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ATTACHMENT_DATA: u16 = 0x3701;
/// The long file name, the short file name and the display name.
const ATTACHMENT_NAMES: [u16; 3] = [0x3707, 0x3704, DISPLAY_NAME];
const CONTENT_ID: u16 = 0x3712;
const INTERNET_CODE_PAGE: u16 = 0x3FDE;
const MESSAGE_CODE_PAGE: u16 = 0x3FFD;

const OBJECT_TYPE: u16 = 0x000D;
const ANSI_STRING_TYPE: u16 = 0x001E;
const UNICODE_STRING_TYPE: u16 = 0x001F;
const BINARY_TYPE: u16 = 0x0102;
const TO_RECIPIENT: u64 = 1;
const CC_RECIPIENT: u64 = 2;

const PROPERTY_STREAM: &str = "__properties_version1.0";
const PROPERTY_ENTRY_BYTES: usize = 16;
const FILETIME_TICKS_PER_SECOND: u64 = 10_000_000;
const FILETIME_SECONDS_BEFORE_1970: i64 = 11_644_473_600;

type File<'a> = RefCell<CompoundFile<Cursor<&'a [u8]>>>;

/// A message, a recipient or an attachment.
struct Storage<'a, 'body> {
    file: &'a File<'body>,
    path: PathBuf,
    /// The encoding of ANSI strings, if the message declares one.
    encoding: Option<&'static Encoding>,
}

pub fn read_outlook_message(
    file: CompoundFile<Cursor<&[u8]>>,
    parser: &AttachmentParser,
) -> Result<Document, ExtractError> {
    read_message(Storage { file: &RefCell::new(file), path: "/".into(), encoding: None }, parser)
}

fn read_message(mut message: Storage, parser: &AttachmentParser) -> Result<Document, ExtractError> {
    message.encoding = message.read_encoding(MESSAGE_CODE_PAGE);
    let recipients = message.list_children("__recip_version1.0_");
    let format_recipients = |recipient_type| {
        let recipients = recipients.iter().filter(|recipient| {
            recipient.read_number(RECIPIENT_TYPE).map_or(TO_RECIPIENT, |value| value & 0xFF) == recipient_type
        });
        recipients.map(|recipient| recipient.format_person(DISPLAY_NAME, RECIPIENT_ADDRESSES)).join(", ")
    };
    let headers = Headers {
        subject: message.read_string(SUBJECT).unwrap_or_default(),
        from: message.format_person(SENDER_NAME, SENDER_ADDRESSES),
        to: format_recipients(TO_RECIPIENT),
        cc: format_recipients(CC_RECIPIENT),
        date: message.read_number(SUBMIT_TIME).and_then(format_filetime).unwrap_or_default(),
    };
    let mut writer = MessageWriter::new(headers, parser);
    writer.write_body(read_body(&message)?);
    for attachment in message.list_children("__attach_version1.0_") {
        let name = ATTACHMENT_NAMES.iter().find_map(|id| attachment.read_string(*id)).unwrap_or_default();
        match attachment.read_property(ATTACHMENT_DATA, BINARY_TYPE) {
            Some(data) if infer::is_image(&data) && attachment.read_string(CONTENT_ID).is_some() => {
                writer.report_inline_picture(data.len());
            }
            Some(data) => writer.write_attachment(&name, || parser.parse_bytes(&name, None, &data)),
            None => writer.write_attachment(&name, || {
                let nested = attachment.open_child(&format_stream_name(ATTACHMENT_DATA, OBJECT_TYPE));
                let is_message = nested.file.borrow().exists(nested.path.join(PROPERTY_STREAM));
                is_message.then(|| read_message(nested, parser).ok())?
            }),
        }
    }
    Ok(writer.document)
}

/// Prefers the formatted bodies, because they keep the columns of tables.
fn read_body(message: &Storage) -> Result<Document, ExtractError> {
    let decode_markup = |body: Vec<u8>| {
        let content_type =
            message.read_encoding(INTERNET_CODE_PAGE).map(|encoding| format!("text/html; charset={}", encoding.name()));
        decode_html(Input { body: &body, content_type: content_type.as_deref(), url: &LOCAL_BASE_URL }).into_owned()
    };
    if let Some(markup) =
        message.read_property(HTML_BODY, BINARY_TYPE).map(decode_markup).or_else(|| message.read_string(HTML_BODY))
    {
        return html::extract_fragment(&markup, &LOCAL_BASE_URL);
    }
    let rtf_body = message.read_property(RTF_BODY, BINARY_TYPE).map(|compressed| decompress_rtf(&compressed));
    if let Some(Some(rtf_body)) = &rtf_body {
        return rtf::read_rtf(rtf_body);
    }
    let plain_body = message.read_string(PLAIN_BODY);
    let mut document = parse_plain_text(plain_body.as_deref().unwrap_or_default().replace("\r\n", "\n").trim());
    if plain_body.is_none() && rtf_body.is_some() {
        document.add_omission(OmissionKind::DamagedPart, None);
    }
    Ok(document)
}

impl Storage<'_, '_> {
    fn open_child(&self, name: &str) -> Self {
        Self { path: self.path.join(name), ..*self }
    }

    /// Returns the children whose name starts with `prefix`, in the order of their numbers.
    fn list_children(&self, prefix: &str) -> Vec<Self> {
        let file = self.file.borrow();
        let names = file.read_storage(&self.path).into_iter().flatten().map(|entry| entry.name().to_owned());
        names.filter(|name| name.starts_with(prefix)).sorted().map(|name| self.open_child(&name)).collect()
    }

    fn read_stream(&self, name: impl AsRef<Path>) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.borrow_mut().open_stream(self.path.join(name)).ok()?.read_to_end(&mut bytes).ok()?;
        Some(bytes).filter(|bytes| !bytes.is_empty())
    }

    fn read_property(&self, id: u16, value_type: u16) -> Option<Vec<u8>> {
        self.read_stream(format_stream_name(id, value_type))
    }

    fn read_string(&self, id: u16) -> Option<String> {
        let text = match (self.read_property(id, UNICODE_STRING_TYPE), self.encoding) {
            (Some(bytes), _) => String::from_utf16le_lossy(&bytes),
            (None, Some(encoding)) => encoding.decode(&self.read_property(id, ANSI_STRING_TYPE)?).0.into(),
            (None, None) => decode_bytes(&self.read_property(id, ANSI_STRING_TYPE)?).into(),
        };
        Some(text.trim_end_matches('\0').into())
    }

    /// Reads a fixed-length property. The entries are aligned to the end of the stream, whose header varies in length.
    fn read_number(&self, id: u16) -> Option<u64> {
        let stream = self.read_stream(PROPERTY_STREAM)?;
        let entry =
            stream.as_rchunks::<PROPERTY_ENTRY_BYTES>().1.iter().rfind(|entry| entry[2..4] == id.to_le_bytes())?;
        Some(u64::from_le_bytes(*entry.last_chunk()?))
    }

    fn read_encoding(&self, id: u16) -> Option<&'static Encoding> {
        codepage::to_encoding_no_replacement(self.read_number(id)? as u16)
    }

    fn format_person(&self, name_id: u16, address_ids: [u16; 2]) -> String {
        let address = address_ids.iter().filter_map(|id| self.read_string(*id)).find(|address| address.contains('@'));
        format_address(&self.read_string(name_id).unwrap_or_default(), &address.unwrap_or_default())
    }
}

fn format_stream_name(id: u16, value_type: u16) -> String {
    format!("__substg1.0_{id:04X}{value_type:04X}")
}

fn format_filetime(ticks: u64) -> Option<String> {
    let unix_seconds = (ticks / FILETIME_TICKS_PER_SECOND) as i64 - FILETIME_SECONDS_BEFORE_1970;
    Timestamp::from_second(unix_seconds).ok().map(|timestamp| timestamp.to_string())
}
