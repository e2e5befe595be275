//! Lazy initialization of the engine, and helpers that run blocking work off the async runtime.

use footnote_domain::{AppError, DesktopError};
use footnote_engine::Engine;
use tauri::{AppHandle, Manager, Wry};
use tokio::sync::OnceCell;

pub type Result<T> = std::result::Result<T, AppError>;

#[derive(Default)]
pub struct LazyEngine(OnceCell<Engine>);

/// Opens the engine on first use. A failure is not cached, so the window can display the error and retry.
pub async fn get_engine(manager: &impl Manager<Wry>) -> Result<Engine> {
    let LazyEngine(cell) = manager.state::<LazyEngine>().inner();
    cell.get_or_try_init(|| run_blocking(Engine::from_environment)).await.cloned()
}

/// Opens the engine concurrently with the web view's startup. After an error, the first command retries and reports it.
pub fn preload_engine(app: AppHandle) {
    tauri::async_runtime::spawn(async move { get_engine(&app).await.map(drop) });
}

/// Runs `operation` on the blocking thread pool. Use it for engine methods that perform disk I/O.
pub async fn call_engine<T: Send + 'static>(
    manager: &impl Manager<Wry>,
    operation: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
) -> Result<T> {
    let engine = get_engine(manager).await?;
    run_blocking(move || operation(&engine)).await
}

/// Runs `operation` on the blocking thread pool, so that it blocks neither the UI thread nor a running turn.
pub async fn run_blocking<T: Send + 'static>(operation: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tauri::async_runtime::spawn_blocking(operation).await.map_err(to_task_error)?
}

pub fn to_task_error(error: tauri::Error) -> AppError {
    DesktopError::TaskFailed { cause: error.to_string() }.into()
}
