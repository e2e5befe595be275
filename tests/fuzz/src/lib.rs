//! Runs the extraction on one fuzz input, and asserts the invariants of the resulting document.

use std::{
    panic::{self, PanicHookInfo},
    sync::Once,
};

use footnote_domain::Document;
use footnote_extraction::{Input, extract_in_process};
use url::Url;

/// For formats that are parsed in the main process, where any panic is a failure.
pub fn check_extraction(body: &[u8], file_name: &str) {
    let url = Url::parse(&format!("https://example.org/{file_name}")).unwrap();
    if let Ok(document) = extract_in_process(Input { body, content_type: None, url: &url }) {
        assert_valid_offsets(&document);
    }
}

/// For formats that are parsed in the child process, which reports a panic as a damaged file. A panic in a dependency
/// is ignored. One in this project's code is still a failure, as are timeouts and excessive memory use.
pub fn check_isolated_extraction(body: &[u8], file_name: &str) {
    static INSTALL_HOOK: Once = Once::new();
    INSTALL_HOOK.call_once(|| {
        let report_failure = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !is_in_dependency(info) {
                report_failure(info);
            }
        }));
    });
    let _ = panic::catch_unwind(|| check_extraction(body, file_name));
}

fn is_in_dependency(info: &PanicHookInfo) -> bool {
    info.location().is_some_and(|location| location.file().replace('\\', "/").contains("/registry/src/"))
}

/// Callers slice `document.text` at these offsets, and search them by bisection.
fn assert_valid_offsets(document: &Document) {
    let part_spans = document.parts.iter().map(|part| &part.span);
    for span in part_spans.chain(document.links.iter().map(|link| &link.span)) {
        assert!(document.text.get(span.clone()).is_some(), "span {span:?} is not a slice of the text");
    }
    assert!(document.parts.is_sorted_by(|left, right| left.span.end <= right.span.start), "parts overlap");
    let value_offsets: Vec<usize> = document.stored_values.iter().map(|(offset, _)| *offset).collect();
    for offsets in [&document.page_offsets, &value_offsets] {
        assert!(offsets.is_sorted(), "offsets are not ascending: {offsets:?}");
        assert!(offsets.iter().all(|offset| document.text.is_char_boundary(*offset)), "invalid offset: {offsets:?}");
    }
}
