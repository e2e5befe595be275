//! [`Library`] and [`LibrarySet`]: the handles that serialize the refreshes of one root, and exclude them while
//! its references are removed.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use footnote_domain::{Attachment, ReadError, RefreshProgress};
use footnote_extraction::is_ocr_installed;
use itertools::Itertools;
use parking_lot::{Mutex, MutexGuard};
use url::Url;

use super::{
    limits::LibraryLimits,
    monitor::{Monitor, ProgressReport, REPORT_INTERVAL, RefreshRequest},
    refresh::Refresh,
    storage::{DiskStorage, LibraryStorage, MemoryStorage},
    view::LibraryView,
};
use crate::store::{DocumentStore, ObjectStore};

/// The library of one attached path.
pub struct Library {
    pub(super) root_url: Url,
    pub(super) storage: Arc<dyn LibraryStorage>,
    models_directory: Option<PathBuf>,
    /// The storage error of the last refresh.
    pub(super) storage_error: Mutex<Option<ReadError>>,
    /// Whether the last refresh reached its deadline with scanned pages left.
    is_recognition_unfinished: AtomicBool,
    /// Held during a refresh and during a release. A refresh that ran while the attachment's last reference was removed
    /// would store text that nothing owns.
    refresh_lock: Mutex<()>,
    /// While it is not zero, a refresh stops, and starts again afterwards.
    pending_release_count: AtomicUsize,
    last_report: Mutex<Option<ProgressReport>>,
}

impl Library {
    /// Brings the library up to date with the disk, blocking until it is. It first waits for a running refresh, whose
    /// activity it reports. Returns `None` if `request` is cancelled, and keeps what was read until then.
    pub fn refresh_files(&self, request: RefreshRequest) -> Option<LibraryView> {
        while !(request.is_cancelled)() {
            if self.pending_release_count.load(Ordering::Relaxed) > 0 {
                std::thread::sleep(REPORT_INTERVAL);
                continue;
            }
            let Some(_refresh_guard) = self.refresh_lock.try_lock_for(REPORT_INTERVAL) else {
                let activity = self.last_report.lock().as_ref().map(|report| report.activity.clone());
                activity.into_iter().for_each(request.report_activity);
                continue;
            };
            let was_interrupted = AtomicBool::new(false);
            let is_cancelled = || {
                let is_due = (request.is_cancelled)() || self.pending_release_count.load(Ordering::Relaxed) > 0;
                was_interrupted.fetch_or(is_due, Ordering::Relaxed) || is_due
            };
            let view =
                self.run_refresh(RefreshRequest { is_cancelled: &is_cancelled, ..request }, |pass| pass.build_view());
            if !was_interrupted.into_inner() {
                self.storage_error.lock().clone_from(&view.storage_error);
                self.is_recognition_unfinished.store(view.is_recognition_unfinished, Ordering::Relaxed);
                return Some(view);
            }
        }
        None
    }

    pub(super) fn is_recognition_unfinished(&self) -> bool {
        self.is_recognition_unfinished.load(Ordering::Relaxed)
    }

    fn suspend_refresh(&self) -> MutexGuard<'_, ()> {
        self.pending_release_count.fetch_add(1, Ordering::Relaxed);
        let guard = self.refresh_lock.lock();
        self.pending_release_count.fetch_sub(1, Ordering::Relaxed);
        guard
    }

    fn run_refresh<T>(&self, request: RefreshRequest, run_pass: impl FnOnce(&Refresh) -> T) -> T {
        let monitor = Monitor { request, last_report: &self.last_report };
        let models_directory = self.find_ocr_models();
        run_pass(&Refresh { root_url: &self.root_url, storage: &self.storage, monitor: &monitor, models_directory })
    }

    /// Returns their directory if the models are installed. They can be downloaded at any time, by another process too.
    pub(super) fn find_ocr_models(&self) -> Option<&Path> {
        self.models_directory.as_deref().filter(|directory| is_ocr_installed(directory))
    }

    /// `None` unless a refresh is running.
    pub(super) fn get_progress(&self) -> Option<RefreshProgress> {
        self.last_report.lock().as_ref().map(|report| report.progress)
    }

    /// On a full disk the whole library is removed instead, which needs no space.
    fn remove_stale_data(&self) {
        let request = RefreshRequest { is_cancelled: &|| true, ..RefreshRequest::default() };
        if self.storage.is_referenced() && self.run_refresh(request, |pass| pass.remove_stale_data()).is_err() {
            self.storage.remove_library().ok();
        }
    }
}

/// The libraries in one object store. The default set is in memory and writes nothing to disk.
#[derive(Default)]
pub struct LibrarySet {
    stores: Option<(Arc<ObjectStore>, DocumentStore)>,
    /// `None` disables OCR.
    pub(super) models_directory: Option<PathBuf>,
    libraries: Mutex<HashMap<Url, Arc<Library>>>,
}

impl LibrarySet {
    /// `documents` must be in `objects`.
    pub fn on_disk(objects: Arc<ObjectStore>, documents: DocumentStore, models_directory: Option<PathBuf>) -> Self {
        Self { stores: Some((objects, documents)), ..Self::in_memory(models_directory) }
    }

    pub fn in_memory(models_directory: Option<PathBuf>) -> Self {
        Self { models_directory, ..Self::default() }
    }

    /// Reads and writes nothing.
    pub fn get_library(&self, root_url: &Url) -> Arc<Library> {
        let create_library = || self.create_library(root_url, self.create_storage(root_url));
        self.libraries.lock().entry(root_url.clone()).or_insert_with(create_library).clone()
    }

    fn create_storage(&self, root_url: &Url) -> Arc<dyn LibraryStorage> {
        let Some((objects, documents)) = self.stores.clone() else {
            return Arc::new(MemoryStorage::new(LibraryLimits::IN_MEMORY));
        };
        Arc::new(DiskStorage::new(objects, documents, Attachment::Path { url: root_url.clone() }.compute_id()))
    }

    pub(super) fn create_library(&self, root_url: &Url, storage: Arc<dyn LibraryStorage>) -> Arc<Library> {
        Arc::new(Library {
            root_url: root_url.clone(),
            storage,
            models_directory: self.models_directory.clone(),
            storage_error: Mutex::default(),
            is_recognition_unfinished: AtomicBool::new(false),
            pending_release_count: AtomicUsize::new(0),
            refresh_lock: Mutex::default(),
            last_report: Mutex::default(),
        })
    }

    /// The libraries of the distinct paths among `attachments`.
    pub(super) fn list_libraries(&self, attachments: &[Attachment]) -> Vec<Arc<Library>> {
        let root_urls = attachments.iter().filter_map(|attachment| match attachment {
            Attachment::Path { url } => Some(url),
            Attachment::Pasted { .. } | Attachment::Guide => None,
        });
        root_urls.unique().map(|root_url| self.get_library(root_url)).collect()
    }

    /// Calls `remove_references`, which removes references to `attachments`, while none is refreshed. A library that
    /// other references keep first loses what is no longer on the user's disk, since the owner that is being removed
    /// may be the only one that has read it.
    pub fn release_attachments<T>(&self, attachments: &[Attachment], remove_references: impl FnOnce() -> T) -> T {
        let mut libraries = self.list_libraries(attachments);
        // Concurrent releases must take the locks in one order.
        libraries.sort_by(|left, right| left.root_url.cmp(&right.root_url));
        let _guards = libraries.iter().map(|library| library.suspend_refresh()).collect_vec();
        for library in &libraries {
            library.remove_stale_data();
        }
        remove_references()
    }
}
