//! Runs blocking calls from async code.

use footnote_domain::EngineError;

use crate::Result;

/// Runs `task`, which may wait for the disk or the keychain, on Tokio's blocking thread pool. A panic in `task` is
/// returned as `EngineError::Internal`.
pub async fn run_blocking<T: Send + 'static>(task: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(task).await.map_err(|_| EngineError::Internal)?
}
