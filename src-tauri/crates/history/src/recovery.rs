//! The recovery copy: one append-only text file for each namespace.
//!
//! A line is `CRC-32 TAB key TAB JSON`. A later line replaces an earlier line with the same key.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::PathBuf,
};

use footnote_platform::{remove_file, sync_file};

use crate::{
    codec::{Records, decode_value, encode_value},
    encryption::EncryptionKey,
    files::{TEMPORARY_EXTENSION, ignore_not_found, list_file_names, replace_file},
    keys::ENCRYPTION_KEY_RECORD,
};

const FILE_SUFFIX: &str = ".txt";
const MAX_NAMESPACE_LENGTH: usize = 64;
/// Eight hexadecimal digits and a tab.
const CHECKSUM_FIELD_LENGTH: usize = 9;
/// The checksum field, the record key, a tab, and 64 hexadecimal digits in quotes.
const KEY_LINE_LENGTH: usize = CHECKSUM_FIELD_LENGTH + ENCRYPTION_KEY_RECORD.len() + 67;

pub struct RecoveryFiles {
    pub directory: PathBuf,
}

/// The parsed content of one recovery file.
#[derive(Default)]
pub struct RecoveryFile {
    /// Every record but the encryption key.
    pub records: Records,
    pub encryption_key: Option<EncryptionKey>,
    /// A corrupt key line is not counted, because no text is lost with it.
    pub corrupt_line_count: usize,
    pub size_bytes: u64,
}

impl RecoveryFile {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut file = Self { size_bytes: bytes.len() as u64, ..Self::default() };
        // A last line without a line break is a torn write that was never acknowledged, so it is not counted as
        // corrupt.
        let lines = bytes.split_inclusive(|byte| *byte == b'\n').filter_map(|line| line.strip_suffix(b"\n"));
        for (line_index, line) in lines.enumerate() {
            match parse_line(line) {
                Some((key, value)) => _ = file.records.insert(key, value),
                None if line_index == 0 && line.len() == KEY_LINE_LENGTH => {}
                None => file.corrupt_line_count += 1,
            }
        }
        let key_text = file.records.remove(ENCRYPTION_KEY_RECORD).and_then(|bytes| decode_value::<String>(&bytes).ok());
        file.encryption_key = key_text.and_then(|key_text| EncryptionKey::from_hex(&key_text));
        file
    }
}

/// Returns the key and the value, or `None` if `line` is malformed or its checksum does not match.
fn parse_line(line: &[u8]) -> Option<(String, Vec<u8>)> {
    let (checksum_field, body) = line.split_at_checked(CHECKSUM_FIELD_LENGTH)?;
    let tab_index = body.iter().position(|byte| *byte == b'\t')?;
    (checksum_field == format_checksum_field(body).as_bytes())
        .then(|| (String::from_utf8_lossy(&body[..tab_index]).into(), body[tab_index + 1..].into()))
}

fn format_checksum_field(body: &[u8]) -> String {
    format!("{:08x}\t", crc32fast::hash(body))
}

/// The first line holds `encryption_key`, if it is given.
pub fn encode_lines(encryption_key: Option<EncryptionKey>, records: &Records) -> Vec<u8> {
    let key_record: Records =
        encryption_key.iter().map(|key| (ENCRYPTION_KEY_RECORD.into(), encode_value(&key.to_hex()))).collect();
    let mut lines = Vec::new();
    for (key, value) in key_record.iter().chain(records) {
        let body = [key.as_bytes(), b"\t", value].concat();
        lines.extend([format_checksum_field(&body).as_bytes(), &body, b"\n"].concat());
    }
    lines
}

/// Whether `namespace` is safe to use as a file name.
pub fn is_valid_namespace(namespace: &str) -> bool {
    (1..=MAX_NAMESPACE_LENGTH).contains(&namespace.len())
        && namespace.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl RecoveryFiles {
    pub fn get_path(&self, namespace: &str) -> PathBuf {
        self.directory.join(format!("{namespace}{FILE_SUFFIX}"))
    }

    /// Sorted, because sled inserts and reads much faster in key order.
    pub fn list_namespaces(&self) -> io::Result<Vec<String>> {
        let file_names = list_file_names(&self.directory)?;
        let file_stems = file_names.iter().filter_map(|file_name| file_name.strip_suffix(FILE_SUFFIX));
        let mut namespaces: Vec<String> =
            file_stems.filter(|stem| is_valid_namespace(stem)).map(String::from).collect();
        namespaces.sort_unstable();
        Ok(namespaces)
    }

    /// 0 if the file does not exist.
    pub fn get_file_size(&self, namespace: &str) -> u64 {
        fs::metadata(self.get_path(namespace)).map_or(0, |metadata| metadata.len())
    }

    /// A file that does not exist reads as empty.
    pub fn read_file(&self, namespace: &str) -> io::Result<RecoveryFile> {
        match fs::read(self.get_path(namespace)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(RecoveryFile::default()),
            bytes => Ok(RecoveryFile::from_bytes(&bytes?)),
        }
    }

    /// Appends `lines` from [`encode_lines`] and returns the new file size. A torn last line is truncated first, and a
    /// failed write is rolled back.
    pub fn append_lines(&self, namespace: &str, lines: &[u8]) -> io::Result<u64> {
        let path = self.get_path(namespace);
        let mut file = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&path)?;
        let mut size_bytes = file.seek(SeekFrom::End(0))?;
        if size_bytes > 0 && !ends_with_line_break(&mut file)? {
            size_bytes = fs::read(&path)?.iter().rposition(|byte| *byte == b'\n').map_or(0, |index| index as u64 + 1);
            file.set_len(size_bytes)?;
            file.seek(SeekFrom::End(0))?;
        }
        if let Err(error) = file.write_all(lines) {
            if size_bytes == 0 { remove_file(&path) } else { file.set_len(size_bytes) }.ok();
            return Err(error);
        }
        Ok(size_bytes + lines.len() as u64)
    }

    /// Replaces the whole file, which discards superseded lines, and returns its new size.
    pub fn replace_records(&self, namespace: &str, key: EncryptionKey, records: &Records) -> io::Result<u64> {
        let lines = encode_lines(Some(key), records);
        replace_file(&self.get_path(namespace), &lines)?;
        Ok(lines.len() as u64)
    }

    /// Removes what an interrupted [`Self::replace_records`] left of each namespace that `is_selected` accepts.
    pub fn remove_temporary_files(&self, is_selected: impl Fn(&str) -> bool) -> io::Result<()> {
        for file_name in list_file_names(&self.directory)? {
            if let Some((namespace, TEMPORARY_EXTENSION)) = file_name.rsplit_once('.')
                && is_selected(namespace)
            {
                remove_file(self.directory.join(&file_name))?;
            }
        }
        Ok(())
    }

    pub fn sync_file(&self, namespace: &str) -> io::Result<()> {
        ignore_not_found(sync_file(self.get_path(namespace)))
    }

    /// Retries a failed [`Self::sync_file`] by writing the file again. After a failed `fsync`, Linux marks the pages as
    /// clean, so a second `fsync` would succeed without writing them.
    pub fn resync_file(&self, namespace: &str) -> io::Result<()> {
        let path = self.get_path(namespace);
        ignore_not_found(fs::read(&path).and_then(|bytes| replace_file(&path, &bytes)))
    }
}

fn ends_with_line_break(file: &mut File) -> io::Result<bool> {
    let mut last_byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last_byte)?;
    Ok(last_byte == *b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn detects_a_bit_flip_and_loses_at_most_two_lines() {
        let records: Records =
            (0..20).map(|index| (format!("key/{index}"), format!("\"value {index}\"").into())).collect();
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let mut bytes = encode_lines(None, &records);
            let offset = rng.usize(..bytes.len() - 1);
            bytes[offset] ^= 1 << rng.u8(..8);
            let file = RecoveryFile::from_bytes(&bytes);
            assert!(file.corrupt_line_count > 0 && file.records.len() >= 18);
            assert!(file.records.iter().all(|(key, value)| records[key] == *value));
        }
    }

    #[test]
    fn truncates_a_torn_line_before_appending() {
        let directory = tempfile::tempdir().unwrap();
        let recovery_files = RecoveryFiles { directory: directory.path().into() };
        fs::write(recovery_files.get_path("a"), "0000\tcut").unwrap();
        recovery_files.append_lines("a", &encode_lines(None, &[("k".into(), b"1".into())].into())).unwrap();
        let file = recovery_files.read_file("a").unwrap();
        assert_eq!((file.records.len(), file.corrupt_line_count), (1, 0));
    }
}
