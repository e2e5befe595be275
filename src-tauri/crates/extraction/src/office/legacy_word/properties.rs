//! The character properties of a .doc file, with the font table and the character styles that they refer to.

use std::{iter, ops::Range};

use super::text::{PAGE_BYTES, PLC_BTE_CHPX, Streams};
use crate::office::binary::{read_u16, read_u32, read_utf16};

/// The offsets in the File Information Block of the location of each structure.
const STSH: usize = 0xA2;
const STTBF_FFN: usize = 0x112;

const FONT_NAME_OFFSET: usize = 39;
const CHARACTER_STYLE_TYPE: u32 = 2;
const SPRM_C_F_DATA: u32 = 0x0806;
const SPRM_C_ISTD: u32 = 0x4A30;
const SPRM_C_RG_FTC0: u32 = 0x4A4F;
const SPRM_C_RG_FTC2: u32 = 0x4A51;
const SPRM_C_PIC_LOCATION: u32 = 0x6A03;
const SPRM_C_SYMBOL: u32 = 0x6A09;

/// Fonts are indexes of the font table.
#[derive(Default)]
pub struct CharacterProperties {
    pub ascii_font: Option<usize>,
    pub other_font: Option<usize>,
    /// The font and character of an inserted symbol, for which the text has "(".
    pub symbol: Option<(usize, char)>,
    data_offset: Option<usize>,
    has_field_data: bool,
}

impl CharacterProperties {
    /// Applies the character style that `direct_properties` name, and then `direct_properties`.
    pub fn resolve_properties(direct_properties: &[u8], style_properties: &[&[u8]]) -> Self {
        let style_entry = iter_properties(direct_properties).find(|(code, _)| *code == SPRM_C_ISTD);
        let inherited = style_entry.and_then(|(_, operand)| style_properties.get(read_u16(operand, 0) as usize));
        let mut properties = Self::default();
        for (code, operand) in inherited.into_iter().copied().chain([direct_properties]).flat_map(iter_properties) {
            let font_index = read_u16(operand, 0) as usize;
            match code {
                SPRM_C_RG_FTC0 => properties.ascii_font = Some(font_index),
                SPRM_C_RG_FTC2 => properties.other_font = Some(font_index),
                SPRM_C_SYMBOL => properties.symbol = Some(font_index).zip(char::from_u32(read_u16(operand, 2))),
                SPRM_C_PIC_LOCATION => properties.data_offset = Some(read_u32(operand, 0) as usize),
                SPRM_C_F_DATA => properties.has_field_data = operand != [0],
                _ => {}
            }
        }
        properties
    }

    pub fn has_font(&self) -> bool {
        self.ascii_font.is_some() || self.other_font.is_some() || self.symbol.is_some()
    }

    /// The offset in the Data stream of the data of a field.
    pub fn get_data_offset(&self) -> Option<usize> {
        self.data_offset.filter(|_| self.has_field_data)
    }
}

/// Yields the code and the operand of each `Prl` in `bytes`.
fn iter_properties(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    iter::from_fn(move || {
        let code = read_u16(bytes, 0);
        let operand_bytes = match code >> 13 {
            0 | 1 => 1,
            3 => 4,
            6 => 1 + usize::from(*bytes.get(2)?),
            7 => 3,
            _ => 2,
        };
        Some((code, &bytes.split_off(..2 + operand_bytes)?[2..]))
    })
}

/// Yields the range in the document stream and the property list of each run that has direct formatting.
pub fn iter_character_runs(streams: &Streams) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    streams.list_page_offsets(PLC_BTE_CHPX).into_iter().flat_map(|page_offset| {
        let page = &streams.document[page_offset..][..PAGE_BYTES];
        let run_count = usize::from(page[PAGE_BYTES - 1]);
        (0..run_count).filter_map(move |index| {
            let word_offset = page.get(4 * (run_count + 1) + index).filter(|offset| **offset > 0)?;
            let (length, bytes) = page[2 * usize::from(*word_offset)..].split_first()?;
            let range = read_u32(page, 4 * index) as usize..read_u32(page, 4 * index + 4) as usize;
            Some((range, bytes.get(..usize::from(*length))?))
        })
    })
}

pub fn read_font_names(streams: &Streams) -> Vec<String> {
    let mut bytes = streams.table[streams.locate_structure(STTBF_FFN)].get(4..).unwrap_or_default();
    let read_font_name = || {
        let length = usize::from(*bytes.split_off_first()?);
        let names = read_utf16(bytes.split_off(..length)?, FONT_NAME_OFFSET, u32::MAX);
        names.split('\0').next().map(String::from)
    };
    iter::from_fn(read_font_name).collect()
}

/// Returns the property list of each character style, and an empty list for any other style.
pub fn read_style_properties(streams: &Streams) -> Vec<&[u8]> {
    let mut bytes = &streams.table[streams.locate_structure(STSH)];
    let name_offset = read_u16(bytes, 4) as usize;
    let records = iter::from_fn(|| split_off_record(&mut bytes));
    let styles = records.skip(1).map(|style| {
        let list_offset = name_offset + 4 + 2 * read_u16(style, name_offset) as usize;
        let mut lists = style.get(list_offset..).filter(|_| read_u16(style, 2) & 0xF == CHARACTER_STYLE_TYPE)?;
        split_off_record(&mut lists)
    });
    styles.map(Option::unwrap_or_default).collect()
}

/// Removes a record that starts with its 16-bit length from `bytes`, and returns its content.
fn split_off_record<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = read_u16(bytes, 0) as usize;
    Some(&bytes.split_off(..2 + length)?[2..])
}
