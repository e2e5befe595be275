//! .doc, .xls, .ppt and .msg. A compound file has no compression or checksums, so byte mutations reach its streams.

#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| footnote_fuzz::check_isolated_extraction(body, "file.doc"));
