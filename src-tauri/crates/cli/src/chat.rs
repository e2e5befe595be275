//! The `chat` command: asks each line of standard input as a question of one conversation.

use std::io::{IsTerminal, stdin};

use footnote_domain::CliMessage;
use footnote_engine::{Engine, Result};

use crate::{
    ask::{AskOptions, run_ask},
    terminal::{print_stderr, print_storage_notices},
};

pub async fn run_chat(engine: &Engine, mut options: AskOptions) -> Result<()> {
    if stdin().is_terminal() {
        print_stderr(CliMessage::ChatInstructions);
    }
    while let Some(line) = read_line().await {
        match line.trim() {
            "" => {}
            "/new" => options.conversation_id = None,
            question => match run_ask(Ok(engine), question, &options).await {
                Ok(outcome) => {
                    options.conversation_id = outcome.conversation_id.or(options.conversation_id);
                    // Attachments stay with the conversation, so they are sent only once.
                    options.attachment_paths.clear();
                }
                Err(error) => print_stderr(error),
            },
        }
        print_storage_notices(engine);
    }
    Ok(())
}

/// Returns `None` at the end of input or on Ctrl-C. The lock on standard input is released after each line, because a
/// turn's input requests read from it too.
async fn read_line() -> Option<String> {
    tokio::select! {
        line = tokio::task::spawn_blocking(|| stdin().lines().next()?.ok()) => line.ok().flatten(),
        _ = tokio::signal::ctrl_c() => None,
    }
}
