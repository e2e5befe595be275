//! The types that only the window and the shell exchange. All others are in `footnote-domain`.

use footnote_domain::{AppError, Attachment};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

/// An item of the native menus.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MenuItem {
    New,
    Settings,
    Find,
    SearchHistory,
    ZoomIn,
    ZoomOut,
    ActualSize,
    SidePane,
    Guide,
}

/// The keyboard shortcut of a menu item, for the web view to detect.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Shortcut {
    pub item: MenuItem,
    /// The values of `KeyboardEvent.keyCode` that trigger it, which on Windows are virtual-key codes.
    pub key_codes: Vec<u8>,
    pub has_ctrl: bool,
}

/// An attachment that has been chosen but not yet sent with a question.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PendingAttachment {
    pub name: String,
    pub attachment: Attachment,
}

/// The state of a drag of files over the window.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DragEvent {
    Over,
    Left,
    Dropped { files: Vec<PendingAttachment> },
    Refused { error: AppError },
}

/// The content of `window.json`. Users can edit that file, so the window validates every value.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Preferences(#[ts(type = "Record<string, unknown>")] pub Map<String, Value>);

/// One value of `Preferences`.
#[derive(Debug, Deserialize, TS)]
pub struct PreferenceValue(#[ts(type = "unknown")] pub Value);
