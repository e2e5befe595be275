//! The errors of running Python code.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PythonError {
    /// The code raised an exception or did not compile. `output` is what it printed, followed by the traceback.
    #[error("{output}")]
    Exception { output: String },
    #[error("TimeoutError: the code ran for more than {timeout_seconds} seconds.")]
    Timeout { timeout_seconds: u64 },
    /// The allocator terminated the child process before the interpreter could raise `MemoryError`.
    #[error("MemoryError: the code needs more than {max_megabytes} MB.")]
    OutOfMemory { max_megabytes: usize },
    #[error("The interpreter crashed on this code.")]
    Crashed,
    /// The child process did not start. `cause` describes the operating system's error.
    #[error("Python could not be started ({cause}).")]
    SpawnFailed { cause: String },
}
