//! Reads and writes `settings.json`, which the window and the command line share.

use std::{
    collections::BTreeSet,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use footnote_domain::{EngineError, UserSettings};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Result, files::write_file};

const SETTINGS_FILE_NAME: &str = "settings.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredSettings {
    #[serde(flatten)]
    pub user_settings: UserSettings,
    /// The names of Footnote's keychain entries. Listing them here avoids a keychain access, and possibly an unlock
    /// prompt, at every start.
    #[serde(rename = "saved_keys")]
    pub keychain_entries: BTreeSet<String>,
}

pub struct SettingsFile {
    path: PathBuf,
    settings: Mutex<StoredSettings>,
}

impl SettingsFile {
    /// Uses the defaults if the file does not exist. An invalid file is reported and left unchanged, because falling
    /// back to the defaults could send questions to a service that the user did not choose.
    pub fn from_directory(data_directory: &Path) -> Result<Self> {
        let path = data_directory.join(SETTINGS_FILE_NAME);
        let build_error = |cause: String| EngineError::SettingsReadFailed { path: path.display().to_string(), cause };
        let settings = match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| build_error(error.to_string()))?,
            Err(error) if error.kind() == ErrorKind::NotFound => StoredSettings::default(),
            Err(error) => return Err(build_error(error.kind().to_string()).into()),
        };
        Ok(Self { path, settings: Mutex::new(settings) })
    }

    pub fn get_settings(&self) -> StoredSettings {
        self.settings.lock().clone()
    }

    /// The change takes effect only if it is written to disk successfully.
    pub fn update_settings(&self, apply_change: impl FnOnce(&mut StoredSettings)) -> Result<()> {
        let mut settings = self.settings.lock();
        let mut new_settings = settings.clone();
        apply_change(&mut new_settings);
        write_file(&self.path, &serde_json::to_vec_pretty(&new_settings).expect("StoredSettings serializes to JSON"))?;
        *settings = new_settings;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use footnote_domain::AppError;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn persists_update_across_reload() {
        let directory = tempfile::tempdir().unwrap();
        let settings_file = SettingsFile::from_directory(directory.path()).unwrap();
        settings_file.update_settings(|settings| settings.user_settings.limits.max_steps = 3).unwrap();

        let reloaded_file = SettingsFile::from_directory(directory.path()).unwrap();
        assert_eq!(reloaded_file.get_settings().user_settings.limits.max_steps, 3);
    }

    #[test]
    fn preserves_saved_keys_and_drops_format_1_consent() {
        let stored_json = json!({ "may_send_files": true, "saved_keys": ["brave https://api.search.brave.com"] });
        let settings = StoredSettings::deserialize(&stored_json).unwrap();
        let serialized_json: Value = json!(settings);
        assert_eq!(serialized_json["saved_keys"], stored_json["saved_keys"]);
        assert_eq!(serialized_json.get("may_send_files"), None);
    }

    #[test]
    fn reports_invalid_file_without_modifying_it() {
        let directory = tempfile::tempdir().unwrap();
        let settings_path = directory.path().join("settings.json");
        fs::write(&settings_path, "{\"sea").unwrap();

        assert_matches!(
            SettingsFile::from_directory(directory.path()).err(),
            Some(AppError::Engine(EngineError::SettingsReadFailed { path, .. })) if Path::new(&path) == settings_path
        );
        assert_eq!(fs::read(&settings_path).unwrap(), b"{\"sea");
    }
}
