//! Runs Python code in a child process, with a timeout and a memory limit.
//!
//! The interpreter is monty, which has no access to files, the network or the environment. The child process contains
//! any crash of the interpreter.

mod interpreter;
mod job;

use std::{io, thread, time::Duration};

pub use footnote_domain::PythonError;
use footnote_subprocess::{Subprocess, exit_with_message};
use interpreter::MAX_MEMORY_MEGABYTES;
use job::Job;
pub use job::Table;
use monty_types::OOM_EXIT_CODE;

const SUBCOMMAND: &str = "__run-python";
const EXECUTION_TIMEOUT: Duration = Duration::from_secs(10);
const INTERPRETER_STACK_BYTES: usize = 64 << 20;

/// The only message that the child process sends.
type JobResult = Result<String, PythonError>;

/// Returns what `code` printed, followed by the value of its last expression. `table` is available to the code as
/// `rows`, a list of dicts. Dropping the future kills the child process. The timeout excludes the wait for the pool.
pub async fn execute_code(code: String, table: Table) -> Result<String, PythonError> {
    let to_spawn_error = |error: io::Error| PythonError::SpawnFailed { cause: error.kind().to_string() };
    let permit = footnote_subprocess::acquire_permit().await;
    let Subprocess { guard, mut request_writer, message_reader } =
        footnote_subprocess::spawn_child(SUBCOMMAND, permit).map_err(to_spawn_error)?;
    let reply = tokio::task::spawn_blocking(move || {
        let request = serde_json::to_vec(&Job { code, table }).expect("Job contains only JSON values");
        // A write fails only if the child has exited, and then its exit code gives the cause.
        _ = request_writer.send_request(&request);
        message_reader.into_messages::<JobResult>().next()
    });
    if let Some(result) = reply.await.map_err(|_| PythonError::Crashed)? {
        return result;
    }
    // The child's stdout is closed, so it has exited and this does not block.
    match guard.wait_for_exit().map_err(to_spawn_error)?.code() {
        Some(OOM_EXIT_CODE) => Err(PythonError::OutOfMemory { max_megabytes: MAX_MEMORY_MEGABYTES }),
        _ => Err(PythonError::Crashed),
    }
}

/// Runs the interpreter and exits if this process is its child process, and returns otherwise.
/// Every executable calls this at the start of `main`.
pub fn serve_if_child() {
    footnote_subprocess::serve_if_child(SUBCOMMAND, handle_request);
}

fn handle_request(request: Vec<u8>) -> JobResult {
    let job: Job = serde_json::from_slice(&request).map_err(|_| PythonError::Crashed)?;
    drop(request);
    thread::spawn(enforce_timeout);
    let interpreter_thread = thread::Builder::new()
        .stack_size(INTERPRETER_STACK_BYTES)
        .spawn(|| interpreter::run_job(job))
        .map_err(|_| PythonError::Crashed)?;
    interpreter_thread.join().unwrap_or(Err(PythonError::Crashed))
}

/// Uses a separate thread, so that the timeout also applies to compilation and to long built-in operations.
fn enforce_timeout() {
    thread::sleep(EXECUTION_TIMEOUT);
    exit_with_message(&JobResult::Err(PythonError::Timeout { timeout_seconds: EXECUTION_TIMEOUT.as_secs() }))
}
