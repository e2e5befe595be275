//! The `ask` command: runs one turn and prints its result.

use std::{
    fs,
    io::{IsTerminal, stdin},
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;
use footnote_domain::{AskRequest, CliError, CliMessage, Status, TurnInput, TurnUpdate};
use footnote_engine::{Engine, Frontend, Result, resolve_attachment};
use serde_json::Value;
use tokio::sync::SetOnce;

use crate::{
    mode::ModeArg,
    terminal::{print_stderr, print_stdout},
    turn_result::{TurnResult, build_error_json},
    user_input::read_reply,
};

#[derive(Args)]
pub struct AskOptions {
    /// Print one JSON object, on failure too
    #[arg(long)]
    json: bool,
    /// Follow up in this conversation
    #[arg(long = "conversation", value_name = "ID")]
    pub conversation_id: Option<String>,
    /// By default quick with a model connected, and quotes without
    #[arg(long, value_enum)]
    mode: Option<ModeArg>,
    /// A file or folder to draw on, now and in follow-ups. Can be repeated
    #[arg(long = "attach", value_name = "PATH")]
    pub attachment_paths: Vec<PathBuf>,
    /// Keep the question to the attached files
    #[arg(long)]
    no_web: bool,
    /// Fetch pages again instead of using the conversation's saved copies
    #[arg(long)]
    refresh: bool,
    /// Answer with JSON that fits the JSON Schema in this file
    #[arg(long = "schema", value_name = "FILE")]
    schema_path: Option<PathBuf>,
    /// Neither store nor remember it
    #[arg(long = "private", conflicts_with = "conversation_id")]
    is_private: bool,
    /// Go on with what the conversation's last turn had found
    #[arg(long, requires = "conversation_id")]
    resume: bool,
    /// The most rounds of tool calls before the answer is written; in Deep, for each researcher [default: 15]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// The most that this question may cost [default: 1]
    #[arg(long = "budget", value_name = "USD")]
    budget_usd: Option<f64>,
    /// The longest that this question may take [default: 600]
    #[arg(long = "deadline", value_name = "SECONDS")]
    deadline_seconds: Option<f64>,
}

pub struct AskOutcome {
    /// Whether the turn produced a complete or a partial answer.
    pub has_answer: bool,
    /// `None` if the turn could not start.
    pub conversation_id: Option<String>,
}

/// Asks `question` and prints the result. `engine` is a `Result` because `--json` also reports a failure to open it.
pub async fn run_ask(engine: Result<&Engine>, question: &str, options: &AskOptions) -> Result<AskOutcome> {
    let turn_result = match engine {
        Ok(engine) => run_turn(engine, question, options).await,
        Err(error) => Err(error),
    };
    let turn_result = match turn_result {
        Err(error) if options.json => {
            print_stdout(build_error_json(&error));
            return Ok(AskOutcome { has_answer: false, conversation_id: None });
        }
        result => result?,
    };
    if options.json {
        print_stdout(turn_result.to_json());
    } else {
        turn_result.print_text();
        print_stderr(CliMessage::FollowUpHint { conversation_id: turn_result.conversation_id.clone() });
    }
    Ok(AskOutcome {
        has_answer: matches!(turn_result.turn.status, Status::Answered | Status::Partial),
        conversation_id: Some(turn_result.conversation_id),
    })
}

impl AskOptions {
    fn build_request(&self, question: &str) -> Result<AskRequest> {
        Ok(AskRequest {
            question: question.into(),
            conversation_id: self.conversation_id.clone(),
            mode: self.mode.map(Into::into),
            max_steps: self.max_steps,
            budget_usd: self.budget_usd,
            deadline_seconds: self.deadline_seconds.map(|seconds| seconds.ceil() as u32),
            attachments: self.attachment_paths.iter().map(|path| resolve_attachment(path)).collect::<Result<_>>()?,
            no_web: self.no_web,
            refresh: self.refresh,
            is_private: self.is_private,
            resume: self.resume,
            schema: self.schema_path.as_deref().map(read_json_file).transpose()?,
            ..AskRequest::default()
        })
    }
}

/// Runs a turn to its end. Ctrl-C stops the turn, which then ends with the text written so far.
async fn run_turn(engine: &Engine, question: &str, options: &AskOptions) -> Result<TurnResult> {
    let request = options.build_request(question)?;
    let frontend = if stdin().is_terminal() { Frontend::Terminal } else { Frontend::Headless };
    // Set by the first update, because input requests and Ctrl-C need the conversation id before the turn ends.
    let active_conversation_id = Arc::new(SetOnce::new());
    let on_update = {
        let engine = engine.clone();
        let active_conversation_id = active_conversation_id.clone();
        move |update| handle_update(&engine, &active_conversation_id, update)
    };
    let stop_on_interrupt = async {
        if tokio::signal::ctrl_c().await.is_ok() {
            engine.stop_turn(active_conversation_id.wait().await);
        }
        std::future::pending().await
    };
    let (conversation_id, turn) = tokio::select! {
        result = engine.ask_question(request, frontend, on_update) => result?,
        never = stop_on_interrupt => never,
    };
    // After a disk failure the trace may be missing. The answer is printed regardless.
    let steps = engine.get_trace(&conversation_id, turn.index).unwrap_or_default();
    Ok(TurnResult { conversation_id, turn, steps })
}

fn handle_update(engine: &Engine, active_conversation_id: &SetOnce<String>, update: TurnUpdate) {
    match update {
        TurnUpdate::Turn { conversation, .. } => {
            active_conversation_id.set(conversation).ok();
        }
        TurnUpdate::Prompt { prompt: Some(input_request) } => {
            let engine = engine.clone();
            let conversation_id = active_conversation_id.get().cloned().unwrap_or_default();
            // Reading standard input blocks, so it must not run on the turn's task.
            std::thread::spawn(move || {
                let send_reply = |reply| engine.send_turn_input(&conversation_id, TurnInput::Reply(reply));
                if let Err(error) = send_reply(read_reply(input_request)) {
                    print_stderr(error);
                    // Declines the request, which would otherwise block the turn.
                    send_reply(None).ok();
                }
            });
        }
        TurnUpdate::Activity { text } => print_stderr(text),
        _ => {}
    }
}

/// Ignores a leading byte order mark.
fn read_json_file(path: &Path) -> Result<Value> {
    let build_error = |cause: String| CliError::FileReadFailed { path: path.display().to_string(), cause };
    let text = fs::read_to_string(path).map_err(|error| build_error(error.kind().to_string()))?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| build_error(error.to_string()))?)
}
