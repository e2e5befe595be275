//! The texts of "Test connections" and `footnote-cli doctor`.

use std::fmt;

use crate::{AppError, DoctorReport, ModelError, ProbeStatus};

/// The name of what a probe tests.
#[derive(Debug, thiserror::Error)]
pub enum ProbeName {
    #[error("Settings")]
    Settings,
    #[error("Keychain")]
    Keychain,
    #[error("Data folder")]
    DataDirectory,
    #[error("Proxy")]
    Proxy,
    #[error("AI")]
    MainModel,
    #[error("Helper AI")]
    AuxiliaryModel,
    #[error("Fallback AI")]
    FallbackModel,
    #[error("{engine}")]
    SearchEngine { engine: &'static str },
}

/// What a probe found. A `proxy` is `host:port`.
#[derive(Debug, Clone, PartialEq)]
pub enum ProbeFinding {
    Error(AppError),
    KeychainWorks,
    KeychainReadMismatch,
    DirectoryWritable {
        path: String,
        free_megabytes: Option<u64>,
    },
    DiskAlmostFull {
        path: String,
        free_megabytes: u64,
    },
    NoProxy,
    NoProxyAndOffline,
    ProxyWorks {
        proxy: String,
    },
    ProxyUnconfirmed {
        proxy: String,
    },
    NoModel,
    ModelReplied {
        provider: String,
        model: String,
    },
    SearchReturnedResults,
    SearchReturnedNothing,
    /// The probe costs money, and the history, which records spending, could not be opened.
    SpendingUnavailable,
    OverCostLimit,
    TimedOut {
        timeout_seconds: u64,
    },
}

impl ProbeFinding {
    /// Returns the result, and the next step if there is one.
    pub fn format_texts(&self) -> (String, Option<String>) {
        let (message, next_step) = match self {
            Self::Error(error) => return split_error_message(error),
            Self::KeychainWorks => ("A test entry was saved, read and removed.".into(), None),
            Self::KeychainReadMismatch => (
                "The keychain accepted a test entry but did not keep it.".into(),
                Some("Ask whoever manages this computer whether saved passwords are switched off."),
            ),
            Self::DirectoryWritable { path, free_megabytes } => {
                let free_space = free_megabytes.map_or_default(|size| format!(", with {} free", format_size(size)));
                (format!("Footnote can write to {path}{free_space}."), None)
            }
            Self::DiskAlmostFull { path, free_megabytes } => (
                format!("The disk of {path} has only {} free.", format_size(*free_megabytes)),
                Some("Free some space, or answers may not be saved."),
            ),
            Self::NoProxy => ("No proxy is used.".into(), None),
            Self::NoProxyAndOffline => (
                "No proxy is used, and no service on the internet could be reached.".into(),
                Some(
                    "If your browser works, your network may have a proxy that Footnote did not detect. Enter \
                     its address in this computer’s network settings, or in HTTPS_PROXY.",
                ),
            ),
            Self::ProxyWorks { proxy } => (format!("Requests go through {proxy}."), None),
            Self::ProxyUnconfirmed { proxy } => (
                format!("Requests go to {proxy}, but no service replied through it."),
                Some("Check this computer’s proxy settings and its internet connection."),
            ),
            Self::NoModel => (
                "No AI is connected, so answers are quotes.".into(),
                Some("For written answers, connect one in Settings."),
            ),
            Self::ModelReplied { provider, model } => (format!("{model} ({provider}) replied."), None),
            Self::SearchReturnedResults => ("A search returned results.".into(), None),
            Self::SearchReturnedNothing => (
                "A search for a common word returned nothing.".into(),
                Some("Try again later, or choose another search engine in Settings."),
            ),
            Self::SpendingUnavailable => (
                "Not tested, because its cost could not be recorded in the history.".into(),
                Some("If Footnote’s window is open, use Test connections in its Settings."),
            ),
            Self::OverCostLimit => {
                ("Not tested, because that would go over a spending cap.".into(), Some("Raise the cap in Settings."))
            }
            Self::TimedOut { timeout_seconds } => (
                format!("There was no reply within {timeout_seconds} seconds."),
                Some("Try again. An AI on this computer may still be loading."),
            ),
        };
        (message, next_step.map(String::from))
    }
}

fn format_size(megabytes: u64) -> String {
    if megabytes < 10_000 { format!("{megabytes} MB") } else { format!("{} GB", megabytes / 1000) }
}

/// Separates the cause of `error` from the advice that follows it.
fn split_error_message(error: &AppError) -> (String, Option<String>) {
    let text = error.to_string();
    let cause_length = match error {
        // A provider's own text can quote the key or name the account.
        AppError::Model(ModelError::RequestRejected { provider, .. }) => {
            let next_step = "Ask a question to see its reason, or choose another model in Settings.";
            return (format!("{provider} turned the request down."), Some(next_step.into()));
        }
        AppError::Model(ModelError::OutOfMemory { provider, .. }) => {
            let next_step = "Close other programs, or choose a smaller model in Settings.";
            return (format!("{provider} has too little memory for this model."), Some(next_step.into()));
        }
        AppError::Model(error) => Some(error.format_cause().len()),
        AppError::Web(error) => Some(error.format_cause().len()),
        _ => text.rfind(". ").map(|offset| offset + 1),
    };
    match cause_length.and_then(|length| text.split_at_checked(length)) {
        Some((cause, advice)) => (cause.into(), Some(advice.trim().into())),
        None => (text, None),
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DoctorSummary {
    #[error("Everything that was tested works.")]
    Passed,
    #[error("Footnote can answer questions, but see the warnings.")]
    Warning,
    #[error("Something that Footnote needs does not work.")]
    Failed,
}

/// The plain-text form, for the terminal and the clipboard.
impl fmt::Display for DoctorReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "Footnote {} on {}\n", self.version, self.platform)?;
        for probe in &self.probes {
            let status = match probe.status {
                ProbeStatus::Passed => "OK",
                ProbeStatus::Warning => "Warning",
                ProbeStatus::Failed => "FAILED",
                ProbeStatus::Skipped => "Skipped",
            };
            let duration = probe.ms.map_or_default(|ms| format!(" ({ms} ms)"));
            writeln!(formatter, "{status:<9}{}{duration}: {}", probe.name, probe.message)?;
            if let Some(next_step) = &probe.next_step {
                writeln!(formatter, "{:<9}{next_step}", "")?;
            }
        }
        write!(formatter, "\n{}", self.summary)
    }
}
