//! The errors and the system notifications of the desktop shell.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ErrorCode;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DesktopError {
    /// The web view sent a path that the user had neither selected in a dialog nor dropped on the window.
    #[error("Remove “{name}” and attach it again.")]
    AttachmentNotAllowed { name: String },
    #[error("No program opened it. The file is at {path}.")]
    OpenFileFailed { path: String },
    /// The URL is malformed, or its scheme is neither `http` nor `https`.
    #[error("Footnote opens only web addresses.")]
    UnsupportedUrl,
    #[error("Your browser did not open. Paste this address into it: {url}")]
    OpenBrowserFailed { url: String },
    #[error("The clipboard is not available. Try again, or use Export instead.")]
    ClipboardUnavailable,
    #[error("Printing is not available. Export a web page and print that.")]
    PrintingUnavailable,
    #[error("Footnote could not keep your preferences ({cause}). Check the disk for space.")]
    PreferencesUnavailable { cause: String },
    /// A spawned task panicked or was canceled.
    #[error("Something went wrong inside Footnote ({cause}). Try again, or restart it.")]
    TaskFailed { cause: String },
}

impl DesktopError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::AttachmentNotAllowed { .. } | Self::UnsupportedUrl => ErrorCode::BadInput,
            Self::PreferencesUnavailable { .. } => ErrorCode::Storage,
            Self::OpenFileFailed { .. }
            | Self::OpenBrowserFailed { .. }
            | Self::ClipboardUnavailable
            | Self::PrintingUnavailable
            | Self::TaskFailed { .. } => ErrorCode::Service,
        }
    }
}

/// The body of a system notification. It never includes the question, because a lock screen can display it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DesktopNotification {
    TurnEnded,
    InputRequested,
}

impl fmt::Display for DesktopNotification {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::TurnEnded => "The research is finished.",
            Self::InputRequested => "The research is waiting for your reply.",
        })
    }
}
