//! [`Flusher`]: makes writes durable, and retries in the background until that succeeds.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use footnote_domain::StorageError;

use crate::{
    snapshots::SnapshotStore,
    store::{Store, to_write_error},
};

const INITIAL_RETRY_DELAY: Duration = Duration::from_millis(200);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct Flusher {
    store: Arc<Store>,
    snapshots: Arc<SnapshotStore>,
    is_retry_scheduled: AtomicBool,
}

impl Flusher {
    pub fn new(store: Arc<Store>, snapshots: Arc<SnapshotStore>) -> Self {
        Self { store, snapshots, is_retry_scheduled: AtomicBool::new(false) }
    }

    pub fn flush_or_schedule_retry(self: &Arc<Self>) -> Result<(), StorageError> {
        self.flush_writes(INITIAL_RETRY_DELAY)
    }

    fn flush_writes(self: &Arc<Self>, retry_delay: Duration) -> Result<(), StorageError> {
        // Documents first, so that a flushed record never refers to a document that a power failure could lose.
        let result = self.snapshots.sync_references().map_err(to_write_error).and_then(|()| self.store.flush());
        if result.is_err() && !self.is_retry_scheduled.swap(true, Ordering::SeqCst) {
            let flusher = Arc::downgrade(self);
            thread::spawn(move || retry_flush(&flusher, retry_delay));
        }
        result
    }
}

/// `flusher` is weak, so that a pending retry does not keep a closed history locked.
fn retry_flush(flusher: &Weak<Flusher>, delay: Duration) {
    thread::sleep(delay);
    if let Some(flusher) = flusher.upgrade() {
        flusher.is_retry_scheduled.store(false, Ordering::SeqCst);
        flusher.flush_writes(MAX_RETRY_DELAY.min(2 * delay)).ok();
    }
}
