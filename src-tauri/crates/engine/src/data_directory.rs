//! The location of the data directory, and the move of the data that Footnote 0.1 stored on Windows.
//!
//! Footnote 0.1 used `%LOCALAPPDATA%\footnote`, which is also the installer's directory, so the uninstaller's option to
//! delete the app's data missed it. That directory holds the running executable and cannot be renamed. Its data entries
//! are renamed one by one into a staging directory, which is renamed last. Nothing is copied or removed, and the next
//! start continues a move that was interrupted.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    path::{self, Path, PathBuf},
    sync::OnceLock,
};

use footnote_domain::EngineError;
use footnote_platform::{Platform, describe_io_error, rename_path};

use crate::Result;

/// The `identifier` in `tauri.conf.json`. The uninstaller removes the directory of this name.
const APP_IDENTIFIER: &str = "app.footnote.desktop";
const MODELS_DIRECTORY_VARIABLE: &str = "FOOTNOTE_MODELS_DIR";
const DIRECTORY_NAME: &str = "footnote";
const DEBUG_DIRECTORY_NAME: &str = "footnote-dev";
const STAGING_EXTENSION: &str = "moving";
const LOCK_EXTENSION: &str = "lock";
/// `history` is first, because Windows refuses to rename it while a process has it open.
const DATA_ENTRY_NAMES: [&str; 9] = [
    "history",
    "sources",
    "settings.json",
    "rejected-keys.json",
    "window.json",
    "window.backup.json",
    "recall-model",
    "models",
    "logs",
];

/// Returns the directory of the history and the settings: `FOOTNOTE_DATA_DIR`, or else the platform's default. Debug
/// builds have a separate default, so that they do not modify real data.
pub fn get_data_directory() -> Result<PathBuf> {
    // Cached, so that a move that was postponed does not happen while this process uses the legacy directory.
    static DEFAULT_DIRECTORY: OnceLock<PathBuf> = OnceLock::new();

    if let Some(path) = read_path("FOOTNOTE_DATA_DIR") {
        return Ok(path);
    }
    if let Some(directory) = DEFAULT_DIRECTORY.get() {
        return Ok(directory.clone());
    }
    let base_directory = dirs::data_local_dir().ok_or(EngineError::NoHomeDirectory)?;
    let directory = if cfg!(debug_assertions) {
        base_directory.join(DEBUG_DIRECTORY_NAME)
    } else {
        prepare_default_directory(Platform::CURRENT, &base_directory, |source, target| rename_path(source, target))?
    };
    Ok(DEFAULT_DIRECTORY.get_or_init(|| directory).clone())
}

/// Returns the directory of downloaded models: `FOOTNOTE_MODELS_DIR`, or else `models` in the data directory.
pub fn get_models_directory() -> Result<PathBuf> {
    read_path(MODELS_DIRECTORY_VARIABLE).map_or_else(|| Ok(get_data_directory()?.join("models")), Ok)
}

/// Unlike the other models, it is directly in the data directory by default.
pub fn get_embedding_model_directory() -> Result<PathBuf> {
    Ok(read_path(MODELS_DIRECTORY_VARIABLE).map_or_else(get_data_directory, Ok)?.join("recall-model"))
}

/// Returns an absolute path, or `None` if the variable is unset or empty.
fn read_path(name: &str) -> Option<PathBuf> {
    path::absolute(env::var_os(name)?).ok()
}

fn build_default_path(platform: Platform, base_directory: &Path) -> PathBuf {
    match platform {
        // WebView2 keeps its profile beside it.
        Platform::Windows => base_directory.join(APP_IDENTIFIER).join("data"),
        Platform::Linux | Platform::MacOs => base_directory.join(DIRECTORY_NAME),
    }
}

/// Returns the directory that has the data, after moving it with `rename_entry` if necessary. That is the legacy
/// directory if the move cannot begin, as while Footnote 0.1 is running. Fails if a move began and cannot be finished.
fn prepare_default_directory(
    platform: Platform,
    base_directory: &Path,
    rename_entry: impl Fn(&Path, &Path) -> io::Result<()>,
) -> Result<PathBuf> {
    let directory = build_default_path(platform, base_directory);
    let legacy_directory = base_directory.join(DIRECTORY_NAME);
    let staging_directory = directory.with_extension(STAGING_EXTENSION);
    // In the order in which the data passes through them, so that a concurrent move cannot hide it from these checks.
    let has_data_to_move = has_data_entry(&legacy_directory) || has_data_entry(&staging_directory);
    if !has_data_to_move || directory.exists() {
        return Ok(directory);
    }
    match move_data(&legacy_directory, &staging_directory, &directory, rename_entry) {
        Ok(()) => Ok(directory),
        Err(_) if !has_data_entry(&staging_directory) && !directory.exists() => Ok(legacy_directory),
        Err(error) => Err(EngineError::DataMoveFailed {
            source_path: legacy_directory.display().to_string(),
            target_path: directory.display().to_string(),
            cause: describe_io_error(&error),
        }
        .into()),
    }
}

fn has_data_entry(directory: &Path) -> bool {
    DATA_ENTRY_NAMES.iter().any(|name| directory.join(name).exists())
}

fn move_data(
    legacy_directory: &Path,
    staging_directory: &Path,
    directory: &Path,
    rename_entry: impl Fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    directory.parent().map_or(Ok(()), fs::create_dir_all)?;
    let lock_path = directory.with_extension(LOCK_EXTENSION);
    let lock_file = File::options().write(true).create(true).truncate(false).open(lock_path)?;
    lock_file.lock()?;
    // Another process may have moved the data while this one waited for the lock.
    if directory.exists() {
        return Ok(());
    }
    if is_history_locked(legacy_directory) {
        return Err(io::ErrorKind::ResourceBusy.into());
    }
    fs::create_dir_all(staging_directory)?;
    for name in DATA_ENTRY_NAMES {
        let (source_path, target_path) = (legacy_directory.join(name), staging_directory.join(name));
        // Both exist if Footnote 0.1 ran after an interrupted move. The staged entry is then the original.
        if source_path.try_exists()? && !target_path.try_exists()? {
            rename_entry(&source_path, &target_path)?;
        }
    }
    rename_entry(staging_directory, directory)
}

fn is_history_locked(data_directory: &Path) -> bool {
    let lock_file = File::open(data_directory.join("history").join("lock"));
    lock_file.is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

#[cfg(test)]
mod tests {
    use std::{
        assert_matches,
        cell::Cell,
        io::{BufRead, BufReader},
        process::{Command, Stdio},
        thread,
    };

    use footnote_domain::AppError;

    use super::*;

    const CHILD_DIRECTORY_VARIABLE: &str = "DATA_MOVE_TEST_DIRECTORY";
    const CHILD_RENAME_COUNT_VARIABLE: &str = "DATA_MOVE_TEST_RENAME_COUNT";
    /// The content of each file is its path.
    const DATA_FILES: [&str; 7] = [
        "history/lock",
        "history/recovery/a.txt",
        "settings.json",
        "window.json",
        "window.backup.json",
        "recall-model/model.onnx",
        "logs/2027-01-02.jsonl",
    ];
    const PROGRAM_FILES: [&str; 2] = ["footnote.exe", "uninstall.exe"];
    /// One for each of the six entries, and one for the staging directory.
    const RENAME_COUNT: usize = 7;

    fn create_legacy_installation() -> tempfile::TempDir {
        let base_directory = tempfile::tempdir().unwrap();
        for name in DATA_FILES.iter().chain(&PROGRAM_FILES) {
            let path = base_directory.path().join("footnote").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        }
        base_directory
    }

    fn prepare_on_windows(base_directory: &Path) -> Result<PathBuf> {
        prepare_default_directory(Platform::Windows, base_directory, |source, target| rename_path(source, target))
    }

    /// Calls `interrupt` instead of each rename after the first `rename_count`.
    fn prepare_partly(base_directory: &Path, rename_count: usize, interrupt: fn() -> io::Error) -> Result<PathBuf> {
        let call_count = Cell::new(0);
        prepare_default_directory(Platform::Windows, base_directory, |source, target| {
            call_count.set(call_count.get() + 1);
            if call_count.get() > rename_count { Err(interrupt()) } else { rename_path(source, target) }
        })
    }

    fn assert_has_files(directory: &Path, names: &[&str]) {
        for name in names {
            assert_eq!(fs::read_to_string(directory.join(name)).unwrap(), *name);
        }
    }

    fn assert_move_completes(base_directory: &Path) {
        let directory = prepare_on_windows(base_directory).unwrap();
        assert_eq!(directory, base_directory.join("app.footnote.desktop/data"));
        assert_has_files(&directory, &DATA_FILES);
        assert_has_files(&base_directory.join("footnote"), &PROGRAM_FILES);
    }

    #[test]
    fn uses_the_identifier_that_the_uninstaller_removes() {
        let config: serde_json::Value = serde_json::from_str(include_str!("../../../tauri.conf.json")).unwrap();
        assert_eq!(config["identifier"], APP_IDENTIFIER);
    }

    #[test]
    fn moves_nothing_on_other_platforms_or_without_data() {
        let base_directory = create_legacy_installation();
        let reject_rename = |_: &Path, _: &Path| panic!("no entry may be renamed");
        for platform in [Platform::Linux, Platform::MacOs] {
            let directory = prepare_default_directory(platform, base_directory.path(), reject_rename);
            assert_eq!(directory, Ok(base_directory.path().join("footnote")));
        }
        let empty_directory = tempfile::tempdir().unwrap();
        let directory = prepare_default_directory(Platform::Windows, empty_directory.path(), reject_rename);
        assert_eq!(directory, Ok(empty_directory.path().join("app.footnote.desktop/data")));
    }

    #[test]
    fn finishes_the_move_after_a_kill_before_each_rename() {
        if let Some(base_directory) = env::var_os(CHILD_DIRECTORY_VARIABLE) {
            let rename_count = env::var(CHILD_RENAME_COUNT_VARIABLE).unwrap().parse().unwrap();
            let wait_for_kill = || {
                eprintln!("paused");
                // Returns only if the parent has exited.
                io::stdin().read_line(&mut String::new()).ok();
                std::process::exit(1)
            };
            prepare_partly(Path::new(&base_directory), rename_count, wait_for_kill).unwrap();
            return;
        }
        for rename_count in 0..RENAME_COUNT {
            let base_directory = create_legacy_installation();
            let mut child = Command::new(env::current_exe().unwrap())
                .args(["--nocapture", "--exact", thread::current().name().unwrap()])
                .env(CHILD_DIRECTORY_VARIABLE, base_directory.path())
                .env(CHILD_RENAME_COUNT_VARIABLE, rename_count.to_string())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            let first_line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next();
            child.kill().and_then(|()| child.wait()).unwrap();
            assert_eq!(first_line.unwrap().unwrap(), "paused");

            assert_move_completes(base_directory.path());
            assert!(!has_data_entry(&base_directory.path().join("footnote")), "after {rename_count} renames");
        }
    }

    #[test]
    fn returns_the_complete_directory_to_concurrent_callers() {
        let base_directory = create_legacy_installation();
        thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| assert_move_completes(base_directory.path()))));
    }

    #[test]
    fn keeps_the_legacy_directory_while_the_move_cannot_begin() {
        let base_directory = create_legacy_installation();
        let legacy_directory = base_directory.path().join("footnote");
        let lock_file = File::open(legacy_directory.join("history/lock")).unwrap();
        lock_file.lock().unwrap();
        assert_eq!(prepare_on_windows(base_directory.path()), Ok(legacy_directory.clone()));
        lock_file.unlock().unwrap();
        drop(lock_file);

        let directory = prepare_partly(base_directory.path(), 0, || io::ErrorKind::CrossesDevices.into());
        assert_eq!(directory, Ok(legacy_directory.clone()));
        assert_has_files(&legacy_directory, &DATA_FILES);
        assert_move_completes(base_directory.path());
    }

    #[test]
    fn reports_a_partial_move_and_overwrites_nothing_that_the_old_version_wrote_since() {
        let base_directory = create_legacy_installation();
        assert_matches!(
            prepare_partly(base_directory.path(), 2, || io::ErrorKind::PermissionDenied.into()),
            Err(AppError::Engine(EngineError::DataMoveFailed { .. }))
        );
        let legacy_settings_path = base_directory.path().join("footnote/settings.json");
        fs::write(&legacy_settings_path, "{}").unwrap();

        assert_move_completes(base_directory.path());
        assert_move_completes(base_directory.path());
        assert_eq!(fs::read(legacy_settings_path).unwrap(), b"{}");
    }
}
