//! The diagnostic log: one JSON line per step, in daily files. It contains event types, numbers and error codes, and
//! never the text of a question, an answer or a source.

use std::{io::Write, path::Path};

use footnote_domain::{AppError, Event, LogEntry};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

use crate::files::create_private_directory;

/// One file is written per day.
const MAX_LOG_FILES: usize = 7;

/// I/O errors are ignored, so that logging never fails a turn.
pub struct DiagnosticLog {
    /// `None` if the log file could not be opened.
    appender: Option<Mutex<RollingFileAppender>>,
}

impl DiagnosticLog {
    pub fn new(directory: &Path) -> Self {
        create_private_directory(directory).ok();
        let appender = RollingFileAppender::builder()
            .rotation(Rotation::DAILY)
            .filename_suffix("jsonl")
            .max_log_files(MAX_LOG_FILES)
            .build(directory);
        Self { appender: appender.ok().map(Mutex::new) }
    }

    /// Ignores events other than the start and end of a turn and the end of a call.
    pub fn write_entry(&self, entry: &LogEntry) {
        let Some(appender) = &self.appender else { return };
        let (event_name, fields) = match &entry.event {
            Event::TurnStarted { mode, is_web_enabled, .. } => {
                ("asked", json!({ "mode": mode, "web": is_web_enabled }))
            }
            Event::ModelCallFinished { reply, usage } => {
                ("model", json!({ "stop": reply.as_ref().map(|reply| reply.stop_reason), "usage": usage }))
            }
            Event::AuxiliaryCallFinished { output, usage, .. } => {
                ("helper", json!({ "failed": output.is_err(), "usage": usage }))
            }
            Event::ToolCallFinished { result, .. } => ("tool", json!({ "failed": result.is_error })),
            Event::TurnEnded { status, error, .. } => {
                ("ended", json!({ "status": status, "code": error.as_ref().map(AppError::get_code) }))
            }
            _ => return,
        };
        let line = json!({
            "at": Timestamp::now(),
            "ms": entry.elapsed_ms,
            "thread": entry.agent_id,
            "event": event_name,
            "facts": fields,
        });
        appender.lock().write_all(format!("{line}\n").as_bytes()).ok();
    }
}
