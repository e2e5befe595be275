//! Dispatches the formats that are parsed in the child process, by the signature of their container.

#[cfg(test)]
mod tests;

use std::{
    io::Cursor,
    panic::{self, AssertUnwindSafe},
};

use footnote_domain::Document;

use crate::{
    ExtractError, Input, epub,
    format::{self, COMPOUND_FILE_SIGNATURE, ZIP_SIGNATURE},
    mail::{self, AttachmentParser},
    office::{self, Package},
    pdf, rtf,
    text_formats::parse_by_format,
};

/// Parses a file that [`format::detect_format`] did not report as a text format.
pub fn read_container(body: &[u8], on_progress: &(dyn Fn(u32, u32) + Sync)) -> Result<Document, ExtractError> {
    let parse_attachment = |input: Input, parser: &AttachmentParser| {
        // The page counts of an attachment are not those of the message.
        let send_heartbeat = |_, _| on_progress(0, 0);
        send_heartbeat(0, 0);
        let parse = || parse_by_format(input, |body| dispatch_container(body, parser, &send_heartbeat));
        panic::catch_unwind(AssertUnwindSafe(parse)).unwrap_or(Err(ExtractError::Damaged))
    };
    dispatch_container(body, &AttachmentParser::new(&parse_attachment), on_progress)
}

fn dispatch_container(
    body: &[u8],
    parser: &AttachmentParser,
    on_progress: &(dyn Fn(u32, u32) + Sync),
) -> Result<Document, ExtractError> {
    if body.starts_with(ZIP_SIGNATURE) {
        let mut package = Package::open_zip(body)?;
        if !package.contains_part(|path| path == "META-INF/container.xml") {
            return office::read_zip(body, package, on_progress);
        }
        package.check_unpacked_size()?;
        epub::read_epub(body, &package.read_part("META-INF/encryption.xml")?.unwrap_or_default(), on_progress)
    } else if body.starts_with(COMPOUND_FILE_SIGNATURE) {
        let file = cfb::CompoundFile::open(Cursor::new(body)).map_err(|_| ExtractError::Damaged)?;
        if file.exists("__properties_version1.0") {
            mail::read_outlook_message(file, parser)
        } else {
            office::read_compound_file(body, file)
        }
    } else if format::is_rtf(body) {
        rtf::read_rtf(body)
    } else if format::is_pdf(body) {
        pdf::read_pdf(body, on_progress)
    } else {
        mail::read_mime_message(body, parser)
    }
}
