//! Builds container files for tests, and parses them in the test's process, which cannot act as the child process.

use std::io::{Cursor, Write};

use footnote_domain::{Document, format_omissions};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{ExtractError, container::read_container};

pub fn read_file(body: &[u8]) -> Result<Document, ExtractError> {
    read_container(body, &|_, _| {})
}

pub fn list_omissions(document: &Document) -> Vec<String> {
    format_omissions(&document.omissions)
}

pub fn create_zip(parts: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in parts {
        writer.start_file(*path, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_ref()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// `streams` are pairs of a path and a content.
pub fn create_compound_file(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, content) in streams {
        if let Some((storage_path, _)) = path.rsplit_once('/') {
            file.create_storage_all(storage_path).unwrap();
        }
        file.create_stream(path).unwrap().write_all(content).unwrap();
    }
    file.into_inner().into_inner()
}
