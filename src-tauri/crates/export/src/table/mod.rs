//! The tables of an answer as typed values, and as spreadsheets.

mod cell;
mod chart_image;
mod column;
mod csv;
mod evidence;
#[cfg(test)]
mod tests;
mod xlsx;

pub use chart_image::decode_chart_image;
pub use column::analyze_tables;
pub use csv::render_csv;
pub use xlsx::render_xlsx;
