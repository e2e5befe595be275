//! The notices that the engine adds to a turn.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EngineNotice {
    #[error("Added to About me, in Settings.")]
    AboutMeUpdated,
    #[error("Source {source_number} has been retracted: do not rely on it.")]
    SourceRetracted { source_number: u32 },
    #[error("Source {source_number} is no longer online, so the Wayback Machine’s copy of {date} was used.")]
    SourceArchived { source_number: u32, date: Date },
}
