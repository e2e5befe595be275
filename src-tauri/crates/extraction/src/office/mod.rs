//! Office documents: detects the format from the contents of the ZIP or OLE container, and calls its reader.

mod binary;
mod cell_format;
mod chart;
mod drawing;
mod legacy;
mod legacy_slide_tables;
mod legacy_word;
mod math;
mod open_document;
mod open_document_styles;
mod package;
mod presentation;
mod spreadsheet;
#[cfg(test)]
mod tests;
mod word;
mod xml;
mod xml_stream;

use std::io::{Cursor, Read};

use footnote_domain::Document;
pub use package::Package;

use crate::{ExtractError, FileKind, front_matter::refine_office_metadata};

const OPEN_DOCUMENT_MEDIA_TYPE_PREFIX: &str = "application/vnd.oasis.opendocument.";
const PRESENTATION_STREAM: &str = "PowerPoint Document";

/// Reads an Office Open XML or OpenDocument file. A long workbook calls `on_progress(0, 0)` as a heartbeat.
pub fn read_zip(body: &[u8], mut package: Package, on_progress: &dyn Fn(u32, u32)) -> Result<Document, ExtractError> {
    let main_path = package.find_main_part_path()?.unwrap_or_default();
    let media_type = package.read_part("mimetype")?.unwrap_or_default();
    let open_document_type = media_type.trim().strip_prefix(OPEN_DOCUMENT_MEDIA_TYPE_PREFIX).unwrap_or_default();
    if main_path.is_empty() && open_document_type.is_empty() {
        return Err(classify_unsupported_zip(&package).into());
    }
    package.check_unpacked_size()?;
    if package.read_part("META-INF/manifest.xml")?.is_some_and(|manifest| manifest.contains("encryption-data")) {
        return Err(ExtractError::PasswordProtected);
    }
    let main_directory = main_path.split('/').next().unwrap_or_default();
    let document = match (main_directory, open_document_type.trim_end_matches("-template")) {
        ("word", _) => word::read_docx(&mut package, &main_path)?,
        ("ppt", _) => presentation::read_pptx(&mut package, &main_path)?,
        ("xl", _) if main_path.ends_with(".bin") => {
            spreadsheet::read_xlsb(body, &mut package, &main_path, on_progress)?
        }
        ("xl", _) => spreadsheet::read_xlsx(body, &mut package, &main_path, on_progress)?,
        (_, "spreadsheet") => spreadsheet::read_ods(&mut package, on_progress)?,
        (_, "text" | "presentation") => open_document::read_open_document(&mut package)?,
        _ => return Err(FileKind::Drawing.into()),
    };
    Ok(refine_office_metadata(Document { metadata: package.read_metadata(), ..document }))
}

fn classify_unsupported_zip(package: &Package) -> FileKind {
    if package.contains_part(|path| path.ends_with(".iwa") || path.ends_with("Index.zip")) {
        FileKind::IWork
    } else {
        FileKind::Archive
    }
}

/// Reads an .xls, .doc or .ppt file. `file` is `body`, opened.
pub fn read_compound_file(body: &[u8], mut file: cfb::CompoundFile<Cursor<&[u8]>>) -> Result<Document, ExtractError> {
    if file.exists("EncryptedPackage") || file.exists("EncryptedSummary") {
        return Err(ExtractError::PasswordProtected);
    }
    if file.exists("WordDocument") {
        return legacy::read_doc(body);
    }
    let stream_name = ["Workbook", "Book", PRESENTATION_STREAM].into_iter().find(|name| file.exists(name));
    let stream_name = stream_name.ok_or(FileKind::Unknown)?;
    let mut stream = Vec::new();
    file.open_stream(stream_name)
        .and_then(|mut reader| reader.read_to_end(&mut stream))
        .map_err(|_| ExtractError::Damaged)?;
    if stream_name == PRESENTATION_STREAM {
        legacy::read_ppt(body, &stream)
    } else {
        spreadsheet::read_xls(body, &stream)
    }
}
