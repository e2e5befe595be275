//! Parses PDF, Office files, e-books and e-mail in a child process, with timeouts and a memory limit, because their
//! parsers can crash, hang or exhaust memory.
//!
//! The request is a line of JSON with the pages that OCR has read, followed by the content of the file. The
//! child replies with a sequence of [`ParserMessage`]s.

use std::{
    panic,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use footnote_domain::{Document, RecognizedPages};
use footnote_subprocess::{Subprocess, exit_with_message, send_message};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{ExtractError, ExtractLimit, ProgressCallback, container::read_container, format, pdf, raster};

const SUBCOMMAND: &str = "__read-document";
const PARSE_TIMEOUTS: Timeouts = Timeouts { idle: Duration::from_secs(30), total: Duration::from_secs(180) };
pub const PROGRESS_CALLBACK_INTERVAL: Duration = Duration::from_millis(50);
const MEMORY_POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_MEMORY_GIGABYTES: usize = 2;
/// The parsers recurse, and the main thread has a stack of only 1 MB on Windows.
pub const PARSER_STACK_BYTES: usize = 32 << 20;

struct Timeouts {
    /// The maximum time between two messages from the child.
    idle: Duration,
    total: Duration,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Progress {
    completed: u32,
    total: u32,
}

#[derive(Serialize, Deserialize)]
enum ParserMessage {
    Progress(Progress),
    Finished(Box<Result<Document, ExtractError>>),
}

/// The timeouts exclude the wait for the process pool, which `on_progress` can cancel too.
pub fn parse_in_child(
    body: &[u8],
    recognized_pages: &RecognizedPages,
    on_progress: ProgressCallback,
) -> Result<Document, ExtractError> {
    run_child(SUBCOMMAND, recognized_pages, body, &|| !on_progress(0, 0), |receiver| {
        wait_for_result(receiver, on_progress, &PARSE_TIMEOUTS)
    })
}

/// Sends `header` and `body` to a new child, which is killed when `receive_messages` returns. `is_cancelled` ends the
/// wait for the process pool.
pub fn run_child<Message: DeserializeOwned + Send, T>(
    subcommand: &str,
    header: &impl Serialize,
    body: &[u8],
    is_cancelled: &dyn Fn() -> bool,
    receive_messages: impl FnOnce(&Receiver<Message>) -> Result<T, ExtractError>,
) -> Result<T, ExtractError> {
    let header = serde_json::to_vec(header).map_err(|error| ExtractError::SpawnFailed { cause: error.to_string() })?;
    let permit = footnote_subprocess::acquire_permit_blocking(is_cancelled).ok_or(ExtractError::Stopped)?;
    let Subprocess { guard, mut request_writer, message_reader } = footnote_subprocess::spawn_child(subcommand, permit)
        .map_err(|error| ExtractError::SpawnFailed { cause: error.to_string() })?;
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        // A write fails only if the child has exited, which `receive_messages` detects.
        scope.spawn(|| request_writer.send_request(&[&header[..], b"\n", body].concat()));
        scope.spawn(move || message_reader.into_messages().try_for_each(|message| sender.send(message).ok()));
        // Dropping the guard kills the child, which unblocks both threads before the scope joins them.
        let _guard = guard;
        receive_messages(&receiver)
    })
}

/// Returns the header and the body that [`run_child`] sent.
pub fn split_request<Header: DeserializeOwned>(request: &[u8]) -> Result<(Header, &[u8]), ExtractError> {
    let header_length = request.iter().position(|byte| *byte == b'\n').ok_or(ExtractError::Damaged)?;
    let header = serde_json::from_slice(&request[..header_length]).map_err(|_| ExtractError::Damaged)?;
    Ok((header, &request[header_length + 1..]))
}

fn wait_for_result(
    receiver: &Receiver<ParserMessage>,
    on_progress: ProgressCallback,
    timeouts: &Timeouts,
) -> Result<Document, ExtractError> {
    let start_time = Instant::now();
    let mut last_message_time = start_time;
    let mut next_callback_time = start_time;
    let mut progress = Progress::default();
    loop {
        if Instant::now() >= next_callback_time {
            if !on_progress(progress.completed, progress.total) {
                return Err(ExtractError::Stopped);
            }
            next_callback_time = Instant::now() + PROGRESS_CALLBACK_INTERVAL;
        }
        match receiver.recv_timeout(next_callback_time.saturating_duration_since(Instant::now())) {
            Ok(ParserMessage::Finished(result)) => return *result,
            Ok(ParserMessage::Progress(update)) => {
                progress = update;
                last_message_time = Instant::now();
            }
            Err(RecvTimeoutError::Timeout) if last_message_time.elapsed() < timeouts.idle => {}
            Err(_) => return Err(ExtractError::Damaged),
        }
        if start_time.elapsed() > timeouts.total {
            return Err(ExtractLimit::Duration { max_minutes: timeouts.total.as_secs() / 60 }.into());
        }
    }
}

/// Runs the parser and exits if this process is its child process, and returns otherwise.
/// Every executable calls this at the start of `main`.
pub fn serve_if_child() {
    footnote_subprocess::serve_if_child(SUBCOMMAND, |request| {
        thread::spawn(enforce_memory_limit);
        ParserMessage::Finished(Box::new(parse_on_thread_pool(&request)))
    });
}

/// A panic in a parser is reported as [`ExtractError::Damaged`].
fn parse_on_thread_pool(request: &[u8]) -> Result<Document, ExtractError> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(PARSER_STACK_BYTES).build();
    let pool = pool.map_err(|_| ExtractError::Damaged)?;
    pool.install(|| panic::catch_unwind(|| parse_binary(request))).unwrap_or(Err(ExtractError::Damaged))
}

fn parse_binary(request: &[u8]) -> Result<Document, ExtractError> {
    let send_progress = |completed, total| send_message(&ParserMessage::Progress(Progress { completed, total }));
    let (recognized_pages, body) = split_request(request)?;
    if raster::is_raster_image(body) {
        pdf::read_scanned_pages(raster::count_frames(body)?, &recognized_pages)
    } else if format::is_pdf_file(body) {
        pdf::read_pdf_with_scans(body, &recognized_pages, &send_progress)
    } else {
        read_container(body, &send_progress)
    }
}

fn enforce_memory_limit() {
    exit_with_message(&ParserMessage::Finished(Box::new(Err(wait_for_memory_limit()))))
}

/// Returns the error to report once this process exceeds the memory limit. It polls the resident set size, because
/// macOS does not enforce memory rlimits and Windows has none.
pub fn wait_for_memory_limit() -> ExtractError {
    while memory_stats::memory_stats().is_none_or(|usage| usage.physical_mem < MAX_MEMORY_GIGABYTES << 30) {
        thread::sleep(MEMORY_POLL_INTERVAL);
    }
    ExtractLimit::Memory { max_gigabytes: MAX_MEMORY_GIGABYTES }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHORT_TIMEOUT: Duration = Duration::from_millis(1);

    #[test]
    fn reports_damaged_after_idle_timeout() {
        let (_sender, receiver) = mpsc::channel();
        let timeouts = Timeouts { idle: SHORT_TIMEOUT, ..PARSE_TIMEOUTS };
        assert_eq!(wait_for_result(&receiver, &|_, _| true, &timeouts), Err(ExtractError::Damaged));
    }

    #[test]
    fn reports_damaged_when_child_exits_without_result() {
        let (sender, receiver) = mpsc::channel();
        drop(sender);
        assert_eq!(wait_for_result(&receiver, &|_, _| true, &PARSE_TIMEOUTS), Err(ExtractError::Damaged));
    }

    #[test]
    fn reports_duration_limit_after_total_timeout() {
        let (_sender, receiver) = mpsc::channel();
        let result = wait_for_result(&receiver, &|_, _| true, &Timeouts { total: SHORT_TIMEOUT, ..PARSE_TIMEOUTS });
        assert_eq!(result, Err(ExtractLimit::Duration { max_minutes: 0 }.into()));
    }

    #[test]
    fn passes_progress_to_callback_and_stops_when_it_returns_false() {
        let (sender, receiver) = mpsc::channel();
        sender.send(ParserMessage::Progress(Progress { completed: 3, total: 9 })).unwrap();
        let result = wait_for_result(&receiver, &|completed, total| (completed, total) != (3, 9), &PARSE_TIMEOUTS);
        assert_eq!(result, Err(ExtractError::Stopped));
    }
}
