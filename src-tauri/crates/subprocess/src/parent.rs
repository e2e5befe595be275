//! The parent's side: spawns a child process, communicates with it and kills it.

use std::{
    env,
    io::{self, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    sync::{Mutex, PoisonError},
};

use serde::de::DeserializeOwned;

use crate::{pool::ProcessPermit, wire};

/// The variables that the dynamic loader may need. Others can contain API keys and are not inherited.
const INHERITED_ENV_VARS: [&str; 3] = ["SystemRoot", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];

/// A running child process. The fields are separate so that each can move to a different thread.
pub struct Subprocess {
    pub guard: ChildGuard,
    pub request_writer: RequestWriter,
    pub message_reader: MessageReader,
}

/// Kills and reaps the child when dropped, which unblocks any thread that is using its pipes.
pub struct ChildGuard {
    child: Child,
    /// Released after the child is reaped.
    _permit: ProcessPermit,
}

/// The child's stdin. The child exits when this is dropped, so it must be kept until the last message has arrived.
pub struct RequestWriter(ChildStdin);

/// The child's stdout.
pub struct MessageReader(ChildStdout);

/// Starts the current executable with `subcommand` as its only argument.
pub fn spawn_child(subcommand: &str, permit: ProcessPermit) -> io::Result<Subprocess> {
    // macOS cannot create a pipe and set its close-on-exec flag atomically. A child that was spawned in between would
    // inherit the pipes of another, whose ends would then not close when that one or this process exits.
    static SPAWN_LOCK: Mutex<()> = Mutex::new(());
    let _spawn_guard = SPAWN_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let mut child = build_command(subcommand)?.spawn()?;
    let request_writer = RequestWriter(child.stdin.take().expect("build_command pipes stdin"));
    let message_reader = MessageReader(child.stdout.take().expect("build_command pipes stdout"));
    Ok(Subprocess { guard: ChildGuard { child, _permit: permit }, request_writer, message_reader })
}

fn build_command(subcommand: &str) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(subcommand).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    command.env_clear().envs(INHERITED_ENV_VARS.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    // Ctrl-C must signal only the parent. Otherwise a cancellation would be reported as a crash.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    Ok(command)
}

impl ChildGuard {
    /// Blocks until the child exits.
    pub fn wait_for_exit(mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl RequestWriter {
    /// Blocks until the pipe has accepted all of `request`. Fails if the child has exited.
    pub fn send_request(&mut self, request: &[u8]) -> io::Result<()> {
        wire::write_request(&mut self.0, request)
    }
}

impl MessageReader {
    /// A blocking iterator that ends when the child exits.
    pub fn into_messages<Message: DeserializeOwned>(self) -> impl Iterator<Item = Message> {
        wire::read_messages(BufReader::new(self.0))
    }
}
