//! The history together with the document store that holds its snapshots.

mod support;

use std::{
    assert_matches, fs,
    io::Cursor,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use footnote_domain::{
    AppError, ConversationSummary, Document, ErrorCode, Event, LogEntry, Mode, Notice, PartKind, Status, StorageError,
    StorageNotice, ToolCall, ToolDetails,
};
use footnote_history::History;
use jiff::Timestamp;
use support::{
    FIXTURE_ID, count_files_containing, create_objects, has_encryption_key, open_history, read_encryption_key,
    reopen_history, try_open_history, write_fixture,
};

fn create_entry(elapsed_ms: u32, event: Event) -> LogEntry {
    LogEntry { elapsed_ms, agent_id: 0, event }
}

fn start_turn(history: &History, conversation_id: &str, unix_seconds: i64) -> ConversationSummary {
    let started_at = Timestamp::from_second(unix_seconds).unwrap();
    let summary =
        ConversationSummary { id: conversation_id.into(), updated_at: started_at, ..ConversationSummary::default() };
    let event = Event::TurnStarted {
        question: "Q".into(),
        started_at,
        mode: Mode::Quick,
        attachments: Vec::new(),
        is_web_enabled: true,
        is_resumed: false,
    };
    history.append_entry(&summary, &create_entry(0, event)).unwrap();
    summary
}

fn append_model_calls(history: &History, summary: &ConversationSummary, elapsed_times: impl Iterator<Item = u32>) {
    for elapsed_ms in elapsed_times {
        history.append_entry(summary, &create_entry(elapsed_ms, Event::ModelCallStarted)).unwrap();
    }
}

fn load_elapsed_times(history: &History, conversation_id: &str) -> Vec<u32> {
    history.load_log(conversation_id).unwrap().iter().map(|entry| entry.elapsed_ms).collect()
}

fn read_recovery_file(directory: &Path) -> String {
    fs::read_to_string(directory.join(format!("recovery/{FIXTURE_ID}.txt"))).unwrap()
}

#[test]
fn preserves_log_order_and_isolates_conversations() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let summary = start_turn(&history, "a", 1);
    start_turn(&history, "ab", 2);
    append_model_calls(&history, &summary, 1..300);
    assert_eq!(load_elapsed_times(&history, "a"), Vec::from_iter(0..300));
    let summaries = history.list_conversations().unwrap();
    assert_eq!(summaries.iter().map(|summary| &*summary.id).collect::<Vec<_>>(), ["ab", "a"]);
    assert_eq!(["b", "../a"].map(|id| history.get_summary(id).unwrap_err().get_code()), [ErrorCode::NotFound; 2]);
}

#[test]
fn closes_an_open_turn_once_as_interrupted() {
    let directory = tempfile::tempdir().unwrap();
    let mut history = open_history(directory.path());
    start_turn(&history, "a", 1);
    for _ in 0..2 {
        history = reopen_history(history, directory.path());
        assert_eq!(history.list_conversations().unwrap()[0].status, Status::Interrupted);
        assert_eq!(history.load_log("a").unwrap().len(), 2);
    }
}

#[test]
fn loads_deeply_nested_tool_arguments() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let input = serde_json::from_str(&format!("{}{}", "[".repeat(127), "]".repeat(127))).unwrap();
    let call = ToolCall { id: "c".into(), name: "t".into(), input };
    let entry = create_entry(1, Event::ToolCallStarted { call, summary: String::new() });
    history.append_entry(&start_turn(&history, "a", 1), &entry).unwrap();
    assert_eq!(history.load_log("a").unwrap()[1], entry);
}

#[test]
fn rejects_a_second_open_of_the_same_directory() {
    let directory = tempfile::tempdir().unwrap();
    let _first_history = open_history(directory.path());
    assert_eq!(try_open_history(directory.path()).err(), Some(AppError::from(StorageError::Locked)));
}

#[test]
fn rejects_a_newer_format_without_writing() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("format"), "3").unwrap();
    assert_eq!(try_open_history(directory.path()).err(), Some(AppError::from(StorageError::NewerFormat)));
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn keeps_entries_appended_during_a_deletion() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let summary = start_turn(&history, "kept", 1);
    thread::scope(|scope| {
        scope.spawn(|| append_model_calls(&history, &summary, 1..400));
        for _ in 0..5 {
            history.delete_conversations(&[start_turn(&history, "deleted", 2).id]).unwrap();
        }
    });
    assert_eq!(load_elapsed_times(&history, "kept"), Vec::from_iter(0..400));
    assert_eq!(history.list_conversations().unwrap().len(), 1);
}

#[test]
fn discards_the_search_index_on_corruption_and_on_deletion() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    history.save_search_index(b"pears".into());
    assert_eq!(history.load_search_index().unwrap(), b"pears");
    let index_path = directory.path().join("search-index");
    fs::write(&index_path, &fs::read(&index_path).unwrap()[1..]).unwrap();
    assert_eq!(history.load_search_index(), None);
    history.delete_conversations(&[start_turn(&history, "a", 1).id]).unwrap();
    assert!(!index_path.exists());
}

#[test]
fn loads_every_format_1_record_without_a_notice() {
    let directory = tempfile::tempdir().unwrap();
    write_fixture(directory.path(), &[]);
    let original_text = read_recovery_file(directory.path());
    let history = open_history(directory.path());
    assert_eq!(history.list_conversations().unwrap()[0].title, "Pear harvest");
    assert_eq!(history.load_log(FIXTURE_ID).unwrap().len(), original_text.matches("\tlog/").count());
    assert_eq!(history.load_snapshot(FIXTURE_ID, 1).unwrap().unreadable_pages, [3]);
    assert_eq!(history.load_memories(FIXTURE_ID).len(), 2);
    assert_matches!(history.take_notices()[..], []);
    let migrated_text = read_recovery_file(directory.path());
    let mut log_lines = original_text.lines().filter(|line| line.contains("\tlog/"));
    assert!(log_lines.all(|line| migrated_text.contains(line)));
    assert!(original_text.contains("unread_pages") && !migrated_text.contains("unread_pages"));
}

#[test]
fn derives_tool_details_for_a_format_1_log() {
    let directory = tempfile::tempdir().unwrap();
    write_fixture(directory.path(), &[]);
    let log = open_history(directory.path()).load_log(FIXTURE_ID).unwrap();
    let details = log.into_iter().find_map(|entry| match entry.event {
        Event::ToolCallFinished { details, .. } => details,
        _ => None,
    });
    assert_eq!(details, Some(ToolDetails::Calculation { expression: "1840 / 2".into(), value: "920".into() }));
}

#[test]
fn reports_an_unparsable_record_of_each_kind_once() {
    for key in ["row/", "log/0000000003", "copy/0000000001", "memo/0000000000"] {
        let directory = tempfile::tempdir().unwrap();
        write_fixture(directory.path(), &[(key, r#"{"ms":0,"event":"unknown_event"}"#)]);
        let history = open_history(directory.path());
        let read_and_take_notices = || {
            history.list_conversations().unwrap();
            history.load_log(FIXTURE_ID).unwrap();
            history.load_snapshot(FIXTURE_ID, 1).ok();
            history.load_memories(FIXTURE_ID);
            history.take_notices()
        };
        assert_matches!(
            &read_and_take_notices()[..],
            [Notice::Storage(StorageNotice::UnparsableRecord { path, key: reported_key, .. })]
                if reported_key == key && path.contains(FIXTURE_ID)
        );
        assert_matches!(read_and_take_notices()[..], []);
    }
}

#[test]
fn keeps_an_unparsable_entry_through_an_append_a_deletion_and_a_restore() {
    const UNPARSABLE_ENTRY: &str = r#"{"ms":0,"event":"unknown_event","text":"quince"}"#;
    let (directory, restore_directory) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write_fixture(directory.path(), &[]);
    let entry_count = read_recovery_file(directory.path()).matches("\tlog/").count();
    // It replaces the last `TurnEnded`, which makes the turn look open.
    write_fixture(directory.path(), &[(&format!("log/{:010}", entry_count - 1), UNPARSABLE_ENTRY)]);
    let history = open_history(directory.path());
    assert_eq!(history.load_log(FIXTURE_ID).unwrap().len(), entry_count - 1);

    append_model_calls(&history, &history.get_summary(FIXTURE_ID).unwrap(), 1..2);
    history.delete_conversations(&[start_turn(&history, "other", 1).id]).unwrap();
    let mut backup = Cursor::new(Vec::new());
    history.write_backup(&mut backup, b"{}").unwrap();
    let restored_history = open_history(restore_directory.path());
    restored_history.restore_backup(backup).unwrap();

    assert!(read_recovery_file(restore_directory.path()).contains(UNPARSABLE_ENTRY));
    assert_eq!(restored_history.load_log(FIXTURE_ID).unwrap().len(), entry_count);
    assert_eq!(restored_history.get_summary(FIXTURE_ID).unwrap().status, Status::Failed);
}

fn save_text_snapshot(history: &History, conversation_id: &str, text: &str) -> Document {
    let mut document = Document::default();
    document.push_part(PartKind::Paragraph, text);
    history.save_snapshot(conversation_id, 1, &document).unwrap();
    document
}

#[test]
fn stores_a_shared_snapshot_once_until_its_last_conversation_is_deleted() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let [document, _] = ["a", "b"].map(|id| save_text_snapshot(&history, &start_turn(&history, id, 1).id, "quince"));
    history.flush().unwrap();
    assert_eq!(count_files_containing(directory.path(), "quince"), 1);
    history.delete_conversations(&["a".into()]).unwrap();
    assert_eq!(history.load_snapshot("b", 1).unwrap(), document);
    history.delete_conversations(&["b".into()]).unwrap();
    assert_eq!(count_files_containing(directory.path(), "quince"), 0);
}

#[test]
fn destroys_the_keys_of_a_deleted_and_of_a_redacted_conversation() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    for id in ["source", "target"] {
        save_text_snapshot(&history, &start_turn(&history, id, 1).id, "quince");
    }
    history.record_recall("source", "target", 1, &["quince".into()]).unwrap();
    let keys = ["source", "target"].map(|id| read_encryption_key(directory.path(), id));
    assert!(keys.iter().all(|key| has_encryption_key(directory.path(), key)));

    history.delete_conversations(&["source".into()]).unwrap();
    assert!(!keys.iter().any(|key| has_encryption_key(directory.path(), key)));
    assert_eq!(history.load_snapshot("target", 1).unwrap().text, "______\n");
    assert!(history.record_recall("source", "target", 1, &["quince".into()]).is_err());
    assert_eq!(count_files_containing(directory.path(), "quince"), 0);
}

#[test]
fn keeps_a_snapshot_that_reuses_the_id_of_an_interrupted_recall() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    for id in ["source", "target"] {
        start_turn(&history, id, 1);
    }
    history.record_recall("source", "target", 1, &["quince".into()]).unwrap();
    let document = save_text_snapshot(&history, "target", "medlar");
    history.delete_conversations(&["source".into()]).unwrap();
    assert_eq!(history.load_snapshot("target", 1).unwrap(), document);
}

#[test]
fn redacts_recalled_text_with_the_original_and_not_with_its_restored_copy() {
    let [source_id, target_id] = ["a", "b"].map(|digit| digit.repeat(32));
    let directories = [(); 2].map(|()| tempfile::tempdir().unwrap());
    // The two histories diverge in the last entry of the source.
    let [history, other_history] = [0, 1].map(|index| {
        let history = open_history(directories[index].path());
        let source_summary = start_turn(&history, &source_id, 1);
        save_text_snapshot(&history, &start_turn(&history, &target_id, 1).id, "quince");
        history.record_recall(&source_id, &target_id, 1, &["quince".into()]).unwrap();
        append_model_calls(&history, &source_summary, [index as u32].into_iter());
        history
    });
    let mut backup = Cursor::new(Vec::new());
    other_history.write_backup(&mut backup, b"{}").unwrap();
    history.restore_backup(backup).unwrap();

    let mut ids = history.list_conversations().unwrap().into_iter().map(|summary| summary.id);
    let copy_id = ids.find(|id| ![&source_id, &target_id].contains(&id)).unwrap();
    history.delete_conversations(&[copy_id]).unwrap();
    assert_eq!(history.load_snapshot(&target_id, 1).unwrap().text, "quince\n");
    history.delete_conversations(&[source_id]).unwrap();
    assert_eq!(count_files_containing(directories[0].path(), "quince"), 0);
}

#[test]
fn finishes_a_deletion_of_which_only_the_intent_was_recorded() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    save_text_snapshot(&history, &start_turn(&history, "a", 1).id, "quince");
    history.flush().unwrap();
    fs::rename(directory.path().join("recovery/a.txt"), directory.path().join("a.deleting")).unwrap();
    // The flag makes the next start restore every lost recovery file from sled.
    fs::write(directory.path().join("stale"), "").unwrap();
    let history = reopen_history(history, directory.path());
    assert_eq!(history.list_conversations().unwrap(), []);
    assert_eq!(count_files_containing(directory.path(), "quince"), 0);
}

#[test]
fn loses_nothing_with_any_one_copy_of_the_key_or_the_records() {
    let corrupt_key_line = |directory: &Path| {
        let path = directory.join("recovery/a.txt");
        fs::write(&path, fs::read_to_string(&path).unwrap().replacen("key/", "kex/", 1)).unwrap();
    };
    let remove_recovery_file = |directory: &Path| fs::remove_file(directory.join("recovery/a.txt")).unwrap();
    let remove_key_ring = |directory: &Path| fs::remove_dir_all(directory.join("keys")).unwrap();
    let remove_format_file = |directory: &Path| fs::remove_file(directory.join("format")).unwrap();
    let fault_sets: [&[fn(&Path)]; 5] = [
        &[corrupt_key_line],
        &[remove_recovery_file],
        &[remove_key_ring],
        &[corrupt_key_line, remove_key_ring],
        &[remove_format_file],
    ];
    for (set_index, faults) in fault_sets.into_iter().enumerate() {
        let directory = tempfile::tempdir().unwrap();
        let history = open_history(directory.path());
        append_model_calls(&history, &start_turn(&history, "a", 1), 1..3);
        history.close_open_turn("a").unwrap();
        history.flush().unwrap();
        drop(history);
        faults.iter().for_each(|inject_fault| inject_fault(directory.path()));

        let history = open_history(directory.path());
        assert_eq!(history.list_conversations().unwrap().len(), 1, "fault set {set_index}");
        assert_eq!(load_elapsed_times(&history, "a"), [0, 1, 2, 2], "fault set {set_index}");
        assert_eq!(history.take_notices(), [], "fault set {set_index}");
    }
}

#[test]
fn retries_a_failed_flush_until_it_succeeds() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    start_turn(&history, "a", 1);
    let (path, moved_path) = (directory.path().join("recovery/a.txt"), directory.path().join("moved"));
    let marker_path = directory.path().join("marker.json");
    // A directory cannot be opened for writing, so each sync fails.
    fs::rename(&path, &moved_path).unwrap();
    fs::create_dir(&path).unwrap();
    assert!(history.flush().is_err() && history.flush().is_err());
    let old_marker = fs::read(&marker_path).unwrap();

    fs::remove_dir(&path).unwrap();
    fs::rename(&moved_path, &path).unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while fs::read(&marker_path).unwrap() == old_marker {
        assert!(Instant::now() < deadline, "no background flush committed");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn rejects_a_backup_whose_summary_id_is_a_path() {
    let [directory, restore_directory, outside_directory] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let outside_path = outside_directory.path().join("notes.txt");
    fs::write(&outside_path, "My notes.\n").unwrap();
    let summary = ConversationSummary {
        id: outside_directory.path().join("notes").display().to_string(),
        status: Status::Answered,
        ..ConversationSummary::default()
    };
    let open_turn = r#"{"ms":0,"event":"asked","question":"Q","at":"2027-01-04T12:00:00Z","mode":"quick","attached":[],"web":true}"#;
    write_fixture(
        directory.path(),
        &[("row/", &serde_json::to_string(&summary).unwrap()), ("log/0000000999", open_turn)],
    );
    let mut backup = Cursor::new(Vec::new());
    open_history(directory.path()).write_backup(&mut backup, b"{}").unwrap();

    let history = open_history(restore_directory.path());
    let expected_error = StorageError::DamagedBackup { restored_count: 0, damaged_count: 1 };
    assert_eq!(history.restore_backup(backup).err(), Some(expected_error.into()));
    assert_eq!(history.list_conversations().unwrap(), []);
    assert_eq!(fs::read_to_string(outside_path).unwrap(), "My notes.\n");
}

#[test]
fn references_the_attachments_of_a_migrated_and_of_a_restored_conversation() {
    let (directory, restore_directory) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write_fixture(directory.path(), &[]);
    let history = open_history(directory.path());
    let mut backup = Cursor::new(Vec::new());
    history.write_backup(&mut backup, b"{}").unwrap();
    open_history(restore_directory.path()).restore_backup(backup).unwrap();

    let Event::TurnStarted { attachments, .. } = history.load_log(FIXTURE_ID).unwrap().remove(0).event else {
        panic!("the log does not start with TurnStarted");
    };
    assert!(!attachments.is_empty());
    for path in [directory.path(), restore_directory.path()] {
        let object_ids = create_objects(path).list_references(FIXTURE_ID).unwrap();
        assert!(attachments.iter().all(|attachment| object_ids.contains(&attachment.compute_id())));
    }
}
