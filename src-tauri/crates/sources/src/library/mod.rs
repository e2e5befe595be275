//! The library: the files under an attached path, each parsed and stored once by content, and their search index.
//!
//! A library is derived data in its attachment's object directory, and the owner of its documents. So the removal of
//! the attachment's last reference erases its names, terms and text, and a refresh can rebuild any part that is lost.

mod file_list;
mod file_reader;
mod follower;
mod handle;
mod index;
mod index_directory;
mod limits;
mod manifest;
mod monitor;
mod original;
mod recognition;
mod refresh;
mod scan;
mod service;
mod storage;
mod terms;
#[cfg(test)]
mod tests;
mod validation;
mod view;
mod walk;

pub use handle::{Library, LibrarySet};
pub use manifest::{FileRecord, FileStatus};
pub use monitor::RefreshRequest;
pub use original::Original;
pub use service::LibraryService;
pub use validation::{build_attachment_entry, is_covered_by_directory, resolve_attachment, validate_attachments};
pub use view::LibraryView;
