//! Round trips of storage format 1. The fixture has every stored enum variant and every stored field, so a renamed
//! or removed one fails here instead of making users' records unparsable.

use std::{assert_matches, collections::HashSet, fs, mem::discriminant, path::Path};

use footnote_domain::{
    AppError, ConversationSummary, Document, ErrorCode, Event, LogEntry, MemoryRecord, Notice, Spending, StorageError,
    StorageNotice, UserSettings,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

const FIXTURE_DIRECTORY: &str = "../../../tests/fixtures/format-1-all-fields";
const FORMAT_1_EVENT_COUNT: usize = 23;

/// The values of the fixture's records whose keys start with `key_prefix`.
fn read_fixture_values(key_prefix: &str) -> Vec<Value> {
    let mut values = Vec::new();
    for entry in fs::read_dir(Path::new(FIXTURE_DIRECTORY).join("history/recovery")).unwrap() {
        for line in fs::read_to_string(entry.unwrap().path()).unwrap().lines() {
            let [_checksum, key, value] = line.splitn(3, '\t').collect::<Vec<_>>().try_into().unwrap();
            if key.starts_with(key_prefix) {
                values.push(serde_json::from_str(value).unwrap());
            }
        }
    }
    assert!(!values.is_empty(), "the fixture has no record with prefix {key_prefix}");
    values
}

fn assert_round_trip<T: Serialize + DeserializeOwned>(stored_value: &Value) -> T {
    let parsed = T::deserialize(stored_value).unwrap_or_else(|error| panic!("{error} in {stored_value}"));
    assert_eq!(json!(parsed), *stored_value);
    parsed
}

fn assert_records_round_trip<T: Serialize + DeserializeOwned>(key_prefix: &str) -> Vec<T> {
    read_fixture_values(key_prefix).iter().map(assert_round_trip).collect()
}

#[test]
fn round_trips_every_event_variant() {
    let log: Vec<LogEntry> = assert_records_round_trip("log/");
    let variants: HashSet<_> = log.iter().map(|entry| discriminant(&entry.event)).collect();
    assert_eq!(variants.len(), FORMAT_1_EVENT_COUNT);
}

#[test]
fn round_trips_summaries_snapshots_memories_and_spending() {
    assert_records_round_trip::<ConversationSummary>("row/");
    assert_records_round_trip::<Document>("copy/");
    assert_records_round_trip::<(MemoryRecord, Option<Vec<i8>>)>("memo/");
    assert_records_round_trip::<Spending>("spent/");
}

#[test]
fn round_trips_user_settings() {
    let file = fs::read(Path::new(FIXTURE_DIRECTORY).join("settings.json")).unwrap();
    let mut settings: Value = serde_json::from_slice(&file).unwrap();
    // The engine adds these two fields to `UserSettings`.
    settings.as_object_mut().unwrap().retain(|key, _| key != "may_send_files" && key != "saved_keys");
    assert_round_trip::<UserSettings>(&settings);
}

#[test]
fn stores_a_typed_error_beside_its_format_1_fields() {
    let error = AppError::from(StorageError::ConversationNotFound { conversation_id: "abc".into() });
    let stored_value = json!({
        "code": "not_found",
        "message": "There is no conversation “abc”. The history lists those that exist.",
        "detail": { "storage": { "type": "conversation_not_found", "conversation_id": "abc" } },
    });
    assert_eq!(assert_round_trip::<AppError>(&stored_value), error);
}

#[test]
fn stores_a_typed_notice_beside_its_format_1_text() {
    let notice = Notice::from(StorageNotice::RecordsLost);
    let stored_value = json!({
        "ms": 0,
        "event": "noted",
        "text": notice.to_string(),
        "detail": { "storage": { "type": "records_lost" } },
    });
    assert_eq!(assert_round_trip::<LogEntry>(&stored_value).event, Event::Notice { notice });
}

#[test]
fn falls_back_to_the_stored_text_for_an_unknown_detail() {
    let detail = json!({ "storage": { "type": "unknown_variant" } });
    let error = serde_json::from_value(json!({ "code": "storage", "message": "Stored text.", "detail": detail }));
    assert_matches!(error, Ok(AppError::Untyped { code: ErrorCode::Storage, message }) if message == "Stored text.");
    let notice = serde_json::from_value(json!({ "text": "Stored text.", "detail": detail }));
    assert_matches!(notice, Ok(Notice::Untyped(text)) if text == "Stored text.");
}
