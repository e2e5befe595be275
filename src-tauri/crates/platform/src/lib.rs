//! File system operations and rules that differ between Linux, macOS and Windows.
//!
//! Each rule is a function of a [`Platform`] argument, so that all branches are compiled and tested on every system.

mod atomic_write;
mod attributes;
mod errors;
mod operations;
mod paths;
mod platform;

pub use atomic_write::write_atomically;
pub use attributes::has_hidden_attribute;
pub use errors::{describe_io_error, is_in_use_error};
pub use operations::{remove_directory, remove_file, rename_path, retry_while_in_use, sync_directory, sync_file};
pub use paths::{canonicalize_path, is_valid_file_name};
pub use platform::Platform;
