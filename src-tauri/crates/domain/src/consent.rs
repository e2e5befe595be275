//! Views of attachments and of the consent given for them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ContentHash;

/// The user's consent to send the text and the name of one attachment to one host.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct ConsentGrant {
    pub attachment_name: String,
    pub attachment_id: ContentHash,
    /// Includes the port unless it is the default of the URL's scheme.
    pub host: String,
}

/// An entry in the list of attachments of a conversation, a project or a consent request.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct AttachmentEntry {
    pub id: ContentHash,
    pub name: String,
    pub kind: AttachmentKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AttachmentKind {
    /// Includes a path that no longer exists.
    File,
    Directory,
    /// Pasted text or the user guide.
    Text,
}

/// The kind of service that a consent request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RecipientKind {
    Model,
    SearchEngine,
    Weather,
}
