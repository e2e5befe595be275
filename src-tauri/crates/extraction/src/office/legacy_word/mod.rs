//! Rewrites the characters of a .doc file whose meaning is in their properties, which office_oxide does not apply: text
//! in a symbol font, inserted symbols, and form fields. Also works around its limit on formatting runs. Structure and
//! field names are those of [MS-DOC].

mod form_fields;
mod pages;
mod properties;
#[cfg(test)]
mod tests;
mod text;

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use cfb::CompoundFile;
use properties::{CharacterProperties, iter_character_runs, read_font_names, read_style_properties};
use text::{PieceTable, Streams};

use super::binary::read_u16;
use crate::symbol_fonts::{decode_symbol, get_private_use_code};

const DOCUMENT_STREAM: &str = "WordDocument";
/// The `nFib` of Word 97. Earlier versions have other structures.
const MIN_FILE_VERSION: u32 = 0xC0;
const ENCRYPTED_MASK: u32 = 0x0100;
const TABLE_STREAM_MASK: u32 = 0x0200;
const FIELD_BEGIN: char = '\u{13}';
/// The maximum distance from the start of a form field to the character that refers to its data.
const MAX_INSTRUCTION_BYTES: usize = 128;
/// The private-use characters below those of symbol fonts.
const PLACEHOLDERS: std::ops::Range<char> = '\u{e000}'..'\u{f000}';

pub struct RewrittenFile {
    pub body: Vec<u8>,
    /// The values of form fields, by the character that stands for each. Text cannot be inserted, because all other
    /// structures of the file refer to character positions.
    pub field_values: BTreeMap<char, String>,
}

/// Returns `None` if the compound file `body` needs no change, or if its structures cannot be parsed.
pub fn rewrite_file(body: &[u8]) -> Option<RewrittenFile> {
    let mut file = CompoundFile::open(Cursor::new(body.to_vec())).ok()?;
    let mut read_stream = |name| {
        let mut bytes = Vec::new();
        file.open_stream(name).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let document = read_stream(DOCUMENT_STREAM)?;
    let flags = read_u16(&document, 0x0A);
    if read_u16(&document, 2) < MIN_FILE_VERSION || flags & ENCRYPTED_MASK != 0 {
        return None;
    }
    let table_name = if flags & TABLE_STREAM_MASK == 0 { "0Table" } else { "1Table" };
    let mut streams = Streams { document, table: read_stream(table_name)? };
    let has_split_pages = pages::split_dense_pages(&mut streams);
    let pieces = PieceTable::from_streams(&streams).unwrap_or_default();
    let (replacements, field_values) = find_replacements(&streams, &pieces, &read_stream("Data").unwrap_or_default());
    if !replacements.is_empty() {
        pieces.replace_characters(&mut streams, &replacements)?;
    } else if !has_split_pages {
        return None;
    }
    for (name, bytes) in [(DOCUMENT_STREAM, streams.document), (table_name, streams.table)] {
        let mut stream = file.create_stream(name).ok()?;
        stream.write_all(&bytes).and_then(|()| stream.flush()).ok()?;
    }
    Some(RewrittenFile { body: file.into_inner().into_inner(), field_values })
}

/// Returns the new characters by their offset in the document stream, and [`RewrittenFile::field_values`].
fn find_replacements(
    streams: &Streams,
    pieces: &PieceTable,
    data_stream: &[u8],
) -> (BTreeMap<usize, char>, BTreeMap<char, String>) {
    let font_names = read_font_names(streams);
    let style_properties = read_style_properties(streams);
    let mut replacements = BTreeMap::new();
    let mut placeholders_by_value = BTreeMap::new();
    for (range, direct_properties) in iter_character_runs(streams) {
        let properties = CharacterProperties::resolve_properties(direct_properties, &style_properties);
        if let Some(value) =
            properties.get_data_offset().and_then(|offset| form_fields::read_value(data_stream, offset))
            && let Some(unused_placeholder) = PLACEHOLDERS.clone().nth(placeholders_by_value.len())
        {
            let instruction_range = range.start.saturating_sub(MAX_INSTRUCTION_BYTES)..range.start;
            let characters: Vec<_> = pieces.iter_characters(&streams.document, instruction_range).collect();
            // The field starts one character later, which makes room for its value in front of it.
            if let Some([(begin_offset, _), (next_offset, _)]) =
                characters.array_windows().rfind(|[(_, character), _]| *character == FIELD_BEGIN)
            {
                replacements.insert(*begin_offset, *placeholders_by_value.entry(value).or_insert(unused_placeholder));
                replacements.insert(*next_offset, FIELD_BEGIN);
            }
        }
        if properties.has_font() {
            for (offset, character) in pieces.iter_characters(&streams.document, range) {
                if let Some(symbol) = decode_character(character, &properties, &font_names) {
                    replacements.entry(offset).or_insert(symbol);
                }
            }
        }
    }
    (replacements, placeholders_by_value.into_iter().map(|(value, placeholder)| (placeholder, value)).collect())
}

/// Returns `None` if `character` is displayed as itself.
fn decode_character(character: char, properties: &CharacterProperties, font_names: &[String]) -> Option<char> {
    if character <= ' ' {
        return None;
    }
    if let Some((font_index, symbol)) = properties.symbol {
        let Some(code) = get_private_use_code(symbol).or(u8::try_from(symbol).ok()) else { return Some(symbol) };
        return decode_symbol(font_names.get(font_index)?, code).or(Some(code.into()));
    }
    let font_index = if character.is_ascii() { properties.ascii_font } else { properties.other_font };
    let font_name = font_names.get(font_index.or(properties.ascii_font)?)?;
    match get_private_use_code(character) {
        // office_oxide maps more pictographs.
        Some(code) => decode_symbol(font_name, code).filter(|symbol| *symbol != char::REPLACEMENT_CHARACTER),
        None => decode_symbol(font_name, character.try_into().ok()?),
    }
}
