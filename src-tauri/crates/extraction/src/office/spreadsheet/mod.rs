//! Reads workbooks. Each visible worksheet becomes tables that are captioned with its name.
//!
//! calamine reads the cell values of Excel's formats. It does not report hidden rows, nor the number formats of the
//! binary formats, so each module scans its file for those.

mod ods;
mod rich_text;
mod worksheet;
mod xls;
mod xls_strings;
mod xlsb;
mod xlsx;

pub use ods::read_ods;
pub use xls::read_xls;
pub use xlsb::read_xlsb;
pub use xlsx::read_xlsx;
