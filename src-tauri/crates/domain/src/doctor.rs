//! The report of "Test connections" and `footnote-cli doctor`. It contains no API key and no text of the user's.

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct DoctorReport {
    /// Footnote's version.
    pub version: String,
    /// The operating system and the architecture, such as `windows x86_64`.
    pub platform: String,
    pub probes: Vec<ProbeResult>,
    /// One sentence on all results.
    pub summary: String,
}

impl DoctorReport {
    pub fn has_failure(&self) -> bool {
        self.probes.iter().any(|probe| probe.status == ProbeStatus::Failed)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProbeResult {
    pub kind: ProbeKind,
    /// The display name of what was tested.
    pub name: String,
    pub status: ProbeStatus,
    /// Null if nothing was measured.
    pub ms: Option<u32>,
    pub message: String,
    /// Null if there is nothing to do.
    pub next_step: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProbeKind {
    Settings,
    Keychain,
    DataDirectory,
    Proxy,
    Model,
    SearchEngine,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProbeStatus {
    Passed,
    /// Something does not work, but questions are answered without it.
    Warning,
    Failed,
    Skipped,
}
