//! Record keys. A record belongs to a namespace, which is a conversation id, a project id or [`SPENDING_NAMESPACE`].
//!
//! | Key | JSON value |
//! | --- | --- |
//! | `key/` | The namespace's encryption key in hexadecimal. Only in the recovery file |
//! | `row/` | `ConversationSummary` |
//! | `open/` | `true`, while the last turn has no `TurnEnded` event |
//! | `log/0000000000` | `LogEntry` |
//! | `copy/0000000000` | `SnapshotRecord` of the snapshot with that id: the id of a stored document |
//! | `file/0000000000` | The id of the stored original of the snapshot with that id |
//! | `memo/0000000000` | `EmbeddedMemory` of the turn with that index |
//! | `lent/ID/0000000000` | The lines that conversation `ID` recalled into its snapshot with that id |
//! | `project/` | `Project`, in that project's namespace |
//! | `spent/YYYY-MM-DD` | `Spending` of that day, in the spending namespace |

use std::fmt::Display;

pub const SPENDING_NAMESPACE: &str = "spending";

pub const ENCRYPTION_KEY_RECORD: &str = "key/";
pub const SUMMARY_KEY: &str = "row/";
pub const OPEN_TURN_KEY: &str = "open/";
pub const LOG_PREFIX: &str = "log/";
pub const SNAPSHOT_PREFIX: &str = "copy/";
pub const ORIGINAL_PREFIX: &str = "file/";
pub const MEMORY_PREFIX: &str = "memo/";
pub const RECALL_PREFIX: &str = "lent/";
pub const PROJECT_KEY: &str = "project/";
pub const SPENDING_PREFIX: &str = "spent/";

/// The prefixes of the records that sled holds.
pub const KEY_PREFIXES: [&str; 9] = [
    SUMMARY_KEY,
    OPEN_TURN_KEY,
    LOG_PREFIX,
    SNAPSHOT_PREFIX,
    ORIGINAL_PREFIX,
    MEMORY_PREFIX,
    RECALL_PREFIX,
    PROJECT_KEY,
    SPENDING_PREFIX,
];

/// Pads `number` with zeros, so that keys sort numerically.
pub fn format_key(prefix: &str, number: impl Display) -> String {
    format!("{prefix}{number:010}")
}
