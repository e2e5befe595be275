//! [`Follower`]: refreshes libraries in the background, one at a time, and then again at intervals.
//!
//! It polls, because change notifications are limited in number and missing on network drives.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{handle::Library, monitor::RefreshRequest};

/// The interval is this many times the duration of the last refresh, within the bounds, so polling takes little CPU.
const INTERVAL_FACTOR: u32 = 200;
/// The upper bound, as a multiple of the lower one.
const MAX_INTERVAL_RATIO: u32 = 8;
/// After this much OCR, its pages become searchable, and questions and other libraries get their turn.
const RECOGNITION_TIME_SLICE: Duration = Duration::from_secs(15);

struct Job {
    library: Arc<Library>,
    due_at: Instant,
    should_retry_failures: bool,
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    has_thread: bool,
}

impl Queue {
    fn find_job(&mut self, library: &Arc<Library>) -> Option<&mut Job> {
        self.jobs.iter_mut().find(|job| Arc::ptr_eq(&job.library, library))
    }

    fn remove_job(&mut self, library: &Arc<Library>) {
        self.jobs.retain(|job| !Arc::ptr_eq(&job.library, library));
    }
}

#[derive(Default)]
struct SharedState {
    min_interval: Duration,
    queue: Mutex<Queue>,
    queue_changed: Condvar,
}

/// Dropping it stops every refresh.
pub struct Follower(Arc<SharedState>);

impl Follower {
    /// `min_interval` is the time between two refreshes of a small library.
    pub fn new(min_interval: Duration) -> Self {
        Self(Arc::new(SharedState { min_interval, ..SharedState::default() }))
    }

    /// Schedules a refresh of `library` after `delay`, which replaces any that is scheduled.
    pub fn follow_library(&self, library: Arc<Library>, delay: Duration, should_retry_failures: bool) {
        let mut queue = self.0.queue.lock();
        queue.remove_job(&library);
        queue.jobs.push(Job { library, due_at: Instant::now() + delay, should_retry_failures });
        self.0.queue_changed.notify_one();
        if !std::mem::replace(&mut queue.has_thread, true) {
            let state = self.0.clone();
            thread::spawn(move || state.run_jobs());
        }
    }

    /// Also stops its running background refresh.
    pub fn unfollow_library(&self, library: &Arc<Library>) {
        self.0.queue.lock().remove_job(library);
    }

    /// Whether a background refresh of `library` is running, or waiting for that of another library.
    pub fn is_due(&self, library: &Arc<Library>) -> bool {
        self.0.queue.lock().find_job(library).is_some_and(|job| job.due_at <= Instant::now())
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.0.queue.lock().jobs.clear();
        self.0.queue_changed.notify_one();
    }
}

impl SharedState {
    /// Returns when there is no job.
    fn run_jobs(&self) {
        let mut queue = self.queue.lock();
        while let Some(job) = queue.jobs.iter().min_by_key(|job| job.due_at) {
            let (library, due_at, should_retry_failures) = (job.library.clone(), job.due_at, job.should_retry_failures);
            let started_at = Instant::now();
            if due_at > started_at {
                self.queue_changed.wait_until(&mut queue, due_at);
                continue;
            }
            let can_follow = MutexGuard::unlocked(&mut queue, || self.refresh_library(&library, should_retry_failures));
            // A job with another `due_at` was scheduled during the refresh.
            let Some(job) = queue.find_job(&library).filter(|job| job.due_at == due_at) else { continue };
            let interval = (started_at.elapsed() * INTERVAL_FACTOR)
                .clamp(self.min_interval, self.min_interval * MAX_INTERVAL_RATIO);
            job.due_at = Instant::now() + if library.is_recognition_unfinished() { Duration::ZERO } else { interval };
            job.should_retry_failures = false;
            if !can_follow {
                queue.remove_job(&library);
            }
        }
        queue.has_thread = false;
    }

    /// Returns `false` if nothing references `library`, or if its refresh panicked.
    fn refresh_library(&self, library: &Arc<Library>, should_retry_failures: bool) -> bool {
        let is_cancelled = || self.queue.lock().find_job(library).is_none();
        let request = RefreshRequest {
            should_retry_failures,
            recognition_deadline: Some(Instant::now() + RECOGNITION_TIME_SLICE),
            is_cancelled: &is_cancelled,
            ..Default::default()
        };
        library.storage.is_referenced() && catch_unwind(AssertUnwindSafe(|| library.refresh_files(request))).is_ok()
    }
}
