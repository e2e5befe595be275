//! [`Probe`]: the outcome of one test, before it is formatted.

use std::time::{Duration, Instant};

use footnote_domain::{AppError, ProbeFinding, ProbeKind, ProbeName, ProbeResult, ProbeStatus};
use url::Url;

pub struct Probe {
    pub kind: ProbeKind,
    pub name: ProbeName,
    pub finding: ProbeFinding,
    pub duration: Option<Duration>,
    /// Whether questions are answered even if this probe fails.
    pub is_optional: bool,
    /// The base URL of the service, if the probe has one.
    pub base_url: Option<Url>,
}

impl Probe {
    pub fn new(kind: ProbeKind, name: ProbeName, finding: ProbeFinding) -> Self {
        Self { kind, name, finding, duration: None, is_optional: false, base_url: None }
    }

    /// Awaits `test` and records its duration, unless it was skipped.
    pub async fn measure_test(
        kind: ProbeKind,
        name: ProbeName,
        test: impl Future<Output = Result<ProbeFinding, AppError>>,
    ) -> Self {
        let start_time = Instant::now();
        let mut probe = Self::new(kind, name, test.await.unwrap_or_else(ProbeFinding::Error));
        probe.duration = (probe.get_status() != ProbeStatus::Skipped).then(|| start_time.elapsed());
        probe
    }

    pub fn get_status(&self) -> ProbeStatus {
        use ProbeFinding::*;
        match self.finding {
            KeychainWorks
            | DirectoryWritable { .. }
            | NoProxy
            | ProxyWorks { .. }
            | ModelReplied { .. }
            | SearchReturnedResults => ProbeStatus::Passed,
            NoModel | SpendingUnavailable | OverCostLimit => ProbeStatus::Skipped,
            DiskAlmostFull { .. } | NoProxyAndOffline | ProxyUnconfirmed { .. } => ProbeStatus::Warning,
            Error(_) | KeychainReadMismatch | SearchReturnedNothing | TimedOut { .. } => {
                if self.is_optional {
                    ProbeStatus::Warning
                } else {
                    ProbeStatus::Failed
                }
            }
        }
    }

    pub fn to_result(&self) -> ProbeResult {
        let (message, next_step) = self.finding.format_texts();
        ProbeResult {
            kind: self.kind,
            name: self.name.to_string(),
            status: self.get_status(),
            ms: self.duration.map(|duration| duration.as_millis() as u32),
            message,
            next_step,
        }
    }
}
