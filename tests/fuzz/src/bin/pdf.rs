//! PDF. An input without the PDF header is used as the content stream of a page with the fonts /F1 to /F3, so that
//! mutations reach the layout analysis instead of corrupting compressed streams.

#![no_main]

use footnote_fuzz::check_isolated_extraction;

/// The parser rebuilds the missing cross-reference table.
const PDF_PREFIX: &str = "%PDF-1.7
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 612 842] /Contents 4 0 R /Resources <</Font <<
  /F1 <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>
  /F2 <</Type /Font /Subtype /Type1 /BaseFont /Times-Bold>>
  /F3 <</Type /Font /Subtype /Type1 /BaseFont /Symbol>> >> >> >> endobj
";
const PDF_SUFFIX: &[u8] = b"\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF";

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    if body.starts_with(b"%PDF") {
        check_isolated_extraction(body, "file.pdf");
    } else {
        let prefix = format!("{PDF_PREFIX}4 0 obj <</Length {}>> stream\n", body.len());
        check_isolated_extraction(&[prefix.as_bytes(), body, PDF_SUFFIX].concat(), "file.pdf");
    }
});
