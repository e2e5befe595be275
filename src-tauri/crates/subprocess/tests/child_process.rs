//! Tests with real child processes. They run without libtest, because `main` must call `serve_if_child` first.

use std::{cell::RefCell, env, thread};

use footnote_subprocess::{
    Subprocess, acquire_permit_blocking, get_pool_size, send_message, serve_if_child, spawn_child,
};

const ECHO_SUBCOMMAND: &str = "__echo";
const LIST_ENV_SUBCOMMAND: &str = "__list-env";
const HANG_SUBCOMMAND: &str = "__hang";

fn main() {
    serve_if_child(ECHO_SUBCOMMAND, |request| {
        send_message(&"started");
        String::from_utf8(request).unwrap()
    });
    serve_if_child(LIST_ENV_SUBCOMMAND, |_| env::vars().map(|(name, _)| name).collect::<Vec<_>>());
    serve_if_child::<()>(HANG_SUBCOMMAND, |_| {
        send_message(&"started");
        loop {
            thread::park();
        }
    });

    receives_messages_in_order();
    does_not_inherit_environment();
    kills_child_when_guard_is_dropped();
    exits_child_when_stdin_closes();
    waits_for_a_permit_until_a_child_is_reaped();
}

fn spawn_with_request(subcommand: &str, request: &str) -> Subprocess {
    let mut child = spawn_child(subcommand, acquire_permit_blocking(|| false).unwrap()).unwrap();
    child.request_writer.send_request(request.as_bytes()).unwrap();
    child
}

fn receives_messages_in_order() {
    // Larger than the buffer of a pipe.
    let request = "tide\n".repeat(100_000);
    let child = spawn_with_request(ECHO_SUBCOMMAND, &request);
    assert_eq!(child.message_reader.into_messages().collect::<Vec<String>>(), ["started", &request]);
    assert!(child.guard.wait_for_exit().unwrap().success());
}

fn does_not_inherit_environment() {
    assert!(env::var_os("PATH").is_some(), "the test requires PATH to be set in the parent");
    let child = spawn_with_request(LIST_ENV_SUBCOMMAND, "");
    let names: Vec<String> = child.message_reader.into_messages().next().unwrap();
    assert!(!names.iter().any(|name| name.eq_ignore_ascii_case("PATH")), "{names:?}");
}

fn kills_child_when_guard_is_dropped() {
    let child = spawn_with_request(HANG_SUBCOMMAND, "");
    let mut messages = child.message_reader.into_messages::<String>();
    assert_eq!(messages.next().as_deref(), Some("started"));
    drop(child.guard);
    assert_eq!(messages.next(), None);
}

fn exits_child_when_stdin_closes() {
    let child = spawn_with_request(HANG_SUBCOMMAND, "");
    drop(child.request_writer);
    assert_eq!(child.guard.wait_for_exit().unwrap().code(), Some(1));
}

fn waits_for_a_permit_until_a_child_is_reaped() {
    let children: Vec<_> = (0..get_pool_size()).map(|_| spawn_with_request(HANG_SUBCOMMAND, "")).collect();
    assert!(acquire_permit_blocking(|| true).is_none(), "a full pool must not grant a permit");

    // Exactly one child is dropped, so this would hang if the cancelled wait had kept its position in the queue.
    let mut children = children.into_iter();
    let first_child = RefCell::new(children.next());
    let drop_first_child = || {
        first_child.take();
        false
    };
    assert!(acquire_permit_blocking(drop_first_child).is_some());
}
