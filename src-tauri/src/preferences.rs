//! Persistence of the window's preferences. The shell interprets only the theme, which it applies to the window frame,
//! and the drafts, of which it does not store one that contains an API key.
//!
//! The store plugin writes non-atomically and loads a corrupt file as empty. Each change is therefore written to a
//! backup file first, atomically, and a corrupt file is replaced with the backup before the plugin loads it.

use std::{fmt::Display, fs};

use footnote_domain::{AppError, DesktopError};
use footnote_protocol::{PreferenceValue, Preferences};
use parking_lot::Mutex;
use serde_json::Value;
use tauri::{AppHandle, Manager, Theme, WebviewWindow, Wry};
use tauri_plugin_store::{Store, StoreExt};

use crate::engine::{Result, run_blocking};

const STORE_FILE_NAME: &str = "window.json";
const BACKUP_FILE_NAME: &str = "window.backup.json";
const DRAFTS_KEY: &str = "drafts";
const THEME_KEY: &str = "theme";

pub async fn get_preferences(window: WebviewWindow) -> Result<Preferences> {
    run_blocking(move || {
        with_store(window.app_handle(), |store| Ok(Preferences(store.entries().into_iter().collect())))
    })
    .await
}

pub async fn set_preference(
    window: WebviewWindow,
    key: String,
    PreferenceValue(mut value): PreferenceValue,
) -> Result<()> {
    if key == THEME_KEY {
        window.app_handle().set_theme(parse_theme(&value));
    }
    if key == DRAFTS_KEY
        && let Some(drafts) = value.as_object_mut()
    {
        drafts.retain(|_, draft| draft.as_str().and_then(footnote_engine::find_api_key).is_none());
    }
    run_blocking(move || {
        with_store(window.app_handle(), |store| {
            store.set(key, value);
            let backup_json = Value::Object(store.entries().into_iter().collect()).to_string();
            let backup_path = footnote_engine::get_data_directory()?.join(BACKUP_FILE_NAME);
            footnote_engine::write_file(&backup_path, backup_json.as_bytes())?;
            store.save().map_err(to_preferences_error)
        })
    })
    .await
}

/// Returns `None`, which selects the system theme, if no theme is stored or the store cannot be read.
pub fn load_theme(app: &AppHandle) -> Option<Theme> {
    let value = with_store(app, |store| Ok(store.get(THEME_KEY))).ok().flatten()?;
    parse_theme(&value)
}

fn parse_theme(value: &Value) -> Option<Theme> {
    match value.as_str()? {
        "light" => Some(Theme::Light),
        "dark" => Some(Theme::Dark),
        _ => None,
    }
}

/// Opens the store, runs `operation` with exclusive access to it, and closes it.
fn with_store<T>(app: &AppHandle, operation: impl FnOnce(&Store<Wry>) -> Result<T>) -> Result<T> {
    static STORE_LOCK: Mutex<()> = Mutex::new(());
    let _guard = STORE_LOCK.lock();

    // The plugin resolves a relative path against its own directory, not the working directory.
    let data_directory = std::path::absolute(footnote_engine::get_data_directory()?).map_err(to_preferences_error)?;
    let store_path = data_directory.join(STORE_FILE_NAME);
    let is_corrupt = fs::read(&store_path).is_ok_and(|bytes| serde_json::from_slice::<Preferences>(&bytes).is_err());
    if is_corrupt && let Ok(backup_bytes) = fs::read(data_directory.join(BACKUP_FILE_NAME)) {
        footnote_engine::write_file(&store_path, &backup_bytes)?;
    }

    let store = app.store_builder(store_path).disable_auto_save().build().map_err(to_preferences_error)?;
    let result = operation(&store);
    // The plugin saves every open store at exit, which would overwrite changes made by another instance.
    store.close_resource();
    result
}

fn to_preferences_error(cause: impl Display) -> AppError {
    DesktopError::PreferencesUnavailable { cause: cause.to_string() }.into()
}
