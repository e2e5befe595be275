//! The file attributes with which Windows and macOS hide entries such as `$RECYCLE.BIN`, `AppData` and `Library`.

use std::{fs::Metadata, path::Path};

use crate::platform::Platform;

const WINDOWS_FILE_ATTRIBUTE_HIDDEN: u32 = 0x2;
const MACOS_UF_HIDDEN: u32 = 0x8000;

/// Whether the file manager hides `path` whatever its name. Makes no system call on Linux.
pub fn has_hidden_attribute(path: &Path) -> bool {
    let mask = get_hidden_mask(Platform::CURRENT);
    mask != 0 && path.symlink_metadata().is_ok_and(|metadata| get_attribute_bits(&metadata) & mask != 0)
}

/// The "system" attribute of Windows is not included, because every directory with a custom icon can have it.
fn get_hidden_mask(platform: Platform) -> u32 {
    match platform {
        Platform::Linux => 0,
        Platform::MacOs => MACOS_UF_HIDDEN,
        Platform::Windows => WINDOWS_FILE_ATTRIBUTE_HIDDEN,
    }
}

#[cfg(windows)]
fn get_attribute_bits(metadata: &Metadata) -> u32 {
    std::os::windows::fs::MetadataExt::file_attributes(metadata)
}

#[cfg(target_os = "macos")]
fn get_attribute_bits(metadata: &Metadata) -> u32 {
    std::os::macos::fs::MetadataExt::st_flags(metadata)
}

#[cfg(not(any(windows, target_os = "macos")))]
fn get_attribute_bits(_: &Metadata) -> u32 {
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_only_entries_with_the_hidden_bit_of_their_platform() {
        for (description, platform, attribute_bits, expected) in [
            ("$RECYCLE.BIN", Platform::Windows, 0x16, true),
            ("a directory with a custom icon", Platform::Windows, 0x14, false),
            ("an online-only OneDrive file", Platform::Windows, 0x40_1620, false),
            ("~/Library", Platform::MacOs, 0x8000, true),
            ("a locked file", Platform::MacOs, 0x2, false),
            ("any file", Platform::Linux, u32::MAX, false),
        ] {
            assert_eq!(attribute_bits & get_hidden_mask(platform) != 0, expected, "{description}");
        }
    }
}
