//! Reads the state of a check box or drop-down list from its `FFData` structure.

use crate::{
    emphasis::format_checkbox,
    office::binary::{read_u16, read_u32, read_utf16},
};

const HEADER_BYTES: usize = 0x44;
const VERSION: u32 = u32::MAX;
const NAME_OFFSET: usize = 10;
const CHECKBOX_TYPE: u32 = 1;
const LIST_TYPE: u32 = 2;
/// The value of `iRes` in a field that has its default state.
const UNDEFINED_RESULT: u32 = 25;
/// The text format, two help texts and two macro names.
const STRINGS_BEFORE_LIST: usize = 5;
const LIST_HEADER_BYTES: usize = 6;

/// Returns `None` unless `data_stream` has a check box or a drop-down list at `offset`.
pub fn read_value(data_stream: &[u8], offset: usize) -> Option<String> {
    let field = data_stream.get(offset..)?.get(HEADER_BYTES..).filter(|field| read_u32(field, 0) == VERSION)?;
    let skip_string = |offset: usize| offset + 2 + 2 * read_u16(field, offset) as usize;
    let skip_terminated_string = |offset: usize| skip_string(offset) + 2;
    let default_offset = skip_terminated_string(NAME_OFFSET);
    let bits = read_u16(field, 4);
    let result = match (bits >> 2) & 0x1F {
        UNDEFINED_RESULT => read_u16(field, default_offset),
        result => result,
    };
    match bits & 0b11 {
        CHECKBOX_TYPE => Some(format_checkbox(result != 0).into()),
        LIST_TYPE => {
            let list_offset =
                (0..STRINGS_BEFORE_LIST).fold(default_offset + 2, |offset, _| skip_terminated_string(offset));
            let entry_offset = (0..result).fold(list_offset + LIST_HEADER_BYTES, |offset, _| skip_string(offset));
            let has_entry = result < read_u16(field, list_offset + 2);
            has_entry.then(|| read_utf16(field, entry_offset + 2, read_u16(field, entry_offset)))
        }
        _ => None,
    }
}
