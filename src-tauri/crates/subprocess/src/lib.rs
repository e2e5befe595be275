//! Runs work that can crash or hang in a child process of the current executable.
//!
//! The parent calls [`spawn_child`] with a hidden subcommand, and the child recognizes that subcommand in
//! [`serve_if_child`]. The parent sends one request and keeps the child's stdin open; the child replies with any number
//! of messages and exits. Timeouts and memory limits are set by the caller.
//!
//! Each child needs a [`ProcessPermit`] from one pool, which bounds their number by the cores.

mod child;
mod parent;
mod pool;
mod wire;

pub use child::{exit_with_message, send_message, serve_if_child};
pub use parent::{ChildGuard, MessageReader, RequestWriter, Subprocess, spawn_child};
pub use pool::{ProcessPermit, acquire_interactive_permit, acquire_permit, acquire_permit_blocking, get_pool_size};
