//! Errors of projects.

use serde::{Deserialize, Serialize};

use crate::ErrorCode;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ProjectError {
    #[error("A project needs a name. Type one.")]
    EmptyName,
    #[error("A project’s name can have at most {max_chars} characters. Shorten it.")]
    NameTooLong { max_chars: usize },
    #[error("There is already a project called “{name}”. Choose another name.")]
    DuplicateName { name: String },
    #[error(
        "At most {max_count} files and folders can be added to a project one by one. \
         Put the files in a folder, and add that."
    )]
    TooManyAttachments { max_count: usize },
    #[error("That project no longer exists. Choose another, or create it again.")]
    NotFound,
    #[error("“{name}” belongs to this conversation’s project. Open the project to remove it.")]
    AttachmentInProject { name: String },
    #[error("“{name}” is inside “{directory_name}”, so the project gets it from there. There is no need to add it.")]
    AttachmentInDirectory { name: String, directory_name: String },
    #[error("That file is no longer attached here. Attach it again.")]
    AttachmentNotFound,
    #[error("“{title}” is still working on a question that may use this file. Wait for it, or stop it.")]
    ConversationBusy { title: String },
}

impl ProjectError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::EmptyName
            | Self::DuplicateName { .. }
            | Self::AttachmentInProject { .. }
            | Self::AttachmentInDirectory { .. } => ErrorCode::BadInput,
            Self::NameTooLong { .. } | Self::TooManyAttachments { .. } => ErrorCode::TooLong,
            Self::NotFound | Self::AttachmentNotFound => ErrorCode::NotFound,
            Self::ConversationBusy { .. } => ErrorCode::Busy,
        }
    }
}
