//! Stores API keys in the operating system's keychain, which may be missing, deny access, or block indefinitely on an
//! unlock prompt. A blocked call cannot be cancelled, so a write that outlasts its timeout is undone.

use std::{collections::HashMap, time::Duration};

use footnote_domain::EngineError;
use footnote_platform::Platform;
use keyring_core::{Entry, Error};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Result;

const KEYCHAIN_SERVICE: &str = "Footnote";
/// Long enough for the user to type a password into the system's unlock prompt.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(45);

/// Held during a write or a deletion, so that undoing one cannot overwrite the next.
static MUTATION_LOCK: Mutex<()> = Mutex::new(());

/// Closed when the caller has stopped waiting.
type ResultSender<T> = oneshot::Sender<keyring_core::Result<T>>;

/// Returns `None` if the entry does not exist.
pub async fn read_api_key(entry_name: &str) -> Result<Option<String>> {
    let entry_name = entry_name.to_owned();
    run_operation(KEYCHAIN_TIMEOUT, move |sender| {
        _ = sender.send(ignore_missing_entry(open_entry(&entry_name).and_then(|entry| entry.get_password())));
    })
    .await
}

/// After an error, the entry has or regains its previous value.
pub async fn write_api_key(entry_name: &str, key_text: String) -> Result<()> {
    let entry_name = entry_name.to_owned();
    run_operation(KEYCHAIN_TIMEOUT, move |sender| match open_entry(&entry_name) {
        Ok(entry) => write_secret(&entry, &key_text, sender),
        Err(error) => _ = sender.send(Err(error)),
    })
    .await
}

/// Succeeds if the entry does not exist.
pub async fn delete_key(entry_name: &str) -> Result<()> {
    let entry_name = entry_name.to_owned();
    run_operation(KEYCHAIN_TIMEOUT, move |sender| {
        let _guard = MUTATION_LOCK.lock();
        if !sender.is_closed() {
            let result = open_entry(&entry_name).and_then(|entry| entry.delete_credential());
            _ = sender.send(ignore_missing_entry(result).map(drop));
        }
    })
    .await
}

fn write_secret(entry: &Entry, key_text: &str, sender: ResultSender<()>) {
    let _guard = MUTATION_LOCK.lock();
    if sender.is_closed() {
        return;
    }
    // Any unlock prompt appears during this read.
    let previous_secret = match ignore_missing_entry(entry.get_secret()) {
        Ok(secret) => secret,
        Err(error) => {
            _ = sender.send(Err(error));
            return;
        }
    };
    if !sender.is_closed()
        && let Err(Ok(())) = sender.send(entry.set_password(key_text))
    {
        _ = previous_secret.map_or_else(|| entry.delete_credential(), |secret| entry.set_secret(&secret));
    }
}

fn open_entry(entry_name: &str) -> keyring_core::Result<Entry> {
    // The first call selects the platform's store.
    keyring::Entry::store_status().as_ref().map_err(|_| Error::NoDefaultStore)?;
    Entry::new_with_modifiers(KEYCHAIN_SERVICE, entry_name, &build_entry_modifiers(Platform::CURRENT))
}

/// By default a credential of Windows roams to every computer on which the user signs in, where Remove misses it.
fn build_entry_modifiers(platform: Platform) -> HashMap<&'static str, &'static str> {
    match platform {
        Platform::Windows => HashMap::from([("persistence", "Local")]),
        Platform::Linux | Platform::MacOs => HashMap::new(),
    }
}

fn ignore_missing_entry<T>(result: keyring_core::Result<T>) -> keyring_core::Result<Option<T>> {
    match result {
        Err(Error::NoEntry) => Ok(None),
        result => result.map(Some),
    }
}

/// Runs `operation` on a blocking thread, and waits up to `timeout` for the result that it sends.
async fn run_operation<T: Send + 'static>(
    timeout: Duration,
    operation: impl FnOnce(ResultSender<T>) + Send + 'static,
) -> Result<T> {
    let (sender, mut receiver) = oneshot::channel();
    tokio::task::spawn_blocking(move || operation(sender));
    let result = match tokio::time::timeout(timeout, &mut receiver).await {
        Ok(result) => result.map_err(|_| EngineError::Internal)?,
        Err(_) => {
            // A result that was sent just before the channel closed counts as delivered.
            receiver.close();
            receiver.try_recv().map_err(|_| EngineError::KeychainTimedOut { timeout_seconds: timeout.as_secs() })?
        }
    };
    result.map_err(|error| classify_error(Platform::CURRENT, error).into())
}

fn classify_error(platform: Platform, error: Error) -> EngineError {
    match error {
        Error::NoDefaultStore => EngineError::KeychainUnavailable,
        // Only the Secret Service reports a locked store this way. Credential Manager has no lock, and macOS reports a
        // dismissed prompt as a platform failure.
        Error::NoStorageAccess(_) if platform == Platform::Linux => EngineError::KeychainLocked,
        Error::TooLong(..) => EngineError::KeyTooLongForKeychain,
        Error::NoStorageAccess(cause) | Error::PlatformFailure(cause) => {
            EngineError::KeychainFailed { cause: cause.to_string().trim_end_matches('.').into() }
        }
        Error::BadEncoding(_) | Error::BadDataFormat(..) | Error::Ambiguous(_) => EngineError::KeychainEntryInvalid,
        error => EngineError::KeychainFailed { cause: error.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use std::{
        any::Any,
        sync::{Arc, Barrier},
    };

    use keyring_core::api::{Credential, CredentialApi};

    use super::*;

    const NEW_KEY: &str = "new-key";

    /// A write of [`NEW_KEY`] waits twice at `barrier`: when it starts, and before it takes effect.
    struct BlockingCredential {
        secret: Mutex<Option<Vec<u8>>>,
        barrier: Barrier,
    }

    impl CredentialApi for BlockingCredential {
        fn set_secret(&self, secret: &[u8]) -> keyring_core::Result<()> {
            if secret == NEW_KEY.as_bytes() {
                self.barrier.wait();
                self.barrier.wait();
            }
            *self.secret.lock() = Some(secret.into());
            Ok(())
        }

        fn get_secret(&self) -> keyring_core::Result<Vec<u8>> {
            self.secret.lock().clone().ok_or(Error::NoEntry)
        }

        fn delete_credential(&self) -> keyring_core::Result<()> {
            self.secret.lock().take().map(drop).ok_or(Error::NoEntry)
        }

        fn get_credential(&self) -> keyring_core::Result<Option<Arc<Credential>>> {
            Ok(None)
        }

        fn get_specifiers(&self) -> Option<(String, String)> {
            None
        }

        fn as_any(&self) -> &dyn Any {
            self
        }
    }

    #[test]
    fn keeps_a_write_only_if_its_caller_is_still_waiting() {
        for (previous_key, is_caller_waiting, expected_key) in
            [(None, true, Some(NEW_KEY)), (None, false, None), (Some("old-key"), false, Some("old-key"))]
        {
            let secret = Mutex::new(previous_key.map(Vec::from));
            let credential = Arc::new(BlockingCredential { secret, barrier: Barrier::new(2) });
            let entry = Entry::new_with_credential(credential.clone());
            let (sender, mut receiver) = oneshot::channel();
            std::thread::scope(|scope| {
                scope.spawn(|| write_secret(&entry, NEW_KEY, sender));
                credential.barrier.wait();
                if !is_caller_waiting {
                    receiver.close();
                }
                credential.barrier.wait();
            });
            assert_eq!(entry.get_password().ok().as_deref(), expected_key);
        }
    }

    #[tokio::test]
    async fn reports_a_timeout_and_closes_the_channel() {
        let (closed_sender, closed_receiver) = oneshot::channel();
        let result = run_operation::<()>(Duration::from_millis(1), |mut sender| {
            tokio::runtime::Handle::current().block_on(sender.closed());
            closed_sender.send(()).unwrap();
        });
        assert_eq!(result.await, Err(EngineError::KeychainTimedOut { timeout_seconds: 0 }.into()));
        closed_receiver.await.unwrap();
    }

    #[test]
    fn stores_keys_on_windows_without_roaming() {
        let persistences = Platform::ALL.map(|platform| build_entry_modifiers(platform).remove("persistence"));
        assert_eq!(persistences, [None, None, Some("Local")]);
    }

    #[test]
    fn reports_a_locked_keychain_only_if_it_can_be_unlocked() {
        let build_failure = |cause: &str| EngineError::KeychainFailed { cause: cause.into() };
        for (platform, error, expected_error) in [
            (Platform::Linux, Error::NoStorageAccess("locked".into()), EngineError::KeychainLocked),
            (Platform::Linux, Error::NoDefaultStore, EngineError::KeychainUnavailable),
            (Platform::MacOs, Error::PlatformFailure("User canceled.".into()), build_failure("User canceled")),
            (Platform::Windows, Error::NoStorageAccess("no session".into()), build_failure("no session")),
            (Platform::Windows, Error::TooLong("password".into(), 2560), EngineError::KeyTooLongForKeychain),
            (Platform::Windows, Error::BadEncoding(b"secret".into()), EngineError::KeychainEntryInvalid),
        ] {
            assert_eq!(classify_error(platform, error), expected_error);
        }
    }
}
