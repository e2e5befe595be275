//! Rasterizes PDF pages. Everything here runs in a child process.

mod fonts;
mod pdf_page;

pub use pdf_page::render_pdf_page;
