//! The `edit` command: replaces an answer with the Markdown in a file.

use std::{
    fs::File,
    io::{self, Read},
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use clap::Args;
use footnote_domain::{CliError, EditError};
use footnote_engine::{EditInput, Engine, Frontend, MAX_ANSWER_BYTES, Result};
use serde_json::json;

use crate::terminal::{print_stderr, print_stdout};

#[derive(Args)]
pub struct EditOptions {
    #[arg(value_name = "ID")]
    conversation_id: String,
    /// Markdown in UTF-8, with citations as [1]
    #[arg(value_name = "FILE", required_unless_present = "should_restore")]
    path: Option<PathBuf>,
    /// Which answer, counted from 1 [default: the last]
    #[arg(long = "turn", value_name = "N")]
    turn_number: Option<NonZeroU32>,
    /// Bring back the answer as it was first written
    #[arg(long = "restore", conflicts_with = "path")]
    should_restore: bool,
}

/// A failure of the judge is printed and is not an error, because the edit has been saved by then.
pub async fn run_edit(engine: &Engine, options: EditOptions) -> Result<()> {
    let conversation_id = &options.conversation_id;
    let turn_count = engine.get_conversation(conversation_id)?.turns.len() as u32;
    let turn_index = options.turn_number.map_or(turn_count, u32::from).saturating_sub(1);
    let input = match &options.path {
        Some(path) => EditInput::Markdown(read_markdown(path)?),
        None => EditInput::Original,
    };
    engine.edit_answer(conversation_id, turn_index, input)?;
    if let Err(error) = engine.judge_edited_claims(conversation_id, turn_index, Frontend::Headless, drop).await {
        print_stderr(error);
    }
    let turn = engine.get_turn(conversation_id, turn_index)?;
    print_stdout(json!({ "claims": turn.claims }));
    Ok(())
}

fn read_markdown(path: &Path) -> Result<String> {
    let build_error = |cause: String| CliError::FileReadFailed { path: path.display().to_string(), cause };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_ANSWER_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error: io::Error| build_error(error.kind().to_string()))?;
    if bytes.len() > MAX_ANSWER_BYTES {
        return Err(EditError::AnswerTooLong { max_bytes: MAX_ANSWER_BYTES }.into());
    }
    Ok(String::from_utf8(bytes).map_err(|error| build_error(error.to_string()))?)
}
