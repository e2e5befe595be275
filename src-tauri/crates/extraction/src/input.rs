//! The arguments of an extraction.

use url::Url;

/// The bytes of a response or file, with the metadata that helps to detect their format and encoding.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub body: &'a [u8],
    /// The value of the `Content-Type` header, if there is one.
    pub content_type: Option<&'a str>,
    /// The base for relative links. Local files have a `file:` URL.
    pub url: &'a Url,
}

/// Called with the number of pages parsed and the total number of pages, many times per second while the child
/// process runs. Returning `false` cancels the extraction.
pub type ProgressCallback<'a> = &'a (dyn Fn(u32, u32) -> bool + Sync);
