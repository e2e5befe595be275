//! Decodes bytes to text.
//!
//! The encoding comes from the first of: a byte order mark, the `Content-Type` header, a declaration in the page, and
//! statistical detection.

use std::{borrow::Cow, sync::LazyLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::bytes::Regex;

use crate::Input;

const DETECTION_SAMPLE_BYTES: usize = 200_000;
const UTF16_SAMPLE_CODE_UNITS: usize = 200;

static CHARSET_DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#).unwrap());

pub fn decode_html(input: Input<'_>) -> Cow<'_, str> {
    decode_with_encoding(input.body, parse_header_encoding(input).or_else(|| find_declared_encoding(input.body)))
}

/// Decodes any format other than HTML. A `<meta>` tag in such a file is content, not a declaration.
pub fn decode_text(input: Input<'_>) -> Cow<'_, str> {
    decode_with_encoding(input.body, parse_header_encoding(input))
}

/// Decodes a file that has no declared encoding.
pub fn decode_bytes(bytes: &[u8]) -> Cow<'_, str> {
    decode_with_encoding(bytes, None)
}

/// Decodes without statistical detection. This is sufficient for format detection, where only ASCII matters.
pub fn decode_for_sniffing(bytes: &[u8]) -> Cow<'_, str> {
    decode_with_encoding(bytes, Some(UTF_8))
}

fn parse_header_encoding(input: Input) -> Option<&'static Encoding> {
    let media_type: mime::Mime = input.content_type?.parse().ok()?;
    Encoding::for_label(media_type.get_param(mime::CHARSET)?.as_str().as_bytes())
}

fn find_declared_encoding(html: &[u8]) -> Option<&'static Encoding> {
    let label = &CHARSET_DECLARATION.captures(html)?[1];
    Encoding::for_label(label).map(Encoding::output_encoding)
}

fn decode_with_encoding<'a>(body: &'a [u8], declared_encoding: Option<&'static Encoding>) -> Cow<'a, str> {
    if let Some(text) = decode_utf32(body) {
        return text.into();
    }
    let encoding = detect_utf16_without_bom(body).or(declared_encoding).unwrap_or_else(|| detect_encoding(body));
    encoding.decode(body).0
}

/// `encoding_rs` has no UTF-32. Returns `None` unless `body` starts with its byte order mark.
fn decode_utf32(body: &[u8]) -> Option<String> {
    let (byte_order_mark, code_units) = body.as_chunks::<4>().0.split_first()?;
    let to_code_point =
        [u32::from_le_bytes, u32::from_be_bytes].into_iter().find(|convert| convert(*byte_order_mark) == 0xFEFF)?;
    Some(
        code_units
            .iter()
            .map(|bytes| char::from_u32(to_code_point(*bytes)).unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect(),
    )
}

/// Databases export UTF-16 without a byte order mark, which `chardetng` does not detect.
fn detect_utf16_without_bom(body: &[u8]) -> Option<&'static Encoding> {
    let code_units = body.as_chunks::<2>().0;
    let sample = &code_units[..code_units.len().min(UTF16_SAMPLE_CODE_UNITS)];
    let is_mostly_latin = |to_code_unit: fn([u8; 2]) -> u16| {
        let latin_count = sample.iter().filter(|bytes| matches!(to_code_unit(**bytes), 0x09..=0xff)).count();
        latin_count * 2 > sample.len()
    };
    if is_mostly_latin(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else if is_mostly_latin(u16::from_be_bytes) {
        Some(UTF_16BE)
    } else {
        None
    }
}

fn detect_encoding(body: &[u8]) -> &'static Encoding {
    // The detector returns the same result, but only after scoring every other encoding.
    if Encoding::utf8_valid_up_to(body) == body.len() {
        return UTF_8;
    }
    // The detector is slow and ASCII does not affect it, so the sample starts just before the first non-ASCII byte.
    let sample = &body[Encoding::ascii_valid_up_to(body).saturating_sub(100)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample[..sample.len().min(DETECTION_SAMPLE_BYTES)], false);
    detector.guess(None, Utf8Detection::Allow)
}
