//! Labels of sources and attachments.

use std::fmt;

use crate::{Attachment, Caveat, Evidence, Origin, Source, format_short_name};

impl fmt::Display for Caveat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Retracted => "retracted",
            Self::Preprint => "preprint",
            Self::AbstractOnly => "abstract only",
            Self::SnippetOnly => "snippet only",
            Self::Recalled => "from earlier research",
        })
    }
}

impl Source {
    /// The caveats and omissions, which accompany the source wherever it is named.
    pub fn format_limitations(&self) -> Vec<String> {
        self.caveats.iter().map(Caveat::to_string).chain(self.omissions.iter().cloned()).collect()
    }
}

impl Evidence {
    /// Where the quote is and how it was read, such as "page 3, recognised text". `None` without a page.
    pub fn format_location(&self) -> Option<String> {
        Some(format!("page {}{}", self.page?, if self.is_recognized { ", recognised text" } else { "" }))
    }
}

impl Origin {
    /// `None` for a live web page, which needs no label.
    pub fn format_label(self) -> Option<String> {
        match self {
            Self::Web => None,
            Self::Archive { date } => Some(format!("archived copy of {date}")),
            Self::File => Some("attached file".into()),
            Self::Pasted => Some("pasted text".into()),
        }
    }
}

impl Attachment {
    pub fn get_display_name(&self) -> String {
        match self {
            Self::Path { url } => format_short_name(url),
            Self::Guide => "User guide".into(),
            Self::Pasted { url, .. } => format!("Pasted from {}", format_short_name(url)),
        }
    }
}
