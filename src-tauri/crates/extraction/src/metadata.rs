//! Parsing that the metadata of several file formats shares.

use jiff::civil::Date;

const ISO_DATE_BYTES: usize = "YYYY-MM-DD".len();

/// Returns the date at the start of an ISO 8601 `timestamp`.
pub fn parse_date_prefix(timestamp: &str) -> Option<Date> {
    timestamp.get(..ISO_DATE_BYTES)?.parse().ok()
}
