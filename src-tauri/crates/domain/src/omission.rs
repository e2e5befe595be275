//! [`Omission`]: content of a page or file that is missing from its extracted text.

use serde::{Deserialize, Serialize};

/// Holds no text from the document, so it can be shown to a model outside quoted lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Omission {
    pub kind: OmissionKind,
    /// `None` if the omission applies to the whole document, or the format has no numbered parts.
    pub location: Option<OmissionLocation>,
}

/// In the order in which omissions are displayed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OmissionKind {
    /// The text is a teaser, and the remainder requires a subscription.
    PaywalledText,
    DamagedPart,
    /// Glyphs that have no Unicode mapping.
    UndecodableText,
    HiddenSheets,
    HiddenRows,
    HiddenColumns,
    HiddenSlides,
    /// Formulas that were saved without a result.
    UncalculatedFormulas,
    /// The states of check boxes and drop-down lists.
    FormChoices,
    Attachment,
    EmbeddedObject,
    Chart,
    Image,
}

/// Each number starts at 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OmissionLocation {
    Page(u32),
    Slide(u32),
    Sheet(u32),
    Chapter(u32),
    Attachment(u32),
}
