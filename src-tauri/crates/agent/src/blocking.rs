//! Runs CPU-bound work off the async runtime.

use footnote_domain::{AgentError, AppError};

/// Runs `task` on the blocking thread pool, so that it delays neither cancellation nor concurrent tool calls.
/// Fails only if `task` panics.
pub async fn run_blocking<T: Send + 'static>(task: impl FnOnce() -> T + Send + 'static) -> Result<T, AppError> {
    tokio::task::spawn_blocking(task).await.map_err(|_| AgentError::TaskPanicked.into())
}
