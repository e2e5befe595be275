//! The IPC contract between the window (`ui`) and the desktop shell. It does not depend on Tauri.
//!
//! To add a command, declare it in [`expand_commands!`], run `npm run protocol`, and write a handler of the same name
//! in the shell. The shell does not compile until the handler matches the declaration.

mod commands;
mod types;

pub use types::*;
