//! Reads the formatting runs of the shared strings of an .xls file. Structure names are those of [MS-XLS].

use super::rich_text::{RichStrings, RichText};
use crate::office::cell_format::Font;

const SST_HEADER_BYTES: usize = 8;
const WIDE_MASK: usize = 0x01;
const PHONETIC_MASK: usize = 0x04;
const RICH_MASK: usize = 0x08;

/// Reads across the boundaries of records.
struct RecordReader<'a, Records> {
    record: &'a [u8],
    later_records: Records,
}

/// `records` are the SST record and its Continue records.
pub fn read_rich_strings<'a>(records: impl Iterator<Item = &'a [u8]>, fonts: &[Font]) -> RichStrings {
    let mut reader = RecordReader { record: &[], later_records: records };
    reader.skip_bytes(SST_HEADER_BYTES);
    let strings = (0..).map_while(|index| Some((index, reader.read_string(fonts)?)));
    strings
        .filter(|(_, rich_text)| !rich_text.0.is_empty())
        .map(|(index, rich_text)| (index, rich_text.into()))
        .collect()
}

impl<'a, Records: Iterator<Item = &'a [u8]>> RecordReader<'a, Records> {
    fn read_integer(&mut self, byte_count: usize) -> Option<usize> {
        (0..byte_count).try_fold(0, |value, index| {
            while self.record.is_empty() {
                self.record = self.later_records.next()?;
            }
            Some(value | usize::from(*self.record.split_off_first()?) << (8 * index))
        })
    }

    fn skip_bytes(&mut self, byte_count: usize) -> Option<()> {
        (0..byte_count).try_for_each(|_| self.read_integer(1).map(drop))
    }

    /// Reads an `XLUnicodeRichExtendedString`. The result has no runs if the string has no formatting.
    fn read_string(&mut self, fonts: &[Font]) -> Option<RichText> {
        let length = self.read_integer(2)?;
        let mut flags = self.read_integer(1)?;
        let run_count = self.read_integer(if flags & RICH_MASK == 0 { 0 } else { 2 })?;
        let phonetic_bytes = self.read_integer(if flags & PHONETIC_MASK == 0 { 0 } else { 4 })?;
        let mut code_units = Vec::with_capacity(length);
        for _ in 0..length {
            // A Continue record within the characters states their width again.
            if self.record.is_empty() {
                flags = self.read_integer(1)?;
            }
            code_units.push(self.read_integer(1 + (flags & WIDE_MASK))? as u16);
        }

        let mut runs = Vec::new();
        let (mut start_index, mut font) = (0, None);
        for _ in 0..run_count {
            let end_index = self.read_integer(2)?.clamp(start_index, length);
            runs.push((font, String::from_utf16_lossy(&code_units[start_index..end_index])));
            (start_index, font) = (end_index, fonts.get(self.read_integer(2)?).cloned());
        }
        runs.extend((run_count > 0).then(|| (font, String::from_utf16_lossy(&code_units[start_index..]))));
        self.skip_bytes(phonetic_bytes)?;
        Some(RichText(runs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_runs_of_string_that_continues_with_other_width() {
        let fonts = [Font::default(), Font { is_superscript: true, ..Font::default() }];
        let records: [&[u8]; 2] = [b"\0\0\0\0\0\0\0\0\x01\0\0a\x03\0\x08\x01\x001", b"\x010\x006\0\x02\0\x01\0"];
        let strings = read_rich_strings(records.into_iter(), &fonts);
        assert_eq!((strings.len(), strings[&1].format_runs(&fonts[0]).as_str()), (1, "10⁶"));
    }
}
