//! Reads the little-endian fields of a record in a binary Office file. A field past the end of the record is zero.

pub fn read_u16(record: &[u8], offset: usize) -> u32 {
    record.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u16::from_le_bytes(*bytes).into())
}

pub fn read_u32(record: &[u8], offset: usize) -> u32 {
    record.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_le_bytes(*bytes))
}

/// Reads at most `length` UTF-16 code units from `offset`.
pub fn read_utf16(record: &[u8], offset: usize, length: u32) -> String {
    let bytes = record.get(offset..).unwrap_or_default();
    String::from_utf16le_lossy(&bytes[..bytes.len().min((length as usize).saturating_mul(2))])
}
