//! Renders a report as a Word document (.docx), with native footnotes, comments, equations and Zotero fields.
//!
//! The WordprocessingML is written directly, because docx-rs cannot write equations, repeated header rows or a
//! footnote's own number. A twip is a twentieth of a point, and an EMU is 1/635 of a twip.

mod body;
mod drawing;
mod omml;
mod package;
mod runs;
mod zotero;

use crate::report::Report;

impl Report {
    pub fn to_docx(&self) -> Vec<u8> {
        package::build_package(self)
    }
}
