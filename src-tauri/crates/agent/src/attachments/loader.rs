//! Loads a conversation's attachments for one turn: refreshes their libraries, and logs what could not be read.

use std::{collections::HashSet, future::pending, sync::Arc, time::Instant};

use footnote_domain::{AgentNotice, AppError, Event, FailedSource, Origin, ReadError, SiteRules, format_short_name};
use footnote_sources::{FileRecord, FileStatus, LibrarySet, LibraryView, LoadedDocument, RefreshRequest};
use itertools::Itertools;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    attached_document::AttachedDocument,
    attachment_set::AttachmentSet,
    log_state::{AttachedRoot, AttachmentLogState, SavedFile},
};
use crate::{blocking::run_blocking, event_sink::EventSink};

pub struct AttachmentLoader {
    pub sink: Arc<dyn EventSink>,
    pub libraries: Arc<LibrarySet>,
    pub site_rules: SiteRules,
    /// It is cancelled when loading ends, so it must be a child of the turn's token.
    pub cancellation: CancellationToken,
    /// Whether to parse an unchanged file again if it failed to parse before.
    pub should_retry_failures: bool,
    /// After it, the turn goes on with the scanned pages that have been recognized. `None` waits for all.
    pub recognition_deadline: Option<Instant>,
}

/// The result of loading, which is logged only if the turn still runs.
#[derive(Default)]
struct LoadedAttachments {
    attachments: AttachmentSet,
    /// The roots that no longer exist, and whose saved text is used.
    missing_roots: Vec<FailedSource>,
    notices: Vec<AgentNotice>,
}

impl AttachmentLoader {
    /// A file that cannot be read is logged and listed in `failed_files`. Files beyond a limit are omitted with a
    /// notice. No text is loaded. Fails only if a task panics.
    pub async fn load_attachments(self) -> Result<AttachmentSet, AppError> {
        let sink = self.sink.clone();
        let state = sink.read_log(AttachmentLogState::from_log);
        // Dropping this future does not stop the blocking task by itself.
        let _cancel_guard = self.cancellation.clone().drop_guard();
        // If it is cancelled, the turn's future is about to be dropped.
        let Some(loaded) = run_blocking(move || self.load_roots(state)).await? else { return pending().await };
        for failed_source in loaded.attachments.summarize_failures().into_iter().chain(loaded.missing_roots) {
            sink.record_event(Event::SourceFailed { failed_source });
        }
        loaded.notices.into_iter().for_each(|notice| sink.record_notice(notice));
        Ok(loaded.attachments)
    }

    /// Returns `None` if it is cancelled.
    fn load_roots(&self, state: AttachmentLogState) -> Option<LoadedAttachments> {
        let request = RefreshRequest {
            should_retry_failures: self.should_retry_failures,
            recognition_deadline: self.recognition_deadline,
            is_cancelled: &|| self.cancellation.is_cancelled(),
            report_activity: &|activity| self.sink.report_activity(activity),
        };
        let mut loaded = LoadedAttachments::default();
        let mut documents = Vec::new();
        let mut failed_files = Vec::new();
        let (mut pending_page_count, mut is_ocr_installed) = (0, false);
        for root in &state.roots {
            let view = Arc::new(self.libraries.get_library(&root.url).refresh_files(request)?);
            let record_indexes = 0..view.get_records().len();
            let mut root_documents =
                record_indexes.filter_map(|index| AttachedDocument::from_library(&view, index)).collect_vec();
            if view.is_root_missing() {
                if root_documents.is_empty() {
                    root_documents = self.load_saved_files(&state, &root.url);
                }
                if root_documents.is_empty() {
                    failed_files.push(build_root_failure(root, &ReadError::FileMissing));
                } else {
                    loaded.missing_roots.push(build_root_failure(root, &ReadError::FileMissingWithSnapshot));
                }
            } else {
                failed_files.extend(view.storage_error.iter().map(|error| build_root_failure(root, error)));
                failed_files.extend(list_failed_files(&view, root));
                failed_files.extend(list_missing_saved_files(&state, &root.url));
            }
            documents.extend(root_documents);
            pending_page_count += view.count_pending_pages();
            is_ocr_installed = view.is_ocr_installed;
            for limit in view.list_exceeded_limits() {
                let notice = AgentNotice::AttachmentsTruncated { limit };
                if !loaded.notices.contains(&notice) {
                    loaded.notices.push(notice);
                }
            }
        }

        if pending_page_count > 0 {
            loaded.notices.push(AgentNotice::ScannedPagesPending { page_count: pending_page_count, is_ocr_installed });
        }

        // Roots can overlap, and pasted text replaces its file.
        let mut seen_urls: HashSet<Url> = state.inline_documents.iter().map(|document| document.url.clone()).collect();
        let mut should_keep =
            |url: &Url| !self.site_rules.is_excluded(url) && !state.is_withheld(url) && seen_urls.insert(url.clone());
        documents.retain(|document| should_keep(&document.url));
        failed_files.retain(|file| should_keep(&file.url));
        loaded.attachments = AttachmentSet {
            documents: state.inline_documents.into_iter().map(AttachedDocument::from).chain(documents).collect(),
            failed_files,
            root_paths: state.roots.iter().filter_map(|root| root.url.to_file_path().ok()).collect(),
            has_new_attachments: state.has_new_attachments,
        };
        Some(loaded)
    }

    /// Loads the conversation's own snapshots of the files under `root_url`. They stand in for a library that does not
    /// exist, as after a migration or a restore.
    fn load_saved_files(&self, state: &AttachmentLogState, root_url: &Url) -> Vec<AttachedDocument> {
        let load_file = |(url, file): (&Url, &SavedFile)| {
            Some(AttachedDocument::from(LoadedDocument {
                url: url.clone(),
                site: file.name.clone(),
                origin: Origin::File,
                document: Arc::new(self.sink.load_snapshot(file.snapshot_id)?),
                fetched_at: file.saved_at,
                snapshot_id: Some(file.snapshot_id),
                original: None,
            }))
        };
        state.list_saved_files(root_url).filter_map(load_file).collect()
    }
}

/// Conversations share a library. A file that was gone before this one first used `root` was never part of it, and its
/// name must not reach this conversation's model.
fn list_failed_files(view: &LibraryView, root: &AttachedRoot) -> impl Iterator<Item = FailedSource> {
    let records = view.get_records().iter().sorted_by_key(|record| record.status == FileStatus::Unsupported);
    records.filter_map(|FileRecord { file, status }| {
        if let FileStatus::Missing { detected_at } = status
            && root.first_used_at.is_none_or(|used_at| *detected_at <= used_at)
        {
            return None;
        }
        Some(build_failure(&file.url, file.name.clone(), &status.get_error(view.is_ocr_installed)?))
    })
}

/// The library may not know these files: it is newer than a migrated conversation, and forgets missing files.
fn list_missing_saved_files(state: &AttachmentLogState, root_url: &Url) -> impl Iterator<Item = FailedSource> {
    let saved_files = state.list_saved_files(root_url);
    saved_files
        .filter(|(url, _)| url.to_file_path().is_ok_and(|path| !path.exists()))
        .map(|(url, file)| build_failure(url, file.name.clone(), &ReadError::FileMissing))
}

fn build_root_failure(root: &AttachedRoot, error: &ReadError) -> FailedSource {
    build_failure(&root.url, format_short_name(&root.url), error)
}

fn build_failure(url: &Url, name: String, error: &ReadError) -> FailedSource {
    let is_missing = matches!(error, ReadError::FileMissing | ReadError::FileMissingWithSnapshot);
    FailedSource { is_missing, ..FailedSource::new(url.clone(), name, error.to_string()) }
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use footnote_domain::Status;
    use footnote_sources::resolve_attachment;

    use super::*;
    use crate::{
        config::TurnConfig,
        test_support::{MemorySink, create_agent, create_config},
    };

    #[derive(Default)]
    struct Conversation {
        sink: Arc<MemorySink>,
        libraries: Arc<LibrarySet>,
    }

    impl Conversation {
        /// Runs a turn that attaches `path` and shows every document. Returns their texts.
        async fn run_turn(&self, path: Option<&Path>) -> Vec<String> {
            self.sink.start_turn("Question", path.iter().map(|path| resolve_attachment(path).unwrap()).collect());
            let config = TurnConfig { libraries: self.libraries.clone(), ..create_config(Vec::new()) };
            let turn = create_agent(&self.sink, config).turn;
            turn.load_attachments().await.unwrap();
            let contents = turn.get_attachments().load_candidates("".into()).unwrap();
            for content in &contents {
                turn.sources.add_source(&content.clone().into(), &[]);
            }
            self.sink.record_event(Event::TurnEnded {
                status: Status::Answered,
                answer: Vec::new(),
                claims: Vec::new(),
                error: None,
            });
            contents.iter().map(|content| content.document.text.trim().into()).collect()
        }

        fn collect_failures(&self) -> Vec<String> {
            self.sink.collect_events(|event| match event {
                Event::SourceFailed { failed_source: file } => Some(format!("{}: {}", file.name, file.reason)),
                _ => None,
            })
        }
    }

    /// Creates a directory named `Plans` in which each of `file_names` has its name as its text.
    fn create_directory(parent: &tempfile::TempDir, file_names: &[&str]) -> std::path::PathBuf {
        let root_path = parent.path().join("Plans");
        fs::create_dir(&root_path).unwrap();
        for name in file_names {
            fs::write(root_path.join(name), name).unwrap();
        }
        root_path
    }

    #[tokio::test]
    async fn reports_a_removed_file_only_to_the_conversations_that_had_it() {
        let parent = tempfile::tempdir().unwrap();
        let root_path = create_directory(&parent, &["a.txt", "secret.txt"]);
        let first = Conversation::default();
        assert_eq!(first.run_turn(Some(&root_path)).await, ["a.txt", "secret.txt"]);
        fs::remove_file(root_path.join("secret.txt")).unwrap();

        let second = Conversation { libraries: first.libraries.clone(), ..Conversation::default() };
        assert_eq!(second.run_turn(Some(&root_path)).await, ["a.txt"]);
        assert!(second.collect_failures().is_empty());
        assert_eq!(first.run_turn(None).await, ["a.txt"]);
        assert_eq!(first.collect_failures(), [format!("Plans/secret.txt: {}", ReadError::FileMissing)]);
    }

    #[tokio::test]
    async fn withholds_a_refused_file_within_an_allowed_directory() {
        let parent = tempfile::tempdir().unwrap();
        let root_path = create_directory(&parent, &["a.txt", "secret.txt"]);
        let Conversation { sink, libraries } = Conversation::default();
        Conversation { sink: sink.clone(), libraries }.run_turn(Some(&root_path.join("secret.txt"))).await;
        let directory = resolve_attachment(&root_path).unwrap();
        let list_names = async || {
            sink.start_turn("Question", vec![directory.clone()]);
            let taint = [footnote_domain::Provenance::from(&directory)].into_iter().collect();
            sink.record_event(Event::PrivateTextAdmitted { taint });
            let turn = create_agent(&sink, create_config(Vec::new())).turn;
            turn.load_attachments().await.unwrap();
            let attachments = turn.get_attachments();
            let failed_names = attachments.failed_files.iter().map(|file| file.name.clone());
            attachments.documents.iter().map(|document| document.site.clone()).chain(failed_names).collect_vec()
        };
        assert_eq!(list_names().await, ["Plans/a.txt"]);
        fs::remove_file(root_path.join("secret.txt")).unwrap();
        assert_eq!(list_names().await, ["Plans/a.txt"]);
    }

    #[tokio::test]
    async fn uses_the_saved_text_of_a_missing_root_with_or_without_its_library() {
        let parent = tempfile::tempdir().unwrap();
        let path = create_directory(&parent, &["a.txt"]).join("a.txt");
        let conversation = Conversation::default();
        conversation.run_turn(Some(&path)).await;
        fs::write(&path, "The second version.").unwrap();
        assert_eq!(conversation.run_turn(None).await, ["The second version."]);
        fs::remove_file(&path).unwrap();
        assert_eq!(conversation.run_turn(None).await, ["The second version."]);

        let restored = Conversation { libraries: Arc::default(), ..conversation };
        assert_eq!(restored.run_turn(None).await, ["The second version."]);
        let expected = format!("a.txt: {}", ReadError::FileMissingWithSnapshot);
        assert_eq!(restored.collect_failures(), [expected.clone(), expected]);
    }

    #[tokio::test]
    async fn groups_unsupported_files_and_many_failures_by_reason() {
        let parent = tempfile::tempdir().unwrap();
        let root_path = create_directory(&parent, &["a.mp3", "b.mp3", "c.mp3", "d.txt"]);
        let list_failed_names = async |empty_file_count| {
            for index in 0..empty_file_count {
                fs::write(root_path.join(format!("e{index:02}.txt")), "").unwrap();
            }
            let conversation = Conversation::default();
            assert_eq!(conversation.run_turn(Some(&root_path)).await, ["d.txt"]);
            conversation.collect_failures().iter().map(|line| line.split(':').next().unwrap().to_owned()).collect_vec()
        };
        assert_eq!(list_failed_names(2).await, ["Plans/e00.txt", "Plans/e01.txt", "Plans/a.mp3 and 2 more"]);
        assert_eq!(list_failed_names(40).await, ["Plans/e00.txt and 39 more", "Plans/a.mp3 and 2 more"]);
    }
}
