//! HTML, Markdown, CSV and plain text, with format and encoding detection.

#![no_main]

use footnote_fuzz::check_extraction;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let file_names: &[&str] = if body.starts_with(b"<") { &["file.html"] } else { &["file.md", "file.csv"] };
    for file_name in file_names {
        check_extraction(body, file_name);
    }
});
