//! Exports answers as documents, tables and references. Every document format is rendered from a [`Report`]. Makes no
//! network requests.

mod bibtex;
mod citation_styles;
mod csl_item;
mod direction;
mod docx;
mod evidence;
mod footnotes;
mod hand_in;
mod html;
mod markdown;
mod markup;
mod pages;
mod plain_text;
mod reference;
mod report;
mod ris;
mod table;
mod title;
mod tree;

pub use bibtex::render_bibtex;
pub use citation_styles::build_reference_list;
pub use evidence::build_evidence_report;
pub use hand_in::build_hand_in_report;
pub use html::convert_markdown_to_html;
pub use reference::{Reference, build_reference_record};
pub use report::{Figure, Report};
pub use ris::render_ris;
pub use table::{analyze_tables, decode_chart_image, render_csv, render_xlsx};
