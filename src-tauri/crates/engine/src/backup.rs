//! Creates and restores backups of the history and the settings. API keys and consent are never included.

use std::{fs::File, io::BufReader, path::Path};

use footnote_domain::{EngineError, RestoreDetail, RestoreReport, SettingName, UserSettings};
use footnote_history::RestoredBackup;

use crate::{Result, engine::Engine, files::write_atomically};

impl Engine {
    pub fn create_backup(&self, path: &Path) -> Result<()> {
        let user_settings = self.services.settings_file.get_settings().user_settings;
        let settings_json = serde_json::to_vec_pretty(&user_settings).expect("UserSettings serializes to JSON");
        write_atomically(path, |file| self.history.write_backup(file, &settings_json))
    }

    /// Merges the conversations and the settings of the backup at `path` into the current ones.
    pub fn restore_backup(&self, path: &Path) -> Result<RestoreReport> {
        if !self.active_turns.is_empty() {
            return Err(EngineError::RestoreWhileBusy.into());
        }
        let file = File::open(path).map_err(|error| EngineError::BackupOpenFailed {
            path: path.display().to_string(),
            cause: error.kind().to_string(),
        })?;
        let restore_result = self.history.restore_backup(BufReader::new(file));
        // A failed restore may have added some conversations, so the index is refreshed in either case.
        self.memory.refresh_index();
        let RestoredBackup { conversation_count, mut details, settings_json } = restore_result?;
        details.extend(self.restore_settings(&settings_json)?);
        Ok(RestoreReport { conversation_count, details: details.iter().map(ToString::to_string).collect() })
    }

    fn restore_settings(&self, settings_json: &[u8]) -> Result<Vec<RestoreDetail>> {
        let Ok(backup_settings) = serde_json::from_slice(settings_json) else {
            return Ok(vec![RestoreDetail::SettingsUnreadable]);
        };
        let mut merge = SettingsMerge::default();
        let settings_file = &self.services.settings_file;
        settings_file
            .update_settings(|settings| merge.merge_settings(&mut settings.user_settings, &backup_settings))?;
        let SettingsMerge { restored_names, kept_names } = merge;
        let details = [
            (!restored_names.is_empty()).then_some(RestoreDetail::SettingsRestored { names: restored_names }),
            (!kept_names.is_empty()).then_some(RestoreDetail::SettingsKept { names: kept_names }),
        ];
        Ok(details.into_iter().flatten().collect())
    }
}

/// The fields in which a backup's settings differ from both the defaults and the local settings.
#[derive(Default)]
struct SettingsMerge {
    /// These had their default value locally, and took the backup's.
    restored_names: Vec<SettingName>,
    /// These had been changed locally too, and kept the local value.
    kept_names: Vec<SettingName>,
}

impl SettingsMerge {
    fn merge_settings(&mut self, local_settings: &mut UserSettings, backup_settings: &UserSettings) {
        let default_settings = UserSettings::default();
        macro_rules! merge_fields {
            ($($($field:ident).+ => $name:ident,)+) => {$(
                self.merge_field(
                    SettingName::$name,
                    &mut local_settings.$($field).+,
                    &backup_settings.$($field).+,
                    &default_settings.$($field).+,
                );
            )+};
        }
        merge_fields! {
            model => Model,
            auxiliary_model => AuxiliaryModel,
            fallback_model => FallbackModel,
            search_engines => SearchEngines,
            site_rules.allowed_sites => AllowedSites,
            site_rules.blocked_sites => BlockedSites,
            limits.turn_cost_usd => TurnCostLimit,
            limits.monthly_cost_usd => MonthlyCostLimit,
            limits.max_steps => StepLimit,
            limits.timeout_seconds => Timeout,
            about_me => AboutMe,
            uses_memory => Memory,
        }
        for (service, backup_url) in &backup_settings.base_urls {
            let local_url = local_settings.base_urls.entry(service.clone()).or_default();
            self.merge_field(SettingName::BaseUrl { service: service.clone() }, local_url, backup_url, &String::new());
        }
        local_settings.base_urls.retain(|_, base_url| !base_url.is_empty());
    }

    fn merge_field<T: Clone + PartialEq>(
        &mut self,
        name: SettingName,
        local_value: &mut T,
        backup_value: &T,
        default_value: &T,
    ) {
        if backup_value == default_value || backup_value == local_value {
            return;
        }
        if local_value == default_value {
            local_value.clone_from(backup_value);
            self.restored_names.push(name);
        } else {
            self.kept_names.push(name);
        }
    }
}
