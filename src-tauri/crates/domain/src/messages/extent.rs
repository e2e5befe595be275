//! The description of how much of a source was shown to the model.

use std::fmt;

/// If more pages than this are unreadable, their count is shown instead of their numbers.
const MAX_LISTED_PAGES: usize = 12;

/// Formatted into `Source::extent`, as in "passages from 6 of 140 pages".
#[derive(Debug, Clone, PartialEq)]
pub enum SourceExtent {
    /// Only a search engine's snippet was available.
    Excerpt,
    Document {
        portion: ShownPortion,
        unreadable_pages: Vec<u32>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ShownPortion {
    Whole,
    /// For a document with at most one page. `percent` is rounded down.
    Percentage {
        percent: usize,
    },
    Pages {
        shown_count: usize,
        page_count: usize,
    },
}

impl fmt::Display for SourceExtent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Document { portion, unreadable_pages } = self else { return write!(formatter, "an excerpt") };
        match portion {
            ShownPortion::Whole if unreadable_pages.is_empty() => write!(formatter, "all of it"),
            ShownPortion::Whole => write!(formatter, "all of its text"),
            ShownPortion::Percentage { percent: 0 } => write!(formatter, "passages, under 1% of it"),
            ShownPortion::Percentage { percent } => write!(formatter, "passages, {percent}% of it"),
            ShownPortion::Pages { shown_count, page_count } => {
                write!(formatter, "passages from {shown_count} of {page_count} pages")
            }
        }?;
        match unreadable_pages.as_slice() {
            [] => Ok(()),
            [page] => write!(formatter, "; page {page} has no text and was not read"),
            pages if pages.len() > MAX_LISTED_PAGES => {
                write!(formatter, "; {} pages have no text and were not read", pages.len())
            }
            pages => {
                let page_numbers: Vec<String> = pages.iter().map(u32::to_string).collect();
                write!(formatter, "; pages {} have no text and were not read", page_numbers.join(", "))
            }
        }
    }
}
