//! Libraries on a real directory, object store and index.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc, Barrier,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use footnote_domain::{Activity, Attachment, AttachmentLimit, FileCounts, FileState, LibraryPage, LibraryQuery};
use itertools::Itertools;
use url::Url;
use walkdir::WalkDir;

use super::{follower::Follower, limits::LibraryLimits, storage::MemoryStorage, *};
use crate::{DocumentStore, ObjectStore};

const OWNER: &str = "conversation";
/// More documents than are ranked without an index.
const INDEXED_FILE_COUNT: usize = 210;
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

struct Fixture {
    directory: tempfile::TempDir,
    objects: Arc<ObjectStore>,
    service: LibraryService,
}

/// A directory that [`OWNER`] has attached.
struct Root {
    path: PathBuf,
    attachments: [Attachment; 1],
    url: Url,
    library: Arc<Library>,
}

impl Fixture {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let objects = Arc::new(ObjectStore::new(directory.path().join("store")));
        let service = LibraryService::new(objects.clone(), DocumentStore::new(objects.clone()), None);
        Self { directory, objects, service }
    }

    fn create_root(&self, name: &str, filler_count: usize) -> Root {
        let path = self.directory.path().join(name);
        fs::create_dir(&path).unwrap();
        for index in 0..filler_count {
            fs::write(path.join(format!("filler-{index:03}.txt")), format!("Minutes of meeting {index}.")).unwrap();
        }
        let url = Url::from_file_path(&path).unwrap();
        let attachment = Attachment::Path { url: url.clone() };
        self.objects.add_reference(OWNER, attachment.compute_id()).unwrap();
        let library = self.service.get_library_set(None).get_library(&url);
        Root { path, attachments: [attachment], url, library }
    }

    fn list_stored_paths(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(self.directory.path().join("store")).sort_by_file_name().into_iter().flatten();
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
    }

    fn is_stored(&self, text: &str) -> bool {
        self.list_stored_paths()
            .iter()
            .any(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(text))
    }

    /// Reads the term dictionaries, which are compressed, and which include the terms of deleted documents.
    fn is_indexed(&self, root: &Root, term: &str) -> bool {
        let path = self.objects.get_object_directory(root.attachments[0].compute_id()).join("index");
        let index = tantivy::Index::open_in_dir(&path).unwrap();
        let searcher = index.reader().unwrap().searcher();
        let term_paths = self.list_stored_paths().into_iter().filter(|path| has_extension(path, "term"));
        assert_eq!(term_paths.count(), searcher.segment_readers().len(), "a dead segment is still on disk");
        let field = index.schema().fields().last().unwrap().0;
        searcher.doc_freq(&tantivy::Term::from_field_text(field, term)).unwrap() > 0
    }

    fn list_files(&self, root: &Root, query: LibraryQuery) -> LibraryPage {
        self.service.list_files(None, &root.attachments, &query)
    }

    fn release_owner(&self, root: &Root, owner: &str) {
        self.service.release_attachments(&root.attachments, || self.objects.release_owner(owner)).unwrap();
    }
}

impl Root {
    fn write_file(&self, name: &str, text: &str) {
        fs::write(self.path.join(name), text).unwrap();
    }

    fn remove_file(&self, name: &str) {
        fs::remove_file(self.path.join(name)).unwrap();
    }

    fn refresh_files(&self) -> LibraryView {
        let view = self.library.refresh_files(RefreshRequest::default()).unwrap();
        assert_eq!(view.storage_error, None);
        view
    }

    /// Cancels the refresh after it has asked `check_count` times whether it is cancelled.
    fn refresh_partly(&self, check_count: usize) {
        let counter = AtomicUsize::new(0);
        let is_cancelled = || counter.fetch_add(1, Ordering::Relaxed) >= check_count;
        self.library.refresh_files(RefreshRequest { is_cancelled: &is_cancelled, ..Default::default() });
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

/// The texts of the candidates for `query` that contain it.
fn search_texts(view: &LibraryView, query: &str) -> Vec<String> {
    let documents =
        view.select_candidates(query.into()).unwrap().into_iter().filter_map(|index| view.load_document(index));
    documents.map(|document| document.text.trim().to_owned()).filter(|text| text.contains(query)).sorted().collect()
}

fn wait_until(is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    while !is_done() {
        assert!(Instant::now() < deadline, "wait_until timed out after {WAIT_TIMEOUT:?}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn finds_inflected_words_and_cjk_through_the_index() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    root.write_file("y.txt", "The ferries stopped.");
    root.write_file("z.txt", "港口的渡轮停运了。");
    let view = root.refresh_files();
    assert!(view.select_candidates("When does a ferry stop?".into()).unwrap().contains(&INDEXED_FILE_COUNT));
    assert_eq!(search_texts(&view, "渡轮"), ["港口的渡轮停运了。"]);
    assert_eq!(view.select_candidates("Summarize".into()).unwrap().len(), 12);
}

#[test]
fn erases_the_text_and_terms_of_a_removed_or_changed_file() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    root.write_file("a.txt", "zebra");
    root.write_file("b.txt", "quokka");
    root.refresh_files();
    assert!(fixture.is_indexed(&root, "zebra") && fixture.is_stored("quokka"));

    root.remove_file("a.txt");
    root.write_file("b.txt", "A wombat instead");
    assert_eq!(search_texts(&root.refresh_files(), "wombat"), ["A wombat instead"]);
    for word in ["zebra", "quokka"] {
        assert!(!fixture.is_indexed(&root, word) && !fixture.is_stored(word), "{word}");
    }
    fixture.release_owner(&root, OWNER);
    assert_eq!(fixture.list_stored_paths(), [] as [PathBuf; 0]);
}

#[test]
fn treats_an_empty_mount_point_as_a_missing_root() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Drive", 0);
    assert!(!root.refresh_files().is_root_missing());
    root.write_file("a.txt", "zebra");
    root.refresh_files();

    root.remove_file("a.txt");
    for _ in 0..2 {
        let view = root.refresh_files();
        assert!(view.is_root_missing());
        assert_eq!(search_texts(&view, "zebra"), ["zebra"]);
    }
    root.write_file(".hidden", "");
    assert!(!root.refresh_files().is_root_missing());
    assert!(!fixture.is_stored("zebra"));
}

#[test]
fn writes_nothing_for_an_unchanged_directory() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    root.write_file("empty.txt", "");
    let list_versions = || {
        root.refresh_files();
        let paths = fixture.list_stored_paths().into_iter().filter(|path| !has_extension(path, "lock"));
        paths.map(|path| (path.metadata().unwrap().modified().unwrap(), path)).collect_vec()
    };
    assert_eq!(list_versions(), list_versions());
}

#[test]
fn reuses_the_parse_of_equal_bytes_under_another_root() {
    let fixture = Fixture::new();
    let (first_root, second_root) = (fixture.create_root("First", 1), fixture.create_root("Second", 0));
    first_root.write_file("page.html", "<html><p>The ferry sails at noon.</p></html>");
    let view = first_root.refresh_files();
    // The record is redirected to another document, which a second parse would not produce.
    let filler_id = view.get_records()[0].status.get_current_parse().unwrap().document_id;
    let record_path = fixture.list_stored_paths().into_iter().find(|path| path.ends_with("document-id")).unwrap();
    fs::write(record_path, filler_id.to_string()).unwrap();

    fs::copy(first_root.path.join("page.html"), second_root.path.join("copy.HTML")).unwrap();
    assert_eq!(search_texts(&second_root.refresh_files(), "Minutes"), ["Minutes of meeting 0."]);
}

#[test]
fn parses_a_touched_or_renamed_file_once_and_in_memory_for_a_private_conversation() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", 0);
    let conversation_id = footnote_history::generate_conversation_id(true);
    let library = fixture.service.get_library_set(Some(&conversation_id)).get_library(&root.url);
    let root = Root { library, ..root };
    root.write_file("a.txt", "zebra");
    let document = root.refresh_files().load_document(0).unwrap();

    let file = fs::File::options().write(true).open(root.path.join("a.txt")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(Arc::ptr_eq(&document, &root.refresh_files().load_document(0).unwrap()));
    fs::rename(root.path.join("a.txt"), root.path.join("b.txt")).unwrap();
    assert!(Arc::ptr_eq(&document, &root.refresh_files().load_document(0).unwrap()));
    assert!(!fixture.is_stored("zebra") && !fixture.is_stored("a.txt"));
}

#[test]
fn parses_again_after_the_parser_version_changes() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", 1);
    let mut manifest = root.refresh_files().manifest;
    manifest.parser_version -= 1;
    manifest.records[0].status = FileStatus::Unreadable(footnote_domain::ExtractError::Damaged.into());
    root.library.storage.save_manifest(&manifest).unwrap();
    assert_eq!(search_texts(&root.refresh_files(), "Minutes").len(), 1);
}

#[test]
fn recovers_from_damage_to_any_stored_file() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    root.write_file("z.txt", "zebra");
    root.refresh_files();
    let mut rng = fastrand::Rng::with_seed(5);
    for suffix in ["library.json", "meta.json", "managed.json", ".term", ".idx", ".fast", "document.json"] {
        for should_remove in [false, true] {
            for path in fixture.list_stored_paths().iter().filter(|path| path.to_str().unwrap().ends_with(suffix)) {
                let mut bytes = fs::read(path).unwrap();
                let offset = rng.usize(..bytes.len());
                bytes[offset] ^= 0x80;
                if should_remove { fs::remove_file(path).unwrap() } else { fs::write(path, bytes).unwrap() }
            }
            assert_eq!(search_texts(&root.refresh_files(), "zebra"), ["zebra"], "{suffix}");
        }
    }
    // The index is now rebuilt from documents that are lost too.
    root.library.storage.remove_index().unwrap();
    assert_eq!(search_texts(&root.refresh_files(), "zebra"), ["zebra"]);
    assert!(fixture.is_stored("zebra") && fixture.is_indexed(&root, "zebra"));
}

#[test]
fn matches_the_disk_after_random_changes_and_stopped_refreshes() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    let mut rng = fastrand::Rng::with_seed(7);
    let mut markers = BTreeMap::new();
    for step in 0..40 {
        let name = format!("z{}.txt", rng.u8(..6));
        if rng.u8(..4) == 0 && markers.remove(&name).is_some() {
            root.remove_file(&name);
        } else {
            let marker = 70_000 + step;
            // The size differs, since the modification time may not.
            root.write_file(&name, &format!("{marker}{}", " ".repeat(step)));
            markers.insert(name, marker);
        }
        if rng.bool() {
            root.refresh_partly(rng.usize(..12));
            continue;
        }
        let view = root.refresh_files();
        for marker in (70_000..=70_000 + step).tail(10) {
            let is_expected = markers.values().contains(&marker);
            assert_eq!(search_texts(&view, &marker.to_string()).len(), usize::from(is_expected), "step {step}");
            assert!(is_expected || !fixture.is_indexed(&root, &marker.to_string()), "step {step}");
        }
        let document_count = fixture.list_stored_paths().iter().filter(|path| path.ends_with("document.json")).count();
        assert_eq!(document_count, INDEXED_FILE_COUNT + markers.len());
    }
}

#[test]
fn keeps_what_a_stopped_refresh_has_read() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", 100);
    root.refresh_partly(60);
    let counts = fixture.list_files(&root, LibraryQuery::default()).counts;
    assert!(counts.read > 0 && counts.pending > 0 && counts.read + counts.pending == 100, "{counts:?}");
    let report_activity = |activity| {
        if let Activity::ReadingFile { file_count, .. } = activity {
            assert_eq!(file_count, counts.pending as usize);
        }
    };
    root.library.refresh_files(RefreshRequest { report_activity: &report_activity, ..Default::default() }).unwrap();
}

#[test]
fn serializes_concurrent_refreshes_of_one_root() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    root.write_file("z.txt", "zebra");
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(search_texts(&root.refresh_files(), "zebra"), ["zebra"]));
        }
    });
}

#[test]
fn stores_nothing_once_the_last_reference_is_removed_during_a_refresh() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    let (barrier, has_started) = (Barrier::new(2), std::sync::Once::new());
    let report_activity = |activity| {
        if let Activity::ReadingFile { .. } = activity {
            has_started.call_once(|| _ = barrier.wait());
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            root.library.refresh_files(RefreshRequest { report_activity: &report_activity, ..Default::default() })
        });
        barrier.wait();
        fixture.release_owner(&root, OWNER);
    });
    assert_eq!(fixture.list_stored_paths(), [] as [PathBuf; 0]);
}

#[test]
fn drops_what_left_the_disk_when_one_of_two_references_is_removed() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", INDEXED_FILE_COUNT);
    fixture.objects.add_reference("other", root.attachments[0].compute_id()).unwrap();
    root.write_file("secret.txt", "zebra");
    root.write_file("b.txt", "quokka");
    root.refresh_files();
    root.remove_file("secret.txt");
    root.write_file("b.txt", "A wombat instead");
    fixture.release_owner(&root, "other");
    for word in ["secret", "zebra", "quokka"] {
        assert!(!fixture.is_indexed(&root, word) && !fixture.is_stored(word), "{word}");
    }
    assert!(fixture.is_stored("Minutes"));
}

#[test]
fn omits_only_new_files_past_a_limit() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", 0);
    let limits = LibraryLimits { max_documents: 3, max_text_bytes: 100, ..LibraryLimits::ON_DISK };
    let library = LibrarySet::default().create_library(&root.url, Arc::new(MemoryStorage::new(limits)));
    let root = Root { library, ..root };
    root.write_file("m.txt", &"An original. ".repeat(5));
    root.refresh_files();
    root.write_file("a.html", &format!("<html><p>{}</p></html>", "An addition. ".repeat(5)));
    root.write_file("b.txt", "An addition.");
    root.write_file("c.txt", "An excess.");
    let view = root.refresh_files();
    assert_eq!(search_texts(&view, "An"), ["An addition.", "An original. ".repeat(5).trim()]);
    assert_eq!(view.list_exceeded_limits(), [AttachmentLimit::Documents { max_count: 3 }, limits.get_text_limit()]);

    root.remove_file("m.txt");
    let view = root.refresh_files();
    assert_eq!((search_texts(&view, "An").len(), view.list_exceeded_limits()), (3, Vec::new()));
}

#[test]
fn follows_changes_without_a_question() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", 1);
    let follower = Follower::new(Duration::from_millis(20));
    follower.follow_library(root.library.clone(), Duration::ZERO, false);
    wait_until(|| fixture.is_stored("Minutes"));
    root.write_file("new.txt", "zebra");
    wait_until(|| fixture.is_stored("zebra"));
}

#[test]
fn lists_file_states_by_page_after_a_background_refresh() {
    let fixture = Fixture::new();
    let root = fixture.create_root("Plans", 5);
    root.write_file("empty.txt", "");
    root.write_file("song.mp3", "x");
    fixture.service.start_refresh(&root.attachments, false);
    wait_until(|| fixture.list_files(&root, LibraryQuery::default()).progress.is_none());
    fixture.service.stop_refresh(&root.attachments);
    root.remove_file("filler-000.txt");
    root.write_file("filler-001.txt", "Changed.");
    root.write_file("new.txt", "New.");
    root.refresh_partly(1);

    let query = LibraryQuery { text: "FILLER".into(), state: Some(FileState::Read), offset: 1, limit: 1 };
    let page = fixture.list_files(&root, query);
    assert_eq!(page.counts, FileCounts { read: 3, pending: 1, changed: 1, missing: 1, unreadable: 2 });
    assert_eq!((page.match_count, page.files.len(), &*page.files[0].name), (3, 1, "Plans/filler-003.txt"));
    let query = LibraryQuery { state: Some(FileState::Unreadable), limit: 9, ..Default::default() };
    let reasons = fixture.list_files(&root, query).files.into_iter().filter_map(|file| file.reason).collect_vec();
    assert_eq!(reasons, ["It has no text in it.", "Footnote does not read this kind of file."]);
}
