//! [`Provenance`]: where text came from. [`Taint`]: the private provenances of a turn's text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Attachment, ContentHash};

/// It holds ids and never a name, so that deleting a conversation leaves no name in those that recalled from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Provenance {
    /// A web page or the user guide.
    PublicPage,
    /// An attached file or directory.
    File {
        attachment_id: ContentHash,
    },
    Pasted {
        attachment_id: ContentHash,
    },
    /// `conversation_id` is the conversation that first used the text of `origin`.
    Recalled {
        conversation_id: String,
        origin: Box<Provenance>,
    },
}

impl Provenance {
    /// The attachment whose consent applies to the text. `None` for public text.
    pub fn get_attachment_id(&self) -> Option<ContentHash> {
        match self {
            Self::PublicPage => None,
            Self::File { attachment_id } | Self::Pasted { attachment_id } => Some(*attachment_id),
            Self::Recalled { origin, .. } => origin.get_attachment_id(),
        }
    }
}

impl From<&Attachment> for Provenance {
    fn from(attachment: &Attachment) -> Self {
        match attachment {
            Attachment::Path { .. } => Self::File { attachment_id: attachment.compute_id() },
            Attachment::Pasted { .. } => Self::Pasted { attachment_id: attachment.compute_id() },
            Attachment::Guide => Self::PublicPage,
        }
    }
}

/// The set of attachments from whose text or name something may derive. It is empty for public text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<Provenance>", from = "Vec<Provenance>")]
pub struct Taint(BTreeMap<ContentHash, Provenance>);

impl Taint {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains_attachment(&self, attachment_id: ContentHash) -> bool {
        self.0.contains_key(&attachment_id)
    }

    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.0.keys().all(|attachment_id| other.contains_attachment(*attachment_id))
    }

    pub fn iter(&self) -> impl Iterator<Item = (ContentHash, &Provenance)> {
        self.0.iter().map(|(attachment_id, provenance)| (*attachment_id, provenance))
    }

    pub fn add_taint(&mut self, other: &Self) {
        self.extend(other.0.values().cloned());
    }

    pub fn filter_attachments(&self, should_keep: impl Fn(ContentHash) -> bool) -> Self {
        self.iter().filter(|(id, _)| should_keep(*id)).map(|(_, provenance)| provenance.clone()).collect()
    }

    /// The taint of the same text after it is recalled from conversation `conversation_id`.
    pub fn into_recalled(self, conversation_id: &str) -> Self {
        let mark_recalled = |provenance| match provenance {
            Provenance::Recalled { .. } => provenance,
            _ => Provenance::Recalled { conversation_id: conversation_id.into(), origin: Box::new(provenance) },
        };
        self.0.into_values().map(mark_recalled).collect()
    }
}

/// Ignores public provenances, and keeps the first provenance of each attachment.
impl Extend<Provenance> for Taint {
    fn extend<T: IntoIterator<Item = Provenance>>(&mut self, provenances: T) {
        for provenance in provenances {
            if let Some(attachment_id) = provenance.get_attachment_id() {
                self.0.entry(attachment_id).or_insert(provenance);
            }
        }
    }
}

impl FromIterator<Provenance> for Taint {
    fn from_iter<T: IntoIterator<Item = Provenance>>(provenances: T) -> Self {
        let mut taint = Self::default();
        taint.extend(provenances);
        taint
    }
}

impl From<Vec<Provenance>> for Taint {
    fn from(provenances: Vec<Provenance>) -> Self {
        provenances.into_iter().collect()
    }
}

impl From<Taint> for Vec<Provenance> {
    fn from(taint: Taint) -> Self {
        taint.0.into_values().collect()
    }
}
