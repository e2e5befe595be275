//! The piece table, which locates the text in the document stream. A piece is in Windows-1252 or in UTF-16.

use std::{collections::BTreeMap, ops::Range};

use encoding_rs::WINDOWS_1252;

use crate::office::binary::{read_u16, read_u32};

/// The offsets in the File Information Block of the location of each structure.
pub const PLC_BTE_CHPX: usize = 0xFA;
const PLC_BTE_PAPX: usize = 0x102;
const CLX: usize = 0x1A2;

/// The size of a formatted disk page, which starts with stream offsets and ends with their count minus one.
pub const PAGE_BYTES: usize = 512;
const PAGE_NUMBER_MASK: u32 = 0x003F_FFFF;
const COMPRESSED_MASK: usize = 0x4000_0000;
const PRC_TYPE: u8 = 1;
const PCD_BYTES: usize = 8;

pub struct Streams {
    pub document: Vec<u8>,
    pub table: Vec<u8>,
}

impl Streams {
    /// Returns the range in the table stream that the File Information Block states at `field_offset`, or an empty
    /// range if that is out of bounds.
    pub fn locate_structure(&self, field_offset: usize) -> Range<usize> {
        let [start, length] = [0, 4].map(|offset| read_u32(&self.document, field_offset + offset) as usize);
        Some(start..start.saturating_add(length)).filter(|range| range.end <= self.table.len()).unwrap_or_default()
    }

    /// Returns the offset in the document stream of each formatted disk page that the `PlcBte` at `field_offset` lists.
    pub fn list_page_offsets(&self, field_offset: usize) -> Vec<usize> {
        let entries = self.table[self.locate_structure(field_offset)].as_chunks::<4>().0;
        let page_numbers =
            entries.iter().skip(entries.len() / 2 + 1).map(|bytes| read_u32(bytes, 0) & PAGE_NUMBER_MASK);
        let offsets = page_numbers.map(|number| number as usize * PAGE_BYTES);
        offsets.filter(|offset| offset + PAGE_BYTES <= self.document.len()).collect()
    }
}

struct Piece {
    /// In the document stream.
    range: Range<usize>,
    bytes_per_character: usize,
    /// The offset in the table stream of the field that holds the start of `range`.
    field_offset: usize,
    /// The number of single-byte characters in the pieces before this one.
    preceding_byte_count: usize,
}

/// The pieces are disjoint, and in the order of the stream.
#[derive(Default)]
pub struct PieceTable(Vec<Piece>);

impl PieceTable {
    pub fn from_streams(streams: &Streams) -> Option<Self> {
        let Range { start: mut offset, end } = streams.locate_structure(CLX);
        let table = &streams.table[..end];
        while *table.get(offset)? == PRC_TYPE {
            offset += 3 + read_u16(table, offset + 1) as usize;
        }
        let positions_offset = offset + 5;
        let piece_count = end.checked_sub(positions_offset + 4)? / (4 + PCD_BYTES);
        let read_position = |index: usize| read_u32(table, positions_offset + 4 * index) as usize;
        let mut pieces = Vec::new();
        for index in 0..piece_count {
            let field_offset = positions_offset + 4 * (piece_count + 1) + PCD_BYTES * index + 2;
            let (start, bytes_per_character) = match read_u32(table, field_offset) as usize {
                field if field & COMPRESSED_MASK == 0 => (field, 2),
                field => ((field & !COMPRESSED_MASK) / 2, 1),
            };
            let range =
                start..start + read_position(index + 1).checked_sub(read_position(index))? * bytes_per_character;
            streams.document.get(range.clone())?;
            pieces.push(Piece { range, bytes_per_character, field_offset, preceding_byte_count: 0 });
        }
        pieces.sort_by_key(|piece| (piece.range.start, piece.range.end));
        let mut byte_count = 0;
        for piece in &mut pieces {
            piece.preceding_byte_count = byte_count;
            byte_count += if piece.bytes_per_character == 1 { piece.range.len() } else { 0 };
        }
        pieces.is_sorted_by(|left, right| left.range.end <= right.range.start).then_some(Self(pieces))
    }

    /// Yields the offset and value of each character in `range` of `document`. A single byte is read as Latin-1, which
    /// preserves the code of a symbol.
    pub fn iter_characters(&self, document: &[u8], range: Range<usize>) -> impl Iterator<Item = (usize, char)> {
        let pieces = &self.0[self.0.partition_point(|piece| piece.range.end <= range.start)..];
        pieces.iter().take_while(move |piece| piece.range.start < range.end).flat_map(move |piece| {
            let offsets = piece.range.start.max(range.start)..piece.range.end.min(range.end);
            offsets.step_by(piece.bytes_per_character).filter_map(move |offset| {
                let code =
                    if piece.bytes_per_character == 1 { document[offset].into() } else { read_u16(document, offset) };
                Some((offset, char::from_u32(code)?))
            })
        })
    }

    /// Appends a UTF-16 copy of the text to the document stream, with `replacements` by their original offsets, and
    /// points the pieces and the formatting to that copy.
    pub fn replace_characters(&self, streams: &mut Streams, replacements: &BTreeMap<usize, char>) -> Option<()> {
        let base_offset = streams.document.len().next_multiple_of(2);
        let map_offset = |offset: usize| base_offset + offset + self.count_single_bytes_before(offset);
        streams.document.resize(map_offset(self.0.last()?.range.end), 0);
        for piece in &self.0 {
            let start = map_offset(piece.range.start);
            if piece.bytes_per_character == 1 {
                let text = WINDOWS_1252.decode_without_bom_handling(&streams.document[piece.range.clone()]).0;
                let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                write_bytes(&mut streams.document, start, &bytes)?;
            } else {
                streams.document.copy_within(piece.range.clone(), start);
            }
            write_bytes(&mut streams.table, piece.field_offset, &u32::try_from(start).ok()?.to_le_bytes())?;
        }
        for (offset, character) in replacements {
            write_bytes(&mut streams.document, map_offset(*offset), &u16::try_from(*character).ok()?.to_le_bytes())?;
        }

        let map_offsets = |bytes: &mut [u8], count: usize| {
            for field in bytes.as_chunks_mut::<4>().0.iter_mut().take(count) {
                *field = (map_offset(read_u32(field, 0) as usize) as u32).to_le_bytes();
            }
        };
        for field_offset in [PLC_BTE_CHPX, PLC_BTE_PAPX] {
            for page_offset in streams.list_page_offsets(field_offset) {
                let page = &mut streams.document[page_offset..][..PAGE_BYTES];
                let offset_count = usize::from(page[PAGE_BYTES - 1]) + 1;
                map_offsets(page, offset_count);
            }
            let range = streams.locate_structure(field_offset);
            map_offsets(&mut streams.table[range.clone()], range.len() / 8 + 1);
        }
        Some(())
    }

    fn count_single_bytes_before(&self, offset: usize) -> usize {
        self.0[..self.0.partition_point(|piece| piece.range.start <= offset)].last().map_or(0, |piece| {
            let byte_count = offset.min(piece.range.end) - piece.range.start;
            piece.preceding_byte_count + if piece.bytes_per_character == 1 { byte_count } else { 0 }
        })
    }
}

fn write_bytes(stream: &mut [u8], offset: usize, bytes: &[u8]) -> Option<()> {
    stream.get_mut(offset..offset + bytes.len())?.copy_from_slice(bytes);
    Some(())
}
