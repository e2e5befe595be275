//! Footnote's command line: argument parsing and dispatch. Results go to standard output, progress to standard error.

mod ask;
mod chat;
mod doctor;
mod download;
mod edit;
mod eval;
mod export;
mod history;
mod measure;
mod mode;
mod replay;
mod terminal;
mod tool;
mod turn_result;
mod user_input;

use std::{num::NonZeroU32, path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};
use footnote_domain::{AppError, CliMessage};
use footnote_engine::{Engine, Frontend, Result};
use serde_json::json;

use crate::terminal::{print_stderr, print_stdout, print_storage_notices};

#[derive(Parser)]
#[command(name = "footnote-cli", version, about = "Ask a question and get an answer that cites its sources")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Engine(EngineCommand),
    /// Run one tool and print what a model would get
    Tool {
        name: String,
        /// Its arguments, such as '{"expression": "6 * 7"}'
        #[arg(value_name = "JSON")]
        arguments_json: String,
    },
    /// Work out a recorded answer again, with no network, and show what differs
    Replay(replay::ReplayOptions),
    /// Run one stage of reading on JSON lines from standard input, with no network or history
    Measure { stage: measure::Stage },
    /// Download a model that runs on this computer. An interrupted download resumes
    Download { model: download::Model },
}

/// The commands that need an `Engine`, and therefore open the history database.
#[derive(Subcommand)]
enum EngineCommand {
    /// Research a question. Ctrl-C stops it and keeps what was written
    Ask {
        question: String,
        #[command(flatten)]
        options: ask::AskOptions,
    },
    /// Hold a conversation, one question a line
    Chat(ask::AskOptions),
    /// Write the history and the settings to one file
    Backup { file: PathBuf },
    /// Add what a backup has and this history lacks
    Restore { file: PathBuf },
    /// Test the keychain, the data directory, the proxy, the model and each search engine
    Doctor(doctor::DoctorOptions),
    /// List the conversations, newest first
    History(history::HistoryOptions),
    /// Score the configured model on a suite of questions
    Eval(eval::EvalOptions),
    /// Write out a conversation with its sources
    Export(export::ExportOptions),
    /// Replace an answer with the Markdown in a file, check what changed, and print the claims
    Edit(edit::EditOptions),
    /// Delete conversations, and return when their text is gone from the disk
    Delete {
        #[arg(required = true, value_name = "IDS")]
        conversation_ids: Vec<String>,
    },
    /// Have the judge rule on each statement of an answer again
    DoubleCheck {
        #[arg(value_name = "ID")]
        conversation_id: String,
        /// Which answer, counted from 1 [default: the last]
        #[arg(long = "turn", value_name = "N")]
        turn_number: Option<NonZeroU32>,
    },
}

fn main() -> ExitCode {
    footnote_engine::run_worker_if_child();
    let command = Arguments::parse().command;
    let runtime = tokio::runtime::Runtime::new().expect("failed to start the Tokio runtime");
    let is_success = runtime.block_on(run_command(command)).unwrap_or_else(|error| {
        print_stderr(error);
        false
    });
    // Dropping the runtime would wait for page loads that are still in progress and whose results are not needed.
    runtime.shutdown_background();
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Returns `Ok(false)` if the command failed and has already printed its error.
async fn run_command(command: Command) -> Result<bool> {
    match command {
        Command::Measure { stage } => measure::run_measure(stage).map(|()| true),
        Command::Download { model } => download::run_download(model).await.map(|()| true),
        Command::Replay(options) => replay::run_replay(options).await.map(|()| true),
        Command::Tool { name, arguments_json } => Ok(tool::run_tool(&name, &arguments_json).await),
        Command::Engine(command) => {
            let engine = Engine::from_environment();
            let result = run_engine_command(engine.as_ref().map_err(AppError::clone), command).await;
            if let Ok(engine) = &engine {
                print_storage_notices(engine);
            }
            result
        }
    }
}

/// `engine` is a `Result` because `ask --json` and `doctor` include a failure to open it in their output.
async fn run_engine_command(engine: Result<&Engine>, command: EngineCommand) -> Result<bool> {
    match command {
        EngineCommand::Ask { question, options } => {
            return Ok(ask::run_ask(engine, &question, &options).await?.has_answer);
        }
        EngineCommand::Doctor(options) => return Ok(doctor::run_doctor(engine, options).await),
        EngineCommand::Eval(options) => return eval::run_eval(engine?, options).await,
        EngineCommand::Chat(options) => chat::run_chat(engine?, options).await?,
        EngineCommand::History(options) => history::run_history(engine?, options)?,
        EngineCommand::Export(options) => export::run_export(engine?, options)?,
        EngineCommand::Edit(options) => edit::run_edit(engine?, options).await?,
        EngineCommand::Delete { conversation_ids } => engine?.delete_conversations(&conversation_ids)?,
        EngineCommand::Backup { file } => engine?.create_backup(&file)?,
        EngineCommand::Restore { file } => {
            let report = engine?.restore_backup(&file)?;
            print_stderr(CliMessage::BackupRestored { conversation_count: report.conversation_count });
            report.details.iter().for_each(print_stderr);
        }
        EngineCommand::DoubleCheck { conversation_id, turn_number } => {
            run_double_check(engine?, &conversation_id, turn_number).await?;
        }
    }
    Ok(true)
}

/// `turn_number` counts from 1 and defaults to the last turn.
async fn run_double_check(engine: &Engine, conversation_id: &str, turn_number: Option<NonZeroU32>) -> Result<()> {
    let turn_count = engine.get_conversation(conversation_id)?.turns.len() as u32;
    let turn_index = turn_number.map_or(turn_count, u32::from).saturating_sub(1);
    let turn = engine.double_check_turn(conversation_id, turn_index, Frontend::Headless, drop).await?;
    print_stdout(json!(turn.claims));
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    /// `requires` and `conflicts_with` name fields in strings, which the compiler does not check.
    #[test]
    fn passes_clap_definition_checks() {
        Arguments::command().debug_assert();
    }
}
