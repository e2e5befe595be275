//! Classifies the operating systems' error codes that `io::ErrorKind` does not distinguish.

use std::io::{self, ErrorKind};

use crate::platform::Platform;

const WINDOWS_INVALID_FUNCTION: i32 = 1;
const WINDOWS_ACCESS_DENIED: i32 = 5;
const WINDOWS_SHARING_VIOLATION: i32 = 32;
const WINDOWS_LOCK_VIOLATION: i32 = 33;
const WINDOWS_NOT_SUPPORTED: i32 = 50;
const WINDOWS_DIRECTORY_NOT_EMPTY: i32 = 145;
const WINDOWS_UNRECOGNIZED_VOLUME: i32 = 1005;
const UNIX_EINVAL: i32 = 22;
const UNIX_ENOTTY: i32 = 25;
const MACOS_ENOTSUP: i32 = 45;
const LINUX_ENOTSUP: i32 = 95;

/// Whether a rename or a removal may have failed because another process has the file open. Windows reports that as
/// "access denied" for the target of a rename, and as "not empty" for the directory of a file whose removal is pending.
pub fn is_in_use_error(platform: Platform, error: &io::Error) -> bool {
    const CODES: [i32; 4] =
        [WINDOWS_ACCESS_DENIED, WINDOWS_SHARING_VIOLATION, WINDOWS_LOCK_VIOLATION, WINDOWS_DIRECTORY_NOT_EMPTY];
    platform == Platform::Windows && error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}

/// Whether the volume's driver does not implement the operation, as with `F_FULLFSYNC` on a network share of macOS, or
/// the resolution of links on a virtual drive of Windows.
pub(crate) fn is_unsupported_by_volume(platform: Platform, error: &io::Error) -> bool {
    let codes = match platform {
        Platform::Linux => [UNIX_EINVAL, UNIX_ENOTTY, LINUX_ENOTSUP],
        Platform::MacOs => [UNIX_EINVAL, UNIX_ENOTTY, MACOS_ENOTSUP],
        Platform::Windows => [WINDOWS_INVALID_FUNCTION, WINDOWS_NOT_SUPPORTED, WINDOWS_UNRECOGNIZED_VOLUME],
    };
    error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Returns the cause of `error` as a fragment without a path. It is the system's own text for a code that has no
/// `ErrorKind`, such as those for a locked file or an offline cloud file on Windows.
pub fn describe_io_error(error: &io::Error) -> String {
    // `ErrorKind::Uncategorized` cannot be named, but it is the kind of an invalid code.
    let uncategorized_kind: ErrorKind = io::Error::from_raw_os_error(i32::MAX).kind();
    if error.kind() != uncategorized_kind || error.raw_os_error().is_none() {
        return error.kind().to_string();
    }
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or_default().trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interprets_an_error_code_by_platform() {
        let classify_code = |is_match: fn(Platform, &io::Error) -> bool, code| {
            Platform::ALL.map(|platform| is_match(platform, &io::Error::from_raw_os_error(code)))
        };
        assert_eq!(classify_code(is_in_use_error, 32), [false, false, true]);
        assert_eq!(classify_code(is_in_use_error, 2), [false, false, false]);
        assert_eq!(classify_code(is_unsupported_by_volume, 45), [false, true, false]);
        assert_eq!(classify_code(is_unsupported_by_volume, 1), [false, false, true]);
        assert_eq!(classify_code(is_unsupported_by_volume, 5), [false, false, false]);
    }

    #[test]
    fn uses_the_system_text_for_a_code_without_a_kind() {
        assert_eq!(describe_io_error(&io::Error::from_raw_os_error(2)), "entity not found");
        // `EDOM` on Unix, and `ERROR_LOCK_VIOLATION` on Windows.
        let error = io::Error::from_raw_os_error(33);
        let description = describe_io_error(&error);
        assert!(!description.is_empty() && !description.contains("os error"), "{description}");
        assert!(error.to_string().starts_with(&description), "{description}");
    }
}
