//! The original files of snapshots in the history: deletion, backups, private conversations and damage.

#[expect(dead_code, reason = "the helpers for format 1 and for encryption keys serve other test files")]
mod support;

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Cursor},
};

use footnote_domain::{ContentHash, ConversationSummary, Document, Event, LogEntry, Mode};
use footnote_history::{DocumentStorage, History, generate_conversation_id};
use footnote_sources::DocumentStore;
use support::{count_files_containing, create_objects, list_files, open_history, reopen_history};

const ORIGINAL: &str = "%PDF-1.7 tide tables";

fn start_conversation_with_original(history: &History, is_private: bool) -> String {
    let summary = ConversationSummary { id: generate_conversation_id(is_private), ..ConversationSummary::default() };
    let event = Event::TurnStarted {
        question: "Q".into(),
        started_at: summary.updated_at,
        mode: Mode::Quick,
        attachments: Vec::new(),
        is_web_enabled: true,
        is_resumed: false,
    };
    history.append_entry(&summary, &LogEntry { elapsed_ms: 0, agent_id: 0, event }).unwrap();
    history.save_original(&summary.id, 1, ORIGINAL.as_bytes()).unwrap();
    summary.id
}

#[test]
fn stores_an_original_once_and_removes_it_with_its_last_conversation() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let [first_id, second_id] = [(); 2].map(|()| start_conversation_with_original(&history, false));
    assert_eq!(count_files_containing(directory.path(), ORIGINAL), 1);

    history.delete_conversations(&[first_id]).unwrap();
    let history = reopen_history(history, directory.path());
    assert_eq!(history.load_original(&second_id, 1), Some(ORIGINAL.into()));
    assert_eq!(history.load_original(&second_id, 2), None);
    history.delete_conversations(&[second_id]).unwrap();
    assert_eq!(count_files_containing(directory.path(), ORIGINAL), 0);
}

#[test]
fn keeps_the_original_of_a_private_conversation_in_memory() {
    let directory = tempfile::tempdir().unwrap();
    let history = open_history(directory.path());
    let ids = [start_conversation_with_original(&history, true)];
    history.flush().unwrap();
    assert_eq!(history.load_original(&ids[0], 1), Some(ORIGINAL.into()));
    assert_eq!(count_files_containing(directory.path(), ORIGINAL), 0);
    history.delete_conversations(&ids).unwrap();
    assert_eq!(history.load_original(&ids[0], 1), None);
}

#[test]
fn restores_an_original_from_a_backup_and_repairs_a_corrupt_one() {
    let [directory, other_directory] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let history = open_history(directory.path());
    let id = start_conversation_with_original(&history, false);
    let mut backup = Cursor::new(Vec::new());
    history.write_backup(&mut backup, b"{}").unwrap();

    let path = list_files(directory.path()).into_iter().find(|path| path.ends_with("original")).unwrap();
    fs::write(path, "%PDF-1.7 other tables").unwrap();
    assert_eq!(history.load_original(&id, 1), None);

    for (history, directory) in [(history, &directory), (open_history(other_directory.path()), &other_directory)] {
        history.restore_backup(backup.clone()).unwrap();
        assert_eq!(history.load_original(&id, 1), Some(ORIGINAL.into()));
        history.delete_conversations(std::slice::from_ref(&id)).unwrap();
        assert_eq!(count_files_containing(directory.path(), ORIGINAL), 0);
    }
}

/// Delegates to another storage, but has no space for originals.
struct NearlyFullStorage<T>(T);

impl<T: DocumentStorage> DocumentStorage for NearlyFullStorage<T> {
    fn save_original(&self, _: &str, _: &[u8]) -> io::Result<ContentHash> {
        Err(io::ErrorKind::StorageFull.into())
    }

    fn save_document(&self, owner: &str, document: &Document) -> io::Result<ContentHash> {
        self.0.save_document(owner, document)
    }

    fn save_document_bytes(&self, owner: &str, id: ContentHash, bytes: &[u8]) -> io::Result<()> {
        self.0.save_document_bytes(owner, id, bytes)
    }

    fn load_document_bytes(&self, id: ContentHash) -> io::Result<Vec<u8>> {
        self.0.load_document_bytes(id)
    }

    fn load_original(&self, id: ContentHash) -> io::Result<Vec<u8>> {
        self.0.load_original(id)
    }

    fn add_reference(&self, owner: &str, id: ContentHash) -> io::Result<()> {
        self.0.add_reference(owner, id)
    }

    fn list_references(&self, owner: &str) -> io::Result<BTreeSet<ContentHash>> {
        self.0.list_references(owner)
    }

    fn remove_reference(&self, owner: &str, id: ContentHash) -> io::Result<()> {
        self.0.remove_reference(owner, id)
    }

    fn release_owner(&self, owner: &str) -> io::Result<()> {
        self.0.release_owner(owner)
    }

    fn sync_objects(&self, owner: &str, ids: &BTreeSet<ContentHash>) -> io::Result<()> {
        self.0.sync_objects(owner, ids)
    }
}

#[test]
fn restores_a_conversation_whose_original_exceeds_the_free_space() {
    let [directory, other_directory] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let history = open_history(directory.path());
    let id = start_conversation_with_original(&history, false);
    let mut backup = Cursor::new(Vec::new());
    history.write_backup(&mut backup, b"{}").unwrap();

    let storage = NearlyFullStorage(DocumentStore::new(create_objects(other_directory.path())));
    let other_history = History::open(other_directory.path(), storage).unwrap();
    assert_eq!(other_history.restore_backup(backup).unwrap().conversation_count, 1);
    assert_eq!(other_history.load_original(&id, 1), None);
}
