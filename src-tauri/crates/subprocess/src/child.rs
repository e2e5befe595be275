//! The child's side: recognizes the subcommand, receives the request and sends messages.

use std::{env, io, process, thread};

use serde::Serialize;

use crate::wire;

/// Returns immediately unless the first argument of this process is `subcommand`. Otherwise calls `handle_request`,
/// sends its result as the last message and exits.
pub fn serve_if_child<Message: Serialize>(subcommand: &str, handle_request: impl FnOnce(Vec<u8>) -> Message) {
    if env::args_os().nth(1).is_none_or(|argument| argument != subcommand) {
        return;
    }
    let Ok(request) = wire::read_request(io::stdin()) else { process::exit(1) };
    thread::spawn(exit_when_stdin_closes);
    exit_with_message(&handle_request(request))
}

/// Sends `message` to the parent. Write errors are ignored: they mean that the parent is no longer reading.
pub fn send_message(message: &impl Serialize) {
    _ = wire::write_message(io::stdout(), message);
}

/// Sends `message` as the last message and exits. Any thread may call this, for example to enforce a limit.
pub fn exit_with_message(message: &impl Serialize) -> ! {
    send_message(message);
    process::exit(0)
}

/// The operating system closes the pipe even if the parent is killed, so the child is never orphaned.
fn exit_when_stdin_closes() {
    _ = io::copy(&mut io::stdin(), &mut io::sink());
    process::exit(1)
}
