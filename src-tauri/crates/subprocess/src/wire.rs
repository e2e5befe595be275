//! The wire format: a length-prefixed request on the child's stdin, and one JSON message per line on its stdout.
//! Both ends are the same executable, so the format has no version.

use std::io::{self, BufRead, Read, Write};

use serde::{Serialize, de::DeserializeOwned};

pub fn write_request(mut writer: impl Write, request: &[u8]) -> io::Result<()> {
    writer.write_all(&request.len().to_le_bytes())?;
    writer.write_all(request)
}

pub fn read_request(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let mut length_prefix = [0; size_of::<usize>()];
    reader.read_exact(&mut length_prefix)?;
    let mut request = vec![0; usize::from_le_bytes(length_prefix)];
    reader.read_exact(&mut request)?;
    Ok(request)
}

/// Writes the line with one call, so that messages from several threads to stdout are not interleaved.
pub fn write_message(mut writer: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    writer.write_all(&line)
}

/// Skips lines that are not a valid message, such as the output of a library or a line truncated by a crash.
pub fn read_messages<Message: DeserializeOwned>(reader: impl BufRead) -> impl Iterator<Item = Message> {
    reader.split(b'\n').map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_truncated_request() {
        let mut buffer = Vec::new();
        write_request(&mut buffer, b"tide\n\0").unwrap();
        assert_eq!(read_request(&buffer[..]).unwrap(), b"tide\n\0");
        assert_eq!(read_request(&buffer[..buffer.len() - 1]).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }

    #[test]
    fn skips_lines_that_are_not_messages() {
        let mut buffer = b"warning: missing font\n".to_vec();
        write_message(&mut buffer, &"two\nlines").unwrap();
        buffer.extend(b"\"trunca");
        assert_eq!(read_messages(&buffer[..]).collect::<Vec<String>>(), ["two\nlines"]);
    }
}
