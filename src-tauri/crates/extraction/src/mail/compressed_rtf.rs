//! Decompresses the body of an Outlook message, as specified in [MS-OXRTFCP].

const HEADER_BYTES: usize = 16;
const DICTIONARY_BYTES: usize = 4096;
const MIN_MATCH_BYTES: usize = 2;
const INITIAL_DICTIONARY: &[u8; 207] =
    b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \
    \\fmodern \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0\\green0\\blue0\r\n\
    \\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

/// Returns `None` if `compressed` is malformed or truncated. The output is at most eight times as large.
pub fn decompress_rtf(compressed: &[u8]) -> Option<Vec<u8>> {
    let (header, content) = compressed.split_at_checked(HEADER_BYTES)?;
    match &header[8..12] {
        b"LZFu" => {}
        b"MELA" => return Some(content.to_vec()),
        _ => return None,
    }
    // The dictionary is a ring buffer over the last bytes of `output`.
    let mut output = INITIAL_DICTIONARY.to_vec();
    let mut bytes = content.iter().copied();
    loop {
        let flags = bytes.next()?;
        for bit in 0..u8::BITS {
            if flags >> bit & 1 == 0 {
                output.push(bytes.next()?);
                continue;
            }
            let reference = usize::from(u16::from_be_bytes([bytes.next()?, bytes.next()?]));
            let distance = (output.len() + DICTIONARY_BYTES - (reference >> 4)) % DICTIONARY_BYTES;
            if distance == 0 {
                return Some(output.split_off(INITIAL_DICTIONARY.len()));
            }
            let start_offset = output.len().checked_sub(distance)?;
            for offset in start_offset..start_offset + (reference & 0xF) + MIN_MATCH_BYTES {
                output.push(output[offset]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example in section 3.1.1 of the specification.
    const EXAMPLE: &[u8] = b"\x2d\0\0\0\x2b\0\0\0LZFu\xf1\xc5\xc7\xa7\
        \x03\0\x0a\0rcpg125B2\x0a\xf3 hel\x09\0 bw\x05\xb0ld}\x0a\x80\x0f\xa0";

    #[test]
    fn decompresses_example_and_rejects_its_prefixes() {
        assert_eq!(decompress_rtf(EXAMPLE).unwrap(), b"{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n");
        assert!((0..EXAMPLE.len()).all(|length| decompress_rtf(&EXAMPLE[..length]).is_none()));
    }
}
