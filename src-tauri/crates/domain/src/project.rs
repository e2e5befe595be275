//! [`Project`]: a named set of files and directories that its conversations use.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Attachment, ContentHash};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: String,
    pub name: String,
    /// Distinct values of [`Attachment::Path`], in the order in which they were added.
    pub attachments: Vec<Attachment>,
}

impl Project {
    /// Ignores each of `attachments` that the project already has or that is not a path.
    pub fn add_attachments(&mut self, attachments: impl IntoIterator<Item = Attachment>) {
        for attachment in attachments {
            if matches!(attachment, Attachment::Path { .. }) && !self.attachments.contains(&attachment) {
                self.attachments.push(attachment);
            }
        }
    }

    /// The comparison ignores case.
    pub fn has_name(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
    }
}

/// The attachments whose files a file list shows.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileScope {
    Project {
        project_id: String,
    },
    Attachment {
        conversation_id: String,
        attachment_id: ContentHash,
    },
    /// Everything that the conversation's next turn can use, including its project's attachments.
    Conversation {
        conversation_id: String,
    },
}

/// A project as the sidebar lists it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProjectSummary {
    pub id: String,
    pub name: String,
}

impl From<Project> for ProjectSummary {
    fn from(Project { id, name, .. }: Project) -> Self {
        Self { id, name }
    }
}
