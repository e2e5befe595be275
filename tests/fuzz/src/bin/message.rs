//! E-mail, saved pages and RTF.

#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| footnote_fuzz::check_isolated_extraction(body, "file.eml"));
