//! The JSON encoding of record values.

use std::{collections::BTreeMap, time::UNIX_EPOCH};

use footnote_domain::{ConversationSummary, Event, LogEntry};
use serde::{Serialize, de::DeserializeOwned};

use crate::keys::SUMMARY_KEY;

/// Encoded values by key, within one namespace.
pub type Records = BTreeMap<String, Vec<u8>>;

/// The value that removes a record.
pub const TOMBSTONE: &[u8] = b"null";

pub fn encode_value(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored types have no map keys that JSON cannot represent")
}

/// Adds the current time to an entry whose `elapsed_ms` is 0, as between turns, so that a restore can distinguish it
/// from another entry at the same index. A turn's start has its own timestamp, and its end may be written by a repair.
pub fn encode_log_entry(entry: &LogEntry) -> Vec<u8> {
    #[derive(Serialize)]
    struct TimestampedEntry<'a> {
        #[serde(flatten)]
        entry: &'a LogEntry,
        appended_ns: u64,
    }
    if entry.elapsed_ms > 0 || matches!(entry.event, Event::TurnStarted { .. } | Event::TurnEnded { .. }) {
        return encode_value(entry);
    }
    let appended_ns = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64;
    encode_value(&TimestampedEntry { entry, appended_ns })
}

pub fn decode_value<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    // Tool arguments can be nested up to the default limit, and the log entry adds levels around them.
    deserializer.disable_recursion_limit();
    T::deserialize(&mut deserializer)
}

pub fn decode_summary(records: &Records) -> Option<ConversationSummary> {
    decode_value(records.get(SUMMARY_KEY)?).ok()
}
