//! The probes of the keychain and the data directory.

use std::path::Path;

use footnote_domain::{AppError, ProbeFinding, ProbeKind, ProbeName, StorageError};
use footnote_platform::remove_file;
use uuid::Uuid;

use super::probe::Probe;
use crate::{
    blocking::run_blocking,
    files::{build_write_error, create_private_directory, write_file},
    keychain,
};

/// Constant, so that the next run removes what a killed one left. No service has this name.
const TEST_ENTRY_NAME: &str = "connection test";
const TEST_FILE_NAME: &str = "connection-test";
const MIN_FREE_MEGABYTES: u64 = 100;

/// A keychain that does not work is only a warning unless `has_saved_keys`.
pub async fn probe_keychain(has_saved_keys: bool) -> Probe {
    let test = async {
        let expected_text = Uuid::new_v4().to_string();
        keychain::write_api_key(TEST_ENTRY_NAME, expected_text.clone()).await?;
        let read_result = keychain::read_api_key(TEST_ENTRY_NAME).await;
        keychain::delete_key(TEST_ENTRY_NAME).await?;
        let is_kept = read_result? == Some(expected_text);
        Ok(if is_kept { ProbeFinding::KeychainWorks } else { ProbeFinding::KeychainReadMismatch })
    };
    Probe { is_optional: !has_saved_keys, ..Probe::measure_test(ProbeKind::Keychain, ProbeName::Keychain, test).await }
}

/// `open_error` is the error of opening the history. That another Footnote holds its lock is no fault.
pub async fn probe_data_directory(directory: &Path, open_error: Option<AppError>) -> Probe {
    let directory = directory.to_owned();
    let test = run_blocking(move || {
        let test_path = directory.join(TEST_FILE_NAME);
        create_private_directory(&directory)?;
        write_file(&test_path, TEST_FILE_NAME.as_bytes())?;
        remove_file(&test_path).map_err(|error| build_write_error(&test_path, &error))?;
        if let Some(error) = open_error.filter(|error| *error != StorageError::Locked.into()) {
            return Err(error);
        }
        let path = directory.display().to_string();
        Ok(match fs4::available_space(&directory).ok().map(|free_bytes| free_bytes / 1_000_000) {
            Some(free_megabytes @ ..MIN_FREE_MEGABYTES) => ProbeFinding::DiskAlmostFull { path, free_megabytes },
            free_megabytes => ProbeFinding::DirectoryWritable { path, free_megabytes },
        })
    });
    Probe::measure_test(ProbeKind::DataDirectory, ProbeName::DataDirectory, test).await
}
