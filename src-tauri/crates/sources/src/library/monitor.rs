//! The link between a refresh and its caller: cancellation and progress.

use std::time::{Duration, Instant};

use footnote_domain::{Activity, RefreshProgress};
use parking_lot::Mutex;

/// Within one phase, the caller gets at most one activity in this interval.
pub const REPORT_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct RefreshRequest<'a> {
    /// Whether to parse an unchanged file again if it failed to parse before.
    pub should_retry_failures: bool,
    /// OCR starts no page after it. `None` recognizes every page.
    pub recognition_deadline: Option<Instant>,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    pub report_activity: &'a (dyn Fn(Activity) + Sync),
}

impl Default for RefreshRequest<'_> {
    fn default() -> Self {
        Self {
            should_retry_failures: false,
            recognition_deadline: None,
            is_cancelled: &|| false,
            report_activity: &|_| (),
        }
    }
}

/// The last report of a running refresh.
#[derive(Clone)]
pub struct ProgressReport {
    pub progress: RefreshProgress,
    pub activity: Activity,
    reported_at: Instant,
}

pub struct Monitor<'a> {
    pub request: RefreshRequest<'a>,
    /// Shared with those who wait for the refresh, and cleared on drop.
    pub last_report: &'a Mutex<Option<ProgressReport>>,
}

impl Monitor<'_> {
    pub fn is_cancelled(&self) -> bool {
        (self.request.is_cancelled)()
    }

    pub fn report_progress(&self, progress: RefreshProgress, build_activity: impl FnOnce() -> Activity) {
        let mut last_report = self.last_report.lock();
        let is_too_soon = last_report.as_ref().is_some_and(|report| {
            report.progress.phase == progress.phase && report.reported_at.elapsed() < REPORT_INTERVAL
        });
        if is_too_soon || self.is_cancelled() {
            return;
        }
        let activity = build_activity();
        *last_report = Some(ProgressReport { progress, activity: activity.clone(), reported_at: Instant::now() });
        drop(last_report);
        (self.request.report_activity)(activity);
    }
}

impl Drop for Monitor<'_> {
    fn drop(&mut self) {
        *self.last_report.lock() = None;
    }
}
